package backup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/creator"
)

const recordName = ".backup.json"

// folder is one note's backup.
// Its exported fields are the folder's "record", which is saved in .backup.json.
// The record lists the files that we wrote, so that we can leave the user's files alone.
type folder struct {
	root *os.Root
	dir  string

	ID string `json:"id"`
	// Version changes when the note changes (see [versionOf]). It is "" if the last save was interrupted.
	// SavedAt is when the note's text was last read.
	Version string    `json:"version"`
	SavedAt time.Time `json:"savedAt"`
	// Unopenable is set if the site refused to open that version of the note.
	Unopenable bool `json:"closed,omitempty"`
	// NeedsReread is set when the user asks for the note to be read again, and cleared after that read.
	NeedsReread bool `json:"reread,omitempty"`
	// Labels holds the author's declarations, such as "original" or "made with AI". It is nil until they have been read.
	// EditedAt is the note's LastUpdateTime as it was when Labels was read.
	Labels   *creator.Labels `json:"labels,omitempty"`
	EditedAt int64           `json:"editedAt,omitempty"`
	// Problems say why publishing post.md would not give exactly the same note.
	Problems []messages.Text `json:"problems,omitempty"`
	// Current lists the files that belong to the latest saved version of the note.
	Current []string `json:"current"`
	// Files maps each file's name to its hash. Replacing a file records two hashes, the old and then the new (see replaceText).
	Files map[string][]string `json:"files"`
	// Media maps the [mediaKey] of each picture and video to its file name.
	Media map[string]string `json:"media"`
}

// findFolders returns the backup folders by note id, even if they have been renamed.
// A folder that has lost its record is identified by its statistics file.
func findFolders(root *os.Root) (map[string]*folder, error) {
	entries, err := fs.ReadDir(root.FS(), ".")
	folders := map[string]*folder{}
	for _, entry := range entries {
		f := &folder{root: root, dir: entry.Name()}
		if f.readJSON(recordName, f) && f.Files != nil && f.Media != nil {
			// If two folders are for one note, prefer the first that has files.
			if earlier := folders[f.ID]; earlier == nil || len(earlier.Files) == 0 {
				folders[f.ID] = f
			}
			continue
		}
		var figures struct{ ID string }
		if f.readJSON(figuresFile.name, &figures) && folders[figures.ID] == nil {
			folders[figures.ID] = emptyFolder(root, f.dir, figures.ID)
		}
	}
	return folders, err
}

func (f *folder) readJSON(name string, into any) bool {
	data, err := f.root.ReadFile(f.path(name))
	return err == nil && json.Unmarshal(data, into) == nil
}

func emptyFolder(root *os.Root, dir, id string) *folder {
	return &folder{root: root, dir: dir, ID: id, Files: map[string][]string{}, Media: map[string]string{}}
}

// newFolder returns a note's folder, without creating it. Its name looks like "2027-01-31 周末 咖啡 <note id>".
// To be valid on every system, the name takes only letters and digits from the title, and only from its first 30 characters.
func newFolder(root *os.Root, note xhs.OwnNote) *folder {
	words := func(text string) []string {
		return strings.FieldsFunc(fmt.Sprintf("%.30s", text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	date := note.Time.In(xhs.Beijing).Format(time.DateOnly)
	name := strings.Join(slices.Concat([]string{date}, words(note.Title), words(note.ID)), " ")
	return emptyFolder(root, name, note.ID)
}

func (f *folder) path(name string) string { return path.Join(f.dir, name) }

// exists reports whether the folder has a file. An error means that the drive could not tell.
func (f *folder) exists(name string) (bool, error) {
	_, err := f.root.Lstat(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// has is like exists, but counts a file that cannot be examined as present, so that it is not replaced.
func (f *folder) has(name string) bool {
	exists, err := f.exists(name)
	return exists || err != nil
}

// isUpToDate reports whether the folder has a complete, undamaged copy of the note, judging by the note's entry in the site's list.
func (f *folder) isUpToDate(note xhs.OwnNote) bool {
	isMissingOrDamaged := func(name string) bool { return !f.isIntact(name) && !f.isEditedByUser(name) }
	return f.Version == versionOf(note) && !f.NeedsReread && !slices.ContainsFunc(f.Current, isMissingOrDamaged)
}

// saveOrder returns a sort key: new notes first, then saved notes, and last the notes whose save was interrupted.
func (f *folder) saveOrder() int {
	switch {
	case len(f.Files) == 0:
		return 0
	case f.Version != "":
		return 1
	}
	return 2
}

func (f *folder) saveRecord() error {
	const tempRecordName = recordName + ".part"
	if _, err := f.writeSynced(tempRecordName, bytes.NewReader(indentedJSON(f))); err != nil {
		return err
	}
	return f.root.Rename(f.path(tempRecordName), f.path(recordName))
}
