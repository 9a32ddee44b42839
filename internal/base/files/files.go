// Package files stores the files that clients upload or download, so that a client need not share a file system with the server.
package files

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gabriel-vasile/mimetype"

	"xhs-mcp/internal/base/xhs"
)

// The two ways to name a file. Either may be given as media.
const (
	UploadPrefix = "upload://"
	URIPrefix    = "xhs://files/"
)

// Lifetime is how long a file is kept. A job takes its own copy.
const Lifetime = 24 * time.Hour

// Store is the folder of one API client's files. Each file is in a subfolder named by its id.
type Store string

// File describes a file that a client can download.
type File struct {
	URI      string `json:"uri" about:"for resources/read, or as media"`
	URL      string `json:"url" about:"GET it with the same token"`
	Name     string `json:"name"`
	MIMEType string `json:"mimeType"`
	Size     int64  `json:"size"`
}

var isID = xhs.Pattern(`^[A-Z2-7]{26}$`)

func IDIn(source string) (id string, ok bool) {
	for _, prefix := range []string{UploadPrefix, URIPrefix} {
		if len(source) >= len(prefix) && strings.EqualFold(source[:len(prefix)], prefix) {
			return source[len(prefix):], true
		}
	}
	return "", false
}

// Open opens a file, or fails with [fs.ErrNotExist].
func (s Store) Open(id string) (*os.File, fs.FileInfo, error) {
	id = strings.ToUpper(id)
	if s == "" || !isID().MatchString(id) {
		return nil, nil, fs.ErrNotExist
	}
	dir := filepath.Join(string(s), id)
	entries, _ := os.ReadDir(dir)
	if len(entries) != 1 || !entries[0].Type().IsRegular() || expired(dir) {
		return nil, nil, fs.ErrNotExist
	}
	file, err := os.Open(filepath.Join(dir, entries[0].Name()))
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

func expired(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || time.Since(info.ModTime()) > Lifetime
}

const uploadName = "upload"

// Put stores an upload, and returns its id once it is complete.
func (s Store) Put(content io.Reader, extension string) (id string, size int64, err error) {
	id = rand.Text()
	size, err = s.write(content, filepath.Join(string(s), id, uploadName+extension))
	if err != nil {
		return "", 0, err
	}
	return id, size, nil
}

// Share adds a file that the product created, so that it can be downloaded from a URL under base.
// The shared file is a hard link if possible, survives the original's removal, and gets the same id each time.
func (s Store) Share(path, base string) (File, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return File{}, err
	}
	sum := sha256.Sum256(fmt.Append(nil, s, path, info.Size(), info.ModTime().UnixNano()))
	id := base32.StdEncoding.EncodeToString(sum[:])[:26]
	dir := filepath.Join(string(s), id)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return File{}, err
	}
	shared := filepath.Join(dir, info.Name())
	err = link(path, shared)
	if errors.Is(err, fs.ErrExist) {
		err = os.Chtimes(dir, time.Now(), time.Now())
	} else if err != nil {
		err = s.copyIn(path, shared)
	}
	kind, _ := mimetype.DetectFile(path) // It returns a type even if it fails.
	return File{URIPrefix + id, base + "/files/" + id, info.Name(), kind.String(), info.Size()}, err
}

// Unshare removes every shared copy of a file from the stores in a folder. The file itself stays.
// Copies are recognised by their name and content, since the file may have been moved or written again after it was shared.
func Unshare(storesFolder, path string) error {
	sameName, err := fs.Glob(os.DirFS(storesFolder), "*/*/"+filepath.Base(path))
	if err != nil || len(sameName) == 0 {
		return err
	}
	hash := xhs.HashFile(os.Open, path)
	for _, name := range sameName {
		shared := filepath.Join(storesFolder, name)
		if xhs.HashFile(os.Open, shared) == hash {
			err = errors.Join(err, os.RemoveAll(filepath.Dir(shared)))
		}
	}
	return err
}

// link is replaced by tests.
var link = os.Link

// copyIn copies a file that cannot be hard-linked, because it is on another disk or its file system has no hard links.
func (s Store) copyIn(path, shared string) error {
	original, err := os.Open(path)
	if err != nil {
		return err
	}
	defer original.Close()
	_, err = s.write(original, shared)
	return err
}

// Sweep removes expired and unfinished files, and returns the number and total size of the remaining uploads.
func (s Store) Sweep() (uploads int, bytes int64) {
	s.removeAbandonedParts()
	dirs, _ := os.ReadDir(string(s))
	for _, entry := range dirs {
		if entry.Name() == partsDir || entry.Name() == partsLock {
			continue
		}
		dir := filepath.Join(string(s), entry.Name())
		if expired(dir) {
			_ = os.RemoveAll(dir) // The next sweep tries again.
		} else if inside, _ := os.ReadDir(dir); len(inside) == 1 && strings.HasPrefix(inside[0].Name(), uploadName+".") {
			if info, err := inside[0].Info(); err == nil {
				uploads, bytes = uploads+1, bytes+info.Size()
			}
		}
	}
	return uploads, bytes
}
