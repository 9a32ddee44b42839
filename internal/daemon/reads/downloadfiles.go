package reads

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/xhs"
)

const (
	textFileName = "note.txt"
	// earlierFolderName is the subfolder for the files of earlier downloads.
	earlierFolderName = "earlier"
	// partPrefix starts the name of a file that is still being written.
	partPrefix = ".part-"
)

// save writes a file, and gives it its final name only once it is complete. A different file with that name is moved aside.
func (d *Download) save(name string, content io.Reader) error {
	part, err := os.CreateTemp(d.Folder, partPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	hash, _, err := xhs.CopyHashed(part, content)
	err = cmp.Or(err, part.Sync(), part.Close())
	path := filepath.Join(d.Folder, name)
	if err == nil && existsWithOtherHash(path, hash) {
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

func existsWithOtherHash(path, hash string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist) && xhs.HashFile(os.Open, path) != hash
}

func (d *Download) setAside(name string) error {
	if err := os.MkdirAll(d.earlierFolder, 0o700); err != nil {
		return err
	}
	return os.Rename(filepath.Join(d.Folder, name), filepath.Join(d.earlierFolder, name))
}

// mediaFileName matches the names that [Reader.SaveMedia] chooses: "01.webp", "01-live.mp4", "video.mp4" or "subtitles.srt".
var mediaFileName = xhs.LazyRegexp(`^(?:\d\d(?:-live)?\.\w+|video\.mp4|subtitles\.srt)$`)

// setAsideLeftovers moves aside any media file that an earlier download saved, but that is no longer part of the note.
func (d *Download) setAsideLeftovers() error {
	entries, err := os.ReadDir(d.Folder)
	for _, entry := range entries {
		wasJustSaved := slices.Contains(d.Paths, filepath.Join(d.Folder, entry.Name()))
		if err == nil && mediaFileName().MatchString(entry.Name()) && !wasJustSaved {
			err = d.setAside(entry.Name())
		}
	}
	return err
}

// RemoveDownload erases a note's downloaded files, and the copies that were made for API clients. It reports whether there were any.
// It keeps files that the user added, and does not follow symbolic links.
func (r *Reader) RemoveDownload(noteID string) (found bool, _ error) {
	var folders []string
	root := filepath.Join(r.config.DownloadsDir(), noteID)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist): // There is nothing to erase.
		case err != nil:
			return err
		case entry.IsDir():
			if !isDownloadFolder(root, path) {
				return fs.SkipDir
			}
			folders = append(folders, path)
		case entry.Type().IsRegular() && isDownloadedFile(entry.Name()):
			found = true
			if err := files.Unshare(r.config.UploadStoresDir(), path); err != nil {
				return err
			}
			return os.Remove(path)
		}
		return nil
	})
	for _, folder := range slices.Backward(folders) {
		_ = os.Remove(folder) // It fails if the folder holds other files.
	}
	return found, err
}

// isDownloadFolder reports whether path is a folder that downloads create: the note's folder, or a folder for earlier files.
func isDownloadFolder(noteFolder, path string) bool {
	earlier := filepath.Join(noteFolder, earlierFolderName)
	return path == noteFolder || path == earlier || filepath.Dir(path) == earlier
}

func isDownloadedFile(name string) bool {
	return name == textFileName || strings.HasPrefix(name, partPrefix) || mediaFileName().MatchString(name)
}
