// Package vectors reads word vectors, and groups similar words.
package vectors

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/floats"

	"filterd/engine/internal/textfile"
	"filterd/engine/internal/token"
)

// Read returns the vectors of a file in GloVe's text format, by lemma. A lemma
// gets that of its first form in the file. Only lower-case words are read.
func Read(path string, lemmaOf func(folded string) string) (map[string][]float64, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	vectors := make(map[string][]float64)
	dimensions := 0
	lines := bufio.NewScanner(file)
	for number := 1; lines.Scan() && lines.Err() == nil; number++ {
		fields := strings.Fields(lines.Text())
		if len(fields) == 0 || strings.TrimFunc(fields[0], unicode.IsLower) != "" {
			continue
		}
		lemma := strings.Clone(lemmaOf(token.Fold(fields[0])))
		if vectors[lemma] != nil {
			continue
		}
		dimensions = cmp.Or(dimensions, len(fields)-1)
		vector, ok := parse(fields[1:])
		if !ok || len(vector) != dimensions {
			return nil, fmt.Errorf("%s:%d: not a word followed by as many numbers as the other lines have; use GloVe's text format", path, number)
		}
		vectors[lemma] = vector
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s: cut short or damaged (%w); copy it again", path, err)
	}
	if len(vectors) == 0 {
		return nil, fmt.Errorf("%s: holds no vectors for lower-case words; use GloVe's text format", path)
	}
	return vectors, nil
}

func parse(fields []string) ([]float64, bool) {
	vector := make([]float64, len(fields))
	for i, field := range fields {
		var err error
		if vector[i], err = strconv.ParseFloat(field, 64); err != nil || math.IsInf(vector[i], 0) {
			return nil, false
		}
	}
	return vector, len(vector) > 0 && !floats.HasNaN(vector)
}

// Centre moves the vectors' mean to zero, and scales each to length 1.
func Centre(vectors map[string][]float64) {
	var sum []float64
	// Rounding depends on the order, and training must be repeatable.
	for _, lemma := range slices.Sorted(maps.Keys(vectors)) {
		if sum == nil {
			sum = make([]float64, len(vectors[lemma]))
		}
		floats.Add(sum, vectors[lemma])
	}
	for _, vector := range vectors {
		floats.AddScaled(vector, -1/float64(len(vectors)), sum)
		normalise(vector)
	}
}

func normalise(vector []float64) {
	if length := floats.Norm(vector, 2); length > 0 {
		floats.Scale(1/length, vector)
	}
}
