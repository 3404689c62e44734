//go:build !linux

package watch

// Writer needs Linux to see that a file is being written.
type Writer struct{}

// NewWriter returns a Writer that is never busy.
func NewWriter(string) *Writer { return &Writer{} }

// Busy returns false.
func (*Writer) Busy() bool { return false }

// Close does nothing.
func (*Writer) Close() {}
