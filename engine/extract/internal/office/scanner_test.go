package office

import (
	"encoding/xml"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTokensAgreeWithEncodingXML(t *testing.T) {
	pieces := []string{
		"<p>", "</p>", "<w:t>", "</w:t >", "<w:br/>", "<a\n/>", `<a w:val="1>2" b='"'>`, `<a b="val='x'" val = '&lt;/'/>`, "otter", " ", "é", ">",
		"&amp;", "&#233;", "&#x41;", "<!-- <p> -->", "<![CDATA[<p>&amp;]]>", "<?pi a>b?>", "<!DOCTYPE a>",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var src string
		for range random.IntN(10) {
			src += pieces[random.IntN(len(pieces))]
		}
		var got, want []string
		for t := range tokens([]byte(src)) {
			got = append(got, [...]string{characters: string(t.data), startTag: "<" + string(t.name) + " " + string(t.attribute("val")), endTag: "</" + string(t.name)}[t.kind])
		}
		d := xml.NewDecoder(strings.NewReader(src))
		for t, err := d.RawToken(); err == nil; t, err = d.RawToken() {
			switch t := t.(type) {
			case xml.CharData:
				want = append(want, string(t))
			case xml.EndElement:
				want = append(want, "</"+t.Name.Local)
			case xml.StartElement:
				want = append(want, "<"+t.Name.Local+" ")
				for _, a := range t.Attr {
					if a.Name.Local == "val" {
						want[len(want)-1] += a.Value
					}
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q\ngot  %q\nwant %q", src, got, want)
		}
	}
}
