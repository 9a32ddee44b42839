package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"

	"xhs-mcp/internal/base/messages"
)

// dbPath is the database's path. Small files beside it record its state, and survive if the database is damaged.
type dbPath string

func (p dbPath) database() string   { return string(p) }
func (p dbPath) backupFile() string { return string(p) + ".copy" }

// cleanCloseFile holds the database's size and modification time at its last clean close.
func (p dbPath) cleanCloseFile() string { return string(p) + ".closed" }

// lastSubmitFile holds the id of the last job that was about to press the site's submit button.
func (p dbPath) lastSubmitFile() string { return string(p) + ".press" }

// gapFile exists while there is a history gap, which means that the database may lack the record of a change sent to the site.
// The file holds the cause of the gap.
func (p dbPath) gapFile() string { return string(p) + ".doubt" }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func readText(path string) string {
	// An unreadable file counts as empty.
	data, _ := os.ReadFile(path)
	return string(data)
}

// sizeAndModTime returns the database's size and modification time as text, or "" if it is missing.
func (p dbPath) sizeAndModTime() string {
	info, err := os.Stat(p.database())
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

func (p dbPath) recordClose() error {
	return os.WriteFile(p.cleanCloseFile(), []byte(p.sizeAndModTime()), 0o600)
}

// closedCleanly reports whether the database was closed cleanly, and has not been touched since.
func (p dbPath) closedCleanly() bool {
	current := p.sizeAndModTime()
	isUnchanged := current != "" && current == readText(p.cleanCloseFile())
	return isUnchanged && !exists(p.database()+"-wal")
}

// recordSubmit saves the id of a job that is about to be submitted, and returns once the id is on the disk.
// It overwrites the file in place, so that a power cut cannot leave the file empty.
func (p dbPath) recordSubmit(jobID string) error {
	file, err := os.OpenFile(p.lastSubmitFile(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(jobID)
	if err == nil {
		err = errors.Join(file.Truncate(int64(len(jobID))), file.Sync())
	}
	p.syncDir()
	return errors.Join(err, file.Close())
}

// syncDir syncs the folder, so that the names of new files are on disk. Windows and some file systems cannot sync a folder.
func (p dbPath) syncDir() {
	if dir, err := os.Open(filepath.Dir(p.database())); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}

// wasUsed reports whether a missing or empty database once held data.
// The empty file itself is no proof, since an interrupted first start also leaves one.
func (p dbPath) wasUsed() bool {
	existsBeside := func(name string) bool { return exists(filepath.Join(filepath.Dir(p.database()), name)) }
	// The saved cookies (jar.json) alone are no proof either, since they may have been copied into a new folder.
	// They count only together with a database file, even an empty one, or with the browser's profile folder.
	loggedIn := existsBeside("jar.json") && (exists(p.database()) || existsBeside("profile"))
	return loggedIn || exists(p.backupFile()) || exists(p.cleanCloseFile()) || exists(p.lastSubmitFile())
}

func (p dbPath) markHistoryGap(why messages.Text) error {
	defer p.syncDir()
	data, _ := json.Marshal(why) // A message always encodes.
	return atomic.WriteFile(p.gapFile(), bytes.NewReader(data))
}

// A damaged database is renamed by appending damagedSuffix and a timestamp.
const damagedSuffix = ".damaged-"

// setAside renames a damaged database.
// It records the history gap first, so that a crash cannot leave a new database with no record of the gap.
func (p dbPath) setAside(why messages.Text) error {
	renamed := p.database() + damagedSuffix + time.Now().UTC().Format("20060102-150405.000")
	if exists(p.database()) {
		why = messages.New("%s, and was set aside as %s", why, renamed)
	}
	if err := p.markHistoryGap(why); err != nil {
		return err
	}
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(p.database()+suffix, renamed+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// HistoryGapOf returns the cause of a history gap in the database at path, or an empty message.
func HistoryGapOf(path string) (why messages.Text) {
	saved := readText(dbPath(path).gapFile())
	if json.Unmarshal([]byte(saved), &why) != nil {
		return messages.Untranslated(saved) // Release 1.1 saved plain text instead of JSON.
	}
	return why
}
