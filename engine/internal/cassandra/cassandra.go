// Package cassandra measures how marker words cluster in a window of text, by
// the diffusion entropy method of Allegrini, Marchi and Montemagni.
package cassandra

import (
	"math"
	"math/bits"
)

// Window is the number of words measured at once. Shorter text counts as
// padded with words that are not markers.
const Window = 100

// longestRun is the method's N. The source leaves it open.
const longestRun = 10

// A mask has one bit for each word of a window.
type mask struct{ lo, hi uint64 }

func maskOf(positions []int) mask {
	var m mask
	for _, p := range positions {
		m.set(p)
	}
	return m
}

func (m *mask) set(position int) {
	switch p := uint(position); {
	case p < 64:
		m.lo |= 1 << p
	case p < Window:
		m.hi |= 1 << (p - 64)
	}
}

func (m mask) count() int {
	return bits.OnesCount64(m.lo) + bits.OnesCount64(m.hi)
}

// delta returns the method's indicator for a window:
//
//	delta = 1/N * sum over t = 2..N of S(t) - ln(t)/2 - S(1)
//
// where S(t) is the entropy of the number of markers in a run of t words.
//
// Its sign means nothing: sparse markers give a negative value even when they
// cluster. Clustering compares it with chance.
func (m mask) delta() float64 {
	s := m.entropies()
	sum := 0.0
	for t := 2; t <= longestRun; t++ {
		sum += s[t] - ln[t]/2 - s[1]
	}
	return sum / longestRun
}

// entropies returns S(t) at index t, working on all runs of a length at once.
func (m mask) entropies() (s [longestRun + 1]float64) {
	// Bit i of atLeast[k] says that the run of t words from i holds k markers
	// or more. The run from i gains bit i of m, which shifts once per length.
	var atLeast [longestRun + 1]mask
	atLeast[0] = mask{math.MaxUint64, math.MaxUint64}
	most := 0 // no run holds more markers
	for t := 1; t <= longestRun; t++ {
		runs := Window - t + 1
		fits := uint64(1)<<(runs-64) - 1 // runs that end inside the window
		sum, above := 0.0, 0
		for k := most + 1; k > 0; k-- {
			a := &atLeast[k]
			a.lo |= atLeast[k-1].lo & m.lo
			a.hi = (a.hi | atLeast[k-1].hi&m.hi) & fits
			n := a.count()
			sum += nLnN[n-above]
			above = n
		}
		s[t] = (nLnN[runs] - nLnN[runs-above] - sum) / float64(runs)
		if atLeast[most+1] != (mask{}) {
			most++
		}
		m = mask{m.lo>>1 | m.hi<<63, m.hi >> 1}
	}
	return s
}

// Entropies here are over counts of at most Window, so two small tables hold
// every logarithm needed.
var ln, nLnN = func() (ln, nLnN [Window + 1]float64) {
	for n := 1; n <= Window; n++ {
		ln[n] = math.Log(float64(n))
		nLnN[n] = float64(n) * ln[n]
	}
	return ln, nLnN
}()
