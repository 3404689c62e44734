package train

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"filterd/engine/internal/heavy"
)

// These were chosen by cross-validation on the built-in models' training text.
// A part with more freedom strays further from zero for the same penalty.
const (
	penalty         = 0.1
	cueFreedom      = 2
	salientFreedom  = 0.5
	vectorFreedom   = 0.7
	spellingFreedom = 0.4
)

// sharing says how the passage model's weights are made up. A lemma's weight is
// a part of its own, a part that follows from its vector, and a part for each
// four letters of its spelling. What is learned of one word so carries over to
// similar ones, and only the sums need be shipped.
type sharing struct {
	// freedom is how far each feature's own part may stray for the same penalty.
	freedom []float64
	// vectors and pieces have an entry for each lemma.
	vectors    [][]float64
	dimensions int
	pieces     [][]int32
	// pieceFreedom is indexed by the entries of pieces.
	pieceFreedom []float64
}

func (t *trainer) newSharing(e *examples) *sharing {
	s := &sharing{vectors: t.vectors, dimensions: t.dimensions, freedom: make([]float64, len(e.features))}
	counts := e.documentCounts(func(passage) bool { return true })
	// As in TF-IDF, what is rare may stray further.
	rarity := func(count int) float64 {
		const usual = 8
		return (1 + math.Log(float64(len(e.passages))/float64(count))) / usual
	}
	saliences := e.saliences()
	for id, f := range e.features {
		if counts[id] < 2 || f.Second == heavy.Alone && t.isMask(f.First) {
			continue
		}
		s.freedom[id] = rarity(counts[id])
		if int(f.First) >= len(t.vectors) {
			s.freedom[id] *= cueFreedom
		}
		s.freedom[id] *= 1 + salientFreedom*saliences[id]
	}

	ids := make(map[string]int32)
	var pieceCounts []int
	s.pieces = make([][]int32, len(t.vectors))
	for lemma := t.masks; lemma < len(s.pieces); lemma++ {
		const letters = 4
		spelling := " " + e.reader.Name(int32(lemma)) + " "
		for i := 0; i+letters <= len(spelling); i++ {
			id, known := ids[spelling[i:i+letters]]
			if !known {
				id = int32(len(ids))
				ids[spelling[i:i+letters]], pieceCounts = id, append(pieceCounts, 1)
			}
			pieceCounts[id] += counts[lemma]
			s.pieces[lemma] = append(s.pieces[lemma], id)
		}
	}
	for _, count := range pieceCounts {
		s.pieceFreedom = append(s.pieceFreedom, spellingFreedom*max(0, rarity(count)))
	}
	return s
}

// regress fits a weight to each feature. If markers is set, only the features
// that it marks get a weight, and none is negative.
func (s *sharing) regress(ctx context.Context, rows []row, markers []bool) (weights []float64, bias float64, err error) {
	// Only features that occur in the rows take part in the search.
	var active []int32
	occurs := make([]bool, len(s.freedom))
	for _, r := range rows {
		for _, id := range r.ids {
			occurs[id] = true
		}
	}
	for id := range occurs {
		if occurs[id] && (s.freedom[id] > 0 || id < len(s.vectors)) {
			active = append(active, int32(id))
		}
	}

	// The parameters are the bias, a direction among the vectors, the pieces'
	// parts, and the features' own.
	pieces := 1 + s.dimensions
	own := pieces + len(s.pieceFreedom)
	shared := func(id int32, x []float64) (weight float64) {
		if int(id) >= len(s.vectors) {
			return 0
		}
		if v := s.vectors[id]; v != nil {
			weight = vectorFreedom * floats.Dot(v, x[1:pieces])
		}
		for _, piece := range s.pieces[id] {
			weight += s.pieceFreedom[piece] * x[pieces+int(piece)]
		}
		return weight
	}
	weights, slopes := make([]float64, len(s.freedom)), make([]float64, len(s.freedom))
	// bends holds the slope of each weight along the sum of its parts.
	bends := make([]float64, len(s.freedom))
	set := func(id int32, sum float64) {
		weights[id], bends[id] = sum, 1
		if markers != nil {
			weights[id], bends[id] = positivePart(sum)
		}
	}
	setWeights := func(x []float64) {
		for i, id := range active {
			set(id, s.freedom[id]*x[own+i]+shared(id, x))
		}
	}
	x, err := minimise(ctx, own+len(active), penalty, func(x, gradient []float64) (loss float64) {
		setWeights(x)
		clear(gradient[:own])
		loss, gradient[0] = logLoss(rows, weights, x[0], slopes)
		for i, id := range active {
			slopes[id] *= bends[id]
			gradient[own+i] = s.freedom[id] * slopes[id]
			if int(id) >= len(s.vectors) {
				continue
			}
			if v := s.vectors[id]; v != nil {
				floats.AddScaled(gradient[1:pieces], vectorFreedom*slopes[id], v)
			}
			for _, piece := range s.pieces[id] {
				gradient[pieces+int(piece)] += s.pieceFreedom[piece] * slopes[id]
			}
		}
		return loss
	})
	if err != nil {
		return nil, 0, err
	}
	for id := range s.vectors {
		set(int32(id), shared(int32(id), x))
	}
	setWeights(x)
	return weights, x[0], nil
}

// positivePart returns x if it is well above zero, and next to nothing if below,
// with the slope of that smooth curve.
func positivePart(x float64) (y, slope float64) {
	root := math.Sqrt(x*x + 0.05)
	return (x + root) / 2, (1 + x/root) / 2
}
