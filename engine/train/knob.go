package train

import (
	"os"
	"strconv"
)

func knob(name string, def float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv("K"+name), 64); err == nil {
		return v
	}
	return def
}
