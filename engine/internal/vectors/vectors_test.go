package vectors

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func read(t *testing.T, content string) (map[string][]float64, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "vectors.txt")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path, func(word string) string { return strings.TrimSuffix(word, "s") })
}

func TestRead(t *testing.T) {
	got, err := read(t, "\ufeffherons 1 2 \r\nheron 3 4\r\n\r\nParis 5 6\r\n, 0 0\r\ncafé 7 8")
	if want := map[string][]float64{"heron": {1, 2}, "cafe": {7, 8}}; err != nil || !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, content := range []string{"", "heron\n", "heron 1 2\negret 1\n", "heron 1 NaN\n", "heron 1 two\n"} {
		if _, err := read(t, content); err == nil || !strings.Contains(err.Error(), "GloVe") {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestClusterGroupsSimilarWords(t *testing.T) {
	vectors, err := read(t, "heron 9 1\negret 8 0\nplover 9 2\ntable 1 9\nchair 0 8\ndesk 2 9\n")
	if err != nil {
		t.Fatal(err)
	}
	Centre(vectors)
	g, err := Cluster(t.Context(), vectors, 3)
	if err != nil || g["heron"] != g["egret"] || g["heron"] != g["plover"] || g["table"] != g["chair"] || g["table"] != g["desk"] || g["heron"] == g["table"] {
		t.Errorf("got %v, %v", g, err)
	}
}
