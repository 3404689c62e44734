package ngram

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestChiSquare(t *testing.T) {
	for _, test := range []struct {
		a, b, c, d, documents int
		chi2, lRatio          float64
	}{
		{12, 3, 18, 67, 100, 21.008403, 2.666667},
		{12, 3, 18, 67, 50, 10.504202, 2.666667}, // documents that count on both sides
		{3, 12, 67, 18, 100, 21.008403, 0.285714},
		{5, 10, 15, 30, 60, 0, 1},
		{1e6, 0, 0, 1e6, 2e6, 2e6, 2},
		{0, 0, 30, 70, 100, 0, 1},
		{30, 70, 0, 0, 100, 0, 1},
		{0, 3, 0, 67, 70, 0, 1},
		{12, 0, 18, 0, 30, 0, 1},
		{0, 0, 0, 0, 0, 0, 1},
	} {
		chi2, lRatio := ChiSquare(test.a, test.b, test.c, test.d, test.documents)
		if !(math.Abs(chi2-test.chi2) < 1e-6 && math.Abs(lRatio-test.lRatio) < 1e-6) {
			t.Errorf("got %f, %f; want %v", chi2, lRatio, test)
		}
	}
}

func TestGramLayout(t *testing.T) {
	// Model files hold these values.
	if got := pack([]uint8{0, 6, 14}); got != 0x3_00000_0006e {
		t.Errorf("got %#x", got)
	}
}

func sensitive(classes ...uint8) Run { return Run{classes, true} }
func other(classes ...uint8) Run     { return Run{classes, false} }

func copies(n int, runs ...Run) [][]Run { return slices.Repeat([][]Run{runs}, n) }

func grams(each ...[]uint8) []Gram {
	var grams []Gram
	for _, classes := range each {
		grams = append(grams, pack(classes))
	}
	return grams
}

func equal(a, b Loaded) bool {
	return slices.Equal(a.Sensitive, b.Sensitive) && slices.Equal(a.Other, b.Other)
}

func TestSelect(t *testing.T) {
	for _, test := range []struct {
		name      string
		documents [][]Run
		options   Options
		want      Loaded
	}{
		{"no documents", nil, Options{1, 10, 1}, Loaded{}},
		{"one label only", copies(9, other(1, 2)), Options{1, 10, 1}, Loaded{}},
		{
			"grams do not cross runs",
			copies(9, sensitive(1, 2), other(2, 3)), Options{1, 10, 1},
			Loaded{grams([]uint8{1}, []uint8{1, 2}), grams([]uint8{3}, []uint8{2, 3})},
		},
		{
			"lengths",
			copies(9, sensitive(1, 2, 3), other(4)), Options{2, 2, 1},
			Loaded{Sensitive: grams([]uint8{1, 2}, []uint8{2, 3})},
		},
		{"three documents are not significant", copies(3, sensitive(1), other(2)), Options{1, 1, 1}, Loaded{}},
		{
			"four are",
			copies(4, sensitive(1), other(2)), Options{1, 1, 4},
			Loaded{grams([]uint8{1}), grams([]uint8{2})},
		},
		{"repeats count once", copies(4, sensitive(1, 1), other(2), sensitive(1)), Options{1, 1, 5}, Loaded{}},
		{
			"harmless documents do not lack a gram in sensitive text",
			append(copies(5, sensitive(1), other(1)), copies(50, other(1), sensitive())...), Options{1, 1, 1},
			Loaded{},
		},
	} {
		if got := Select(test.documents, test.options); !equal(got, test.want) {
			t.Errorf("%s: got %x, want %x", test.name, got, test.want)
		}
	}
}

func randomClasses(random *rand.Rand, n, kinds int) []uint8 {
	classes := make([]uint8, n)
	for i := range classes {
		classes[i] = uint8(random.IntN(kinds) * (classCount - 1) / (kinds - 1))
	}
	return classes
}

// plainSelect counts every gram of every document, with no pruning.
func plainSelect(documents [][]Run, o Options) Loaded {
	holders := map[Gram]map[bool]map[int]bool{}
	sides := map[bool]map[int]bool{true: {}, false: {}}
	for document, runs := range documents {
		for _, run := range runs {
			for start := range run.Classes {
				sides[run.Sensitive][document] = true
				for n := o.MinN; n <= o.MaxN && start+n <= len(run.Classes); n++ {
					g := pack(run.Classes[start : start+n])
					if holders[g] == nil {
						holders[g] = map[bool]map[int]bool{true: {}, false: {}}
					}
					holders[g][run.Sensitive][document] = true
				}
			}
		}
	}
	var loaded Loaded
	for g, in := range holders {
		a, b := len(in[true]), len(in[false])
		either := a
		for document := range in[false] {
			if !in[true][document] {
				either++
			}
		}
		chi2, lRatio := ChiSquare(a, b, len(sides[true])-a, len(sides[false])-b, len(documents))
		if either >= o.MinDocuments && chi2 > 3.841 && lRatio > 1 {
			loaded.Sensitive = append(loaded.Sensitive, g)
		}
		if either >= o.MinDocuments && chi2 > 3.841 && lRatio < 1 {
			loaded.Other = append(loaded.Other, g)
		}
	}
	slices.Sort(loaded.Sensitive)
	slices.Sort(loaded.Other)
	return loaded
}

func TestSelectMatchesPlainCounting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var foundSensitive, foundOther int
	for range 30 {
		documents := make([][]Run, 60)
		for i := range documents {
			for range random.IntN(4) {
				kinds := 2 + random.IntN(2)
				documents[i] = append(documents[i], Run{randomClasses(random, random.IntN(30), kinds), kinds == 2})
			}
		}
		o := Options{MinN: 1 + random.IntN(4), MaxN: 4 + random.IntN(7), MinDocuments: random.IntN(12)}
		got, want := Select(documents, o), plainSelect(documents, o)
		if !equal(got, want) {
			t.Fatalf("%+v: got %x, want %x", o, got, want)
		}
		foundSensitive += len(got.Sensitive)
		foundOther += len(got.Other)
	}
	if foundSensitive == 0 || foundOther == 0 {
		t.Errorf("only %d and %d grams were compared", foundSensitive, foundOther)
	}
}

func cover(grams []Gram, classes []uint8) []uint8 {
	longest := slices.Repeat([]uint8{99}, len(classes)) // left from earlier use
	NewSet(grams).Cover(classes, longest)
	return longest
}

func TestCover(t *testing.T) {
	const nn, nnp, vb, md, dt, in = 0, 1, 3, 6, 9, 10
	sentence := []uint8{dt, nn, md, vb, in, nnp} // A minister may resign before Friday
	for _, test := range []struct {
		name          string
		grams         []Gram
		classes, want []uint8
	}{
		{"one gram", grams([]uint8{nn, md, vb}), sentence, []uint8{0, 3, 3, 3, 0, 0}},
		{"overlap", grams([]uint8{nn, md, vb}, []uint8{vb, in}, []uint8{md}), sentence, []uint8{0, 3, 3, 3, 2, 0}},
		{"a longer gram fails late", grams([]uint8{dt, nn, md, md}, []uint8{dt}), sentence, []uint8{1, 0, 0, 0, 0, 0}},
		{"no grams", nil, sentence, []uint8{0, 0, 0, 0, 0, 0}},
		{"no text", grams([]uint8{nn}), nil, nil},
		{"classes out of range", grams([]uint8{nn, nn}), []uint8{nn, 15, nn, 16, nn, nn}, []uint8{0, 0, 0, 0, 2, 2}},
		{"values that are no gram", []Gram{0, 11 << lengthShift, pack([]uint8{15}), math.MaxUint64}, []uint8{0, 15}, []uint8{0, 0}},
	} {
		if got := cover(test.grams, test.classes); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestCoverMatchesPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		classes := randomClasses(random, 10+random.IntN(40), 2+random.IntN(3))
		want := make([]uint8, len(classes))
		var set []Gram
		for range random.IntN(8) {
			n := 1 + random.IntN(maxLength)
			gram := slices.Clone(classes[random.IntN(len(classes)-n+1):][:n])
			gram[n-1] = classes[random.IntN(len(classes))] // often a near miss
			set = append(set, pack(gram))
			for start := 0; start+n <= len(classes); start++ {
				if slices.Equal(classes[start:start+n], gram) {
					for i := start; i < start+n; i++ {
						want[i] = max(want[i], uint8(n))
					}
				}
			}
		}
		if got := cover(set, classes); !slices.Equal(got, want) {
			t.Fatalf("grams %x over %v: got %v, want %v", set, classes, got, want)
		}
	}
}

func TestCoverDoesNotAllocate(t *testing.T) {
	set, classes, longest := NewSet(grams([]uint8{1, 2})), []uint8{1, 2, 3}, make([]uint8, 3)
	if n := testing.AllocsPerRun(10, func() { set.Cover(classes, longest) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkCover(b *testing.B) {
	for _, n := range []int{4, 10} {
		b.Run(fmt.Sprint("n up to ", n), func(b *testing.B) {
			random := rand.New(rand.NewPCG(5, 6))
			classes := randomClasses(random, 100_000, classCount)
			set := make([]Gram, 10_000)
			for i := range set {
				set[i] = pack(classes[random.IntN(len(classes)-n):][:1+random.IntN(n)])
			}
			s, longest := NewSet(set), make([]uint8, len(classes))
			for b.Loop() {
				s.Cover(classes, longest)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(classes)), "ns/position")
		})
	}
}

func BenchmarkSelect(b *testing.B) {
	random := rand.New(rand.NewPCG(7, 8))
	documents := make([][]Run, 1000)
	for i := range documents {
		documents[i] = []Run{other(randomClasses(random, 450, classCount)...), sensitive(randomClasses(random, 50, classCount)...)}
	}
	for b.Loop() {
		Select(documents, Options{MinN: 1, MaxN: 4, MinDocuments: 5})
	}
}
