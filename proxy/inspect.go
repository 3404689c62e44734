package proxy

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	"filterd/engine"
	"filterd/engine/extract"
	"filterd/engine/policy"
)

// Reasons, beside those of extraction, for which part of a page goes unread.
const (
	reasonSlow   = "too-slow"
	reasonStream = "stream"
)

// inspect holds back a text response until it has been judged.
func (x *exchange) inspect(ctx context.Context, response *http.Response, events bool) *http.Response {
	// Reading the body fills in the trailer, and may go on in the background,
	// so goproxy gets a copy.
	passed := *response
	passed.Trailer = response.Trailer.Clone()

	limit, wait := x.settings.Limits.PageSize, x.server.timeouts.page
	if events {
		wait = x.server.timeouts.events
	}
	ahead := readAhead(response, limit, &x.server.buffers)
	text, err := ahead.wait(wait)
	b := &body{x: x, origin: response.Body, openEnded: events, ahead: ahead, held: text,
		atEnd: func() { passed.Trailer = response.Trailer }}
	passed.Body = b
	if err != nil && err != io.EOF {
		b.Close()
		return x.fail(ctx, err)
	}

	var unread string
	switch {
	case events:
		unread = reasonStream
	case int64(len(text)) > limit:
		unread = extract.ReasonTooLarge
	case err == nil:
		unread = reasonSlow
	}
	text = text[:min(int64(len(text)), limit)]
	if page := x.judge(ctx, response.Header, text, unread); page != nil {
		b.Close()
		return page
	}
	return &passed
}

// judge scans and reports a page. It returns nil to let it pass, or else the
// page to send instead.
func (x *exchange) judge(ctx context.Context, header http.Header, text []byte, unread string) *http.Response {
	result, err := x.scan(ctx, header, text, unread)
	if err != nil && ctx.Err() != nil {
		return x.fail(ctx, err)
	}
	if err != nil {
		x.decision.Err = err
		x.rule(x.onError())
		x.skip("error")
		if x.decision.Outcome.Action == policy.Block {
			return x.render(scanFailed())
		}
		return nil
	}

	x.decision.Result = result
	x.rule(x.settings.Policy.Decide(result, policy.Request{Client: x.decision.Client, Host: x.decision.Host}))
	x.report()
	switch outcome := x.decision.Outcome; {
	case outcome.Action != policy.Block:
		return nil
	case outcome.Category == policy.Unscannable:
		return x.render(unreadBlocked())
	}
	return x.render(pageBlocked())
}

func (x *exchange) scan(ctx context.Context, header http.Header, text []byte, unread string) (result engine.Result, err error) {
	defer func() {
		if recover() != nil {
			err = x.logPanic()
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, x.settings.Timeout)
	defer cancel()

	document := extract.Page(ctx, header, text, x.settings.Limits)
	if rest := (engine.Unscannable{Part: "body", Reason: unread}); unread != "" && !slices.Contains(document.Unscannable, rest) {
		document.Unscannable = append(document.Unscannable, rest)
	}
	// Extraction that ran out of time returns only part of the text.
	if err = ctx.Err(); err == nil {
		result, err = x.settings.Scanner.Scan(ctx, document)
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("the scan took longer than %v: %w", x.settings.Timeout, ctx.Err())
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
