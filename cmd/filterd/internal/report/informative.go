package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"filterd/engine/eval"
)

// Informativeness is the result of the test of a marker list. A number that the
// text leaves undefined is nil.
type Informativeness struct {
	Markers     []string   `json:"markers"`
	Words       int        `json:"words"`
	Found       int        `json:"found"`
	Lengths     [2]int     `json:"run_lengths"`
	D           float64    `json:"d"`
	Chance      [2]float64 `json:"d_by_chance"`
	Mu          *float64   `json:"mu"`
	T           *float64   `json:"t"`
	Predicted   *float64   `json:"d_from_mu"`
	Informative bool       `json:"informative"`
}

// NewInformativeness prepares the test's result for printing.
func NewInformativeness(i eval.Informativeness) Informativeness {
	finite := func(x float64) *float64 {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil
		}
		return &x
	}
	return Informativeness{
		i.List, i.Words, i.Markers, [2]int{i.Shortest, i.Longest}, i.D, [2]float64{i.ChanceLow, i.ChanceHigh},
		finite(i.Mu), finite(i.T), finite(i.Predicted()), i.Informative(),
	}
}

// Rows returns a name and a value for each finding.
func (i Informativeness) Rows() [][]string {
	mu, predicted, informative := "no heavy tail", "none: mu is 2 or less", "no"
	if i.Mu != nil {
		mu = fmt.Sprintf("%.2f (T = %.0f)", *i.Mu, *i.T)
	}
	if i.Predicted != nil {
		predicted = fmt.Sprintf("%.2f", *i.Predicted)
	}
	if i.Informative {
		informative = "yes"
	}
	return [][]string{
		{"markers found", fmt.Sprintf("%d in %d words", i.Found, i.Words)},
		{"d", fmt.Sprintf("%.2f (t = %d to %d)", i.D, i.Lengths[0], i.Lengths[1])},
		{"d with the words shuffled", fmt.Sprintf("%.2f-%.2f", i.Chance[0], i.Chance[1])},
		{"mu", mu},
		{"d predicted from mu", predicted},
		{"informative", informative},
	}
}

// Text writes the result for a terminal.
func (i Informativeness) Text(w io.Writer) error {
	_, err := fmt.Fprintf(w, "markers: %s\n\n%s", oneLine(strings.Join(i.Markers, ", ")), table(i.Rows()))
	return err
}
