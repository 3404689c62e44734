package filterd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"filterd/engine"
	"filterd/filterd/internal/config"
)

const defaultConfigPath = "/etc/filterd/filterd.yaml"

// Load reads the configuration and the models that it calls for. An empty path
// means /etc/filterd/filterd.yaml if that exists, and else the defaults.
//
// A file for the proxy that this user may not read, such as the CA's key, draws
// only a warning, so that anyone can scan under the daemon's settings.
func Load(configPath string) (*Snapshot, error) {
	l, err := newLoader(configPath)
	if err != nil {
		return nil, err
	}
	l.lenient = true
	return l.load()
}

type loader struct {
	path string
	// optional is set if the file may be missing.
	optional bool
	// lenient is set if the files for the proxy may be out of reach.
	lenient bool
	builtIn map[string]*engine.Model
}

// builtInModels never change, and are slow to decode.
var builtInModels = sync.OnceValues(engine.DefaultModels)

func newLoader(configPath string) (*loader, error) {
	builtIn, err := builtInModels()
	if err != nil {
		return nil, err
	}
	return &loader{path: cmp.Or(configPath, defaultConfigPath), optional: configPath == "", builtIn: builtIn}, nil
}

// inputs is what was read from disk for one snapshot.
type inputs struct {
	// file is empty if the defaults apply.
	file   string
	text   []byte
	config *config.Config
	// models holds the files in models_dir by category, unread if disabled.
	models        map[string]modelFile
	modelWarnings []string
	web           webFiles
}

func (l *loader) load() (*Snapshot, error) {
	in, err := l.readConfig()
	if err != nil {
		return nil, err
	}
	if err := in.readModels(nil); err != nil {
		return nil, err
	}
	if err := in.readWebFiles(l.lenient); err != nil {
		return nil, err
	}
	return newSnapshot(in, l.builtIn)
}

func (l *loader) readConfig() (*inputs, error) {
	in := &inputs{file: l.path}
	var err error
	if _, statErr := os.Lstat(l.path); l.optional && errors.Is(statErr, fs.ErrNotExist) {
		in.file = ""
	} else if in.text, err = os.ReadFile(l.path); err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	in.config, err = config.Parse(l.path, in.text)
	return in, err
}

// checkRegular keeps a reload from waiting for ever on a pipe. Other faults
// are left for the read to report.
func checkRegular(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not an ordinary file; put one in its place", path)
	}
	return nil
}
