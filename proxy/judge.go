package proxy

import (
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"time"

	"filterd/engine"
	"filterd/engine/extract"
	"filterd/engine/policy"
)

const forever = time.Duration(math.MaxInt64)

// item is a body to scan, or part of one.
type item struct {
	header http.Header
	data   []byte
	// unread is the reason for which some of the body is not in data.
	unread string
	// large is set for what may be slow to read, whatever its size.
	large bool
}

// mayHold lowers a size limit so that no one body can take all the memory.
func (x *exchange) mayHold(limit int64) int64 {
	return min(limit, x.server.buffered.limit/2)
}

// hold is readAhead for no longer than the exchange lasts.
func (x *exchange) hold(body io.ReadCloser, length int64, h holding) (*ahead, []byte, error) {
	a, data, err := x.server.readAhead(body, length, h)
	x.held = append(x.held, a)
	return a, data, err
}

// judge scans and reports an item. It returns nil to let it pass, or else the
// page to send instead.
func (x *exchange) judge(ctx context.Context, it item) *http.Response {
	result, err := x.scan(ctx, it)
	if err != nil {
		return x.unscanned(ctx, err)
	}
	x.decide(result)
	x.report()
	return x.blockPage()
}

func (x *exchange) decide(result engine.Result) {
	x.decision.Result = result
	x.rule(x.settings.Policy.Decide(result, x.request()))
}

func (x *exchange) request() policy.Request {
	d := &x.decision
	return policy.Request{Client: d.Client, User: d.User, Host: d.Host, Upload: d.Upload}
}

// blockPage returns nil unless the rules have blocked the item.
func (x *exchange) blockPage() *http.Response {
	if x.decision.Outcome.Action != policy.Block {
		return nil
	}
	return x.render(blocked(x.decision.Upload, x.decision.Outcome.Category == policy.Unscannable))
}

// unscanned reports an item whose scan failed, or found no room. It returns nil
// if the operator lets such items pass.
func (x *exchange) unscanned(ctx context.Context, err error) *http.Response {
	if ctx.Err() != nil {
		return x.fail(ctx, err)
	}
	x.rule(x.onError())
	n := overloaded()
	if err == errOverloaded {
		x.skip(policy.Overloaded)
	} else {
		x.decision.Err, n = err, scanFailed()
		x.skip("error")
	}
	if x.decision.Outcome.Action == policy.Block {
		return x.render(n)
	}
	return nil
}

func (x *exchange) scan(ctx context.Context, it item) (result engine.Result, err error) {
	lane := x.server.pages
	if it.large && len(it.data) > 0 || len(it.data) > maxBuffer {
		lane = x.server.downloads
	}
	if err := lane.enter(ctx); err != nil {
		return result, err
	}
	defer lane.leave()
	defer func() {
		if recover() != nil {
			err = x.logPanic()
		}
	}()
	// What is not read in the first half is unscannable, and the second is for
	// scoring what was.
	reading, stop := context.WithTimeout(ctx, x.settings.Timeout/2)
	defer stop()
	scoring, cancel := context.WithTimeout(ctx, x.settings.Timeout)
	defer cancel()

	read, started := extract.Page, time.Now()
	if x.decision.Upload {
		read = extract.Upload
	}
	// A window of a stream may be larger than a page that is held back.
	limits := x.settings.Limits
	limits.PageSize = max(limits.PageSize, int64(len(it.data)))
	document := read(reading, it.header, it.data, limits)
	if rest := (engine.Unscannable{Part: "body", Reason: it.unread}); it.unread != "" && !slices.Contains(document.Unscannable, rest) {
		document.Unscannable = append(document.Unscannable, rest)
	}
	extracted := time.Now()
	if err = ctx.Err(); err == nil {
		result, err = x.settings.Scanner.Scan(scoring, document)
	}
	x.decision.Extracting += extracted.Sub(started)
	x.decision.Scanning += time.Since(extracted)
	if err != nil && scoring.Err() != nil {
		err = fmt.Errorf("the scan took longer than %v: %w", x.settings.Timeout, scoring.Err())
	}
	return result, err
}

func (x *exchange) onError() policy.Outcome {
	allow := onErrorBlock()
	allow.Action = policy.Allow
	switch {
	case x.settings.OnError == policy.Allow:
		return policy.Outcome{Match: allow}
	case x.settings.Policy.Monitor:
		return policy.Outcome{Match: allow, Monitored: onErrorBlock()}
	}
	return policy.Outcome{Match: onErrorBlock()}
}

func onErrorBlock() policy.Match {
	return policy.Match{Action: policy.Block, Rule: "web.on_error"}
}
