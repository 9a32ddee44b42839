package media

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"xhs-mcp/internal/base/messages"
)

var errAccountFile = messages.Errorf("an account's private files, such as its login QR code and screenshots, " +
	"cannot be used as media; use another file")

// isPrivate reports whether a path is inside one of the private folders.
// It compares file identities rather than names, since links and letter case give one folder many names.
func (r Rules) isPrivate(path string) bool {
	var private []fs.FileInfo
	add := func(dir string) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			private = append(private, info)
		}
	}
	for _, dir := range r.Private {
		add(dir)
		// Add each account's own folder too, since it may be a link to a place outside dir.
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			add(filepath.Join(dir, entry.Name()))
		}
	}
	// Check the path and each folder above it.
	for previous := ""; path != previous && len(private) > 0; previous, path = path, filepath.Dir(path) {
		info, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(private, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) }) {
			return true
		}
	}
	return false
}
