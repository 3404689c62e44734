package proxy

import (
	"context"
	"strings"
	"testing"
	"time"

	"filterd/engine"
	"filterd/engine/policy"
)

func TestConnectionsAreBounded(t *testing.T) {
	capacity := roomy()
	capacity.Connections = 1
	r := newRigOf(t, capacity, pageOrigin(t, "hi"))
	first := r.send(request("GET", site+"/"))
	readAll(t, first.response("GET").Body)
	await(t, r.decisions)

	equal(t, "Retry-After", r.get().want(503, policy.Overloaded).Header.Get("Retry-After"), "5")
	equal(t, "ICAP", r.icap().send("OPTIONS", "reqmod", nil).status, 503)
	await(t, r.decisions)

	first.Close()
	eventually(t, "there is room", func() bool { return r.server.connections.used.Load() == 0 })
	r.get().want(200, "")
}

// stuck makes each scan of a page with "wait" in it last until release is called.
func (r *rig) stuck() (started <-chan bool, release func()) {
	entered := make(chan bool, 10)
	ctx, release := context.WithCancel(r.t.Context())
	r.change(func(s *Settings) {
		s.Scanner = scanFunc(func(scan context.Context, d engine.Document) (engine.Result, error) {
			if strings.HasPrefix(d.Parts[0].Text, "wait") {
				entered <- true
				<-ctx.Done()
			}
			return findBanned(scan, d)
		})
	})
	return entered, release
}

func TestMemoryAndScansAreBounded(t *testing.T) {
	page := "wait " + numbers(50_000)
	for name, capacity := range map[string]Capacity{
		"memory": {Connections: 10, Buffered: 2 * roundUp(int64(len(page))), Scans: 10},
		"scans":  {Connections: 10, Buffered: 1 << 30, Scans: 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRigOf(t, capacity, pageOrigin(t, page, "Content-Type", "text/plain"), func(_ *network, t *timeouts) { t.queue = time.Millisecond })
			started, release := r.stuck()
			var waiting []*client
			for range 2 {
				waiting = append(waiting, r.send(request("GET", site+"/")))
				await(t, started)
			}
			r.get().want(503, policy.Overloaded)
			r.change(func(s *Settings) { s.OnError = policy.Allow })
			equal(t, "passed by choice", r.get().want(200, policy.Overloaded).body, page)

			release()
			for _, c := range waiting {
				equal(t, "body", readAll(t, c.response("GET").Body), page)
				await(t, r.decisions)
			}
			eventually(t, "there is room", func() bool { return r.server.buffered.used.Load() == 0 })
			r.get().want(200, "")
		})
	}
}

func TestPagesDoNotWaitForLargeItems(t *testing.T) {
	capacity := roomy()
	capacity.Scans = 1
	r := newRigOf(t, capacity, pageOrigin(t, "hi"))
	r.change(guardUploads)
	started, release := r.stuck()
	large := r.send(post("wait " + numbers(300_000)))
	await(t, started)
	r.get().want(200, "")
	release()
	equal(t, "status", large.response("POST").StatusCode, 200)
	await(t, r.decisions)
	await(t, r.decisions)
}
