package crf

import (
	"math"
	"slices"
)

// A Lattice is scratch space for inference. The zero value is ready, and it
// stops allocating once it has grown to the longest sequence. It serves one
// goroutine at a time. Every feature of a sequence must be one the model has.
type Lattice struct {
	state      []float64 // by position and label: scores, then potentials
	transition []float64 // potentials
	offset     float64   // the score taken out of each transition's potential
	marginal   []float64 // forward probabilities until the backward pass
	scale      []float64 // what made each position's forward values sum to 1
	backward   []float64
	pairs      []float64 // expected number of each transition
	previous   []uint8
	path       []uint8
}

// Marginals returns the probability of each label at each position, at index
// position*m.Labels+label. The result is valid until the next call.
func (l *Lattice) Marginals(m *Model, s Sequence) []float64 {
	if len(s.Ends) == 0 {
		return nil
	}
	w := m.weights()
	l.state = resize(l.state, len(s.Ends)*m.Labels)
	w.score(s, l.state)
	setTransitions(l, w.transition)
	l.forwardBackward(m.Labels)
	return l.marginal
}

// Viterbi returns the most probable labelling; ties go to lower labels. The
// result is valid until the next call.
func (l *Lattice) Viterbi(m *Model, s Sequence) []uint8 {
	n, k := len(s.Ends), m.Labels
	if n == 0 {
		return nil
	}
	l.state = resize(l.state, n*k)
	l.previous = resize(l.previous, n*k)
	l.path = resize(l.path, n)
	best := l.state
	m.weights().score(s, best)
	for i := 1; i < n; i++ {
		before := best[(i-1)*k : i*k]
		for to := range k {
			top, source := math.Inf(-1), 0
			for from, score := range before {
				if score += float64(m.Transition[from*k+to]); score > top {
					top, source = score, from
				}
			}
			best[i*k+to] += top
			l.previous[i*k+to] = uint8(source)
		}
	}
	l.path[n-1] = uint8(argmax(best[(n-1)*k:]))
	for i := n - 1; i > 0; i-- {
		l.path[i-1] = l.previous[i*k+int(l.path[i])]
	}
	return l.path
}

// rarest is the least potential of a transition, about exp(-300). With it a
// forward step never sums to zero and a backward step never overflows, however
// wild a line search makes the weights. Short of it, results are exact.
const rarest = 1e-130

func setTransitions[F float32 | float64](l *Lattice, scores []F) {
	l.transition = resize(l.transition, len(scores))
	for i, score := range scores {
		l.transition[i] = float64(score)
	}
	l.offset = exponentiate(l.transition)
	for i, potential := range l.transition {
		l.transition[i] = max(potential, rarest)
	}
}

// exponentiate turns rival scores into potentials of which the largest is 1,
// and returns the score that it took out of each.
func exponentiate(scores []float64) float64 {
	best := argmax(scores)
	top := scores[best]
	for i, score := range scores {
		if i != best {
			scores[i] = math.Exp(score - top)
		}
	}
	scores[best] = 1
	return top
}

// forwardBackward takes scores in l.state, fills l.marginal and l.pairs, and
// returns the logarithm of the partition function.
func (l *Lattice) forwardBackward(k int) (logZ float64) {
	n := len(l.state) / k
	l.marginal = resize(l.marginal, n*k)
	l.scale = resize(l.scale, n)
	l.pairs = resize(l.pairs, k*k)
	logZ = float64(n-1) * l.offset
	for i := range n {
		logZ += exponentiate(l.state[i*k : (i+1)*k])
	}
	if k == 2 {
		l.passesForTwo()
	} else {
		l.passes(k)
	}
	// One logarithm serves as many scales as fit in a product.
	product := 1.0
	for _, scale := range l.scale {
		if product *= scale; product > 1e100 || product < 1e-100 {
			logZ -= math.Log(product)
			product = 1
		}
	}
	return logZ - math.Log(product)
}

func (l *Lattice) passes(k int) {
	for i := range l.scale {
		sum := 0.0
		for to := range k {
			p := l.state[i*k+to]
			if i > 0 {
				into := 0.0
				for from := range k {
					into += l.marginal[(i-1)*k+from] * l.transition[from*k+to]
				}
				p *= into
			}
			l.marginal[i*k+to] = p
			sum += p
		}
		l.scale[i] = 1 / sum
		for y := range k {
			l.marginal[i*k+y] *= l.scale[i]
		}
	}

	clear(l.pairs)
	l.backward = resize(l.backward, k)
	for y := range k {
		l.backward[y] = 1
	}
	for i := len(l.scale) - 1; i > 0; i-- {
		onward := l.state[i*k : (i+1)*k]
		for to := range k {
			onward[to] *= l.backward[to] * l.scale[i]
		}
		for from := range k {
			forward, sum := l.marginal[(i-1)*k+from], 0.0
			for to := range k {
				p := l.transition[from*k+to] * onward[to]
				l.pairs[from*k+to] += forward * p
				sum += p
			}
			l.backward[from] = sum
			l.marginal[(i-1)*k+from] = forward * sum
		}
	}
}

// passesForTwo is passes for two labels, whose values all fit in registers.
func (l *Lattice) passesForTwo() {
	state, marginal := l.state, l.marginal
	t00, t01, t10, t11 := l.transition[0], l.transition[1], l.transition[2], l.transition[3]
	into0, into1 := 1.0, 1.0
	for i := range l.scale {
		f0, f1 := into0*state[2*i], into1*state[2*i+1]
		scale := 1 / (f0 + f1)
		f0, f1 = f0*scale, f1*scale
		marginal[2*i], marginal[2*i+1], l.scale[i] = f0, f1, scale
		into0, into1 = f0*t00+f1*t10, f0*t01+f1*t11
	}

	var p00, p01, p10, p11 float64
	b0, b1 := 1.0, 1.0
	for i := len(l.scale) - 1; i > 0; i-- {
		on0, on1 := state[2*i]*l.scale[i]*b0, state[2*i+1]*l.scale[i]*b1
		f0, f1 := marginal[2*i-2], marginal[2*i-1]
		p00 += f0 * (t00 * on0)
		p01 += f0 * (t01 * on1)
		p10 += f1 * (t10 * on0)
		p11 += f1 * (t11 * on1)
		b0, b1 = t00*on0+t01*on1, t10*on0+t11*on1
		marginal[2*i-2], marginal[2*i-1] = f0*b0, f1*b1
	}
	l.pairs[0], l.pairs[1], l.pairs[2], l.pairs[3] = p00, p01, p10, p11
}

func argmax(values []float64) int {
	best := 0
	for i, v := range values {
		if v > values[best] {
			best = i
		}
	}
	return best
}

// resize returns a slice of length n whose contents are arbitrary.
func resize[T any](s []T, n int) []T {
	return slices.Grow(s[:0], n)[:n]
}
