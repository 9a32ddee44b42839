package media

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"strings"
)

// commonAttachmentFolders are the folders beside a draft in which most editors keep pictures.
var commonAttachmentFolders = []string{"attachments", "assets", "images", "附件", "图片"}

// maxVaultEntries limits the number of files that are searched in an Obsidian vault.
const maxVaultEntries = 50_000

// Attachment returns the path of a file that a draft in dir refers to.
// It looks beside the draft, and then where Obsidian and other editors keep pictures. It searches only where the rules allow.
func (r Rules) Attachment(source, dir string) string {
	beside := Absolute(source, dir)
	if !filepath.IsAbs(beside) || r.CanOpen(beside) {
		return beside
	}
	var places []string
	vault := r.vaultOf(dir)
	if vault != "" {
		var settings struct{ AttachmentFolderPath string }
		text, _ := r.ReadText(filepath.Join(vault, ".obsidian", "app.json"), ".json")
		_ = json.Unmarshal([]byte(text), &settings) // Without settings, attachments are at the vault's root.
		places = []string{filepath.Join(vault, settings.AttachmentFolderPath), filepath.Join(dir, settings.AttachmentFolderPath), vault}
	}
	for _, folder := range commonAttachmentFolders {
		places = append(places, filepath.Join(dir, folder))
	}
	for _, place := range places {
		if path := filepath.Join(place, source); r.CanOpen(path) {
			return path
		}
	}
	if found := r.findUniqueFile(source, vault); found != "" {
		return found
	}
	return beside
}

// vaultOf returns the Obsidian vault that contains dir, or "".
func (r Rules) vaultOf(dir string) string {
	for ; filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if r.CanOpen(filepath.Join(dir, ".obsidian")) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// findUniqueFile returns the path of the vault's file with this name. It returns "" unless there is exactly one.
func (r Rules) findUniqueFile(name, vault string) string {
	if vault == "" || !r.CanOpen(vault) {
		return ""
	}
	var found []string
	entries, suffix := 0, string(filepath.Separator)+filepath.Clean(name)
	_ = filepath.WalkDir(vault, func(path string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case entries > maxVaultEntries:
			return fs.SkipAll
		case err != nil: // Skip what cannot be read.
		case entry.IsDir() && path != vault && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case strings.HasSuffix(path, suffix):
			found = append(found, path)
		}
		return nil
	})
	if len(found) != 1 {
		return ""
	}
	return found[0]
}
