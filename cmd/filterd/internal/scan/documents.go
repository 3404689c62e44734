package scan

import (
	"context"

	"filterd/engine"
)

// Each passes do the documents that Run would scan, in order and unjudged. It
// stops at the first error.
func (j Job) Each(ctx context.Context, path string, do func(id string, doc engine.Document) error) (err error) {
	j.read([]string{path}, func(in input) bool {
		if err = in.err; err != nil {
			return false
		}
		reading := ctx
		if j.Timeout > 0 {
			var cancel context.CancelFunc
			reading, cancel = context.WithTimeout(ctx, j.Timeout)
			defer cancel()
		}
		doc := in.extract(reading)
		if err = ctx.Err(); err == nil {
			err = do(in.id, doc)
		}
		return err == nil
	})
	return err
}
