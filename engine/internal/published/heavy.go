package published

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"filterd/engine"
	"filterd/engine/internal/cassandra"
	"filterd/engine/internal/ranking"
)

// The inputs to a window's score. Those before them count the markers that each
// resource gives.
const (
	deltaInput = reasons + iota
	clusteringInput
	biasInput
	inputs
)

type window [inputs]float64

// step is how many words the window moves at a time.
const step = 10

// heavy is the CASSANDRA filter.
type heavy struct {
	*resources
	cassandra        bool
	weights          window
	unknown, harmful float64
}

// windows returns at least one, since a short text counts as padded.
func (h *heavy) windows(t *Text) []window {
	marks := h.marks(t)
	var (
		windows   []window
		positions []int
	)
	for first := 0; first == 0 || first+cassandra.Window-step < len(marks); first += step {
		w := window{biasInput: 1}
		positions = positions[:0]
		for i, mark := range marks[first:min(first+cassandra.Window, len(marks))] {
			if mark == [reasons]bool{} {
				continue
			}
			positions = append(positions, i)
			for reason, holds := range mark {
				if holds {
					w[reason]++
				}
			}
		}
		for reason := range reasons {
			w[reason] = math.Log1p(w[reason])
		}
		if h.cassandra {
			w[deltaInput], w[clusteringInput] = cassandra.Clustering(positions)
		}
		windows = append(windows, w)
	}
	return windows
}

func (h *heavy) score(w window) float64 {
	return 1 / (1 + math.Exp(-floats.Dot(h.weights[:], w[:])))
}

func (h *heavy) strongest(windows []window) (best window, score float64) {
	score = -1
	for _, w := range windows {
		if s := h.score(w); s > score {
			best, score = w, s
		}
	}
	return best, score
}

// trainHeavy weighs the inputs on text that the resources were not learned
// from. In their own text they would look better than they are.
func (l *Language) trainHeavy(ctx context.Context, texts []*Text, o Options) (*heavy, error) {
	h := &heavy{cassandra: !slices.Contains(o.Without, "cassandra"), weights: window{byList: 1, byPattern: 1, byCluster: 1}}
	var (
		tried    [][]window
		positive []bool
	)
	for fold := range innerFolds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		learn, try := split(texts, fold)
		h.resources = l.learnResources(learn, o)
		for _, t := range try {
			tried, positive = append(tried, h.windows(t)), append(positive, t.positive)
		}
	}
	// Which window stands for a document depends on the weights, so go twice.
	for range 2 {
		rows := make([]window, len(tried))
		for i := range tried {
			rows[i], _ = h.strongest(tried[i])
		}
		if err := h.fit(rows, positive); err != nil {
			return nil, err
		}
	}
	items := make([]ranking.Item, len(tried))
	for i := range tried {
		_, score := h.strongest(tried[i])
		items[i] = ranking.One(score, positive[i], 0)
	}
	ranked := ranking.New(items)
	h.harmful = surePoint(ranked)
	h.unknown, _ = ranked.BestF2()
	h.resources = l.learnResources(texts, o)
	return h, nil
}

// fit is a logistic regression by Newton's method, with a unit penalty.
func (h *heavy) fit(rows []window, positive []bool) error {
	h.weights = window{}
	weights := mat.NewVecDense(inputs, h.weights[:])
	for range 15 {
		gradient, curvature := mat.VecDenseCopyOf(weights), mat.NewSymDense(inputs, nil)
		for i := range inputs {
			curvature.SetSym(i, i, 1)
		}
		for i := range rows {
			row, p := mat.NewVecDense(inputs, rows[i][:]), h.score(rows[i])
			curvature.SymRankOne(curvature, p*(1-p), row)
			if positive[i] {
				p--
			}
			gradient.AddScaledVec(gradient, p, row)
		}
		var move mat.VecDense
		if err := move.SolveVec(curvature, gradient); err != nil {
			return fmt.Errorf("cannot weigh the heavy filter's inputs: %w", err)
		}
		// A long step can overshoot for good where the sides lie far apart.
		weights.AddScaledVec(weights, -1/max(1, move.Norm(2)/3), &move)
	}
	return nil
}

func (h *heavy) method() Method {
	return Method{
		Judge: func(t *Text) Answer {
			_, score := h.strongest(h.windows(t))
			return Answer{Verdict: verdict(score, h.unknown, h.harmful), Score: score}
		},
		Profile: func(t *Text) []engine.Point {
			points, windows := t.points(), h.windows(t)
			for i := range points {
				around := windows[max(0, min((i-cassandra.Window/2)/step, len(windows)-1))]
				points[i].Heavy, points[i].Delta = h.score(around), around[deltaInput]
			}
			return points
		},
	}
}
