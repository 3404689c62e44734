// Package crf is a linear-chain conditional random field with binary features.
package crf

// A Sequence is a chain of positions, each with the features that hold there.
// Position i has Features[Ends[i-1]:Ends[i]]; the first starts at 0.
type Sequence struct {
	Features []int32
	Ends     []int32
	Labels   []uint8 // one per position; only Train reads them
}

// A Model scores a labelling by the sum of its weights. Inference only reads it.
type Model struct {
	Labels     int
	Emission   []float32 // feature*Labels+label
	Transition []float32 // from*Labels+to
	Start, End []float32 // by the label of the first and of the last position
}

// weights lets training, which needs float64, share its code with inference on
// a Model.
type weights[F float32 | float64] struct {
	labels                           int
	emission, transition, start, end []F
}

func (m *Model) weights() weights[float32] {
	return weights[float32]{m.Labels, m.Emission, m.Transition, m.Start, m.End}
}

// split views the optimiser's one vector as weights.
func split[F float32 | float64](x []F, labels int) weights[F] {
	end := len(x) - labels
	start := end - labels
	transition := start - labels*labels
	return weights[F]{labels, x[:transition:transition], x[transition:start:start], x[start:end:end], x[end:]}
}

// score sets out[position*labels+label] to the sum of all weights but the
// transitions. The sequence must not be empty.
func (w weights[F]) score(s Sequence, out []float64) {
	k := w.labels
	from := int32(0)
	for i, to := range s.Ends {
		features := s.Features[from:to]
		from = to
		if k == 2 {
			var s0, s1 float64
			for _, f := range features {
				s0 += float64(w.emission[2*int(f)])
				s1 += float64(w.emission[2*int(f)+1])
			}
			out[2*i], out[2*i+1] = s0, s1
			continue
		}
		for y := range k {
			sum := 0.0
			for _, f := range features {
				sum += float64(w.emission[int(f)*k+y])
			}
			out[i*k+y] = sum
		}
	}
	for y := range k {
		out[y] += float64(w.start[y])
		out[len(out)-k+y] += float64(w.end[y])
	}
}
