package milter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"filterd/engine"
	"filterd/engine/extract"
	"filterd/engine/policy"
)

// decide scans a complete message and picks its action, whatever goes wrong.
func (s *Server) decide(msg *message) policy.Decision {
	start := time.Now()
	decision := policy.Decision{ID: policy.NewID()}
	if msg.err == nil && !msg.forged.excessive() {
		msg.fail(s.safely(func() {
			if s.released(msg) {
				decision.NotInspected = "released"
				decision.Outcome.Match = policy.Match{Action: policy.Accept, Rule: "review.pass"}
			} else if msg.err = s.scanInTime(msg, &decision); msg.err == nil {
				decision.Outcome = msg.settings.Policy.Decide(decision.Result, msg.envelope)
			}
		}))
	}
	switch decision.Err = msg.err; {
	case s.working.Err() != nil:
		// The connection is being closed, so no other answer would be true.
		decision.Err = errors.New("the server shut down before the message was answered")
		decision.Outcome = onError(Settings{})
	case msg.forged.excessive():
		// Monitor mode and on_error cannot apply: they would pass the forgeries on.
		decision.NotInspected = "refused"
		decision.Outcome = policy.Outcome{Match: policy.Match{Action: policy.Reject, Rule: "mail.forged_headers"}}
	case msg.err != nil:
		decision.Outcome = onError(msg.settings)
		if errors.Is(msg.err, errOverloaded) {
			decision.NotInspected = policy.Overloaded
		}
	}
	decision.Elapsed = time.Since(start)
	return decision
}

func onError(settings Settings) policy.Outcome {
	accept := policy.Match{Action: policy.Accept, Rule: "mail.on_error"}
	tempfail := policy.Match{Action: policy.Tempfail, Rule: accept.Rule}
	switch {
	case settings.OnError == policy.Accept:
		return policy.Outcome{Match: accept}
	case settings.Policy.Monitor:
		return policy.Outcome{Match: accept, Monitored: tempfail}
	}
	return policy.Outcome{Match: tempfail}
}

// scanInTime gives the decision its result and timings. It returns at the
// timeout even if the scan runs on, which then keeps its share of the budget.
func (s *Server) scanInTime(msg *message, d *policy.Decision) error {
	end, err := s.usage.startScan(msg.settings.Budget.Scans)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(s.working, msg.settings.Timeout)
	defer cancel()

	var scanned policy.Decision
	done := make(chan error, 1)
	msg.holders.Add(1)
	go func() {
		var err error
		panicked := s.safely(func() { err = s.scan(ctx, msg, &scanned) })
		msg.release()
		end()
		done <- errors.Join(panicked, err)
	}()
	select {
	case err := <-done:
		if err == nil {
			d.Result, d.Extracting, d.Scanning = scanned.Result, scanned.Extracting, scanned.Scanning
			return nil
		}
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		s.usage.abandoned.Add(1)
		go func() {
			<-done
			s.usage.abandoned.Add(-1)
		}()
	}
	return fmt.Errorf("the scan did not finish within %v: %w", msg.settings.Timeout, ctx.Err())
}

// scan owns msg.raw, as it may outlast the connection.
func (s *Server) scan(ctx context.Context, msg *message, d *policy.Decision) (err error) {
	start := time.Now()
	reading, cancel := context.WithTimeout(ctx, cmp.Or(msg.settings.Reading, msg.settings.Timeout))
	defer cancel()
	document := extract.Message(reading, msg.raw.Bytes(), msg.settings.Limits)
	d.Extracting = time.Since(start)
	if !msg.settings.Policy.Reviews() {
		s.buffers.put(msg.raw)
		msg.raw = nil
		msg.reclaim()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if msg.tooLarge {
		document.Unscannable = append(document.Unscannable, engine.Unscannable{Part: "message", Reason: extract.ReasonTooLarge})
	}
	d.Result, err = msg.settings.Scanner.Scan(ctx, document)
	d.Scanning = time.Since(start) - d.Extracting
	return err
}

// safely turns a panic into an error. Left to go-milter it would drop the
// connection, and fail the rest of the SMTP session with it. The panic's value
// may quote the message, so only its type is told.
func (s *Server) safely(f func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("internal error: panic of type %T", value)
			s.log.Error("milter recovered from a panic", "error", err, "stack", string(debug.Stack()))
		}
	}()
	f()
	return nil
}
