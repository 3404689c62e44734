package extract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	sentence  = "The amber otter keeps the ledger by the river, and reads it out on market days.\r\n"
	paragraph = `<div class="row"><p>The <a href="/otter">amber otter</a> keeps the ledger &amp; reads it out.</p></div>` + "\n"
)

func fill(unit string, size int) string { return strings.Repeat(unit, size/len(unit)) }

func benchmarkMessage(b *testing.B, raw string) {
	data := []byte(raw)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		Message(b.Context(), data, DefaultLimits())
	}
}

func BenchmarkMessage(b *testing.B) {
	header := fill("Received: from a.example by b.example; Mon, 5 Jan 2026 10:00:00 +0000\r\n", 1500) + "Subject: Market days\r\n"
	b.Run("plain-5KB", func(b *testing.B) { benchmarkMessage(b, header+"\r\n"+fill(sentence, 3500)) })
	b.Run("alternative-5KB", func(b *testing.B) {
		benchmarkMessage(b, header+multipart("alternative", "b", "\n"+fill(sentence, 1000), encoded("text/html", fill(paragraph, 1800))))
	})
	b.Run("attachment-50MB", func(b *testing.B) { benchmarkMessage(b, header+mixed(encoded("text/plain", fill(sentence, 37<<20)))) })
}

func BenchmarkPage(b *testing.B) {
	for _, size := range []int{100 << 10, 10 << 20} {
		b.Run(fmt.Sprint(size>>10, "KB"), func(b *testing.B) {
			header, body := pageHeader("text/html", ""), []byte(fill(paragraph, size))
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				Page(b.Context(), header, body, DefaultLimits())
			}
		})
	}
}

// The rate for each shape should be the same at both sizes.
func BenchmarkAwkward(b *testing.B) {
	const html = "Content-Type: text/html\n\n"
	repeat := func(start, unit string) func(int) string {
		return func(size int) string { return start + fill(unit, size) }
	}
	for name, build := range map[string]func(size int) string{
		"fields":     repeat("", "To: a\n"),
		"words":      repeat("Subject: ", "=?a?"),
		"charsets":   repeat("Subject: ", "=?a?q?=E9?==?b?q?=E9?="),
		"comments":   repeat("Content-Type: a/b", "(a) b "),
		"dashes":     repeat("Content-Type: multipart/mixed; boundary=b\n\n", "--b-\n"),
		"armour":     repeat("\n", "-----BEGIN PGP MESSAGE-----\n"),
		"uuencode":   repeat("\n", "begin 644 a\n"),
		"calendar":   repeat("Content-Type: text/calendar\n\n", "A;FMTTYPE=text/html:b\n"),
		"json":       repeat("Content-Type: application/json\n\n", `"\u`),
		"json-html":  repeat("Content-Type: application/json\n\n", `"a<b>c",`),
		"open-tags":  repeat(html, "<b>"),
		"noscript":   repeat(html, "<noscript>"),
		"noscripts":  repeat(html, "<noscript>a</noscript>"),
		"conditions": repeat(html, "<!--[if a]>b-->"),
		"seams":      repeat(html, "a<a>"),
		"feed":       repeat("Content-Type: text/xml\n\n", "<d>&lt;p>a"),
		"ampersands": repeat(html, "&a"),
		"attributes": func(size int) string {
			var tag strings.Builder
			for i := 0; tag.Len() < size/2; i++ {
				fmt.Fprintf(&tag, " a%d", i)
			}
			return html + "<a" + tag.String() + ">" + fill("<a b>", size/2)
		},
	} {
		for _, size := range []int{400 << 10, 4 << 20} {
			b.Run(fmt.Sprint(name, "-", size>>10, "KB"), func(b *testing.B) { benchmarkMessage(b, build(size)) })
		}
	}
}

// The rate for each format should be the same at both sizes.
func BenchmarkDocument(b *testing.B) {
	const run = "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>" + sentence + "</w:t></w:r></w:p>"
	for name, build := range map[string]func(size int) string{
		"docx":        func(size int) string { return docxOf(fill(run, size)) },
		"docx-nested": func(size int) string { return docxOf(fill("<p><t>a", size)) },
		"docx-quotes": func(size int) string { return docxOf(fill("<a '", size) + fill(`<c ="`, size)) },
		"rtf":         func(size int) string { return `{\rtf1 ` + fill(`{\b `+sentence+`}\'e9\par`, size) },
		"tnef":        func(size int) string { return tnefOf(tnefAttribute(0x2800c, fill(sentence, size))) },
		"tar.gz":      func(size int) string { return gzipOf(tarOf("a", fill(sentence, size))) },
		"zip":         func(size int) string { return zipOf(slices.Repeat([]string{"a", fill(sentence, 1000)}, size/1000)...) },
		"pdf": func(size int) string {
			return pdfOf("", "null", slices.Repeat([]string{"BT/F 1 Tf 1 TL 0 99 Td" + fill("("+sentence+")'", 4000)}, size/40_000)...)
		},
	} {
		for _, size := range []int{400 << 10, 4 << 20} {
			b.Run(fmt.Sprint(name, "-", size>>10, "KB"), func(b *testing.B) {
				data := []byte(build(size))
				File(b.Context(), "-", data, DefaultLimits()) // starts PDFium
				b.SetBytes(int64(size))
				b.ReportAllocs()
				for b.Loop() {
					File(b.Context(), "-", data, DefaultLimits())
				}
			})
		}
	}
}
