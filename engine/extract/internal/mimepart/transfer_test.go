package mimepart

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestBase64AgreesWithLenientDecoder(t *testing.T) {
	pieces := []string{"YW1i", "YW1i", "ZX", "I", "YQ==", "YWI=", "=", "\n", "\r\n", "\r", " ", "!"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var body []byte
		for range random.IntN(12) {
			body = append(body, pieces[random.IntN(len(pieces))]...)
		}
		got, footer := DecodeBase64(body)
		if want := appendBase64(nil, body[:len(body)-len(footer)]); !bytes.Equal(got, want) {
			t.Fatalf("%q gave %q, want %q", body, got, want)
		}
	}
}
