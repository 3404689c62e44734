package crf

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
)

// corpus makes two-label sequences whose labels come in runs. Of the twelve
// features at a position, a few have the parity of its label; the rest are
// noise. Low features are far more common than high ones, as words are.
func corpus(random *rand.Rand, count, length, features int) []Sequence {
	sequences := make([]Sequence, count)
	for i := range sequences {
		s := &sequences[i]
		label := uint8(random.IntN(2))
		for range length {
			if random.IntN(20) == 0 {
				label = 1 - label
			}
			for range 12 {
				f := int32(math.Pow(float64(features), random.Float64()))
				if random.IntN(4) == 0 {
					f = f&^1 | int32(label)
				}
				s.Features = append(s.Features, f)
			}
			s.Ends = append(s.Ends, int32(len(s.Features)))
			s.Labels = append(s.Labels, label)
		}
	}
	return sequences
}

func smallProblem(random *rand.Rand, labels int) ([]Sequence, Options) {
	var sequences []Sequence
	for _, length := range []int{0, 1, 2, 3, 4, 5, 1, 5} {
		sequences = append(sequences, randomSequence(random, length, labels, 5))
	}
	return sequences, Options{Labels: labels, Features: 5, L2: 0.3, Iterations: 1000}
}

func train(t testing.TB, sequences []Sequence, o Options) *Model {
	t.Helper()
	m, err := Train(t.Context(), sequences, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func vector(m *Model) (x []float64) {
	for _, v := range slices.Concat(m.Emission, m.Transition, m.Start, m.End) {
		x = append(x, float64(v))
	}
	return x
}

func TestLossAndGradient(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 20 {
		sequences, o := smallProblem(random, 1+trial%4)
		m := randomModel(random, o.Labels, o.Features, 1)
		x := vector(m)
		obj := newObjective(sequences, o)
		obj.evaluate(t.Context(), x)

		want := 0.0
		for _, v := range x {
			want += o.L2 * v * v
		}
		for _, s := range sequences[1:] { // the first is empty
			_, _, logZ := bruteForce(m, s)
			want += logZ - pathScore(m, s, s.Labels)
		}
		if !within(1e-9)(obj.loss, want) {
			t.Fatalf("trial %d: loss is %v, want %v", trial, obj.loss, want)
		}

		lossAt := func(i int, step float64) float64 {
			moved := slices.Clone(x)
			moved[i] += step
			obj.evaluate(t.Context(), moved)
			return obj.loss
		}
		for i, got := range slices.Clone(obj.gradient) {
			const step = 1e-5
			if want := (lossAt(i, step) - lossAt(i, -step)) / (2 * step); !within(1e-6)(got, want) {
				t.Fatalf("trial %d: gradient %d is %v, want %v", trial, i, got, want)
			}
		}
	}
}

// Some of these problems end in a stalled line search.
func TestTrainReachesTheOptimum(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 60 {
		sequences, o := smallProblem(random, 1+trial%3)
		o.L2 = []float64{0.001, 0.1, 1, 1000}[trial%4]
		if slope := slopeAt(t, train(t, sequences, o), sequences, o); !(slope < 1e-3) {
			t.Fatalf("trial %d: the gradient is still %v", trial, slope)
		}
	}
}

// With no penalty and little data, weights grow without bound. For some seeds
// gonum's line search then never ends (110), or stops short (155).
func TestTrainWithoutPenaltyEndsAtTheOptimumOrSaysSo(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, seed := range []uint64{5, 20, 110, 155, 230, 1265} {
		sequences, o := smallProblem(rand.New(rand.NewPCG(seed, 0)), 3)
		o.L2 = 0
		m, err := Train(ctx, sequences, o)
		if err != nil {
			if !strings.Contains(err.Error(), "raise L2") {
				t.Fatalf("seed %d: %v", seed, err)
			}
			continue
		}
		if slope := slopeAt(t, m, sequences, o); !(slope < 1e-3) {
			t.Errorf("seed %d: the gradient is still %v", seed, slope)
		}
	}
}

func slopeAt(t *testing.T, m *Model, sequences []Sequence, o Options) float64 {
	obj := newObjective(sequences, o)
	obj.evaluate(t.Context(), vector(m))
	return floats.Norm(obj.gradient, math.Inf(1))
}

// With no penalty, the best weights for such data are infinite.
func TestTrainOnSeparableData(t *testing.T) {
	s := Sequence{Features: []int32{0, 1, 1, 0}, Ends: []int32{1, 2, 3, 4}, Labels: []uint8{0, 1, 1, 0}}
	m := train(t, []Sequence{s}, Options{Labels: 2, Features: 2, Iterations: 1000})
	if got := new(Lattice).Marginals(m, s); !slices.EqualFunc(got, []float64{1, 0, 0, 1, 0, 1, 1, 0}, within(1e-6)) {
		t.Errorf("got %v", got)
	}
}

func TestTrainGeneralises(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	m := train(t, corpus(random, 100, 50, 100), Options{Labels: 2, Features: 100, L2: 1, Iterations: 40})
	var l Lattice
	right := 0
	for _, s := range corpus(random, 20, 50, 100) {
		for i, y := range l.Viterbi(m, s) {
			if y == s.Labels[i] {
				right++
			}
		}
	}
	if right < 930 {
		t.Errorf("%d of 1000 unseen labels are right, want 930 or more", right)
	}
}

func TestTrainIsTheSameOnAnyNumberOfCores(t *testing.T) {
	sequences := corpus(rand.New(rand.NewPCG(7, 8)), 50, 40, 500)
	o := Options{Labels: 2, Features: 500, L2: 0.1, Iterations: 20}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var first []any
	for _, cores := range []int{1, 2, 3, 16} {
		runtime.GOMAXPROCS(cores)
		m := train(t, sequences, o)
		// Rounding to float32 would hide most differences, so look at a gradient too.
		obj := newObjective(sequences, o)
		obj.evaluate(t.Context(), vector(m))
		if got := []any{m, obj.loss, obj.gradient}; first == nil {
			first = got
		} else if !reflect.DeepEqual(got, first) {
			t.Errorf("training on %d cores differs from one", cores)
		}
	}
}

func TestProgressCountsIterations(t *testing.T) {
	sequences := corpus(rand.New(rand.NewPCG(9, 10)), 10, 40, 100)
	for _, want := range []int{1, 7} {
		calls := 0
		m := train(t, sequences, Options{Labels: 2, Features: 100, L2: 0.1, Iterations: want, Progress: func() { calls++ }})
		if calls != want || slices.Max(m.Emission) == 0 {
			t.Errorf("%d iterations: %d calls, largest weight %v", want, calls, slices.Max(m.Emission))
		}
	}
}

func TestTrainStopsWhenCancelled(t *testing.T) {
	sequences := corpus(rand.New(rand.NewPCG(11, 12)), 10, 40, 100)
	for _, after := range []int{0, 3} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		calls := 0
		if after == 0 {
			cancel()
		}
		m, err := Train(ctx, sequences, Options{Labels: 2, Features: 100, Iterations: 50, Progress: func() {
			if calls++; calls == after {
				cancel()
			}
		}})
		if m != nil || !errors.Is(err, context.Canceled) || calls != after {
			t.Errorf("cancelled after %d iterations: ran %d, with error %v", after, calls, err)
		}
	}
}

func TestTrainRefusesBadInput(t *testing.T) {
	for want, spoil := range map[string]func(*Sequence, *Options){
		"0 labels: need":           func(_ *Sequence, o *Options) { o.Labels = 0 },
		"257 labels":               func(_ *Sequence, o *Options) { o.Labels = 257 },
		"-1 features: need":        func(_ *Sequence, o *Options) { o.Features = -1 },
		"L2 is -1":                 func(_ *Sequence, o *Options) { o.L2 = -1 },
		"L2 is NaN":                func(_ *Sequence, o *Options) { o.L2 = math.NaN() },
		"0 iterations":             func(_ *Sequence, o *Options) { o.Iterations = 0 },
		"no labelled positions":    func(s *Sequence, _ *Options) { *s = Sequence{} },
		"0 labels for 2 positions": func(s *Sequence, _ *Options) { s.Labels = nil },
		"position 1 has label 2":   func(s *Sequence, _ *Options) { s.Labels[1] = 2 },
		"position 1 has feature 2": func(s *Sequence, _ *Options) { s.Features[1] = 2 },
		"has feature -1":           func(s *Sequence, _ *Options) { s.Features[0] = -1 },
		"position 1 ends at 3":     func(s *Sequence, _ *Options) { s.Ends[1] = 3 },
		"position 1 ends at 0":     func(s *Sequence, _ *Options) { s.Ends[1] = 0 },
	} {
		s := Sequence{Features: []int32{0, 1}, Ends: []int32{1, 2}, Labels: []uint8{0, 1}}
		o := Options{Labels: 2, Features: 2, Iterations: 5}
		spoil(&s, &o)
		if _, err := Train(t.Context(), []Sequence{s}, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func BenchmarkTrain(b *testing.B) {
	sequences := corpus(rand.New(rand.NewPCG(13, 14)), 5000, 100, 100_000)
	iterations := 0
	for b.Loop() {
		train(b, sequences, Options{Labels: 2, Features: 100_000, L2: 1, Iterations: 60, Progress: func() { iterations++ }})
	}
	b.ReportMetric(float64(iterations)/float64(b.N), "iterations")
}

func TestRescalingReachesTheSameOptimumSooner(t *testing.T) {
	sequences, o := smallProblem(rand.New(rand.NewPCG(1, 2)), 3)
	plain := vector(train(t, sequences, o))
	o.Rescale = true
	if rescaled := vector(train(t, sequences, o)); !slices.EqualFunc(plain, rescaled, within(1e-3)) {
		t.Errorf("the weights are %v, and rescaled %v", plain, rescaled)
	}

	sequences = corpus(rand.New(rand.NewPCG(1, 2)), 40, 100, 2000)
	loss := func(rescale bool) float64 {
		o := Options{Labels: 2, Features: 2000, L2: 1, Iterations: 15, Rescale: rescale}
		obj := newObjective(sequences, o)
		obj.evaluate(t.Context(), vector(train(t, sequences, o)))
		return obj.loss
	}
	if plain, rescaled := loss(false), loss(true); rescaled >= plain {
		t.Errorf("the loss is %v, and rescaled %v", plain, rescaled)
	}
}
