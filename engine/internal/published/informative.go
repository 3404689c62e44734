package published

import (
	"errors"

	"filterd/engine/internal/cassandra"
)

// Diffuse tests a list of markers, in all their forms, on texts laid end to end.
func (l *Language) Diffuse(markers []string, texts []*Text) (cassandra.Diffusion, error) {
	if len(markers) == 0 {
		return cassandra.Diffusion{}, errors.New("no word sets the category apart, so there is no list to test; give more examples, or name the markers")
	}
	f := l.newLight(markers)
	var marks []bool
	for _, t := range texts {
		marks = append(marks, f.marks(t)...)
	}
	return cassandra.Diffuse(marks)
}
