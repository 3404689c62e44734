package extract

import (
	"strings"
	"testing"
)

func TestFileKeepsPlainTextByteForByte(t *testing.T) {
	for _, text := range []string{
		"one\r\ntwo\r\n", "\ufeffmarked\n", "Subject: x\n\nbody", "Note: x\nSubject: y\n\nbody",
		"From: the kitchen\nTo: all staff\n\nbody", "From here on\nNote: x", "<3 you", "BM is a bitmap's start",
	} {
		for _, name := range []string{"note.txt", "-"} {
			doc := File(t.Context(), name, []byte(text), DefaultLimits())
			if len(doc.Parts) != 1 || doc.Parts[0].Name != "body" || doc.Parts[0].Text != text || doc.Unscannable != nil {
				t.Errorf("%s: %q gave %q", name, text, outline(doc))
			}
		}
	}
}

func TestFile(t *testing.T) {
	message := "Subject: s\n" + encoded("text/plain", phrase) + "\n"
	asMessage := []string{"subject=s", "body=" + phrase}
	for _, c := range []struct {
		name, data string
		want       []string
	}{
		{"no extension", message, asMessage},
		{"message.txt", message, asMessage},
		{"marked.eml", "\ufeff" + message, asMessage},
		{"wide", utf16LE("\ufeff" + message), asMessage},
		{"old Mac", strings.ReplaceAll(message, "\n", "\r"), asMessage},
		{"blank first line", "\r\n" + message, asMessage},
		{"from an mbox", "From a@x.example Mon Jan  5 10:00:00 2026\n" + message, asMessage},
		{"note.EML", "Subject: s\nNote: n\n\nb", []string{"subject=s", "body=b", "headers=Note: n"}},
		{"memo", "From: a@x.example\nSubject: s\nRe: r\n\nb", []string{"subject=s", "body=b", "headers=Re: r"}},
		{"page", "<!DOCTYPE html>ot<b>ter", []string{"body=otter"}},
		{"piece.htm", "ot<b>ter", []string{"body=otter"}},
		{"prolog.html", "<?xml version='1.0'?><html>a", []string{"body=a"}},
		{"page.txt", "<html>ot<b>ter", []string{"body=<html>ot<b>ter", "body.2=otter"}},
		{"wide.txt", utf16LE("\ufeffcafé\r\nx"), []string{"body=café\nx"}},
		{"big-endian.txt", "\xfe\xff\x00o\x00t\x00t\x00e\x00r", []string{"body=otter"}},
		{"ansi.txt", "\x93caf\xe9\x94", []string{"body=“café”"}},
		{"plain.json", `{"a": 1}`, []string{`body={"a": 1}`}},
		{"escaped.json", `["\u0061"]`, []string{"body=a"}},
		{"plan.txt", zipped, []string{"body!corrupt"}},
		{"photo.png", png, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, File(t.Context(), c.name, []byte(c.data), DefaultLimits()), c.want...)
		})
	}
}
