package scan

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"filterd/engine"
	"filterd/engine/extract"
)

const (
	phrase = "violet walrus"
	// encoded shows the phrase only if it is read as a message of its own.
	encoded = "Content-Transfer-Encoding: base64\n\ndmlvbGV0IHdhbHJ1cw==\n\n"
	plain   = "Subject: Tea\n\nAt four.\n\n"
	from    = "From ann@inside.example Tue Jan  2 10:00:00 2024\n"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newJob(t *testing.T, stdin string) Job {
	e, err := engine.New([]engine.Category{{Name: "secret", Phrases: []string{phrase}, Patterns: []string{`(?s)\[\[.*?\]\]`}}})
	must(t, err)
	return Job{Engine: e, Limits: extract.DefaultLimits(), Stdin: strings.NewReader(stdin)}
}

func run(t *testing.T, j Job, paths ...string) (stdout, stderr string) {
	var out, errs strings.Builder
	j.Stdout, j.Stderr = &out, &errs
	_, err := j.Run(t.Context(), paths)
	must(t, err)
	return out.String(), errs.String()
}

// wantVerdicts scans standard input.
func wantVerdicts(t *testing.T, j Job, want ...engine.Verdict) {
	t.Helper()
	j.JSON = true
	stdout, stderr := run(t, j, "-")
	var got []engine.Verdict
	for line := range strings.Lines(stdout) {
		var result engine.Result
		must(t, json.Unmarshal([]byte(line), &result))
		got = append(got, result.Verdict)
	}
	if !slices.Equal(got, want) || stderr != "" {
		t.Errorf("got %v, want %v; %s", got, want, stderr)
	}
}

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	io.WriteString(w, text)
	w.Close()
	return b.String()
}

func TestMboxesAsProgramsWriteThem(t *testing.T) {
	with := func(separator string) string { return separator + plain + separator + encoded + separator + plain }
	for name, mbox := range map[string]string{
		"usual":            with(from),
		"CRLF":             strings.ReplaceAll(with(from), "\n", "\r\n"),
		"gzipped":          zipped(with(from)),
		"byte order mark":  "\ufeff" + with(from),
		"blank first line": "\n" + with(from),
		"time zone":        with("From 1234@xxx Tue Jan 02 10:00:00 +0000 2024\n"),
		"mail date":        with("From ann Tue, 2 Jan 2024 10:00:00 +0100 (CET)\n"),
		"list archive":     with("From ann at inside.example  Tue Jan  2 10:00:00 2024\n"),
		"UUCP":             with("From ann Tue Jan  2 10:00:00 2024 remote from relay\n"),
		"no sender":        with("From - Tue Jan 02 10:00:00 2024\n"),
		"bare":             with("From \n"),
		"sentence":         from + plain + from + plain + "From the violet walrus Tue Jan 2 10:00\n" + from + plain,
		"quoted separator": from + plain + ">" + from + from + encoded + from + plain,
		"long line":        from + "\n" + strings.Repeat("x", 64<<10) + from + from + encoded + from + plain,
	} {
		t.Run(name, func(t *testing.T) {
			wantVerdicts(t, newJob(t, mbox), engine.Clean, engine.Flagged, engine.Clean)
		})
	}
}

func TestMboxMessagesKeepTheirOrder(t *testing.T) {
	var mbox, want strings.Builder
	for i := 1; i <= 200; i++ {
		// The slow ones would be overtaken.
		mbox.WriteString(from + plain + strings.Repeat("tea ", i%2*5000) + "\n")
		fmt.Fprintf(&want, "-#%d: clean\n", i)
	}
	if got, _ := run(t, newJob(t, mbox.String()), "-"); got != want.String()+"\n200 documents: 200 clean, 0 unsure, 0 flagged\n" {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsTooLargeIsNotClean(t *testing.T) {
	large := plain + strings.Repeat("tea\n", 1000)
	for input, want := range map[string][]engine.Verdict{
		large:                         {engine.Unsure},
		"HTTP/1.1 200 OK\n\n" + large: {engine.Unsure},
		from + large + from + encoded: {engine.Unsure, engine.Flagged},
	} {
		j := newJob(t, input)
		j.Limits.MessageSize = 1000
		wantVerdicts(t, j, want...)
	}
}

func TestResponsesAndJSONAreDecoded(t *testing.T) {
	const (
		html    = "Content-Type: text/html\r\n\r\n"
		page    = "violet <b>wal</b>rus"
		chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n" + html
	)
	for name, input := range map[string]string{
		"compressed":         "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n" + html + zipped(page),
		"chunked":            chunked + "3\r\nvio\r\na\r\nlet walrus\r\n0\r\n\r\n",
		"chunks undone":      chunked + page,
		"HTTP/2":             "HTTP/2 200 \r\n" + html + page,
		"redirected":         "HTTP/1.1 200 Connection established\r\n\r\nHTTP/2 301\r\nContent-Type: text/plain\r\n\r\nHTTP/2 200\r\n" + html + page,
		"response in a page": "HTTP/1.1 200 OK\nContent-Type: text/plain\n\nHTTP/1.1 200 OK\n" + html + "<!-- violet walrus -->",
		"note on a response": "HTTP/1.1 200 is what it said of the\nviolet walrus\n\nTea.",
		"JSON":               "{\n\"text\": \"violet\\nwalrus\"\n}\n",
		"JSON lines":         `{"text": "tea"}` + "\n" + `{"text": "violet\nwalrus"}` + "\n",
	} {
		t.Run(name, func(t *testing.T) { wantVerdicts(t, newJob(t, input), engine.Flagged) })
	}
}

// terminal reports its end once, and then has more to give.
type terminal struct{ reads []string }

func (r *terminal) Read(p []byte) (int, error) {
	next := r.reads[0]
	if r.reads = r.reads[1:]; next == "" {
		return 0, io.EOF
	}
	return copy(p, next), nil
}

func TestOneCtrlDEndsTypedText(t *testing.T) {
	j := newJob(t, "")
	j.Stdin = &terminal{[]string{"Tea.\n", "", phrase, ""}}
	wantVerdicts(t, j, engine.Clean)
}

func TestCutOffGzipIsAnError(t *testing.T) {
	for _, text := range []string{plain, from + plain} {
		data := zipped(text)
		if stdout, stderr := run(t, newJob(t, data[:len(data)-4]), "-"); stdout != "" || !strings.Contains(stderr, "unexpected EOF") {
			t.Errorf("got %q and %q", stdout, stderr)
		}
	}
}

func TestFolderHoldsNothingUp(t *testing.T) {
	dir := t.TempDir()
	must(t, errors.Join(
		os.Symlink(".", filepath.Join(dir, "loop")),
		syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600),
		os.WriteFile(filepath.Join(dir, "-"), []byte(phrase), 0o600),
	))
	t.Chdir(dir)
	stdout, stderr := run(t, newJob(t, ""), ".")
	if !strings.HasPrefix(stdout, "./-: flagged\n") || strings.Count(stderr, "not a plain file or folder") != 2 {
		t.Errorf("got %q and %q", stdout, stderr)
	}
}

func TestControlsStayText(t *testing.T) {
	const (
		controls = "\x1b[2J\u009b\u202e\x7f"
		shown    = `\u001b[2J\u009b\u202e\u007f`
		passage  = "[[" + controls + "]]"
	)
	path := filepath.Join(t.TempDir(), controls+".eml")
	must(t, os.WriteFile(path, []byte("Subject: "+passage+"\n\nTea.\n"), 0o600))
	j := newJob(t, "")
	stdout, stderr := run(t, j, path, path+"\n")
	// They are in the path, the subject and the passage.
	if strings.Count(stdout, shown) != 3 || !strings.Contains(stderr, shown+`.eml\u000a`) {
		t.Errorf("got %q and %q", stdout, stderr)
	}

	j.JSON = true
	stdout, _ = run(t, j, path)
	var result engine.Result
	must(t, json.Unmarshal([]byte(stdout), &result))
	if strings.Count(stdout, shown) != 2 || result.Categories["secret"].Spans[0].Text != passage {
		t.Errorf("got %q", stdout)
	}
}

func TestPersonSeesOnlySoMuch(t *testing.T) {
	text := "[[" + strings.Repeat("è", 2*shownRunes) + "]]" + strings.Repeat(" tea "+phrase, shownSpans+1)
	stdout, _ := run(t, newJob(t, text), "-")
	if !strings.Contains(stdout, "è [...]\n") || strings.Count(stdout, "> ") != shownSpans || !strings.Contains(stdout, "and 2 more, which --json lists") {
		t.Errorf("got %s", stdout)
	}
}
