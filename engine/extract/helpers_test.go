package extract

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"filterd/engine"
)

const (
	phrase = "amber otter ledger"
	png    = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00\x1f\x15\xc4\x89"
	zipped = "PK\x03\x04\x14\x00\x00\x00\x08\x00\x00\x00\x00\x00\x01\x02\x03\x04\x09\x00\x00\x00\x09\x00\x00\x00"
	armour = "-----BEGIN PGP MESSAGE-----\n\nhQEMA0FtYmVyT3R0ZXJMZWRnZXJBbWJlck90dGVyTGVkZ2VyQW1iZXJPdHRl\n-----END PGP MESSAGE-----"
)

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func utf16LE(s string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

// encoded returns a base64 part of the given type.
func encoded(contentType, body string) string {
	return "Content-Type: " + contentType + "\nContent-Transfer-Encoding: base64\n\n" + b64(body)
}

func multipart(subtype, boundary string, parts ...string) string {
	delimiter := "\n--" + boundary
	return fmt.Sprintf("Content-Type: multipart/%s; boundary=%q\n%s\n%s%s--\n",
		subtype, boundary, delimiter, strings.Join(parts, delimiter+"\n"), delimiter)
}

func mixed(parts ...string) string { return multipart("mixed", "b", parts...) }

// outline lists parts as "name=text", then unscannable ones as "name!reason".
func outline(doc engine.Document) []string {
	var lines []string
	for _, p := range doc.Parts {
		lines = append(lines, p.Name+"="+strings.TrimRight(p.Text, "\n"))
	}
	for _, u := range doc.Unscannable {
		lines = append(lines, u.Part+"!"+u.Reason)
	}
	return lines
}

// expect compares a document with its outline. A line in the form "name~text"
// need only hold the text.
func expect(t *testing.T, doc engine.Document, want ...string) {
	t.Helper()
	checkPromises(t, doc)
	got := outline(doc)
	if !slices.EqualFunc(got, want, func(got, want string) bool {
		if name, text, ok := strings.Cut(want, "~"); ok {
			return strings.HasPrefix(got, name+"=") && strings.Contains(got, text)
		}
		return got == want
	}) {
		t.Errorf("got  %.300q\nwant %.300q", got, want)
	}
}

// checkPromises checks what holds for every document.
func checkPromises(t *testing.T, doc engine.Document) {
	t.Helper()
	names := map[string]bool{}
	for _, p := range doc.Parts {
		if p.Name == "" || names[p.Name] || !utf8.ValidString(p.Name) {
			t.Errorf("bad or repeated name %q", p.Name)
		}
		names[p.Name] = true
		if !utf8.ValidString(p.Text) || strings.Contains(p.Text, "\x00") {
			t.Errorf("part %q is not clean UTF-8: %q", p.Name, p.Text)
		}
	}
}
