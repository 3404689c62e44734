package tagger

import "strings"

// What the model takes to stand around a sentence.
const (
	padStart2 = "-START2-"
	padStart  = "-START-"
	padEnd    = "-END-"
	padEnd2   = "-END2-"
)

// A form is a word as the model's context features see it.
type form struct{ hash, suffix uint64 }

func literal(s string) form { return form{hash(s), lastBytes(s)} }

// formAt returns the form of words[i], for i up to one past len(words).
func formAt(words []string, i int) form {
	switch i - len(words) {
	case 0:
		return literal(padEnd)
	case 1:
		return literal(padEnd2)
	}
	return formOf(words[i])
}

// formOf reduces a word as the model's were reduced in training. The model
// knows only ASCII, so no other letter needs its case folded.
func formOf(w string) form {
	f := form{hash: hashStart}
	digits := 0
	for i := range len(w) {
		c := w[i]
		switch {
		case 'A' <= c && c <= 'Z':
			c += 'a' - 'A'
		case isDigit(c):
			digits++
		case c == '-' && w[0] != '-':
			return literal("!HYPHEN")
		}
		f.hash = (f.hash ^ uint64(c)) * hashPrime
		f.suffix = f.suffix<<8 | uint64(c)
	}
	switch {
	case len(w) == 4 && digits == 4:
		return literal("!YEAR")
	case digits > 0 && isDigit(w[0]):
		return literal("!DIGITS")
	}
	f.suffix &= 1<<24 - 1
	return f
}

// isAddress reports whether w looks like a handle, host, file name, link or
// mail address. The model was trained on text that had none.
func isAddress(w string) bool {
	if len(w) > 1 && w[0] == '@' {
		return true
	}
	for {
		dot := strings.IndexByte(w, '.')
		if dot < 0 || dot+2 >= len(w) {
			return false
		}
		// Two letters must follow, which leaves out 3.14, e.g. and U.S.
		if dot > 0 && (isLower(w[dot-1]) || isDigit(w[dot-1])) && isLetter(w[dot+1]) && isLetter(w[dot+2]) {
			return true
		}
		w = w[dot+1:]
	}
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | ('a' - 'A')) }
