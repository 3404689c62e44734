package dictionary

import (
	"slices"
	"testing"
)

func TestLanguages(t *testing.T) {
	for _, test := range []struct {
		language, phrase string
		lemmas           []string
		form             string
	}{
		{"", "Geese uses", []string{"goose", "use"}, "geese used"},
		{"it", "Cantò poesie", []string{"cantare", "poesia"}, "cantera poesie"},
	} {
		d, err := New(test.language)
		if err != nil {
			t.Fatal(err)
		}
		if got := d.Lemmatise(test.phrase); !slices.Equal(got, test.lemmas) {
			t.Errorf("lemmas of %q = %q, want %q", test.phrase, got, test.lemmas)
		}
		if got := d.InflectPhrase(test.lemmas); !slices.Contains(got, test.form) {
			t.Errorf("forms of %q = %q, want %q among them", test.lemmas, got, test.form)
		}
		if !d.Has(test.lemmas[0]) || d.Has("zzyzx") || d.Lemma("zzyzx") != "zzyzx" {
			t.Errorf("%q: known and unknown words are confused", test.language)
		}
	}
	if _, err := New("xx"); err == nil {
		t.Error("an unknown language has a dictionary")
	}
}
