package crf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// Options describes the model to train, and how.
type Options struct {
	Labels, Features int
	// L2 times the sum of the squared weights is added to the loss. The loss
	// is summed over the data, not averaged.
	L2 float64
	// Iterations is the most that are run. Training ends sooner if it converges.
	Iterations int
	// Rescale has the optimiser move a rare feature's weight in longer steps than
	// a common one's. The optimum is the same, but is reached far sooner.
	Rescale bool
	// Progress, unless nil, is called after each iteration.
	Progress func()
}

// Train fits a model to labelled sequences with L-BFGS. The same input gives
// the same model, bit for bit, on any number of cores.
func Train(ctx context.Context, sequences []Sequence, o Options) (*Model, error) {
	if err := check(sequences, o); err != nil {
		return nil, fmt.Errorf("cannot train the CRF: %w", err)
	}
	obj := newObjective(sequences, o)
	watch := &watcher{
		Converger: &optimize.FunctionConverge{Absolute: 1e-9, Relative: 1e-9, Iterations: 5},
		progress:  o.Progress,
	}
	scales, weights := scalesOf(sequences, o), make([]float64, len(obj.gradient))
	problem := optimize.Problem{
		Func: func(x []float64) float64 {
			obj.evaluate(ctx, floats.MulTo(weights, x, scales))
			return obj.loss
		},
		Grad: func(gradient, x []float64) {
			obj.evaluate(ctx, floats.MulTo(weights, x, scales))
			floats.MulTo(gradient, obj.gradient, scales)
		},
		Status: func() (optimize.Status, error) {
			return optimize.NotTerminated, cmp.Or(ctx.Err(), watch.evaluated())
		},
	}
	// gonum counts the starting point as an iteration.
	settings := &optimize.Settings{MajorIterations: o.Iterations + 1, Converger: watch}
	method := &optimize.LBFGS{Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4}, Store: 10}
	result, err := optimize.Minimize(problem, make([]float64, len(obj.gradient)), settings, method)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	// Near the optimum, rounding stalls the line search, and the last point that
	// it accepted is the answer. Elsewhere, weights have run out of range.
	if err != nil && !watch.nearOptimum() {
		return nil, fmt.Errorf("cannot train the CRF: stalled far from the optimum, so raise L2 from %v: %w", o.L2, err)
	}
	return modelOf(floats.MulTo(weights, result.X, scales), o.Labels), nil
}

// scalesOf returns what the optimiser's variables are multiplied by to give the
// weights. The loss curves along a weight roughly as often as its feature occurs.
func scalesOf(sequences []Sequence, o Options) []float64 {
	scales := slices.Repeat([]float64{1}, (o.Features+o.Labels+2)*o.Labels)
	if !o.Rescale {
		return scales
	}
	// Each row is a feature, a label to move from, the start or the end.
	uses := make([]float64, o.Features+o.Labels+2)
	for _, s := range sequences {
		for _, f := range s.Features {
			uses[f]++
		}
		for _, label := range s.Labels {
			// Labels seldom change, so few transitions are ever in doubt.
			uses[o.Features+int(label)] += 0.01
		}
	}
	uses[len(uses)-2], uses[len(uses)-1] = float64(len(sequences)), float64(len(sequences))
	for i := range scales {
		scales[i] = 1 / math.Sqrt(1+2*o.L2+0.1*uses[i/o.Labels])
	}
	return scales
}

func modelOf(x []float64, labels int) *Model {
	rounded := make([]float32, len(x))
	for i, v := range x {
		rounded[i] = float32(v)
	}
	w := split(rounded, labels)
	return &Model{Labels: labels, Emission: w.emission, Transition: w.transition, Start: w.start, End: w.end}
}

// A watcher follows the optimiser from its convergence test, the only hook that
// gonum calls for every iteration: its Recorder misses the last.
type watcher struct {
	optimize.Converger
	progress          func()
	started           bool
	evaluations       int     // in the current line search
	firstSlope, slope float64 // the largest part of the gradient
}

func (w *watcher) Converged(at *optimize.Location) optimize.Status {
	w.evaluations = 0
	w.slope = floats.Norm(at.Gradient, math.Inf(1))
	if !w.started {
		w.started, w.firstSlope = true, w.slope
	} else if w.progress != nil {
		w.progress()
	}
	return w.Converger.Converged(at)
}

// evaluated ends a line search that gets nowhere. gonum sets no limit, and on a
// flat loss it can try one step for ever. A healthy search takes a few.
func (w *watcher) evaluated() error {
	if w.evaluations++; w.evaluations > 50 {
		return optimize.ErrLinesearcherFailure
	}
	return nil
}

func (w *watcher) nearOptimum() bool {
	return w.started && w.slope <= 1e-4*max(1, w.firstSlope)
}

// check refuses what would otherwise panic on one of the optimiser's
// goroutines, where no caller can recover.
func check(sequences []Sequence, o Options) error {
	switch {
	case o.Labels < 1 || o.Labels > math.MaxUint8+1:
		return fmt.Errorf("%d labels: need 1 to 256", o.Labels)
	case o.Features < 0:
		return fmt.Errorf("%d features: need 0 or more", o.Features)
	case o.L2 < 0 || math.IsNaN(o.L2) || math.IsInf(o.L2, 0):
		return fmt.Errorf("L2 is %v: need a finite number, 0 or more", o.L2)
	case o.Iterations < 1:
		return fmt.Errorf("%d iterations: need 1 or more", o.Iterations)
	}
	positions := 0
	for i, s := range sequences {
		if err := s.check(o); err != nil {
			return fmt.Errorf("sequence %d: %w", i, err)
		}
		positions += len(s.Ends)
	}
	if positions == 0 {
		return errors.New("no labelled positions to learn from")
	}
	return nil
}

func (s Sequence) check(o Options) error {
	if len(s.Labels) != len(s.Ends) {
		return fmt.Errorf("%d labels for %d positions", len(s.Labels), len(s.Ends))
	}
	from := int32(0)
	for i, to := range s.Ends {
		if to < from || int(to) > len(s.Features) {
			return fmt.Errorf("position %d ends at %d: need %d to %d", i, to, from, len(s.Features))
		}
		if int(s.Labels[i]) >= o.Labels {
			return fmt.Errorf("position %d has label %d, but there are %d labels", i, s.Labels[i], o.Labels)
		}
		for _, f := range s.Features[from:to] {
			if f < 0 || int(f) >= o.Features {
				return fmt.Errorf("position %d has feature %d, but there are %d features", i, f, o.Features)
			}
		}
		from = to
	}
	return nil
}
