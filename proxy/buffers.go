package proxy

import (
	"math/bits"
	"sync"
)

const (
	minBuffer   = 32 << 10
	bufferSizes = 6
	maxBuffer   = minBuffer << (bufferSizes - 1)
)

// buffers recycles the memory that bodies pass through. It has a pool for each
// power of two, so that a long-lived stream never holds a large page's buffer.
type buffers [bufferSizes]sync.Pool

// get returns an empty buffer with room for at least size bytes.
func (b *buffers) get(size int64) []byte {
	if size > maxBuffer {
		return make([]byte, 0, size)
	}
	class := sizeClass(size)
	if buf, ok := b[class].Get().(*[]byte); ok {
		return (*buf)[:0]
	}
	return make([]byte, 0, minBuffer<<class)
}

func (b *buffers) put(buf []byte) {
	if cap(buf) <= maxBuffer {
		b[sizeClass(int64(cap(buf)))].Put(&buf)
	}
}

func sizeClass(size int64) int {
	return bits.Len64(uint64(max(size, 1)-1) / minBuffer)
}
