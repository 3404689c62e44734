package window

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"filterd/engine/extract"
)

// windows feeds a body in pieces, and returns what was passed on and the text of
// each slice.
func windows(t testing.TB, contentType, body string, size func() int) (passed string, texts []string) {
	w := New(http.Header{"Content-Type": {contentType}})
	var out strings.Builder
	for len(body) > 0 {
		n := min(len(body), size())
		w.Add([]byte(body[:n]))
		body = body[n:]
		header, slice, fresh := w.Next(body == "")
		for _, part := range extract.Page(context.Background(), header, slice, extract.DefaultLimits()).Parts {
			texts = append(texts, part.Text)
		}
		out.Write(fresh)
		if w.Advance(len(fresh)); len(w.data) > 2*maxOpenTag {
			t.Fatalf("the window has grown to %d bytes", len(w.data))
		}
	}
	return out.String(), texts
}

// Wherever the cuts fall, some slice shows the phrase, and none shows "hidden"
// or takes the "quince" out of a longer word.
func TestSlicesReadAsTheWholeDoes(t *testing.T) {
	const phrase = "violet walrus protocol"
	many := strings.Repeat
	for name, c := range map[string]struct{ contentType, body, want string }{
		"text":        {"text/plain", many("quinces and requince ", 900) + phrase + many(" tide", 900), phrase},
		"tags":        {"text/html", many("<p class='hidden'>quinces</p>", 400) + "<b>vio</b>let&#32;walrus" + many("<i></i>", 2000) + " protocol", phrase},
		"script":      {"text/html", "<p>violet walrus<script>" + many("hidden('<textarea><p>hidden');", 3000) + "</script> protocol", phrase},
		"comment":     {"text/html", "<p>violet walrus<!--" + many("<p>hidden</p> ", 3000) + "--> protocol", phrase},
		"picture":     {"text/html", `<img id="hidden" class="` + many("hidden>", 100_000) + `">` + phrase, phrase},
		"textarea":    {"text/html", "<textarea>" + many("<script> ", 2000) + "</textarea>" + phrase, phrase},
		"no type":     {"", "<html><style>" + many("p { hidden: 1 } ", 2000) + "</style>" + phrase, phrase},
		"XHTML":       {"application/xhtml+xml", "<html><script/>" + many("<p>quinces</p>", 2000) + phrase, phrase},
		"own charset": {"text/html", `<meta charset="koi8-r">` + many("<p>quinces</p>", 2000) + "\xcd\xcf\xd2\xd6", "морж"},
		"UTF-16":      {"text/plain; charset=utf-8", "\xfe\xff\x00" + strings.Join(strings.Split(many("quinces, ", 9000)+phrase, ""), "\x00"), phrase},
		"JSON":        {"application/json", `["` + many(`quinces \"tide\" `, 4001) + `violet\u0020walrus protocol"]`, phrase},
		"events":      {"text/event-stream", many("id: hidden\ndata: quinces\n\n", 2000) + `data: {"a":"violet\u0020walrus protocol"}` + "\n\n", phrase},
		"long event":  {"text/event-stream", `data: {"a":"` + many("quinces ", 9000) + `violet\u0020walrus protocol"}` + "\n\n", phrase},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(6) {
				random := rand.New(rand.NewPCG(seed, 0))
				passed, texts := windows(t, c.contentType, c.body, func() int { return 1 + random.IntN(len(c.body)/20) })
				all := strings.Join(texts, " \n")
				if passed != c.body || !strings.Contains(all, c.want) {
					t.Fatalf("seed %d: passed on intact: %v; phrase seen: %v", seed, passed == c.body, strings.Contains(all, c.want))
				}
				for word := range strings.FieldsSeq(all) {
					if word == "quince" || strings.Contains(word, "hidden") {
						t.Fatalf("seed %d: %.40q came out as a word", seed, word)
					}
				}
			}
		})
	}
}

func FuzzWindow(f *testing.F) {
	f.Add("text/html", "<p>a<script>b</script><!-- c --><a href='d", 700)
	f.Add("application/json", `{"a":"b\"c\u00e9"}`, 5000)
	f.Add("text/event-stream", `data: {"a":"b"} `, 9000)
	f.Add("", "<?xml?><![CDATA[caffè", 3000)
	f.Fuzz(func(t *testing.T, contentType, piece string, size int) {
		body := strings.Repeat(piece, 50_000/(len(piece)+1))
		if passed, _ := windows(t, contentType, body, func() int { return max(size, 2000) }); passed != body {
			t.Error("the body was changed")
		}
	})
}
