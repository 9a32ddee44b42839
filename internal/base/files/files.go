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

// A client refers to a stored file by either of these prefixes followed by the file's id, wherever a media path is accepted.
const (
	UploadPrefix = "upload://"
	URIPrefix    = "xhs://files/"
)

// Lifetime is how long a file is kept. A job copies the files that it needs, so it may run after they have expired.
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

// An id has the form of [rand.Text]: 26 base32 characters.
const idLength = 26

var idPattern = xhs.LazyRegexp(`^[A-Z2-7]{26}$`)

// IDIn returns the file id in a media source that starts with [UploadPrefix] or [URIPrefix].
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
	if s == "" || !idPattern().MatchString(id) {
		return nil, nil, fs.ErrNotExist
	}
	dir := filepath.Join(string(s), id)
	entries, _ := os.ReadDir(dir)
	if len(entries) != 1 || !entries[0].Type().IsRegular() || isExpired(dir) {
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

func isExpired(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || time.Since(info.ModTime()) > Lifetime
}

// uploadName is the base name of every uploaded file. It distinguishes uploads from the files of [Store.Share].
const uploadName = "upload"

// Put stores an upload. It returns the new file's id once all the content is stored.
func (s Store) Put(content io.Reader, extension string) (id string, size int64, err error) {
	id = rand.Text()
	size, err = s.write(content, filepath.Join(string(s), id, uploadName+extension))
	if err != nil {
		return "", 0, err
	}
	return id, size, nil
}

// Share adds a file that the product created, so that it can be downloaded from a URL under baseURL.
// The shared file is a hard link if possible, and stays if the original is removed. Sharing an unchanged file again gives the same id.
func (s Store) Share(path, baseURL string) (File, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return File{}, err
	}
	sum := sha256.Sum256(fmt.Append(nil, s, path, info.Size(), info.ModTime().UnixNano()))
	id := base32.StdEncoding.EncodeToString(sum[:])[:idLength]
	dir := filepath.Join(string(s), id)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return File{}, err
	}
	shared := filepath.Join(dir, info.Name())
	err = hardLink(path, shared)
	if errors.Is(err, fs.ErrExist) {
		// The file is already shared, so restart its lifetime.
		err = os.Chtimes(dir, time.Now(), time.Now())
	} else if err != nil {
		err = s.copyIn(path, shared)
	}
	mimeType, _ := mimetype.DetectFile(path) // It returns a type even if it fails.
	return File{URI: URIPrefix + id, URL: baseURL + "/files/" + id, Name: info.Name(), MIMEType: mimeType.String(), Size: info.Size()}, err
}

// Unshare removes every shared copy of the file at path from all stores in storesFolder. The file itself stays.
// Copies are recognised by their name and content, since the file may have been moved or written again after it was shared.
func Unshare(storesFolder, path string) error {
	sameName, err := fs.Glob(os.DirFS(storesFolder), "*/*/"+filepath.Base(path)) // The pattern is STORE/ID/NAME.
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

// hardLink is a variable so that tests can make it fail.
var hardLink = os.Link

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
func (s Store) Sweep() (uploadCount int, totalSize int64) {
	s.removeAbandonedFiles()
	dirs, _ := os.ReadDir(string(s))
	for _, entry := range dirs {
		if entry.Name() == partialDir || entry.Name() == partialLock {
			continue
		}
		dir := filepath.Join(string(s), entry.Name())
		if isExpired(dir) {
			_ = os.RemoveAll(dir) // The next sweep tries again.
			continue
		}
		inside, _ := os.ReadDir(dir)
		if len(inside) == 1 && strings.HasPrefix(inside[0].Name(), uploadName+".") {
			if info, err := inside[0].Info(); err == nil {
				uploadCount++
				totalSize += info.Size()
			}
		}
	}
	return uploadCount, totalSize
}
