package crf

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomModel(random *rand.Rand, labels, features int, deviation float64) *Model {
	x := make([]float64, (features+labels+2)*labels)
	for i := range x {
		x[i] = random.NormFloat64() * deviation
	}
	return modelOf(x, labels)
}

// randomSequence has up to three features at a position, which may repeat.
func randomSequence(random *rand.Rand, length, labels, features int) Sequence {
	var s Sequence
	for range length {
		for range random.IntN(4) {
			s.Features = append(s.Features, random.Int32N(int32(features)))
		}
		s.Ends = append(s.Ends, int32(len(s.Features)))
		s.Labels = append(s.Labels, uint8(random.IntN(labels)))
	}
	return s
}

func pathScore(m *Model, s Sequence, path []uint8) float64 {
	score := float64(m.Start[path[0]]) + float64(m.End[path[len(path)-1]])
	from := int32(0)
	for i, y := range path {
		for _, f := range s.Features[from:s.Ends[i]] {
			score += float64(m.Emission[int(f)*m.Labels+int(y)])
		}
		from = s.Ends[i]
		if i > 0 {
			score += float64(m.Transition[int(path[i-1])*m.Labels+int(y)])
		}
	}
	return score
}

// bruteForce scores every labelling.
func bruteForce(m *Model, s Sequence) (marginals []float64, best, logZ float64) {
	n, k := len(s.Ends), m.Labels
	marginals, best = make([]float64, n*k), math.Inf(-1)
	path, z := make([]uint8, n), 0.0
	for number := range int(math.Pow(float64(k), float64(n))) {
		for i := range path {
			path[i] = uint8(number % k)
			number /= k
		}
		score := pathScore(m, s, path)
		best = max(best, score)
		z += math.Exp(score)
		for i, y := range path {
			marginals[i*k+int(y)] += math.Exp(score)
		}
	}
	for i := range marginals {
		marginals[i] /= z
	}
	return marginals, best, math.Log(z)
}

func within(tolerance float64) func(a, b float64) bool {
	return func(a, b float64) bool { return math.Abs(a-b) <= tolerance }
}

func TestInferenceMatchesBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var l Lattice // shared, to show that nothing carries over
	for trial := range 400 {
		labels := 1 + random.IntN(4)
		m := randomModel(random, labels, 6, []float64{0.3, 2, 10}[trial%3])
		s := randomSequence(random, 1+random.IntN(6), labels, 6)
		s.Labels = nil
		marginals, best, _ := bruteForce(m, s)
		if got := l.Marginals(m, s); !slices.EqualFunc(got, marginals, within(1e-10)) {
			t.Fatalf("trial %d: marginals are %v, want %v", trial, got, marginals)
		}
		if path := l.Viterbi(m, s); len(path) != len(s.Ends) || !within(1e-10)(pathScore(m, s, path), best) {
			t.Fatalf("trial %d: path %v does not score the best %v", trial, path, best)
		}
	}
}

func TestEmptySequence(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	m := randomModel(random, 2, 5, 1)
	var l Lattice
	for range 2 {
		if marginals, path := l.Marginals(m, Sequence{}), l.Viterbi(m, Sequence{}); len(marginals)+len(path) != 0 {
			t.Errorf("got %v and %v", marginals, path)
		}
		s := randomSequence(random, 5, 2, 5)
		l.Marginals(m, s)
		l.Viterbi(m, s)
	}
}

func TestViterbiTiesGoToLowerLabels(t *testing.T) {
	m := modelOf(make([]float64, 15), 3)
	if path := new(Lattice).Viterbi(m, Sequence{Ends: make([]int32, 4)}); !slices.Equal(path, []uint8{0, 0, 0, 0}) {
		t.Errorf("got %v", path)
	}
}

// When a transition's weight depends only on where it goes, positions are
// independent, which gives exact answers at any length.
func TestLongSequenceDoesNotUnderflow(t *testing.T) {
	const n = 100_000
	for _, k := range []int{2, 3} {
		random := rand.New(rand.NewPCG(5, 6))
		m, s := randomModel(random, k, 20, 5), randomSequence(random, n, k, 20)
		for i := range m.Transition {
			m.Transition[i] = m.Start[i%k]
		}
		clear(m.End)
		var marginals []float64
		var path []uint8
		logZ, from := 0.0, int32(0)
		for _, to := range s.Ends {
			p, _, z := bruteForce(m, Sequence{Features: s.Features[from:to], Ends: []int32{to - from}})
			marginals, path = append(marginals, p...), append(path, uint8(argmax(p)))
			logZ, from = logZ+z, to
		}

		var l Lattice
		if !slices.EqualFunc(l.Marginals(m, s), marginals, within(1e-9)) {
			t.Errorf("%d labels: wrong marginals", k)
		}
		if !slices.Equal(l.Viterbi(m, s), path) {
			t.Errorf("%d labels: wrong path", k)
		}
		m.weights().score(s, l.state)
		if got := l.forwardBackward(k); !within(1e-5)(got, logZ) {
			t.Errorf("%d labels: log Z is %v, want %v", k, got, logZ)
		}
	}
}

func TestWildWeightsStillGiveProbabilities(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var l Lattice
	for trial := range 200 {
		k := 2 + trial%2
		m := randomModel(random, k, 10, []float64{100, 1e4, 1e30}[trial%3])
		for p := range slices.Chunk(l.Marginals(m, randomSequence(random, 200, k, 10)), k) {
			sum := 0.0
			for _, v := range p {
				sum += v
			}
			if slices.Min(p) < 0 || !within(1e-9)(sum, 1) {
				t.Fatalf("trial %d: got %v", trial, p)
			}
		}
	}
}

func TestGrownLatticeDoesNotAllocate(t *testing.T) {
	for _, k := range []int{2, 3} {
		random := rand.New(rand.NewPCG(9, 10))
		m, long, short := randomModel(random, k, 10, 1), randomSequence(random, 50, k, 10), randomSequence(random, 5, k, 10)
		var l Lattice
		n := testing.AllocsPerRun(10, func() {
			l.Marginals(m, long)
			l.Viterbi(m, short)
			l.Marginals(m, short)
			l.Viterbi(m, long)
		})
		if n != 0 {
			t.Errorf("%d labels: %v allocations", k, n)
		}
	}
}

func BenchmarkInference(b *testing.B) {
	random := rand.New(rand.NewPCG(11, 12))
	m, sequences := randomModel(random, 2, 100_000, 0.5), corpus(random, 100, 100, 100_000)
	var l Lattice
	run := func(name string, infer func(Sequence)) {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				infer(sequences[i%len(sequences)])
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*100), "ns/position")
		})
	}
	run("Marginals", func(s Sequence) { l.Marginals(m, s) })
	run("Viterbi", func(s Sequence) { l.Viterbi(m, s) })
}
