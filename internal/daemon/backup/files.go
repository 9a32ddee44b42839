package backup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// partName holds a file until it is whole.
const partName = ".backup.part"

// spool writes content, syncs it to disk, and returns its hash.
func (f *folder) spool(name string, content io.Reader) (string, error) {
	if err := f.root.MkdirAll(f.dir, 0o700); err != nil {
		return "", err
	}
	file, err := f.root.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	hash, _, err := xhs.CopyHashed(file, content)
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = f.root.Remove(f.path(name)) // The next try would replace it.
	}
	return hash, err
}

// sumAt returns a file's hash, or nothing if it cannot be read.
func (f *folder) sumAt(name string) string { return xhs.HashFile(f.root.Open, f.path(name)) }

func (f *folder) isAsWritten(name string) bool { return slices.Contains(f.Files[name], f.sumAt(name)) }

// isEdited reports whether the user has changed a text file. One that is empty, zeroed or no longer JSON is damaged instead.
func (f *folder) isEdited(name string) bool {
	if ext := path.Ext(name); ext != ".md" && ext != ".json" || !f.has(name) || f.isAsWritten(name) {
		return false
	}
	data, err := f.root.ReadFile(f.path(name))
	return err != nil || len(bytes.Trim(data, "\x00")) > 0 && (path.Ext(name) != ".json" || json.Valid(data))
}

// numbered is the nth name for a file: post.md, post (2).md and so on.
func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, path.Ext(name)), n, path.Ext(name))
}

// setAside renames a file after the day on which it was written, as post.2027-01-31.md. It stays
// in the folder, so that the paths in an earlier post file still hold. An empty file is left to be replaced.
func (f *folder) setAside(name string) error {
	info, err := f.root.Lstat(f.path(name))
	if !f.has(name) || err == nil && info.Size() == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	dated := strings.TrimSuffix(name, path.Ext(name)) + "." + info.ModTime().In(xhs.Beijing).Format(time.DateOnly) + path.Ext(name)
	n := 1
	for f.has(numbered(dated, n)) {
		n++
	}
	return f.root.Rename(f.path(name), f.path(numbered(dated, n)))
}

type textFile struct {
	name string
	// loses reports whether an earlier version has something that the new one lacks, and so must be kept.
	loses func(earlier, now []byte) bool
}

// putText returns the name under which the content is. That is the file's own unless the user has edited that one.
func (f *folder) putText(file textFile, content []byte) (name string, err error) {
	sum := xhs.Hash(content)
	for n := 1; ; n++ {
		name = numbered(file.name, n)
		written := f.Files[name]
		// Without a record of the first name, as when the record was lost, an outdated file would look like an edited one.
		edited := f.isEdited(name) && (n > 1 || len(written) > 0)
		switch {
		case f.sumAt(name) == sum, edited && len(written) > 0 && written[len(written)-1] == sum:
			f.Files[name] = []string{sum}
			f.add(name)
		case edited:
			continue
		default:
			if err := f.replaceText(file, name, content); err != nil {
				return name, err
			}
		}
		return name, f.setAsideAfter(file, n)
	}
}

func (f *folder) replaceText(file textFile, name string, content []byte) error {
	sum, err := f.spool(partName, bytes.NewReader(content))
	if err != nil {
		return err
	}
	earlier, _ := f.root.ReadFile(f.path(name)) // What cannot be read is not as written.
	if f.isAsWritten(name) && !file.loses(earlier, content) {
		// Until the new one is in place, either may be found there.
		f.Files[name] = []string{xhs.Hash(earlier), sum}
		return f.place(name)
	}
	if err := f.setAside(name); err != nil {
		return err
	}
	f.Files[name] = []string{sum}
	return f.place(name)
}

// setAsideAfter sets aside the numbered versions after the nth, so that none looks like the current one.
func (f *folder) setAsideAfter(file textFile, n int) error {
	for n++; f.Files[numbered(file.name, n)] != nil; n++ {
		name := numbered(file.name, n)
		if f.isAsWritten(name) {
			if err := f.setAside(name); err != nil {
				return err
			}
		}
		delete(f.Files, name)
		f.Current = slices.DeleteFunc(f.Current, func(current string) bool { return current == name })
	}
	return nil
}

// putMedia gives each source a name of its own, so that a picture that was taken out of its note is still in the backup.
func (f *folder) putMedia(source, wanted string, content io.Reader) error {
	sum, err := f.spool(partName, content)
	if err != nil {
		return err
	}
	name := f.Media[source]
	if name == "" {
		name = f.nameFor(wanted, sum)
	} else if f.sumAt(name) != sum {
		if err := f.setAside(name); err != nil {
			return err
		}
	}
	f.Media[source], f.Files[name] = name, []string{sum}
	return f.place(name)
}

// nameFor returns the first name that is free, or whose file has this hash already.
func (f *folder) nameFor(wanted, sum string) string {
	taken := slices.Collect(maps.Values(f.Media))
	for n := 1; ; n++ {
		if name := numbered(wanted, n); f.sumAt(name) == sum || !f.has(name) && !slices.Contains(taken, name) {
			return name
		}
	}
}

// place records the finished file, and then renames it.
func (f *folder) place(name string) error {
	f.add(name)
	if err := f.record(); err != nil {
		return err
	}
	return f.root.Rename(f.path(partName), f.path(name))
}

func (f *folder) add(name string) {
	if !slices.Contains(f.Current, name) {
		f.Current = append(f.Current, name)
	}
}
