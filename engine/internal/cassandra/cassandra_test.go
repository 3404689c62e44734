package cassandra

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// plainEntropy and plainDelta follow the definition word for word.
func plainEntropy(positions []int, t int) float64 {
	var words [Window]int
	for _, p := range positions {
		words[p] = 1
	}
	runsBySum := make([]float64, t+1)
	for start := 0; start+t <= Window; start++ {
		sum := 0
		for _, w := range words[start : start+t] {
			sum += w
		}
		runsBySum[sum]++
	}
	entropy := 0.0
	for _, runs := range runsBySum {
		if p := runs / float64(Window-t+1); p > 0 {
			entropy -= p * math.Log(p)
		}
	}
	return entropy
}

func plainDelta(positions []int) float64 {
	sum := 0.0
	for t := 2; t <= 10; t++ {
		sum += plainEntropy(positions, t) - 0.5*math.Log(float64(t)) - plainEntropy(positions, 1)
	}
	return sum / 10
}

func scattered(random *rand.Rand, markers int) []int {
	positions := random.Perm(Window)[:markers]
	slices.Sort(positions)
	return positions
}

func block(start, markers int) []int {
	positions := make([]int, markers)
	for i := range positions {
		positions[i] = start + i
	}
	return positions
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func TestKnownValues(t *testing.T) {
	for _, test := range []struct {
		positions      []int
		s1, s10, delta float64
	}{
		{nil, 0, 0, -0.755221},
		{[]int{0, 10, 20, 30, 40, 50, 60, 70, 80, 90}, 0.325083, 0, -0.586243},
		{block(40, 10), 0.325083, 0.990018, -0.415879},
		{[]int{10, 12, 13, 15, 18, 70, 71, 74, 75, 79}, 0.325083, 1.302119, -0.181201},
	} {
		s, delta := maskOf(test.positions).entropies(), maskOf(test.positions).delta()
		if !near(s[1], test.s1, 5e-7) || !near(s[10], test.s10, 5e-7) || !near(delta, test.delta, 5e-7) {
			t.Errorf("got S(1) %f, S(10) %f, delta %f; want %v", s[1], s[10], delta, test)
		}
	}
}

func TestDeltaMatchesTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 3))
	for markers := 0; markers <= Window; markers++ {
		windows := [][]int{block(0, markers), block(Window-markers, markers)}
		for range 30 {
			windows = append(windows, scattered(random, markers))
		}
		for _, positions := range windows {
			if got, want := maskOf(positions).delta(), plainDelta(positions); !near(got, want, 1e-12) {
				t.Fatalf("Delta(%v) = %v, want %v", positions, got, want)
			}
		}
	}
}

func TestChanceMatchesKnownMeans(t *testing.T) {
	for markers, mean := range map[int]float64{2: -0.53, 5: -0.37, 10: -0.23, 20: -0.10} {
		// The known figures have two decimals, and the table is a sample.
		if c := chance()[markers]; !near(c.mean, mean, 0.01) || c.deviation < 0.025 || c.deviation > 0.075 {
			t.Errorf("%d markers: got %+v, want mean %v and a deviation of 0.03 to 0.07", markers, c, mean)
		}
	}
}

func TestChanceIsRepeatable(t *testing.T) {
	if *sampleChance() != *chance() {
		t.Error("two tables differ")
	}
}

func TestRandomMarkersGiveStandardScores(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 5))
	for _, markers := range []int{2, 3, 5, 10, 20, 50, 51, 80, 99} {
		const samples = 3000
		var sum, squares float64
		for range samples {
			_, z := Clustering(scattered(random, markers))
			sum += z
			squares += z * z
		}
		mean := sum / samples
		if deviation := math.Sqrt(squares/samples - mean*mean); !near(mean, 0, 0.15) || !near(deviation, 1, 0.15) {
			t.Errorf("%d markers: z has mean %.3f and deviation %.3f, want 0 and 1", markers, mean, deviation)
		}
	}
}

func TestClusteringOfEveryCount(t *testing.T) {
	for markers := 0; markers <= Window; markers++ {
		positions := block(0, markers)
		delta, z := Clustering(positions)
		if delta != maskOf(positions).delta() || math.IsNaN(z) || math.IsInf(z, 0) || (z == 0) != (markers < 2 || markers == Window) {
			t.Errorf("%d markers: delta %v, z %v", markers, delta, z)
		}
	}
}

func TestRepeatedAndOutlyingPositionsAddNothing(t *testing.T) {
	delta, z := Clustering([]int{-1, 3, 3, 7, 99, 100, 127, 500})
	if wantDelta, wantZ := Clustering([]int{3, 7, 99}); delta != wantDelta || z != wantZ {
		t.Errorf("got %v, %v; want %v, %v", delta, z, wantDelta, wantZ)
	}
}

func TestClusteringDoesNotAllocate(t *testing.T) {
	positions := block(40, 10)
	if n := testing.AllocsPerRun(10, func() { Clustering(positions) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkDelta(b *testing.B) {
	for _, markers := range []int{2, 10, 50} {
		b.Run(fmt.Sprint(markers, " markers"), func(b *testing.B) {
			random := rand.New(rand.NewPCG(6, 7))
			var windows [1024][]int
			for i := range windows {
				windows[i] = scattered(random, markers)
			}
			for i := 0; b.Loop(); i++ {
				maskOf(windows[i%len(windows)]).delta()
			}
		})
	}
}

func BenchmarkSampleChance(b *testing.B) {
	for b.Loop() {
		sampleChance()
	}
}
