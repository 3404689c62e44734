package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"filterd/engine/internal/heavy"
)

// row is one example for a logistic regression. Its features are those listed
// in ids, each with the same value.
type row struct {
	ids      []int32
	value    float64
	positive bool
	weight   float64
	// joined puts it in one bag with the row before. A bag is one example, about
	// as strong as its strongest row.
	joined bool
}

func (r row) logOdds(weights []float64, bias float64) float64 {
	var sum float64
	for _, id := range r.ids {
		sum += weights[id]
	}
	return bias + r.value*sum
}

// logLoss returns the loss on the rows, and its slope along the bias. It puts
// the slopes along the weights in gradient.
func logLoss(rows []row, weights []float64, bias float64, gradient []float64) (loss, biasSlope float64) {
	clear(gradient)
	var shares []float64
	for len(rows) > 0 {
		shares = append(shares[:0], rows[0].logOdds(weights, bias))
		for len(shares) < len(rows) && rows[len(shares)].joined {
			shares = append(shares, rows[len(shares)].logOdds(weights, bias))
		}
		l, slope := pointLoss(softMax(shares), rows[0].positive)
		loss += rows[0].weight * l
		slope *= rows[0].weight
		biasSlope += slope
		for i, share := range shares {
			step := slope * share * rows[i].value
			for _, id := range rows[i].ids {
				gradient[id] += step
			}
		}
		rows = rows[len(shares):]
	}
	return loss, biasSlope
}

// softMax returns a smooth maximum of x, and replaces x by its slopes.
func softMax(x []float64) float64 {
	top, sum := slices.Max(x), 0.0
	if len(x) == 1 {
		x[0] = 1
		return top
	}
	for i := range x {
		x[i] = math.Exp(x[i] - top)
		sum += x[i]
	}
	floats.Scale(1/sum, x)
	return top + math.Log(sum)
}

// pointLoss returns the loss of one prediction and its slope.
func pointLoss(logOdds float64, positive bool) (loss, slope float64) {
	loss, slope = max(logOdds, 0)+math.Log1p(math.Exp(-math.Abs(logOdds))), heavy.Logistic(logOdds)
	if positive {
		return loss - logOdds, slope - 1
	}
	return loss, slope
}

// minimise runs L-BFGS on an objective plus a penalty on the square of each
// parameter but the first, which is the bias. The objective fills the gradient.
func minimise(ctx context.Context, size int, penalty float64, objective func(x, gradient []float64) float64) ([]float64, error) {
	// The optimiser asks for the value and the gradient apart.
	var (
		at       []float64
		value    float64
		gradient = make([]float64, size)
	)
	evaluate := func(x []float64) {
		if !slices.Equal(x, at) {
			at = append(at[:0], x...)
			value = objective(x, gradient) + penalty/2*floats.Dot(x[1:], x[1:])
			floats.AddScaled(gradient[1:], penalty, x[1:])
		}
	}
	problem := optimize.Problem{
		Func:   func(x []float64) float64 { evaluate(x); return value },
		Grad:   func(g, x []float64) { evaluate(x); copy(g, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	// gonum's line search has no limit of its own, and can spin on a flat loss.
	settings := &optimize.Settings{
		MajorIterations: 80,
		FuncEvaluations: 400,
		Converger:       &optimize.FunctionConverge{Relative: 2e-3, Iterations: 4},
	}
	result, err := optimize.Minimize(problem, make([]float64, size), settings, &optimize.LBFGS{Store: 8})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	// A line search that stalls has come as near the optimum as rounding allows.
	if result == nil || floats.HasNaN(result.X) {
		return nil, fmt.Errorf("regression did not converge: %w", err)
	}
	return result.X, nil
}

// round keeps the model file small, at no cost that can be measured.
func round(x float64) float32 {
	return float32(math.Round(x*1000) / 1000)
}
