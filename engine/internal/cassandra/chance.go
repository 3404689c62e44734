package cassandra

import (
	"math"
	"math/rand/v2"
	"sync"
)

// Clustering returns delta for markers at the given positions in [0, Window),
// and its distance z from the mean for as many markers placed at random, in
// standard deviations. Where there is nothing to arrange (fewer than two
// markers, or nothing but markers), z is 0.
func Clustering(positions []int) (delta, z float64) {
	m := maskOf(positions)
	delta = m.delta()
	n := m.count()
	if n < 2 || n == Window {
		return delta, 0
	}
	// Swapping markers and other words changes no entropy.
	c := chance()[min(n, Window-n)]
	return delta, (delta - c.mean) / c.deviation
}

type spread struct{ mean, deviation float64 }

var chance = sync.OnceValue(sampleChance)

// sampleChance estimates the spread of delta for each number of markers up to
// half a window. Trained weights depend on the result, so a change to the seed
// or the number of samples calls for new models.
func sampleChance() *[Window/2 + 1]spread {
	const samples = 400 // puts each mean within about a twentieth of a deviation
	random := rand.New(rand.NewPCG(1, 1))
	var sum, squares [Window/2 + 1]float64
	for range samples {
		// One order serves every count, which keeps the table smooth.
		var m mask
		for i, position := range random.Perm(Window)[:Window/2] {
			m.set(position)
			d := m.delta()
			sum[i+1] += d
			squares[i+1] += d * d
		}
	}
	var table [Window/2 + 1]spread
	for n := 1; n < len(table); n++ {
		mean := sum[n] / samples
		table[n] = spread{mean, math.Sqrt(squares[n]/samples - mean*mean)}
	}
	return &table
}
