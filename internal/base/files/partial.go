package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A file is written in partialDir and moved into place once it is complete. Each writer holds a shared lock on partialLock.
// Cleanup needs the exclusive lock, so one server cannot delete a file that another is still writing.
const partialDir, partialLock = "parts", "parts.lock"

// write stores content at path atomically: the file appears only once it is complete.
func (s Store) write(content io.Reader, path string) (size int64, err error) {
	parts := filepath.Join(string(s), partialDir)
	if err := os.MkdirAll(parts, 0o700); err != nil {
		return 0, err
	}
	lock := flock.New(filepath.Join(string(s), partialLock))
	if err := lock.RLock(); err != nil {
		return 0, err
	}
	defer lock.Close()
	part, err := os.CreateTemp(parts, "")
	if err != nil {
		return 0, err
	}
	defer os.Remove(part.Name())
	size, err = io.Copy(part, content)
	if err := errors.Join(err, part.Close()); err != nil {
		return 0, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	return size, os.Rename(part.Name(), path)
}

// removeAbandonedFiles removes the partial files that killed processes left. It does nothing while any process is writing.
func (s Store) removeAbandonedFiles() {
	dir := filepath.Join(string(s), partialDir)
	parts, _ := os.ReadDir(dir)
	if len(parts) == 0 {
		return
	}
	lock := flock.New(filepath.Join(string(s), partialLock))
	defer lock.Close()
	if gotLock, _ := lock.TryLock(); !gotLock {
		return
	}
	for _, part := range parts {
		_ = os.Remove(filepath.Join(dir, part.Name())) // The next sweep tries again.
	}
}
