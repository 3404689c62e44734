package extract

import (
	"bytes"
	"slices"
	"testing"
)

func TestSkipTextAgreesWithPlainLoop(t *testing.T) {
	for _, filler := range []byte("a\t\r\x1b \x80\x8e\xff") {
		for c := range 256 {
			for at := range 70 {
				data := bytes.Repeat([]byte{filler}, 70)
				data[at] = byte(c)
				want := 0
				if i := slices.IndexFunc(data, isControl); i >= 0 {
					want = len(data) - i
				}
				if got := len(skipText(data)); got != want {
					t.Fatalf("%q: %d bytes left, want %d", data, got, want)
				}
			}
		}
	}
}
