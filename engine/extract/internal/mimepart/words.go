package mimepart

import (
	"bytes"
	"strings"

	"filterd/engine/extract/internal/charset"
)

// DecodeWords unfolds a field value and decodes its encoded words (RFC 2047).
// Bytes outside them are read as rawLabel. As for charset.Decode, known is
// false if some of the text needs a charset that we lack.
func DecodeWords(value []byte, rawLabel string) (text string, known bool) {
	var (
		out   strings.Builder
		run   []byte // senders cut characters in half, so neighbours are decoded together
		label string
	)
	known = true
	write := func(data []byte, label string) {
		decoded, ok := charset.Decode(data, label)
		out.Write(decoded)
		known = known && ok
	}
	rest := unfold(value)
	for first := true; ; first = false {
		before, word, after, found := cutWord(rest)
		if !found {
			break
		}
		apart := first || len(bytes.TrimSpace(before)) > 0
		if apart || !strings.EqualFold(word.label, label) {
			write(run, label)
			run, label = run[:0], word.label
		}
		if apart {
			write(before, rawLabel)
		}
		if word.base64 {
			run = appendBase64(run, word.payload)
		} else {
			run = appendUnescaped(run, bytes.ReplaceAll(word.payload, []byte("_"), []byte(" ")), '=')
		}
		rest = after
	}
	write(run, label)
	write(rest, rawLabel)
	return out.String(), known
}

type word struct {
	label   string
	base64  bool
	payload []byte
}

// cutWord finds the first encoded word. Like clients, it allows one anywhere,
// with spaces inside, and with its end cut off.
func cutWord(s []byte) (before []byte, w word, after []byte, found bool) {
	for at := 0; ; at += 2 {
		i := bytes.Index(s[at:], []byte("=?"))
		if i < 0 {
			return nil, word{}, nil, false
		}
		at += i
		label, rest, _ := bytes.Cut(s[at+2:], []byte("?"))
		if len(rest) < 2 || rest[1] != '?' || !Is(rest[:1], "b", "q") || bytes.ContainsAny(label, " =") {
			continue
		}
		label, _, _ = bytes.Cut(label, []byte("*")) // a language may follow
		payload, after, _ := bytes.Cut(rest[2:], []byte("?="))
		return s[:at], word{string(label), Is(rest[:1], "b"), payload}, after, true
	}
}

func unfold(value []byte) []byte {
	if bytes.IndexByte(value, '\n') < 0 {
		return value
	}
	out := make([]byte, 0, len(value))
	for len(value) > 0 {
		var line []byte
		line, value = cutLine(value)
		out = append(out, line...)
	}
	return out
}
