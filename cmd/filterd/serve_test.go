package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/emersion/go-milter"
)

const processConfig = `
milter: {listen: "127.0.0.1:0"}
proxy: {listen: "127.0.0.1:0", allow_destinations: 127.0.0.1}
admin: {listen: "127.0.0.1:0"}
models_dir: ""
state_dir: state
categories: {secret: {phrases: violet walrus}, adult: {enabled: false}, in-confidence: {enabled: false}}
mail: {rules: {category: secret, action: reject}}
`

// process is the real program, with the test standing in for systemd.
type process struct {
	*exec.Cmd
	t       *testing.T
	log     *bufio.Scanner
	notices net.PacketConn
	// addrs is the log entry that gives the listeners' addresses.
	addrs logLine
}

type logLine struct{ Msg, Milter, Proxy, Admin string }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startProcess(t *testing.T, settings ...string) *process {
	dir := t.TempDir()
	config, socket := filepath.Join(dir, "filterd.yaml"), filepath.Join(dir, "notify")
	check(t, os.WriteFile(config, []byte(processConfig+strings.Join(settings, "\n")), 0o644))
	notices, err := net.ListenPacket("unixgram", socket)
	check(t, err)
	notices.SetDeadline(time.Now().Add(time.Minute))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)

	p := &process{Cmd: exec.CommandContext(ctx, "filterd", "serve", "--config", config), t: t, notices: notices}
	p.Env = append(os.Environ(), "NOTIFY_SOCKET="+socket, "GORACE=atexit_sleep_ms=0")
	stderr, err := p.StderrPipe()
	check(t, err)
	p.log = bufio.NewScanner(stderr)
	check(t, p.Start())
	t.Cleanup(func() {
		cancel()
		p.Wait()
		notices.Close()
	})
	p.expectNotice("READY=1")
	p.addrs = p.expectLog("listening")
	return p
}

func (p *process) expectNotice(want string) {
	p.t.Helper()
	notice := make([]byte, 1000)
	n, _, err := p.notices.ReadFrom(notice)
	if !strings.HasPrefix(string(notice[:n]), want) {
		p.t.Fatalf("systemd got %q, %v; want %s", notice[:n], err, want)
	}
}

func (p *process) expectLog(message string) logLine {
	p.t.Helper()
	for p.log.Scan() {
		var line logLine
		if err := json.Unmarshal(p.log.Bytes(), &line); err != nil {
			p.t.Fatalf("a log line is not JSON: %s", p.log.Bytes())
		}
		if strings.Contains(p.log.Text(), "walrus") {
			p.t.Errorf("the log quotes traffic: %s", p.log.Bytes())
		}
		if strings.Contains(line.Msg, message) {
			return line
		}
	}
	p.t.Fatalf("the log ended without %q", message)
	return logLine{}
}

func (p *process) beginMessage() *milter.ClientSession {
	session, err := milter.NewClientWithOptions("tcp", p.addrs.Milter, milter.ClientOptions{
		Dialer: new(net.Dialer), ReadTimeout: time.Minute, WriteTimeout: time.Minute,
		ActionMask: milter.OptAddHeader | milter.OptChangeHeader | milter.OptQuarantine | milter.OptRemoveRcpt,
	}).Session()
	check(p.t, err)
	p.t.Cleanup(func() { session.Close() })
	_, err = session.Mail("ann@inside.example", nil)
	check(p.t, err)
	_, err = session.Rcpt("bo@outside.example", nil)
	check(p.t, err)
	return session
}

// fetch starts a request through the proxy. The test plays the origin on the
// connection, which has carried the request, and then collects the page.
func (p *process) fetch() (origin net.Conn, page func() (string, error)) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(p.t, err)
	defer listener.Close()
	client, err := net.Dial("tcp", p.addrs.Proxy)
	check(p.t, err)
	p.t.Cleanup(func() { client.Close() })
	_, err = fmt.Fprintf(client, "GET http://%s/ HTTP/1.1\r\nHost: %[1]s\r\n\r\n", listener.Addr())
	check(p.t, err)

	listener.SetDeadline(time.Now().Add(time.Minute))
	origin, err = listener.Accept()
	check(p.t, err)
	p.t.Cleanup(func() { origin.Close() })
	_, err = http.ReadRequest(bufio.NewReader(origin))
	check(p.t, err)
	return origin, func() (string, error) {
		response, err := http.ReadResponse(bufio.NewReader(client), nil)
		if err != nil {
			return "", err
		}
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}
}

const (
	tea         = "Tea is at four."
	teaResponse = "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 15\r\n\r\n" + tea
)

func TestSIGTERMDrains(t *testing.T) {
	t.Parallel()
	p := startProcess(t)
	session := p.beginMessage()
	origin, page := p.fetch()
	check(t, p.Process.Signal(syscall.SIGTERM))
	p.expectLog("draining")

	io.WriteString(origin, teaResponse)
	if got, err := page(); got != tea {
		t.Errorf("the page in hand gave %q, %v", got, err)
	}

	p.expectNotice("STOPPING=1")
	for path, want := range map[string]int{"/readyz": http.StatusServiceUnavailable, "/healthz": http.StatusOK} {
		response, err := http.Get("http://" + p.addrs.Admin + path)
		check(t, err)
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("%s gave %d while draining", path, response.StatusCode)
		}
	}

	_, err := session.HeaderEnd()
	check(t, err)
	_, verdict, err := session.BodyReadFrom(strings.NewReader("Mind the violet walrus."))
	if err != nil || verdict.SMTPCode != 550 {
		t.Errorf("the message in hand gave %+v, %v", verdict, err)
	}
	p.expectLog("stopped")
	check(t, p.Wait())
}

func TestSIGTERMCutsOff(t *testing.T) {
	t.Parallel()
	p := startProcess(t, "shutdown_timeout: 50ms")
	session := p.beginMessage()
	origin, page := p.fetch()
	io.WriteString(origin, strings.TrimSuffix(teaResponse, "four."))

	check(t, p.Process.Signal(syscall.SIGTERM))
	for range 2 { // the milter's and the proxy's
		p.expectLog("still busy after shutdown_timeout")
	}
	p.expectLog("stopped")
	check(t, p.Wait())

	if verdict, err := session.HeaderEnd(); err == nil {
		t.Errorf("the stalled message was answered: %+v", verdict)
	}
	if got, err := page(); err == nil && strings.Contains(got, "Tea") {
		t.Errorf("part of a page passed for the whole: %q", got)
	}
}

// net/http logs whatever follows a response whose length was too short.
func TestStrayTextIsNotLogged(t *testing.T) {
	t.Parallel()
	p := startProcess(t, "log: {level: debug}")
	origin, page := p.fetch()
	io.WriteString(origin, teaResponse+" Mind the violet walrus.")
	if got, err := page(); got != tea {
		t.Errorf("the page gave %q, %v", got, err)
	}
	p.expectLog("sent more than its response")
}

func TestSIGHUPReloadsAndSIGINTStops(t *testing.T) {
	t.Parallel()
	p := startProcess(t)
	check(t, p.Process.Signal(syscall.SIGHUP))
	p.expectLog("the files match the running configuration")
	check(t, p.Process.Signal(syscall.SIGINT))
	p.expectLog("stopped")
	check(t, p.Wait())
}

func TestSecondSignalEndsTheDrain(t *testing.T) {
	t.Parallel()
	p := startProcess(t)
	p.beginMessage()
	check(t, p.Process.Signal(syscall.SIGTERM))
	p.expectNotice("STOPPING=1")
	check(t, p.Process.Signal(syscall.SIGTERM))
	if err := p.Wait(); err == nil || !strings.Contains(err.Error(), "terminated") {
		t.Errorf("the process ended with %v", err)
	}
}
