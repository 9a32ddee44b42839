package draft

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
)

var postFileExtensions = []string{".md", ".markdown", ".txt", ".json"}

const maxFilesPerMessage = 5

// OpenSource reads a post file, or the only post file in a folder.
func OpenSource(path string, rules media.Rules) (Source, error) {
	source := Source{Path: path}
	if names, isFolder := rules.ListFolder(path); isFolder {
		names = slices.DeleteFunc(names, func(name string) bool { return !isPostFile(name) })
		// A JSON file beside a text file usually holds another program's data about the post.
		if texts := slices.DeleteFunc(slices.Clone(names), isJSON); len(texts) > 0 {
			names = texts
		}
		switch {
		case len(names) == 0:
			return source, xhs.Invalid(xhs.Problemf("file", "%s is a folder with no Markdown or text file; "+
				"to post its pictures, give it as media_paths", path))
		case len(names) > 1:
			return source, xhs.Invalid(xhs.Problemf("file", "%s is a folder with %d post files (%s); give one of them",
				path, len(names), listNames(names)))
		}
		source.Path, source.IsFolder = filepath.Join(path, names[0]), true
	}
	if extension := filepath.Ext(source.Path); extension != "" && !isPostFile(source.Path) {
		return source, errNotText(source.Path, extension)
	}
	text, err := rules.ReadText(source.Path, postFileExtensions...)
	switch {
	case xhs.IsKind(err, xhs.NotAllowed):
		return source, err
	case err != nil:
		return source, xhs.Invalid(xhs.Problemf("file", "%s: %v", source.Path, err))
	case strings.TrimSpace(text) == "":
		return source, EmptyFileError(source.Path)
	}
	source.Text, source.Dir = text, filepath.Dir(source.Path)
	return source, nil
}

func EmptyFileError(name string) error {
	return xhs.Invalid(xhs.Problemf("file", "%s is empty; write the post in it, and save it", name))
}

// CheckIsText refuses a file whose data is in a known binary format, such as a Word document.
func CheckIsText(name string, data []byte) error {
	detected := mimetype.Detect(data)
	for mime := detected; mime != nil; mime = mime.Parent() {
		if mime.Is("text/plain") {
			return nil
		}
	}
	if detected.Extension() == "" {
		return nil // The format is unknown. Any problem is reported when the file is read as text.
	}
	// Report the file's own extension, unless it is a misleading one such as .txt.
	if extension := filepath.Ext(name); extension != "" && !isPostFile(name) {
		return errNotText(name, extension)
	}
	return errNotText(name, detected.Extension())
}

func errNotText(name, extension string) error {
	return xhs.Invalid(xhs.Problemf("file", "%s is a %.20s file, which cannot be read as a post; "+
		"copy its text into a Markdown (.md) or plain text (.txt) file", name, extension))
}

func isPostFile(name string) bool {
	return slices.Contains(postFileExtensions, strings.ToLower(filepath.Ext(name)))
}

func isJSON(name string) bool { return strings.EqualFold(filepath.Ext(name), ".json") }

// unusedMedia returns the pictures and videos beside a post file that the post does not use.
func unusedMedia(c Content, rules media.Rules) (paths []string) {
	isUsed := map[string]bool{}
	for _, source := range slices.Concat(c.Style.CoverImages, []string{c.Cover}, imagesIn(c.Markdown)) {
		if path, err := cards.LocateImage(source, c.Dir, rules); err == nil {
			// Ignore letter case, as Windows and macOS do.
			isUsed[strings.ToLower(path)] = true
		}
	}
	names, _ := rules.ListFolder(c.Dir)
	for _, name := range names {
		path := filepath.Join(c.Dir, name)
		isVideo := videoName().MatchString(name) && !strings.HasSuffix(name, ".ts") // A .ts file is more likely TypeScript.
		if !isUsed[strings.ToLower(path)] && (media.HasImageName(name) || isVideo) {
			paths = append(paths, path)
		}
	}
	return paths
}

func unusedMediaWarning(paths []string) messages.Text {
	return messages.New("These files in the post's folder are not used: %s. To post them, give them as media_paths.", listNames(paths))
}

func listNames(paths []string) string {
	var names []string
	for _, path := range paths[:min(len(paths), maxFilesPerMessage)] {
		names = append(names, filepath.Base(path))
	}
	if len(paths) > maxFilesPerMessage {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

// imagesIn returns the paths and URLs of the images in a Markdown text, or nil if the text cannot be parsed.
func imagesIn(text string) []string {
	document, err := markdown.Parse(text)
	if err != nil {
		return nil
	}
	return document.Images()
}
