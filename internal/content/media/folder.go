package media

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// maxFolderEntries limits the work spent on a folder that clearly holds more than one post's images.
const maxFolderEntries = 1000

// expand returns one item per source, or one per image in a folder.
func (r Rules) expand(kind Kind, sources []string) (items []*item, warnings []messages.Text) {
	for _, given := range sources {
		it := &item{source: Absolute(given, ""), label: label(unquote(given))}
		if it.source == "" {
			continue
		}
		var folder *os.File
		if kind == Image && scheme(it.source) == "" && len(items) <= maxCheckedImages {
			folder = r.openFolder(it.source)
		}
		if folder == nil {
			items = append(items, it)
			continue
		}
		images, skipped, err := r.imagesIn(folder, it.source)
		folder.Close()
		if err != nil {
			it.err = err
			items = append(items, it)
		}
		items = append(items, images...)
		if len(skipped) > 0 {
			warnings = append(warnings, messages.New("Skipped %d of the files in %s, because they are hidden or are not images: %s.",
				len(skipped), quote(it.label), quote(strings.Join(skipped, ", "))))
		}
	}
	if kind == Image && len(items) <= maxCheckedImages {
		warnings = append(warnings, r.livePhotoWarnings(items)...)
	}
	return items, warnings
}

// livePhotoWarnings warns about any Live Photos. An iPhone exports a Live Photo as an image and a video with the same name.
func (r Rules) livePhotoWarnings(items []*item) []messages.Text {
	var live []string
	for _, it := range items {
		stem := strings.TrimSuffix(it.source, filepath.Ext(it.source))
		hasClip := func(suffix string) bool { return stem+suffix != it.source && r.CanOpen(stem+suffix) }
		if scheme(it.source) == "" && slices.ContainsFunc([]string{".MOV", ".mov", "_HEVC.MOV"}, hasClip) {
			live = append(live, filepath.Base(it.source))
		}
	}
	if len(live) == 0 {
		return nil
	}
	return []messages.Text{messages.New("Only the still picture of a Live Photo is posted, without its clip: %s. "+
		"To keep the motion, post from the phone's app.", quote(strings.Join(live, ", ")))}
}

// openFolder returns nil unless path is a folder that may be read.
func (r Rules) openFolder(path string) *os.File {
	f, info, err := r.open(path)
	if err != nil {
		return nil
	}
	if !info.IsDir() {
		f.Close()
		return nil
	}
	return f
}

func (r Rules) imagesIn(folder *os.File, path string) (images []*item, skipped []string, err error) {
	names, err := folder.Readdirnames(maxFolderEntries + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, messages.Errorf("cannot be listed: %v", err)
	}
	if len(names) > maxFolderEntries {
		return nil, nil, messages.Errorf("is a folder of more than %d files; put the post's images in a folder of their own",
			maxFolderEntries)
	}
	slices.SortFunc(names, compareNaturally)
	for _, name := range names {
		if file := filepath.Join(path, name); !strings.HasPrefix(name, ".") && r.looksLikeImage(file) {
			images = append(images, &item{source: file, label: file})
		} else {
			skipped = append(skipped, name)
		}
	}
	if len(images) == 0 {
		return nil, skipped, messages.Errorf("is a folder with no images directly in it; name the images, or the folder that holds them")
	}
	return images, skipped, nil
}

var imageName = xhs.LazyRegexp(`(?i)\.(?:jpe?g|png|webp|gif|bmp|hei[cf]|hif|avif|livp)$`)

// looksLikeImage reports whether a file has the name or the content of an image.
// The name alone is enough, so that a broken picture is reported instead of skipped.
func (r Rules) looksLikeImage(path string) bool {
	if HasImageName(path) {
		return true
	}
	f, _, err := r.open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	mime, _, err := sniff(f)
	return err == nil && isUsableImage(mime)
}

var digitRun = xhs.LazyRegexp(`[0-9]+`)

// compareNaturally orders names as a file manager does: 2.jpg before 10.jpg, whatever the letter case.
func compareNaturally(a, b string) int {
	key := func(name string) string {
		return digitRun().ReplaceAllStringFunc(strings.ToLower(name), func(digits string) string {
			digits = strings.TrimLeft(digits, "0")
			return fmt.Sprintf("%03d%s", len(digits), digits) // A longer number sorts later.
		})
	}
	// Compare names without their extensions first, so that "a.jpg" precedes "a (2).jpg".
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	return cmp.Or(cmp.Compare(key(stem(a)), key(stem(b))), cmp.Compare(a, b))
}
