package filterd

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"filterd/engine"
	"filterd/filterd/internal/config"
)

// A model's key is its category, followed by italianSuffix if it is the
// category's model for Italian.
const italianSuffix = ".it"

type modelFile struct {
	path  string
	sum   [sha256.Size]byte
	model *engine.Model
}

// readModels parses only those that differ from the known ones.
func (in *inputs) readModels(known map[string]modelFile) error {
	paths, err := modelPaths(in.config.ModelsDir)
	if errors.Is(err, fs.ErrNotExist) {
		if in.config.ModelsDir != config.Default().ModelsDir && in.config.ModelsDir != "" {
			in.modelWarnings = append(in.modelWarnings, fmt.Sprintf("models_dir %s does not exist", in.config.ModelsDir))
		}
	} else if err != nil {
		return fmt.Errorf("cannot read models_dir: %w", err)
	}

	in.models = map[string]modelFile{}
	for _, path := range paths {
		key := strings.TrimSuffix(strings.ToLower(strings.TrimSuffix(filepath.Base(path), ".model")), ".en")
		name, italian := strings.CutSuffix(key, italianSuffix)
		if err := config.CheckCategoryName(name); err != nil {
			in.modelWarnings = append(in.modelWarnings, fmt.Sprintf("%s is ignored: %v", path, err))
			continue
		}
		if other, taken := in.models[key]; taken {
			return fmt.Errorf("%s and %s are both models for %s; remove one", other.path, path, name)
		}
		file := modelFile{path: path}
		if in.config.Enabled(name) {
			if file, err = readModel(path, known[key]); err != nil {
				return err
			}
			if italian && file.model.Language() != "it" {
				return fmt.Errorf("%s is named as Italian, but was not trained as such; train it with --lang it, or rename it %s.model", path, name)
			}
			if trained := file.model.Category(); !strings.EqualFold(trained, name) {
				in.modelWarnings = append(in.modelWarnings, fmt.Sprintf("%s was trained for %q, but its name makes it the model for %s", path, trained, name))
			}
		}
		in.models[key] = file
	}
	return nil
}

func readModel(path string, known modelFile) (modelFile, error) {
	if err := checkRegular(path); err != nil {
		return modelFile{}, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return modelFile{}, fmt.Errorf("cannot read a model: %w", err)
	}
	file := modelFile{path: path, sum: sha256.Sum256(data), model: known.model}
	if file.sum != known.sum {
		if file.model, err = engine.ParseModel(data); err != nil {
			return modelFile{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	return file, nil
}

// modelPaths leaves out hidden files, which is what rsync, editors and macOS
// put beside the real ones.
func modelPaths(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".model") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}
