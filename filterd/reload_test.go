package filterd_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"filterd/engine"
	"filterd/engine/policy"
)

const refusal = "reload failed"

func relink(t *testing.T, target, path string) {
	t.Helper()
	must(t, os.Symlink(target, path+".new"))
	must(t, os.Rename(path+".new", path))
}

// shippedModel returns a built-in model's file and version.
func shippedModel(t *testing.T, name string) (content, version string) {
	t.Helper()
	data, err := os.ReadFile("../engine/models/" + name + ".model")
	must(t, err)
	model, err := engine.ParseModel(data)
	must(t, err)
	return string(data), model.Version()
}

// keepDoing repeats the action until the returned function is called.
func keepDoing(t *testing.T, action func()) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for deadline := time.Now().Add(4 * patience); !stopped.Load() && time.Now().Before(deadline); {
			action()
		}
	})
	stop = func() {
		stopped.Store(true)
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func TestEveryWayOfSavingTakesEffectOnOneConnection(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, banning("word0"))
	session, dir, far := d.dialMilter(), filepath.Dir(d.path), filepath.Join(t.TempDir(), "far.yaml")
	kubernetes := func(version, text string) {
		writeFile(t, filepath.Join(dir, version, "filterd.yaml"), text)
		relink(t, version, filepath.Join(dir, "..data"))
	}
	for i, save := range []func(text string){
		func(text string) { writeFile(t, d.path, text) },
		func(text string) { replaceFile(t, d.path, text) },
		func(text string) { must(t, os.Rename(d.path, d.path+"~")); writeFile(t, d.path, text) },
		func(text string) { writeFile(t, far, text); relink(t, far, d.path) },
		func(text string) { writeFile(t, far, text) },
		func(text string) { kubernetes("..1", text); relink(t, "..data/filterd.yaml", d.path) },
		func(text string) { kubernetes("..2", text); must(t, os.RemoveAll(filepath.Join(dir, "..1"))) },
		func(text string) { must(t, os.RemoveAll(dir)); writeFile(t, d.path, text) },
		// The size and modification time stay the same.
		func(text string) {
			info, err := os.Stat(d.path)
			must(t, err)
			writeFile(t, d.path, text)
			must(t, os.Chtimes(d.path, info.ModTime(), info.ModTime()))
		},
	} {
		word := fmt.Sprint("word", i+1)
		d.reloadAfter(func() { save(withTestDefaults(banning(word))) })
		session.expect(t, word, policy.Reject)
		session.expect(t, fmt.Sprint("word", i), policy.Accept)
	}
}

func TestBadFileLeavesTheLastGoodState(t *testing.T) {
	t.Parallel()
	good := withTestDefaults(banning("violet walrus"))
	for cause, spoil := range map[string]func(t *testing.T, path string){
		"did you mean monitor":  func(t *testing.T, path string) { writeFile(t, path, good+"monitr: true\n") },
		"is not a category":     func(t *testing.T, path string) { writeFile(t, path, strings.Replace(good, "secret:", "other:", 1)) },
		"check the indentation": func(t *testing.T, path string) { writeFile(t, path, good[:20]) },
		"is empty":              func(t *testing.T, path string) { writeFile(t, path, "") },
		"no such file":          func(t *testing.T, path string) { must(t, os.Remove(path)) },
		"looks half-written":    func(t *testing.T, path string) { writeFile(t, path, strings.TrimSuffix(good, "rus\n")) },
		"not an ordinary file": func(t *testing.T, path string) {
			must(t, syscall.Mkfifo(path+".new", 0o600))
			must(t, os.Rename(path+".new", path))
		},
		"x.model: not a model file": func(t *testing.T, path string) {
			writeFile(t, filepath.Join(filepath.Dir(path), "models", "x.model"), "junk")
		},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			d := startDaemon(t, good)
			spoil(t, d.path)
			d.waitForLog("msg", refusal, "error", cause)
			d.dialMilter().expect(t, "violet walrus", policy.Reject)
			d.expectMetrics("filterd_config_stale 1")

			d.reloadAfter(func() {
				must(t, os.RemoveAll(filepath.Join(filepath.Dir(d.path), "models")))
				replaceFile(t, d.path, withTestDefaults(banning("amber otter")))
			})
			d.dialMilter().expect(t, "amber otter", policy.Reject)
			eventually(t, "the alarm to clear", func() bool {
				_, page := d.askAdmin("/metrics")
				return strings.Contains(page, "\nfilterd_config_stale 0")
			})
			d.expectMetrics(`filterd_reloads_total{result="failed"} 1`, `filterd_reloads_total{result="ok"} 1`)
		})
	}
}

func TestSlowCopyIsNotReadUntilClosed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reports that a file was closed")
	}
	t.Parallel()
	d := startDaemon(t, banning("violet walrus"))
	file, err := os.Create(d.path)
	must(t, err)
	defer file.Close()
	// This half is valid, is not a prefix of the old file, and ends a line.
	_, err = file.WriteString(withTestDefaults("monitor: false\n"))
	must(t, err)

	d.waitForLog("msg", refusal, "error", "still open for writing")
	d.hangUp()
	eventually(t, "an answer to SIGHUP", func() bool { return len(d.logged("msg", refusal)) == 2 })
	d.dialMilter().expect(t, "violet walrus", policy.Reject)

	d.reloadAfter(func() {
		_, err = file.WriteString(banning("amber otter"))
		must(t, errors.Join(err, file.Close()))
	})
	d.dialMilter().expect(t, "amber otter", policy.Reject)
	d.expectMetrics(`filterd_reloads_total{result="ok"} 1`)
}

func TestHonestEditsThatLookCutShortTakeEffect(t *testing.T) {
	t.Parallel()
	text := withTestDefaults(banning("violet walrus"))
	for name, c := range map[string]struct {
		before, after string
		hangUp        bool
	}{
		"last line deleted":             {before: text + "monitor: true\n", after: text},
		"last line and newline deleted": {before: text + "monitor: true\n", after: strings.TrimSpace(text)},
		"no final newline":              {before: banning("amber otter"), after: strings.TrimSpace(text)},
		"never had a final newline":     {before: strings.TrimSpace(text) + " pup", after: strings.TrimSpace(text)},
		"confirmed by SIGHUP":           {before: banning("violet walrus pup"), after: strings.TrimSpace(text), hangUp: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := startDaemon(t, c.before)
			d.reloadAfter(func() {
				writeFile(t, d.path, c.after)
				if c.hangUp {
					d.hangUp()
				}
			})
			d.dialMilter().expect(t, "violet walrus", policy.Reject)
		})
	}
}

func TestConstantActivityStarvesNoReload(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, banning("violet walrus"))
	text := withTestDefaults(banning("amber otter"))
	d.reloadAfter(func() {
		keepDoing(t, func() {
			os.WriteFile(d.path+".log", []byte("line\n"), 0o644)
			os.WriteFile(d.path+".new", []byte(text), 0o644)
			os.Rename(d.path+".new", d.path)
			time.Sleep(time.Millisecond)
		})
	})
	d.dialMilter().expect(t, "amber otter", policy.Reject)
}

func TestNewListenAddressAsksForARestart(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, "")
	d.reconfigure("milter: {listen: unix:m.sock}\n" + banning("amber otter"))
	d.waitForLog("level", "WARN", "msg", "restart filterd", "key", "milter.listen", "wanted", "m.sock")
	d.dialMilter().expect(t, "amber otter", policy.Reject)
}

func TestModelFiles(t *testing.T) {
	t.Parallel()
	adult, adultVersion := shippedModel(t, "adult")
	other, otherVersion := shippedModel(t, "in-confidence")
	d := startDaemon(t, "")
	dir := filepath.Join(filepath.Dir(d.path), "models")
	path := filepath.Join(dir, "adult.model")
	expect := func(category, version string) {
		t.Helper()
		d.expectMetrics(fmt.Sprintf("filterd_model_info{category=%q,version=%q} 1", category, version))
	}

	// The directory is made later, and the copy into it pauses.
	writeFile(t, path, other[:len(other)/2])
	d.waitForLog("msg", refusal, "error", path+": model file is cut short")
	expect("adult", adultVersion)
	d.reloadAfter(func() { writeFile(t, path, other) })
	expect("adult", otherVersion)

	d.reloadAfter(func() {
		writeFile(t, filepath.Join(dir+".new", "adult.model"), other)
		writeFile(t, filepath.Join(dir+".new", "Own.model"), adult)
		writeFile(t, filepath.Join(dir+".new", ".hidden.model"), "junk")
		must(t, os.Rename(dir, dir+".old"))
		must(t, os.Rename(dir+".new", dir))
	})
	expect("own", adultVersion)

	d.reloadAfter(func() { must(t, os.Remove(path)) })
	d.waitForLog("level", "WARN", "msg", "a model file is gone", "category", "adult")
	expect("adult", adultVersion)

	// A category that a rule names has nothing to go back to.
	d.reconfigure("web: {rules: {category: own, action: block}}\n")
	must(t, os.Remove(filepath.Join(dir, "Own.model")))
	d.waitForLog("msg", refusal, "error", `"own" is not a category`)
	expect("own", adultVersion)
}

func TestHundredSwapsUnderLoad(t *testing.T) {
	t.Parallel()
	var models, versions [2]string
	models[0], versions[0] = shippedModel(t, "adult")
	models[1], versions[1] = shippedModel(t, "in-confidence")

	// Thresholds of 0 flag any text that the model scores, and 1 none.
	settings := func(swap int) string {
		return fmt.Sprintf(`
mail: {rules: [{category: secret, action: reject}, {category: swapped, action: hold}]}
web: {rules: [{category: secret, action: block}]}
categories:
  adult: {enabled: false}
  in-confidence: {enabled: false}
  secret: {phrases: [violet walrus, word%d]}
  swapped: {escalate_at: %d, certain_at: %[2]d, unsure_at: %[2]d, flag_at: %[2]d}
`, swap, swap/2%2)
	}
	dir := t.TempDir()
	path, modelPath := filepath.Join(dir, "filterd.yaml"), filepath.Join(dir, "models", "swapped.model")
	writeFile(t, modelPath, models[0])
	writeFile(t, path, withTestDefaults(settings(0)))
	d := startDaemonAt(t, path)

	var requests atomic.Int64
	var stops []func()
	load := func(request func(contentType, body string) (policy.Action, error), stopped policy.Action, passed ...policy.Action) {
		stops = append(stops, keepDoing(t, func() {
			if got, err := request("text/plain", "Mind the violet walrus."); got != stopped && !t.Failed() {
				t.Errorf("banned text gave %q, %v", got, err)
			}
			if got, err := request("text/plain", "Tea is at four."); !slices.Contains(passed, got) && !t.Failed() {
				t.Errorf("ordinary text gave %q, %v", got, err)
			}
			requests.Add(2)
			time.Sleep(2 * time.Millisecond) // Leave some processor for the reloads.
		}))
	}
	for range 2 {
		load(d.dialMilter().send, policy.Reject, policy.Accept, policy.Hold)
		load(d.newBrowser().fetch, policy.Block, policy.Allow)
	}

	session, b := d.dialMilter(), d.newBrowser()
	for swap := 1; swap <= 100 && !t.Failed(); swap++ {
		before := requests.Load()
		replaceFile(t, modelPath, models[swap%2])
		replaceFile(t, path, withTestDefaults(settings(swap)))
		d.hangUp()
		eventually(t, fmt.Sprint("swap ", swap), func() bool {
			action, err := b.fetch("text/plain", fmt.Sprint("word", swap))
			must(t, err)
			return action == policy.Block && requests.Load() > before
		})
		session.expect(t, "Keep this confidential: tea is at four.", []policy.Action{policy.Hold, policy.Accept}[swap/2%2])
		d.expectMetrics(fmt.Sprintf(`filterd_model_info{category="swapped",version=%q} 1`, versions[swap%2]))
	}
	for _, stop := range stops {
		stop()
	}
	d.expectMetrics(`filterd_reloads_total{result="failed"} 0`, `filterd_errors_total{service="mail"} 0`, `filterd_errors_total{service="web"} 0`)
	t.Logf("%d requests ran beside the swaps", requests.Load())
}
