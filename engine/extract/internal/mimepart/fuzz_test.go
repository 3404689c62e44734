package mimepart

import (
	"bytes"
	"encoding/base64"
	"mime"
	"mime/quotedprintable"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// Leniency must not change the reading of what the standard library writes.

func FuzzTransferEncodings(f *testing.F) {
	f.Add([]byte("café = otter \r\n\x00\xff" + strings.Repeat("ledger ", 30)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var quoted bytes.Buffer
		w := quotedprintable.NewWriter(&quoted)
		w.Binary = true
		w.Write(data)
		w.Close()
		if got := DecodeQuotedPrintable(quoted.Bytes()); !bytes.Equal(got, data) {
			t.Errorf("quoted-printable gave %q", got)
		}
		run := base64.StdEncoding.EncodeToString(data)
		unpadded := strings.TrimRight(run, "=")
		if got, footer := DecodeBase64([]byte(run + "\r\n" + unpadded)); !bytes.Equal(got, slices.Concat(data, data)) || footer != nil {
			t.Errorf("two base64 runs gave %q and %q", got, footer)
		}
	})
}

func FuzzWords(f *testing.F) {
	f.Add("café_? " + strings.Repeat("ötter ", 30))
	f.Add("=?utf-8?b?YQ?= =?x?q?=E9")
	f.Fuzz(func(t *testing.T, text string) {
		if got, _ := DecodeWords([]byte(text), ""); !utf8.ValidString(got) {
			t.Errorf("not UTF-8: %q", got)
		}
		text = "é" + strings.ToValidUTF8(text, "")
		for _, encoder := range []mime.WordEncoder{mime.BEncoding, mime.QEncoding} {
			if got, known := DecodeWords([]byte(encoder.Encode("utf-8", text)), ""); got != text || !known {
				t.Errorf("%c gave %q, %v", encoder, got, known)
			}
		}
	})
}

func FuzzParameters(f *testing.F) {
	f.Add(`a "b"; c\d`)
	f.Add("café's 100%.txt")
	f.Fuzz(func(t *testing.T, name string) {
		name = "a" + strings.ToValidUTF8(name, "")
		v := ParseValue([]byte(mime.FormatMediaType("text/plain", map[string]string{"name": name, "charset": "x"})))
		if got, _ := v.All("name"); !slices.Equal(got, []string{name}) || v.Type != "text/plain" || v.Token("charset") != "x" {
			t.Errorf("got %q from %+v", got, v)
		}
	})
}
