package mimepart

import (
	"iter"
	"regexp"
	"strings"
)

var uuBegin = regexp.MustCompile(`^begin(-base64)? [0-7]{3,4} +(\S.*)`)

// Uuencoded yields the name and content of each uuencoded file in text, which
// some clients show as attachments.
func Uuencoded(text string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for {
			i := strings.Index(text, "begin")
			if i < 0 {
				return
			}
			startsLine := i == 0 || text[i-1] == '\n'
			var line string
			line, text, _ = strings.Cut(text[i:], "\n")
			if !startsLine {
				continue
			}
			m := uuBegin.FindStringSubmatch(strings.TrimSpace(line[:min(len(line), 1024)]))
			if m == nil {
				continue
			}
			var data []byte
			if m[1] == "" {
				data, text = cutUuencoded(text)
			} else {
				line, text, _ = strings.Cut(text, "\n====")
				data = appendBase64(nil, []byte(line))
			}
			if len(data) > 0 && !yield(m[2], data) {
				return
			}
		}
	}
}

// DecodeUuencoded decodes a body that is labelled as uuencoded, and so may lack
// its "begin" line. Any other text is returned apart.
func DecodeUuencoded(body []byte) (data, other []byte) {
	const fullLine = 61
	text := string(body)
	for rest := text; rest != ""; {
		line, next, _ := strings.Cut(rest, "\n")
		before := text[:len(text)-len(rest)]
		switch line = strings.TrimRight(line, "\r"); {
		case strings.HasPrefix(line, "begin ") && uuBegin.MatchString(line[:min(len(line), 1024)]):
			data, rest = cutUuencoded(next)
			if line, next, _ = strings.Cut(rest, "\n"); strings.TrimSpace(line) == "end" {
				rest = next
			}
			return data, []byte(before + rest)
		case len(line) == fullLine && line[0] == 'M' && isUuencoded(line):
			data, _ = cutUuencoded(rest)
			return data, body // which may only be prose in capitals
		}
		rest = next
	}
	return body, nil
}

func isUuencoded(line string) bool {
	return !strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '`' })
}

// cutUuencoded decodes lines until one is not uuencoded, as "end" is not.
func cutUuencoded(text string) (data []byte, rest string) {
	for text != "" {
		line, next, _ := strings.Cut(text, "\n")
		line = strings.TrimRight(line, "\r")
		if !isUuencoded(line) {
			break
		}
		text = next
		// Trailing spaces, which stand for zero, get lost in transit.
		var sextets [4 * 21]byte
		for i := 1; i < len(line) && i <= len(sextets); i++ {
			sextets[i-1] = (line[i] - ' ') & 63
		}
		if line == "" {
			continue
		}
		// Believing the length of a very short line would let input grow.
		size := min(int((line[0]-' ')&63), len(line))
		for i := range size {
			at, shift := i/3*4+i%3, 2*(i%3+1)
			data = append(data, sextets[at]<<shift|sextets[at+1]>>(6-shift))
		}
	}
	return data, text
}

// HasOtherEncoding reports whether text holds a BinHex or yEnc file.
func HasOtherEncoding(text string) bool {
	_, binHex := afterLine(text, "(This file must be converted with BinHex")
	_, yEnc := afterLine(text, "=ybegin ")
	return binHex || yEnc
}

// HasCiphertext reports whether text holds an armoured PGP or age message.
// Writing about one, with no ciphertext after the marker, does not count.
func HasCiphertext(text string) bool {
	const shortestLine = 32
	for {
		var found bool
		if text, found = afterLine(text, "-----BEGIN "); !found {
			return false
		}
		if !strings.HasPrefix(text, "PGP MESSAGE") && !strings.HasPrefix(text, "AGE ENCRYPTED FILE") {
			_, text, _ = strings.Cut(text, "\n")
			continue
		}
		var block string
		block, text, _ = strings.Cut(text, "-----END ")
		for run := range strings.FieldsFuncSeq(block, func(r rune) bool { return sextet(r) < 0 }) {
			if len(run) >= shortestLine {
				return true
			}
		}
	}
}

// afterLine returns what follows prefix, where that first starts a line of
// text or of a quotation.
func afterLine(text, prefix string) (rest string, found bool) {
	for {
		i := strings.Index(text, prefix)
		if i < 0 {
			return "", false
		}
		if before := strings.TrimRight(text[:i], "> \t\ufeff"); before == "" || before[len(before)-1] == '\n' {
			return text[i+len(prefix):], true
		}
		_, text, _ = strings.Cut(text[i:], "\n")
	}
}
