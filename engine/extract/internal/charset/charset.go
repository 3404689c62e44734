// Package charset turns labelled bytes into UTF-8.
package charset

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	htmlcharset "golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Decode returns data as valid UTF-8, which may alias data. If the label names
// a charset that we lack and the bytes depend on it, known is false and the
// text is right only where it is ASCII.
func Decode(data []byte, label string) (text []byte, known bool) {
	label = strings.ToLower(strings.Trim(label, " \t\"'"))
	// Labels are often wrong, and other charsets are rarely valid UTF-8 by chance.
	if utf8.Valid(data) && !shifted(data, label) {
		return data, true
	}
	switch label {
	case "", "utf-8", "utf8", "us-ascii", "ascii", "ansi", "none", "default", "default_charset",
		"unknown", "x-unknown", "unknown-8bit", "x-user-defined":
		return repair(data), true
	}
	if enc := cmp.Or(lookup(label), lookup(respell(label))); enc != nil {
		if text, err := enc.NewDecoder().Bytes(data); err == nil {
			return repair(text), true
		}
	}
	return repair(data), false
}

// shifted reports whether data uses seven-bit bytes for more than ASCII.
func shifted(data []byte, label string) bool {
	switch {
	case strings.Contains(label, "utf-7"), strings.Contains(label, "utf7"):
		return bytes.Count(data, []byte("+")) > bytes.Count(data, []byte("+-"))
	case strings.Contains(label, "2022"):
		return bytes.ContainsAny(data, "\x1b\x0e")
	case strings.HasPrefix(label, "hz"):
		return bytes.Contains(data, []byte("~"))
	case IsWide(label):
		return bytes.ContainsFunc(data, func(r rune) bool { return r < '\t' })
	}
	return false
}

// lookup prefers a browser's idea of a label, which mail clients share.
func lookup(label string) encoding.Encoding {
	switch label {
	case "utf-32", "utf-32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case "utf-32be":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	}
	// The replacement encoding would reduce the whole text to one U+FFFD.
	if enc, err := htmlindex.Get(label); err == nil && enc != encoding.Replacement {
		if label == "utf-16" {
			return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
		}
		return enc
	}
	enc, _ := ianaindex.IANA.Encoding(label) // nil if unknown or unsupported
	return enc
}

// respell returns the standard form of a label such as "ISO8859_1" or "cp932".
func respell(label string) string {
	digits := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, label)
	switch {
	case strings.HasPrefix(digits, "8859"):
		return "iso-8859-" + digits[4:]
	case strings.HasPrefix(digits, "125"):
		return "windows-" + digits
	case strings.Contains(label, "latin"):
		return "latin" + digits
	}
	return map[string]string{
		"437": "ibm437", "850": "ibm850", "874": "windows-874", "932": "shift_jis", "936": "gbk", "949": "euc-kr", "950": "big5",
	}[digits]
}

// repair reads stray bytes as Windows-1252, so that one Latin-1 footer or a
// character cut in half does not spoil the UTF-8 around it.
func repair(data []byte) []byte {
	if utf8.Valid(data) {
		return data
	}
	text := make([]byte, 0, len(data)+len(data)/8)
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text, data = utf8.AppendRune(text, r), data[size:]
	}
	return text
}

// IsWide reports whether label names UTF-16 or UTF-32, which look like binary
// data until they are decoded.
func IsWide(label string) bool {
	label = strings.ToLower(label)
	return label == "unicode" || strings.HasPrefix(label, "utf-16") || strings.HasPrefix(label, "utf-32") ||
		strings.Contains(label, "ucs-2")
}

// CutBOM returns data without its byte order mark, in UTF-8 if the mark named
// a wider form.
func CutBOM(data []byte) (rest []byte, found bool) {
	for _, bom := range [...]struct{ mark, label string }{
		{"\xff\xfe\x00\x00", "utf-32le"}, {"\x00\x00\xfe\xff", "utf-32be"},
		{"\xff\xfe", "utf-16le"}, {"\xfe\xff", "utf-16be"},
	} {
		if rest, found := bytes.CutPrefix(data, []byte(bom.mark)); found {
			// Binary data that starts this way by chance is full of bad surrogates.
			text, err := lookup(bom.label).NewDecoder().Bytes(rest)
			if err == nil && bytes.Count(text, []byte("\ufffd")) <= 2+len(rest)/400 {
				return text, true
			}
		}
	}
	return bytes.CutPrefix(data, []byte("\ufeff"))
}

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)

// InMarkup returns the label that an HTML or XML document gives itself, or "".
func InMarkup(data []byte) string {
	if m := xmlDeclaration.FindSubmatch(data[:min(len(data), 256)]); m != nil {
		return string(m[1])
	}
	// Windows-1252 is also the library's guess for any page that starts with
	// 1024 bytes of ASCII. Decode, which sees every byte, guesses better.
	if _, name, _ := htmlcharset.DetermineEncoding(data, ""); name != "windows-1252" {
		return name
	}
	return ""
}
