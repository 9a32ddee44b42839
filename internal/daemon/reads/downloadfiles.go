package reads

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"xhs-mcp/internal/base/xhs"
)

// save writes a file, and gives it its final name only once it is complete. A different file with that name is moved aside.
func (d *Download) save(name string, content io.Reader) error {
	part, err := os.CreateTemp(d.Folder, ".part-")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	hash, _, err := xhs.CopyHashed(part, content)
	err = cmp.Or(err, part.Sync(), part.Close())
	path := filepath.Join(d.Folder, name)
	if err == nil && differs(path, hash) {
		err = d.setAside(name)
	}
	if err == nil {
		err = os.Rename(part.Name(), path)
	}
	if err == nil {
		d.Paths = append(d.Paths, path)
	}
	return err
}

// differs reports whether a file exists at path and has a different hash.
func differs(path, hash string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist) && xhs.HashFile(os.Open, path) != hash
}

func (d *Download) setAside(name string) error {
	if err := os.MkdirAll(d.earlier, 0o700); err != nil {
		return err
	}
	return os.Rename(filepath.Join(d.Folder, name), filepath.Join(d.earlier, name))
}

var mediaName = xhs.Pattern(`^(?:\d\d(?:-live)?\.\w+|video\.mp4|subtitles\.srt)$`)

func (d *Download) setAsideLeftovers() error {
	entries, err := os.ReadDir(d.Folder)
	for _, entry := range entries {
		if err == nil && mediaName().MatchString(entry.Name()) && !slices.Contains(d.Paths, filepath.Join(d.Folder, entry.Name())) {
			err = d.setAside(entry.Name())
		}
	}
	return err
}
