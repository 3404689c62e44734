package filterd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"filterd/filterd/internal/config"
	"filterd/filterd/internal/watch"
)

const (
	// settleTime is how long files must be left alone before they are read.
	settleTime = 100 * time.Millisecond
	// graceTime takes its place for a change that may be unfinished. It is as
	// long as it can be for changes to take effect within a second.
	graceTime = 700 * time.Millisecond
	// pollTime covers what gives no event, such as a network file system.
	pollTime = 500 * time.Millisecond
	// retryTime follows a fault that may pass with no change to any file.
	retryTime = 5 * time.Second
)

// reloader keeps a daemon's snapshot in step with the files. Events only prompt
// it to look; stamps decide whether to read, and content whether to switch.
type reloader struct {
	*daemon
	loader *loader
	writer *watch.Writer

	// modelsDir is the one last asked for, even by a file that was refused.
	modelsDir string
	// webPaths are kept in the same way.
	webPaths []string
	seen     watch.Stamps
	// good is the configuration file as it was last accepted.
	good watch.Stamp
	// due is when to read the files, or zero if they have not changed.
	changed, due time.Time
	// complaint is the last fault logged, so that it is logged once.
	complaint string
}

func (r *reloader) run(ctx context.Context, signals <-chan os.Signal) {
	watcher, err := watch.New()
	if err != nil {
		r.log.Warn("cannot watch files, so checking them twice a second", "error", err)
	}
	defer watcher.Close()

	r.webPaths = slices.Collect(maps.Values(webPaths(r.current.Load().config)))
	for asked := false; ; {
		watcher.Follow(append(r.files(), r.modelsDir)...)
		if asked {
			r.reloading(func() { r.look(true) })
		} else {
			r.look(false)
		}
		wait := pollTime
		if !r.due.IsZero() {
			wait = min(wait, time.Until(r.due))
		}
		asked = false
		select {
		case <-ctx.Done():
			return
		case _, asked = <-signals:
			if !asked {
				signals = nil
			}
		case <-watcher.Activity():
		case <-time.After(wait):
		}
	}
}

func (r *reloader) files() []string {
	paths, _ := modelPaths(r.modelsDir) // Reading reports the error.
	return append(append(paths, r.webPaths...), r.loader.path)
}

// look reloads if the files have changed and settled, or at once if asked.
func (r *reloader) look(asked bool) {
	now, stamps := time.Now(), watch.Take(r.files()...)
	if !maps.Equal(stamps, r.seen) {
		// Replacements do not put off a reload, or a stream of them would starve it.
		settled := now.Add(settleTime)
		if r.due.IsZero() || r.due.After(settled) || stamps.Unsettled(r.seen) {
			r.changed, r.due = now, settled
		}
		r.seen = stamps
	}
	busy := r.writer.Busy()
	if asked {
		r.complaint = "" // Whoever asks gets an answer.
	} else if r.due.IsZero() || now.Before(r.due) {
		return
	}
	// An early reload leaves the planned one in place, since a second write
	// within one tick of the file system's clock does not change a stamp.
	if !now.Before(r.due) {
		r.due = time.Time{}
	}

	graceEnds := r.changed.Add(graceTime)
	patient := !asked && now.Before(graceEnds)
	if busy {
		r.due = now.Add(settleTime)
		if !patient {
			r.complain(fmt.Errorf("%s is still open for writing and will be read once it is closed; if nothing is writing to it, touch it", r.loader.path))
		}
		return
	}

	old := r.current.Load().Snapshot
	in, err := r.read(old)
	switch {
	case r.writer.Busy() || watch.Take(r.loader.path).Unsettled(watch.Stamps{r.loader.path: stamps[r.loader.path]}):
		// A write began while the file was being read.
		r.changed, r.due = now, now.Add(settleTime)
	case patient && (err != nil || watch.Compare(old.text, in.text) != watch.Whole || len(old.lostModels(in)) > 0 || old.web.mayBeUnfinished(in.web)):
		// This may be a copy that has paused, or the gap before a new file.
		r.due = graceEnds
	case err != nil:
		r.complain(err)
	case !asked && stamps[r.loader.path].SameFile(r.good) && watch.Compare(old.text, in.text) == watch.Cut:
		r.complain(fmt.Errorf("%s stops in the middle of a line that was longer before, so it looks half-written; if it is complete, end it with a newline or send SIGHUP", r.loader.path))
	default:
		r.apply(in, old, asked)
	}
}

func (r *reloader) apply(in *inputs, old *Snapshot, asked bool) {
	if !old.madeFrom(in) {
		snapshot, err := newSnapshot(in, r.loader.builtIn)
		if err != nil {
			r.complain(err)
			return
		}
		r.publish(snapshot)
		r.metrics.reloads.WithLabelValues("ok").Inc()
		r.announce("reloaded", snapshot, old)
	} else if asked || r.complaint != "" {
		r.log.Info("the files match the running configuration")
	}
	r.good, r.complaint = r.seen[r.loader.path], ""
	r.reloadFault.Store(nil)
	r.metrics.stale.Set(0)
}

// read is stricter than at start-up: no file, or an empty one, is far more
// likely an accident than a wish to drop every setting.
func (r *reloader) read(old *Snapshot) (*inputs, error) {
	if err := checkRegular(r.loader.path); err != nil {
		return nil, err
	}
	in, err := r.loader.readConfig()
	switch {
	case err != nil:
		return nil, err
	case in.file == "" && old.file != "":
		return nil, fmt.Errorf("%s is gone; put it back, or restart to use the defaults", old.file)
	case isBlank(in.text) && !isBlank(old.text):
		return nil, fmt.Errorf("%s is empty; write {} in it to use the defaults", in.file)
	}
	r.modelsDir = in.config.ModelsDir
	r.webPaths = slices.Collect(maps.Values(webPaths(in.config)))
	return in, cmp.Or(in.readModels(old.models), in.readWebFiles(false))
}

func isBlank(text []byte) bool {
	return len(bytes.Trim(text, " \t\r\n\ufeff")) == 0
}

func (r *reloader) complain(err error) {
	// Running out of descriptors, say, passes by itself.
	if _, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrNotExist) && r.due.IsZero() {
		r.due = time.Now().Add(retryTime)
	}
	if err.Error() == r.complaint {
		return
	}
	r.complaint = err.Error()
	r.reloadFault.Store(new(r.complaint))
	r.metrics.reloads.WithLabelValues("failed").Inc()
	r.metrics.stale.Set(1)
	r.log.Error("reload failed; the last good configuration stays in force", "error", err)
}

// fixedSettings returns the settings that only a restart can change.
func fixedSettings(c *config.Config) map[string]string {
	return map[string]string{
		"milter.listen":         string(c.Milter.Listen),
		"milter.socket_mode":    fmt.Sprintf("%04o", c.Milter.SocketMode),
		"proxy.listen":          string(c.Proxy.Listen),
		"proxy.balancers":       fmt.Sprint(c.Proxy.Balancers),
		"proxy.max_connections": fmt.Sprint(c.Proxy.MaxConnections),
		"proxy.max_buffered":    fmt.Sprint(c.Proxy.MaxBuffered),
		"proxy.max_scans":       fmt.Sprint(c.Proxy.MaxScans),
		"proxy.icap.listen":     string(c.Proxy.ICAP.Listen),
		"proxy.icap.balancers":  fmt.Sprint(c.Proxy.ICAP.Balancers),
		"admin.listen":          string(c.Admin.Listen),
		"log.format":            c.Log.Format,
		"admin.tls":             fmt.Sprint(c.Admin.TLS.Cert != ""),
		"state_dir":             c.StateDir,
		"review.database":       c.Review.DescribeDatabase(),
	}
}
