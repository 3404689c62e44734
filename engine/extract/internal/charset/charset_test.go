package charset

import (
	"math/rand/v2"
	"testing"
)

func TestSizeAgreesWithPlainLoop(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for length := range 100 {
		data := make([]byte, length)
		random.Read(data)
		want := length
		for _, c := range data {
			if c >= 0x80 {
				want += 2
			}
		}
		if got := Size(data); got != want {
			t.Errorf("%q: got %d, want %d", data, got, want)
		}
	}
}
