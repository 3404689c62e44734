package crf

import (
	"context"
	"errors"
	"fmt"
	"math"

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
	problem := optimize.Problem{
		Func: func(x []float64) float64 {
			obj.evaluate(ctx, x)
			return obj.loss
		},
		Grad: func(gradient, x []float64) {
			obj.evaluate(ctx, x)
			copy(gradient, obj.gradient)
		},
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	settings := &optimize.Settings{
		MajorIterations: o.Iterations + 1, // gonum counts the starting point
		Converger: &reporter{
			Converger: &optimize.FunctionConverge{Absolute: 1e-9, Relative: 1e-9, Iterations: 5},
			progress:  o.Progress,
		},
	}
	method := &optimize.LBFGS{Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4}, Store: 10}
	result, err := optimize.Minimize(problem, make([]float64, len(obj.gradient)), settings, method)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil && !stalled(err) {
		return nil, fmt.Errorf("cannot train the CRF: %w", err)
	}

	x := make([]float32, len(result.X))
	for i, v := range result.X {
		x[i] = float32(v)
	}
	w := split(x, o.Labels)
	return &Model{Labels: o.Labels, Emission: w.emission, Transition: w.transition, Start: w.start, End: w.end}, nil
}

// stalled reports whether the line search found no better point. The loss is
// smooth and convex, so only rounding near the optimum causes that, and the last
// point accepted is the answer.
func stalled(err error) bool {
	return errors.Is(err, optimize.ErrLinesearcherFailure) ||
		errors.Is(err, optimize.ErrNoProgress) ||
		errors.Is(err, optimize.ErrNonDescentDirection)
}

// A reporter reports progress from the convergence test, the only hook that
// gonum calls for every iteration: its Recorder misses the last.
type reporter struct {
	optimize.Converger
	progress func()
	started  bool
}

func (r *reporter) Converged(at *optimize.Location) optimize.Status {
	if r.started && r.progress != nil {
		r.progress()
	}
	r.started = true
	return r.Converger.Converged(at)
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
