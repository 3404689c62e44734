package extract

import (
	"bytes"
	"encoding/hex"
	"iter"
	"regexp"
	"unicode/utf16"
	"unicode/utf8"
)

var jsonStart = regexp.MustCompile(`^\x1e?(\{\s*"|\[\s*([\[{"\d-]|true|false|null))`)

// isEscapedJSON reports whether data starts like JSON and has an escape, which
// alone can hide a word.
func isEscapedJSON(data []byte) bool {
	data = bytes.TrimSpace(data)
	return len(data) > 0 && (data[0] == '{' || data[0] == '[' || data[0] == '\x1e') &&
		jsonStart.Match(data[:min(len(data), 64)]) && bytes.IndexByte(data, '\\') >= 0
}

// jsonText returns each string as a paragraph. The alternative has those that
// are HTML as they are shown, and joins text that came a fragment to a line.
func (r *reader) jsonText(s *slot, text []byte) (out, alternative string) {
	v := values{r: r, slot: s, source: make(paragraphs, 0, len(text))}
	v.addJSON(text, 0)
	var joined fragments
	if bytes.Contains(text, []byte("}\n{")) || bytes.Contains(text, []byte("}\r\n{")) {
		joined.addJSON(text)
	}
	return v.readings(joined)
}

// jsonValues yields keys, values and any words between them. Each is valid only
// until the next.
func jsonValues(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var value []byte
		for len(text) > 0 {
			var between []byte
			between, text, _ = bytes.Cut(text, []byte(`"`))
			switch between = bytes.Trim(between, "{}[]:, \t\r\n"); string(between) {
			case "", "true", "false", "null":
			default:
				if !yield(between) {
					return
				}
			}
			if value, text = cutJSONString(value[:0], text); !yield(value) {
				return
			}
		}
	}
}

// cutJSONString appends to dst the string that starts text, up to its closing quote.
func cutJSONString(dst, text []byte) (value, rest []byte) {
	for {
		i := bytes.IndexAny(text, `"\`)
		if i < 0 {
			return append(dst, text...), nil
		}
		dst = append(dst, text[:i]...)
		if text[i] == '"' || i+1 == len(text) {
			return dst, text[i+1:]
		}
		text = text[i:]
		if r, ok := unicodeEscape(text); ok {
			text = text[6:]
			if low, ok := unicodeEscape(text); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
				r, text = utf16.DecodeRune(r, low), text[6:]
			}
			dst = utf8.AppendRune(dst, r)
		} else if j := bytes.IndexByte([]byte(`"\/nrtfb`), text[1]); j >= 0 {
			dst, text = append(dst, "\"\\/\n\r\t  "[j]), text[2:]
		} else {
			dst, text = append(dst, '\\'), text[1:]
		}
	}
}

func unicodeEscape(text []byte) (r rune, ok bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	var unit [2]byte
	_, err := hex.Decode(unit[:], text[2:6])
	return rune(unit[0])<<8 | rune(unit[1]), err == nil
}
