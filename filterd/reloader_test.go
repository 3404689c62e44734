package filterd

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"filterd/filterd/internal/watch"
)

// rig drives a reloader by hand, on a simulated clock, with the file optional
// as the default one is.
type rig struct {
	*reloader
	t   *testing.T
	out strings.Builder
}

func withRig(t *testing.T, test func(*rig)) {
	path := filepath.Join(t.TempDir(), "etc", "filterd.yaml")
	builtIn, err := builtInModels()
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t}
		l, d := &loader{path: path, optional: true, builtIn: builtIn}, &daemon{metrics: newMetrics()}
		d.log = newLogger(&r.out, "text", &d.level)
		snapshot, err := l.load()
		if err != nil {
			t.Fatal(err)
		}
		d.publish(snapshot)
		r.reloader = &reloader{daemon: d, loader: l, writer: watch.NewWriter(path)}
		defer r.writer.Close()
		r.pass(time.Second)
		test(r)
	})
}

// pass lets time go by in a directory that is never quiet.
func (r *rig) pass(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		r.look(false)
	}
}

func (r *rig) write(text string) {
	os.MkdirAll(filepath.Dir(r.loader.path), 0o755)
	if err := os.WriteFile(r.loader.path, []byte(text), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) expect(depth int, message string, times int) {
	r.t.Helper()
	if got := r.current.Load().Limits().Depth; got != depth || strings.Count(r.out.String(), message) != times {
		r.t.Fatalf("want depth %d and %q logged %d times; got depth %d and:\n%s", depth, message, times, got, &r.out)
	}
}

const depthIs = "models_dir: models\nlimits:\n  depth: "

func TestDefaultFileComesAndGoes(t *testing.T) {
	withRig(t, func(r *rig) {
		r.write(depthIs + "7\n")
		r.pass(time.Second)
		r.expect(7, "reloaded", 1)

		os.Remove(r.loader.path)
		r.pass(10 * time.Second)
		r.expect(7, "is gone; put it back", 1)
	})
}

func TestOnErrorReachesTheProxy(t *testing.T) {
	withRig(t, func(r *rig) {
		r.write("web: {on_error: allow}\n")
		r.pass(2 * time.Second)
		if got := r.current.Load().proxy.OnError; got != "allow" {
			r.t.Errorf("got %q", got)
		}
	})
}

func TestSameFaultIsLoggedOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		r.write(depthIs + "7\n")
		r.pass(time.Second)
		for i := range 3 {
			r.write(depthIs + "deep\n" + strings.Repeat("\n", i))
			r.pass(2 * time.Second)
		}
		r.expect(7, "reload failed", 1)

		r.write(depthIs + "7\n")
		r.pass(time.Second)
		r.expect(7, "the files match the running configuration", 1)
	})
}

// The writer closes the file between pieces, so only the content gives it away.
func TestPauseInMidLineIsWaitedOut(t *testing.T) {
	withRig(t, func(r *rig) {
		r.write(depthIs + "7\n")
		r.pass(time.Second)
		r.write(depthIs + "9")
		r.pass(graceTime - settleTime)
		r.write(depthIs + "95\n")
		r.pass(time.Second)
		r.expect(95, "reloaded", 2)

		r.write(depthIs + "3")
		r.pass(time.Second)
		r.expect(3, "reloaded", 3)
	})
}

func TestUnchangedFilesAreNotRead(t *testing.T) {
	withRig(t, func(r *rig) {
		r.write(depthIs + "7\n")
		r.pass(time.Second)
		// Any reading would now find that the running snapshot differs.
		r.current.Load().text = nil
		for i := range 50 {
			os.WriteFile(r.loader.path+".log", make([]byte, i), 0o644)
			r.pass(200 * time.Millisecond)
		}
		r.expect(7, "reloaded", 1)
		r.look(true)
		r.expect(7, "reloaded", 2)
	})
}
