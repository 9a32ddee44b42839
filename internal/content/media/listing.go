package media

import (
	"slices"
	"strings"
)

// ListFolder returns the names in a folder in natural order, without the hidden ones.
// isFolder is false if path is not a folder that may be read.
func (r Rules) ListFolder(path string) (names []string, isFolder bool) {
	folder := r.openFolder(path)
	if folder == nil {
		return nil, false
	}
	defer folder.Close()
	names, _ = folder.Readdirnames(maxFolderEntries) // An empty or unreadable folder has no names.
	slices.SortFunc(names, compareNaturally)
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") }), true
}

// HasImageName reports whether a file name has the extension of a supported image type.
func HasImageName(name string) bool { return imageName().MatchString(name) }
