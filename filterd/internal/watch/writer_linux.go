package watch

import (
	"bytes"
	"encoding/binary"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Writer knows whether a program has written to a file and not yet closed it.
// It uses inotify directly, because fsnotify does not offer close events.
type Writer struct {
	path   string
	fd     int
	buffer []byte
	// The directory's watch sees a new file from its first byte. The file's own
	// sees writes through another name, as when a container mounts it alone.
	dirWatch, fileWatch int
	name                string
	busy                bool
}

// NewWriter starts to track a file. Without inotify, it is never busy.
func NewWriter(path string) *Writer {
	fd, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	w := &Writer{path: path, fd: fd, buffer: make([]byte, 16<<10)}
	w.follow()
	return w
}

// Busy reports whether the file is being written. Call it often: it also
// follows the path to a new file, and empties the kernel's queue.
func (w *Writer) Busy() bool {
	for {
		n, err := unix.Read(w.fd, w.buffer)
		if err != nil {
			break
		}
		for events := w.buffer[:n]; len(events) > 0; {
			var event unix.InotifyEvent
			header, _ := binary.Decode(events, binary.NativeEndian, &event)
			end := header + int(event.Len)
			w.note(event, string(bytes.TrimRight(events[header:end], "\x00")))
			events = events[end:]
		}
	}
	w.follow()
	return w.busy
}

func (w *Writer) note(event unix.InotifyEvent, name string) {
	switch watch := int(event.Wd); {
	case event.Mask&unix.IN_Q_OVERFLOW != 0:
		w.busy = false // The close may be among the events lost.
	case watch == w.dirWatch && name == w.name:
		w.busy = event.Mask&unix.IN_MODIFY != 0
		if event.Mask&(unix.IN_MOVE|unix.IN_DELETE) != 0 {
			// What happens to the old file no longer matters.
			unix.InotifyRmWatch(w.fd, uint32(w.fileWatch))
			w.fileWatch = -1
		}
	case watch == w.fileWatch && event.Mask&unix.IN_IGNORED == 0:
		w.busy = event.Mask&unix.IN_MODIFY != 0
	}
}

func (w *Writer) follow() {
	target, err := filepath.EvalSymlinks(w.path)
	if err != nil {
		target = w.path
	}
	dirWatch := w.rewatch(w.dirWatch, filepath.Dir(target), unix.IN_MOVE|unix.IN_DELETE|unix.IN_EXCL_UNLINK)
	if name := filepath.Base(target); dirWatch != w.dirWatch || name != w.name {
		w.dirWatch, w.name, w.busy = dirWatch, name, false
	}
	w.fileWatch = w.rewatch(w.fileWatch, target, 0)
}

// rewatch returns the old watch if the path still leads to the same place, and
// -1 if it cannot be watched.
func (w *Writer) rewatch(old int, path string, events uint32) int {
	watch, _ := unix.InotifyAddWatch(w.fd, path, unix.IN_MODIFY|unix.IN_CLOSE_WRITE|events)
	if watch != old {
		unix.InotifyRmWatch(w.fd, uint32(old))
	}
	return watch
}

// Close ends the tracking.
func (w *Writer) Close() {
	unix.Close(w.fd)
}
