package media

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// maxTextBytes is the size limit of a text file. It is far larger than any draft or stylesheet.
const maxTextBytes = 1 << 20

// ReadText reads a text file that has one of the extensions. If path is a symbolic link, its target must have one of them too, so
// that a link cannot expose another kind of file.
// A file that the rules forbid gives an [xhs.NotAllowed] error. For other errors, the caller puts the file's name first.
func (r Rules) ReadText(path string, extensions ...string) (string, error) {
	wrongType := messages.Errorf("is not a %s file", messages.Identifier(strings.Join(extensions, ", ")))
	hasExtension := func(name string) bool { return slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) }
	if !hasExtension(path) {
		return "", wrongType
	}
	r.PathsOnly = true
	file, info, err := r.open(path)
	if isForbidden(err) {
		return "", forbiddenError(path, err)
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	if !hasExtension(file.Name()) || !info.Mode().IsRegular() {
		return "", wrongType
	}
	data, err := io.ReadAll(io.LimitReader(file, maxTextBytes+1))
	if len(data) > maxTextBytes {
		return "", messages.Errorf("is larger than the limit of %d MiB", maxTextBytes>>20)
	}
	return string(xhs.DecodeText(data)), err
}
