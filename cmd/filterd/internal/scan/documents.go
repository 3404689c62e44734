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
		doc := j.extract(ctx, in)
		if err = ctx.Err(); err == nil {
			err = do(in.id, doc)
		}
		return err == nil
	})
	return err
}
