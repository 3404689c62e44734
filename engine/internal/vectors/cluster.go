package vectors

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Cluster groups centred vectors by k-means on their cosines, about size to a
// group, and returns each lemma's group. The same vectors give the same groups.
func Cluster(ctx context.Context, vectors map[string][]float64, size int) (map[string]int32, error) {
	// Few words move after this, and each round is costly.
	const rounds = 5
	lemmas := slices.Sorted(maps.Keys(vectors))
	centres := make([][]float64, (len(lemmas)+size-1)/size)
	for i, chosen := range rand.New(rand.NewPCG(1, 1)).Perm(len(lemmas))[:len(centres)] {
		centres[i] = slices.Clone(vectors[lemmas[chosen]])
	}
	groups := make(map[string]int32, len(lemmas))
	for range rounds {
		for _, lemma := range lemmas {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			groups[lemma] = nearest(centres, vectors[lemma])
		}
		for _, centre := range centres {
			clear(centre)
		}
		for _, lemma := range lemmas {
			floats.Add(centres[groups[lemma]], vectors[lemma])
		}
		for _, centre := range centres {
			normalise(centre)
		}
	}
	return groups, nil
}

func nearest(centres [][]float64, vector []float64) (index int32) {
	best := math.Inf(-1)
	for i, centre := range centres {
		if cosine := floats.Dot(centre, vector); cosine > best {
			index, best = int32(i), cosine
		}
	}
	return index
}
