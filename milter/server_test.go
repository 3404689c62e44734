package milter

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"filterd/engine"
	"filterd/engine/policy"
)

// stalled returns settings whose scans announce themselves and then wait.
func stalled() (settings *Settings, scanning, resume chan struct{}) {
	scanning, resume = make(chan struct{}, 1), make(chan struct{})
	settings = settingsFor(policy.Reject)
	settings.Scanner = scanFunc(func(ctx context.Context, d engine.Document) (engine.Result, error) {
		scanning <- struct{}{}
		<-resume
		return flagSecret(ctx, d)
	})
	return settings, scanning, resume
}

func TestShutdownDrains(t *testing.T) {
	f := start(t, settingsFor(policy.Reject))
	silent, idle, sending, scanned := f.dialRaw(), f.dial(), f.dial(), f.dial()
	idle.message("hello")
	f.decision()
	sending.envelope()

	settings, scanning, resume := stalled()
	f.settings.Store(settings)
	scanned.envelope()
	scanned.content(secret)
	scanned.send('E', "")
	scanned.flush()
	await(t, scanning)

	done := f.shutDown()
	if err := await(t, f.served); err != nil {
		t.Errorf("Serve returned %v", err)
	}
	silent.wantClosed()
	idle.wantClosed()

	got := sending.finish(secret)
	wantAnswers(t, got, rejected(f.decision()))
	sending.wantClosed()
	select {
	case err := <-done:
		t.Fatalf("Shutdown returned %v during a scan", err)
	default:
	}

	close(resume)
	got = scanned.answers()
	wantAnswers(t, got, rejected(f.decision()))
	if err := await(t, done); err != nil || f.logText() != "" {
		t.Errorf("Shutdown returned %v and logged %q", err, f.logText())
	}
}

func TestShutdownOutOfTimeAcceptsNothing(t *testing.T) {
	settings, scanning, resume := stalled()
	defer close(resume)
	settings.OnError = policy.Accept
	f := start(t, settings)
	sending, scanned := f.dial(), f.dial()
	sending.envelope()
	scanned.envelope()
	scanned.send('E', "")
	scanned.flush()
	await(t, scanning)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := f.Shutdown(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Shutdown returned %v", err)
	}
	sending.wantClosed()
	if err := await(t, f.shutDown()); err != nil {
		t.Fatalf("connections outlived Shutdown: %v", err)
	}
	if d := f.decision(); d.Outcome.Action != policy.Tempfail || d.Err == nil {
		t.Errorf("reported %+v, want tempfail and the cause", d)
	}
}

func TestServeAfterShutdown(t *testing.T) {
	f := start(t, nil)
	await(t, f.shutDown())
	if err := f.Serve(listen(t)); err != nil {
		t.Errorf("Serve returned %v", err)
	}
}

func TestServeReportsClosedListener(t *testing.T) {
	listener := listen(t)
	f := startOn(t, listener, nil)
	listener.Close()
	if err := await(t, f.served); !errors.Is(err, net.ErrClosed) {
		t.Errorf("Serve returned %v", err)
	}
}

type failingListener struct {
	net.Listener
	failures []error
}

func (l *failingListener) Accept() (net.Conn, error) {
	if len(l.failures) == 0 {
		return l.Listener.Accept()
	}
	err := l.failures[0]
	l.failures = l.failures[1:]
	return nil, os.NewSyscallError("accept", err)
}

func TestServeOutlastsAcceptErrors(t *testing.T) {
	f := startOn(t, &failingListener{listen(t), []error{syscall.EMFILE, syscall.ENOBUFS}}, settingsFor(policy.Reject))
	wantAnswers(t, f.dial().message("hello"), "accept")
	if !strings.Contains(f.logText(), syscall.EMFILE.Error()) {
		t.Errorf("the cause is not in the log: %q", f.logText())
	}
}
