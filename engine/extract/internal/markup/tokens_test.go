package markup

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// describe leaves out the dashes of a comment that is cut off, which are not words.
func describe(kind html.TokenType, source, data string, attributes []html.Attribute) string {
	if kind == html.CommentToken {
		data = strings.TrimRight(data, "-!")
	}
	return fmt.Sprintf("%v %q %q %q", kind, source, data, attributes)
}

func referenceTokens(src string, allowCDATA bool) (list []string) {
	z := html.NewTokenizer(strings.NewReader(src))
	z.AllowCDATA(allowCDATA)
	for z.Next() != html.ErrorToken {
		source := string(z.Raw())
		t := z.Token()
		list = append(list, describe(t.Type, source, t.Data, t.Attr))
	}
	return list
}

func ownTokens(src string, allowCDATA bool) (list []string) {
	t := tokenizer{src: []byte(src)}
	for {
		var data string
		var attributes []html.Attribute
		kind := t.next(allowCDATA)
		switch kind {
		case html.ErrorToken:
			return list
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			if data = string(lower(t.data, nil)); kind != html.EndTagToken && isRaw(atom.Lookup([]byte(data))) {
				t.rawUntil = data
			}
			for key, value := t.nextAttribute(); key != nil; key, value = t.nextAttribute() {
				a := html.Attribute{Key: string(lower(key, nil)), Val: string(t.unescape(value, true))}
				if !slices.ContainsFunc(attributes, func(b html.Attribute) bool { return a.Key == b.Key }) {
					attributes = append(attributes, a)
				}
			}
		default:
			data = string(t.text())
		}
		list = append(list, describe(kind, string(t.source), data, attributes))
	}
}

func TestTokenizerAgreesWithReference(t *testing.T) {
	pieces := []string{
		"<", "<", ">", ">", ">", "</", "/", "/>", "<!", "<?", "<!--", "-->", "--!>", "-", "!", "<![CDATA[", "]]>", "]", "<!DOCTYPE",
		" ", " ", "\n", "=", "=", `"`, `'`, "a", "B", "é", "1", "<p", "<a ", " href=", "<script>", "</script", "</SCRIPT>", "<style>",
		"</style>", "<title>", "</title ", "<plaintext>", "& ", "&amp;", "&nbsp;", "&eacute;", "&#x41;", "&#66 ", "&copy=", "&lt ",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		var src strings.Builder
		for range 1 + random.IntN(14) {
			src.WriteString(pieces[random.IntN(len(pieces))])
		}
		got, want := ownTokens(src.String(), i%2 == 0), referenceTokens(src.String(), i%2 == 0)
		// The reference gives a final "</" a text token of its own.
		if !slices.Equal(got, want) && !strings.HasSuffix(src.String(), "</") {
			t.Fatalf("%q\ngot  %s\nwant %s", src.String(), got, want)
		}
	}
}
