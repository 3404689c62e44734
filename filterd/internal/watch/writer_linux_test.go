package watch

import (
	"os"
	"testing"
)

func TestWriterIsBusyUntilClosed(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("etc", 0o755))
	w := NewWriter("etc/file")
	defer w.Close()

	expect := func(when string, busy bool) {
		t.Helper()
		if w.Busy() != busy {
			t.Fatalf("%s: busy is %v", when, !busy)
		}
	}
	begin := func(path string) *os.File {
		f, err := os.Create(path)
		must(t, err)
		_, err = f.WriteString("half")
		must(t, err)
		return f
	}
	writeVia := func(path string) {
		t.Helper()
		f := begin(path)
		expect("writing "+path, true)
		_, err := os.ReadFile(path)
		must(t, err)
		write(t, "etc/log", "other files do not count")
		expect("after a reader has been", true)
		must(t, f.Close())
		expect("closed "+path, false)
	}

	writeVia("etc/file") // new
	writeVia("etc/file") // in place
	must(t, os.Link("etc/file", "other-name"))
	writeVia("other-name")

	abandoned := begin("etc/file")
	defer abandoned.Close()
	write(t, "new", "whole")
	must(t, os.Rename("new", "etc/file"))
	abandoned.WriteString("more")
	expect("replaced under its writer", false)

	write(t, "far/target", "whole")
	link(t, "../far/target", "etc/file")
	expect("linked", false)
	writeVia("far/target")
}
