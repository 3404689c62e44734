package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The documentation promises these verdicts of the built-in models.
func TestSamples(t *testing.T) {
	config := filepath.Join(t.TempDir(), "filterd.yaml")
	check(t, os.WriteFile(config, []byte(`models_dir: ""`), 0o644))
	var out strings.Builder
	root := newRootCommand()
	root.SetOut(&out)
	root.SetArgs([]string{"scan", "--config", config, "../../configs/samples"})
	if err := root.Execute(); err != errNotClean {
		t.Errorf("got %v, want %v", err, errNotClean)
	}
	for _, want := range []string{"confidence.eml: flagged\n", "  in-confidence: flagged", "told me in confidence", "footer.eml: clean\n", "library.html: clean\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
