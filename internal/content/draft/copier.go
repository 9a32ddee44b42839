package draft

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// copyScheme starts the key of a draft's copy of a file: copy://<hash of the original's name>/<the copy's name>.
// Two identical files share one copy. The hash gives each its own key, so that each keeps its original name.
const copyScheme = "copy://"

var metadataNotKeptWarning = messages.New("A stored draft never keeps the metadata of its files, so keep_metadata was ignored.")

// CopyOptions control [Service.CopyMedia].
type CopyOptions struct {
	Policy config.Policy
	// EarlierImages are the Markdown images that only an earlier call named. They are not read now,
	// because that call's policy may have forbidden files that this call's policy allows.
	EarlierImages []string
	// CheckSpace returns an error if there is no room for the new copies.
	CheckSpace func(bytes int64) error
}

// CopyMedia returns the content with its own copy of every file that it uses, converted and without metadata.
// A copy is named by its hash, so each is stored once. A file that cannot be read becomes one of the content's problems.
func (s *Service) CopyMedia(ctx context.Context, c Content, o CopyOptions) (Content, []messages.Text, error) {
	scratch := rand.Text()
	defer s.RemoveJobMedia(scratch)
	cp := copier{
		rules: MediaRules(s.config, o.Policy), scratch: filepath.Join(s.config.JobMediaDir(), scratch),
		oldCopies: c.Copies, newCopies: map[string]media.File{}, staged: map[string]media.File{},
		problems: withoutProblemsOf("markdown", c.Unreadable), // The Markdown's images are checked again below.
	}
	if c.postType() == "" {
		return c, nil, xhs.Invalid(xhs.Problemf("type", "%.40q is not a choice; use %s", c.Type, post.TypeChoices))
	}
	kind := mediaKind(c.postType())
	// An upload has no extension, so only its content shows that it is a video. Its copy does get an extension.
	if c.Type == "" && len(c.Media) == 1 && cp.rules.HoldsVideo(c.Media[0]) {
		kind = media.Video
	}
	c.Media = cp.copyAll(ctx, "media_paths", kind, c.Media)
	covers := cp.copyAll(ctx, "cover", media.Image, listIf(c.Cover != "", c.Cover))
	if len(covers) > 1 {
		return c, nil, xhs.Invalid(xhs.Problemf("cover", "names %d images; give one", len(covers)))
	}
	c.Cover, c.Copies = strings.Join(covers, ""), cp.newCopies
	c.Style.CoverImages = cp.copyAll(ctx, "cover_image", media.Image, c.Style.CoverImages)
	c.Style.CSS = cp.copyStylesheet(c.Style.CSS)
	cp.copyMarkdownImages(ctx, c, o.EarlierImages)
	if ctx.Err() != nil {
		return c, nil, xhs.Errorf(xhs.Unavailable, "the call ran out of time while it copied the media; nothing was saved").
			Because(xhs.ReasonConverting).Then("Make the same call again. The converted photos are kept, so it continues from there.")
	}
	if c.keepsMetadata() {
		cp.warnings = append(cp.warnings, metadataNotKeptWarning)
	}
	c.Unreadable, c.KeepMetadata = cp.problems, nil
	return c, cp.warnings, cp.commit(ctx, s.config.DraftMediaDir(), o.CheckSpace)
}

// copier copies one revision's files into a scratch folder, and then moves the new ones to the folder of draft media.
type copier struct {
	rules      media.Rules
	scratch    string
	batchCount int
	// The copies of the previous revision, and of the new revision.
	oldCopies, newCopies map[string]media.File
	// staged holds the files that were read in this call, by the names of their copies.
	staged   map[string]media.File
	problems []xhs.Problem
	warnings []messages.Text
}

// copyAll returns the keys of the sources' copies.
func (cp *copier) copyAll(ctx context.Context, field string, kind media.Kind, sources []string) (keys []string) {
	// Consecutive new sources are read together, which lets their conversions run in parallel.
	var unread []string
	copyUnread := func() {
		if len(unread) == 0 {
			return
		}
		files, problems := cp.gather(ctx, field, kind, unread)
		cp.problems, unread = append(cp.problems, problems...), nil
		for _, file := range files {
			keys = append(keys, cp.add(file))
		}
	}
	for _, source := range sources {
		if file, isCopied := cp.findOldCopy(source); isCopied {
			copyUnread()
			keys = append(keys, cp.add(file))
		} else {
			unread = append(unread, source)
		}
	}
	copyUnread()
	return keys
}

// add records a file as one of the new revision's copies.
func (cp *copier) add(file media.File) (key string) {
	key = copyScheme + xhs.SHA256(fileName(file))[:8] + "/" + file.Path
	cp.newCopies[key] = file
	return key
}

// findOldCopy looks for a copy by its key, or by a path or upload that can no longer be opened.
func (cp *copier) findOldCopy(source string) (_ media.File, found bool) {
	isLocal := filepath.IsAbs(source) || media.IsUpload(source)
	if file, isKey := cp.oldCopies[source]; isKey || !isLocal || cp.rules.CanOpen(source) {
		return file, isKey
	}
	for key, file := range cp.oldCopies {
		if strings.HasPrefix(key, copyScheme) && file.Source == source {
			return file, true
		}
	}
	return media.File{}, false
}

// gather reads sources into the scratch folder. Each returned Path is the name of the file's copy.
func (cp *copier) gather(ctx context.Context, field string, kind media.Kind, sources []string) ([]media.File, []xhs.Problem) {
	cp.batchCount++
	rules := cp.rules
	rules.PathsOnly = field == "markdown"
	batch := media.Gather(ctx, field, kind, sources, filepath.Join(cp.scratch, strconv.Itoa(cp.batchCount)), rules)
	cp.warnings = append(cp.warnings, batch.Warnings...)
	for i, file := range batch.Files {
		batch.Files[i] = cp.stage(file)
	}
	if len(batch.Failed) == 0 && len(batch.Files) > 0 {
		return batch.Files, nil // No file failed, so any problem is about the number of files. gatherCopies reports that later.
	}
	return batch.Files, batch.Problems
}

// stage records a file for [copier.commit] to move. The result's Path is the name of the copy.
func (cp *copier) stage(file media.File) media.File {
	name := file.SHA256 + strings.ToLower(filepath.Ext(file.Path))
	cp.staged[name], file.Path = file, name
	return file
}

// copyMarkdownImages copies the images in the cards' Markdown. Each copy's key is the image's path as written.
func (cp *copier) copyMarkdownImages(ctx context.Context, c Content, earlierImages []string) {
	sources := imagesIn(c.CardText())
	for _, source := range sources[:min(len(sources), cards.MaxImages)] {
		oldCopy, wasCopied := cp.oldCopies[source]
		isGivenNow := !slices.Contains(earlierImages, source)
		path, err := cards.LocateImage(source, c.Dir, cp.rules)
		switch {
		case wasCopied && (!isGivenNow || err != nil || !cp.rules.CanOpen(path)):
			// Keep the old copy, because the image was not given again or its original cannot be opened.
			cp.newCopies[source] = oldCopy
		case !isGivenNow:
			cp.problems = append(cp.problems, xhs.Problemf("markdown",
				"the image %.100q was not copied when the text was saved; give the text or its file again, or remove the image", source))
		case err != nil:
			cp.problems = append(cp.problems, xhs.Problemf("markdown", "%v", err))
		default:
			files, problems := cp.gather(ctx, "markdown", media.Image, []string{path})
			cp.problems = append(cp.problems, problems...)
			if len(files) > 1 {
				cp.problems = append(cp.problems, folderAsImageProblem)
			} else if len(files) == 1 {
				cp.newCopies[source] = files[0]
			}
		}
	}
}

func (cp *copier) copyStylesheet(source string) (key string) {
	if file, isCopied := cp.oldCopies[source]; isCopied {
		return cp.add(file)
	}
	if source == "" {
		return ""
	}
	css, err := cp.rules.ReadText(source, ".css")
	file := media.File{Source: source, Path: filepath.Join(cp.scratch, "style.css"), Size: int64(len(css)), SHA256: xhs.SHA256(css)}
	if err == nil {
		err = errors.Join(os.MkdirAll(cp.scratch, 0o700), os.WriteFile(file.Path, []byte(css), 0o600))
	}
	if err != nil {
		cp.problems = append(cp.problems, xhs.Problemf("css", "%v", err))
		return ""
	}
	return cp.add(cp.stage(file))
}

// commit moves the staged files into dir, except those that are already there.
func (cp *copier) commit(ctx context.Context, dir string, checkSpace func(newBytes int64) error) error {
	var newBytes int64
	for name, file := range cp.staged {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			delete(cp.staged, name)
		} else {
			newBytes += file.Size
		}
	}
	if len(cp.staged) == 0 {
		return nil
	}
	if err := errors.Join(checkSpace(newBytes), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	for name, file := range cp.staged {
		if err := cp.move(ctx, file, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (cp *copier) move(ctx context.Context, file media.File, to string) error {
	// A video that had no metadata to remove is still the user's original, which must be copied and not moved.
	if !strings.HasPrefix(file.Path, cp.scratch) {
		copied := filepath.Join(cp.scratch, filepath.Base(to))
		if err := copyFile(copied, file.Path); err != nil {
			return err
		}
		file.Path = copied
		if err := file.Verify(ctx); err != nil {
			return err
		}
	}
	// The user may delete the original as soon as the call returns, so the copy must be on disk.
	staged, err := os.OpenFile(file.Path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(staged.Sync(), staged.Close()); err != nil {
		return err
	}
	return os.Rename(file.Path, to)
}
