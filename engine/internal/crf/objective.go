package crf

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// shardCount is fixed, and not the number of cores, because the order in which
// floats are added decides their last bits and so the model file's checksum.
const shardCount = 4

// An objective is the negative log-likelihood of the data plus the penalty.
type objective struct {
	labels int
	l2     float64
	shards [shardCount]shard

	// The last evaluation. The optimiser asks for the loss and the gradient
	// separately, but one pass gives both.
	x, gradient []float64
	loss        float64
}

// A shard is a part of the data that one goroutine works through.
type shard struct {
	sequences []Sequence
	lattice   Lattice
	gradient  []float64
	loss      float64
}

func newObjective(sequences []Sequence, o Options) *objective {
	size := (o.Features + o.Labels + 2) * o.Labels
	obj := &objective{labels: o.Labels, l2: o.L2, gradient: make([]float64, size)}
	for i := range obj.shards {
		obj.shards[i].gradient = make([]float64, size)
	}
	var positions [shardCount]int
	for _, s := range sequences {
		if len(s.Ends) > 0 {
			i := slices.Index(positions[:], slices.Min(positions[:]))
			obj.shards[i].sequences = append(obj.shards[i].sequences, s)
			positions[i] += len(s.Ends)
		}
	}
	return obj
}

// evaluate sets the loss and gradient for x. They are of no use once ctx is done.
func (o *objective) evaluate(ctx context.Context, x []float64) {
	if slices.Equal(x, o.x) {
		return
	}
	o.x = append(o.x[:0], x...)
	var wg sync.WaitGroup
	for i := range o.shards {
		wg.Go(func() { o.shards[i].evaluate(ctx, split(x, o.labels)) })
	}
	wg.Wait()

	o.loss = o.l2 * floats.Dot(x, x)
	floats.ScaleTo(o.gradient, 2*o.l2, x)
	for i := range o.shards {
		o.loss += o.shards[i].loss
		floats.Add(o.gradient, o.shards[i].gradient)
	}
}

func (sh *shard) evaluate(ctx context.Context, w weights[float64]) {
	sh.loss = 0
	clear(sh.gradient)
	gradient := split(sh.gradient, w.labels)
	setTransitions(&sh.lattice, w.transition)
	for _, s := range sh.sequences {
		if ctx.Err() != nil {
			return
		}
		sh.loss += sh.lattice.addGradient(s, w, gradient)
	}
}

// addGradient returns the loss of one sequence and adds its gradient to g: how
// often the model expects each weight to be used, less how often it is.
func (l *Lattice) addGradient(s Sequence, w, g weights[float64]) (loss float64) {
	k := w.labels
	l.state = resize(l.state, len(s.Ends)*k)
	w.score(s, l.state)
	for i, y := range s.Labels {
		loss -= l.state[i*k+int(y)]
		if i > 0 {
			pair := int(s.Labels[i-1])*k + int(y)
			loss -= w.transition[pair]
			g.transition[pair]--
		}
	}
	loss += l.forwardBackward(k)
	floats.Add(g.transition, l.pairs)

	from := int32(0)
	for i, to := range s.Ends {
		excess := l.marginal[i*k : (i+1)*k]
		excess[s.Labels[i]]--
		features := s.Features[from:to]
		from = to
		if k == 2 {
			e0, e1 := excess[0], excess[1]
			for _, f := range features {
				g.emission[2*int(f)] += e0
				g.emission[2*int(f)+1] += e1
			}
			continue
		}
		for _, f := range features {
			for y, e := range excess {
				g.emission[int(f)*k+y] += e
			}
		}
	}
	floats.Add(g.start, l.marginal[:k])
	floats.Add(g.end, l.marginal[len(l.marginal)-k:])
	return loss
}
