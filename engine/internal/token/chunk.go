package token

import (
	"encoding/binary"
	"math/bits"
)

// This is the scanner's fast path. A loop over bytes mispredicts the end of
// nearly every word, so it makes bit masks of a chunk, and reads the words' ends
// from those. Whatever is not plain ASCII is left to Scanner.step, which is also
// the reference that it is tested against.

const (
	chunkSize = 64
	// A word is loaded as two numbers, wherever in the chunk it starts.
	longestFast = 16
	// chunkTokens is the most that a chunk can give: its last word may have a clitic.
	chunkTokens = chunkSize + 1
)

type chunk [chunkSize + longestFast]byte

// byteKinds has bit 0 set for letters and digits, and bit 8 for the space.
var byteKinds = func() (table [256]uint16) {
	for c, folded := range asciiFold {
		table[c] = uint16(min(folded, 1))
	}
	table[' '] = 1 << 8
	return table
}()

// endsWord is set for the bytes that can neither continue a word nor start a clitic.
var endsWord = func() (table [256]bool) {
	for c := byte(' '); c <= '~'; c++ {
		table[c] = asciiFold[c] == 0 && c != '\''
	}
	table['\n'], table['\r'], table['\t'] = true, true, true
	return table
}()

// keepBytes holds the masks that cut a word of each length from its two numbers.
var keepBytes = func() (table [longestFast + 1][2]uint64) {
	for n := range table {
		table[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return table
}()

// masks returns a bit for each letter or digit, and for each space.
func (c *chunk) masks() (letters, spaces uint64) {
	for i := chunkSize - 8; i >= 0; i -= 8 {
		b, k := c[i:i+8], &byteKinds
		both := k[b[0]] + k[b[1]]<<1 + (k[b[2]]+k[b[3]]<<1)<<2 + (k[b[4]]+k[b[5]]<<1+(k[b[6]]+k[b[7]]<<1)<<2)<<4
		letters, spaces = letters<<8|uint64(both&0xff), spaces<<8|uint64(both>>8)
	}
	return letters, spaces
}

// words fills out with the words that start at the bits of starts, up to any that
// is too long. The chunk starts at base.
func (c *chunk) words(out []Token, base uint32, starts, letters uint64) (n int, rest uint64) {
	// Digits have this bit already.
	const lower = 0x2020202020202020
	for n := range out {
		i := uint(bits.TrailingZeros64(starts|1<<63)) % chunkSize
		size := uint(bits.TrailingZeros64(^(letters >> i) | 1<<63))
		if size > longestFast {
			return n, starts
		}
		t, keep := &out[n], &keepBytes[size]
		t.Start, t.End, t.Flags = base+uint32(i), base+uint32(i+size), Word
		t.Hash = mix((binary.LittleEndian.Uint64(c[i:])|lower)&keep[0], (binary.LittleEndian.Uint64(c[i+8:])|lower)&keep[1])
		starts &= starts - 1
	}
	return len(out), starts
}

// chunk adds the tokens that start in the next chunkSize bytes, or most of them.
// The slice must have room for chunkTokens more.
func (s *Scanner) chunk(tokens []Token) []Token {
	var c chunk
	base := s.pos
	size := min(copy(c[:], s.text[base:]), chunkSize)
	letters, spaces := c.masks()
	within := uint64(1)<<size - 1
	starts, others := letters&^(letters<<1), within&^letters&^spaces
	// A word that may run on past the chunk is left for the next.
	if size = min(size, chunkSize-bits.LeadingZeros64(^letters)); size == 0 {
		return s.step(tokens)
	}
	starts &= 1<<size - 1

	for {
		if s.stopped && s.pos < len(s.text) && s.text[s.pos] == ' ' {
			s.space(space, ' ', 1)
		}
		// These are the words that come before any other character but a space.
		if run := starts & (others - 1) &^ others; run != 0 {
			if s.begins != 0 {
				s.words = 0
			}
			// Step gets the last if it may go on, and the word that fills a sentence.
			first, count := len(tokens), bits.OnesCount64(run)
			if next := others & -others; letters&(next>>1) != 0 && !endsWord[c[bits.TrailingZeros64(next)]] {
				count--
			}
			n, rest := c.words(tokens[first:first+max(0, min(count, MaxSentence-1-s.words))], uint32(base), run, letters)
			if n > 0 {
				tokens = tokens[:first+n]
				tokens[first].Flags |= s.begins
				s.begins, s.stopped, s.lineStart, s.marks, s.words = 0, false, false, 0, s.words+n
				s.lastStart, s.lastEnd = int(tokens[first+n-1].Start), int(tokens[first+n-1].End)
			}
			starts, others = starts&^run|rest, others|rest&-rest
		}
		if others == 0 {
			s.pos = max(s.pos, base+size)
			return tokens
		}
		i := bits.TrailingZeros64(others)
		s.pos = base + i
		switch b := c[i%chunkSize]; {
		case b == '\n':
			s.space(newline, '\n', 1)
		case b > ' ' && endsWord[b]:
			tokens = s.punctuation(tokens, rune(b), 1)
		default:
			tokens = s.step(tokens)
			// After a colour code, a word may start inside a run of letters.
			read := uint64(1)<<(s.pos-base) - 1
			starts, others = starts&^read, others&^read
			if letters&(read+1) != 0 {
				return tokens
			}
			continue
		}
		others &= others - 1
	}
}
