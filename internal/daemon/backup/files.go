package backup

import (
	"bytes"
	"cmp"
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

// tempName is the temporary name of a file until it is complete.
const tempName = ".backup.part"

// writeSynced writes content, syncs it to disk, and returns its hash.
func (f *folder) writeSynced(name string, content io.Reader) (string, error) {
	if err := f.root.MkdirAll(f.dir, 0o700); err != nil {
		return "", err
	}
	file, err := f.root.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	hash, _, err := xhs.CopyHashed(file, content)
	err = cmp.Or(err, file.Sync(), file.Close())
	if err != nil {
		_ = f.root.Remove(f.path(name)) // If this fails, the next backup overwrites the file.
	}
	return hash, err
}

// hashOf returns a file's hash, or "" if the file cannot be read.
func (f *folder) hashOf(name string) string { return xhs.HashFile(f.root.Open, f.path(name)) }

// isIntact reports whether a file is exactly as a backup wrote it.
func (f *folder) isIntact(name string) bool { return slices.Contains(f.Files[name], f.hashOf(name)) }

// isEditedByUser reports whether the user has changed a text file.
// A file that is empty, zeroed or no longer valid JSON counts as damaged, not edited.
func (f *folder) isEditedByUser(name string) bool {
	ext := path.Ext(name)
	isText := ext == ".md" || ext == ".json"
	if !isText || !f.has(name) || f.isIntact(name) {
		return false
	}
	data, err := f.root.ReadFile(f.path(name))
	isDamaged := len(bytes.Trim(data, "\x00")) == 0 || (ext == ".json" && !json.Valid(data))
	return err != nil || !isDamaged // An unreadable file counts as edited, so that it is not replaced.
}

// numberedName returns the nth name for a file: post.md, post (2).md and so on.
func numberedName(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, path.Ext(name)), n, path.Ext(name))
}

// setAside renames a file to include its modification date, as in post.2027-01-31.md.
// The file stays in its folder, since a post.md names its pictures by relative paths. An empty file is not worth renaming.
func (f *folder) setAside(name string) error {
	info, err := f.root.Lstat(f.path(name))
	if !f.has(name) || (err == nil && info.Size() == 0) {
		return nil
	}
	if err != nil {
		return err
	}
	dated := strings.TrimSuffix(name, path.Ext(name)) + "." + info.ModTime().In(xhs.Beijing).Format(time.DateOnly) + path.Ext(name)
	for n := 1; ; n++ {
		newName := numberedName(dated, n)
		isTaken, err := f.exists(newName)
		if err != nil {
			return err
		}
		if !isTaken {
			return f.root.Rename(f.path(name), f.path(newName))
		}
	}
}

// textFile is a kind of text file that a note's folder has, such as post.md.
type textFile struct {
	name string
	// losesContent reports whether the earlier version has content that the new version lacks. If so, the earlier version is kept.
	losesContent func(earlier, current []byte) bool
}

// putText saves content and returns the name that it used. That is file.name, or a numbered name if the user has edited file.name.
func (f *folder) putText(file textFile, content []byte) (name string, err error) {
	sum := xhs.SHA256(content)
	for n := 1; ; n++ {
		name = numberedName(file.name, n)
		if _, err := f.exists(name); err != nil {
			return name, err // The drive is failing, so every other name would fail too.
		}
		hashes := f.Files[name]
		// If the record lacks file.name, we cannot tell whether that file is edited or outdated. replaceText then sets it aside.
		isUnrecorded := n == 1 && len(hashes) == 0
		edited := !isUnrecorded && f.isEditedByUser(name)
		// The user edited this file, but the site's content has not changed since. So there is nothing new to write.
		isEditOfSameContent := edited && len(hashes) > 0 && hashes[len(hashes)-1] == sum
		switch {
		case f.hashOf(name) == sum, isEditOfSameContent:
			f.Files[name] = []string{sum}
			f.markCurrent(name)
		case edited:
			continue
		default:
			if err := f.replaceText(file, name, content); err != nil {
				return name, err
			}
		}
		return name, f.setAsideHigherNumbers(file, n)
	}
}

// replaceText writes content under name. It first sets the old file aside, unless that file is intact and nothing in it would be lost.
func (f *folder) replaceText(file textFile, name string, content []byte) error {
	sum, err := f.writeSynced(tempName, bytes.NewReader(content))
	if err != nil {
		return err
	}
	old, _ := f.root.ReadFile(f.path(name)) // An unreadable file fails isIntact below.
	if f.isIntact(name) && !file.losesContent(old, content) {
		// Record both hashes, since the file may have either one until the rename is done.
		f.Files[name] = []string{xhs.SHA256(old), sum}
		return f.commitTempFile(name)
	}
	if err := f.setAside(name); err != nil {
		return err
	}
	f.Files[name] = []string{sum}
	return f.commitTempFile(name)
}

// setAsideHigherNumbers sets aside the versions numbered above n, so that the user does not mistake them for the current version.
func (f *folder) setAsideHigherNumbers(file textFile, n int) error {
	for n++; f.Files[numberedName(file.name, n)] != nil; n++ {
		name := numberedName(file.name, n)
		if f.isIntact(name) {
			if err := f.setAside(name); err != nil {
				return err
			}
		}
		delete(f.Files, name)
		f.Current = slices.DeleteFunc(f.Current, func(current string) bool { return current == name })
	}
	return nil
}

// putMedia saves the media file with the given [mediaKey].
// Files with different keys never overwrite each other, so a picture stays saved after it is removed from the note.
func (f *folder) putMedia(key, preferredName string, content io.Reader) error {
	sum, err := f.writeSynced(tempName, content)
	if err != nil {
		return err
	}
	name := f.Media[key]
	if name == "" {
		name = f.chooseMediaName(preferredName, sum)
	} else if f.hashOf(name) != sum {
		if err := f.setAside(name); err != nil {
			return err
		}
	}
	f.Media[key], f.Files[name] = name, []string{sum}
	return f.commitTempFile(name)
}

// chooseMediaName returns the first numbered form of preferredName that is unused, or whose file already has this content.
func (f *folder) chooseMediaName(preferredName, sum string) string {
	taken := slices.Collect(maps.Values(f.Media))
	for n := 1; ; n++ {
		name := numberedName(preferredName, n)
		isUnused := !f.has(name) && !slices.Contains(taken, name)
		if isUnused || f.hashOf(name) == sum {
			return name
		}
	}
}

// commitTempFile saves the folder's record, and then renames the file tempName to name.
func (f *folder) commitTempFile(name string) error {
	f.markCurrent(name)
	if err := f.saveRecord(); err != nil {
		return err
	}
	return f.root.Rename(f.path(tempName), f.path(name))
}

func (f *folder) markCurrent(name string) {
	if !slices.Contains(f.Current, name) {
		f.Current = append(f.Current, name)
	}
}
