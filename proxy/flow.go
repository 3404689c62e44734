package proxy

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// flows tracks tunnels and streamed responses. net/http puts no bound on their
// silences, and forgets a connection once it is hijacked.
type flows struct {
	mu     sync.Mutex
	open   map[*flow]struct{}
	closed bool
}

type flow struct {
	flows *flows
	// openEnded flows have no end that Shutdown could wait for.
	openEnded bool
	cut       func()
	started   time.Time
	active    atomic.Int64 // when a byte last passed, as time since started
	timer     *time.Timer  // guarded by flows.mu
}

// start tracks a flow until its finish or end, and ends it if it stalls.
func (fs *flows) start(stall time.Duration, openEnded bool, cut func()) *flow {
	f := &flow{flows: fs, openEnded: openEnded, cut: cut, started: time.Now()}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.closed {
		cut()
		return f
	}
	if fs.open == nil {
		fs.open = make(map[*flow]struct{})
	}
	fs.open[f] = struct{}{}
	f.timer = time.AfterFunc(stall, func() { f.watch(stall) })
	return f
}

// endQuiet ends the open-ended flows that have been silent for that long, and
// returns the number of flows left.
func (fs *flows) endQuiet(quiet time.Duration) (left int) {
	for _, f := range fs.list() {
		if f.openEnded && f.silence() >= quiet {
			f.end()
		} else {
			left++
		}
	}
	return left
}

// await ends flows as they fall quiet, until done is closed and none is left.
func (fs *flows) await(ctx context.Context, quiet time.Duration, done <-chan struct{}) error {
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	for fs.endQuiet(quiet) > 0 || done != nil {
		if ctx.Err() != nil && done == nil {
			return ctx.Err()
		}
		select {
		case <-done:
			done = nil
		case <-tick.C:
		}
	}
	return nil
}

// endAll ends every flow, including any that starts later.
func (fs *flows) endAll() {
	fs.mu.Lock()
	fs.closed = true
	fs.mu.Unlock()
	for _, f := range fs.list() {
		f.end()
	}
}

func (fs *flows) list() []*flow {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return slices.Collect(maps.Keys(fs.open))
}

func (f *flow) touch() { f.active.Store(int64(time.Since(f.started))) }

func (f *flow) silence() time.Duration {
	return time.Since(f.started) - time.Duration(f.active.Load())
}

func (f *flow) watch(stall time.Duration) {
	left := stall - f.silence()
	if left <= 0 {
		f.end()
		return
	}
	f.flows.mu.Lock()
	defer f.flows.mu.Unlock()
	if _, open := f.flows.open[f]; open {
		f.timer.Reset(left)
	}
}

// finish stops tracking the flow, and reports whether it was still open.
func (f *flow) finish() bool {
	f.flows.mu.Lock()
	defer f.flows.mu.Unlock()
	_, open := f.flows.open[f]
	if open {
		delete(f.flows.open, f)
		f.timer.Stop()
	}
	return open
}

// end cuts the flow off, unless it has finished.
func (f *flow) end() {
	if f.finish() {
		f.cut()
	}
}
