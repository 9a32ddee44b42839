package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

const (
	captionFile = "caption.txt"
	articleFile = "article.txt"
	// manifestFile lists the files that Prepare wrote to a folder and may replace. Each line is "<name> <hash>".
	manifestFile = ".prepared"
)

// Prepared describes a folder of files that the user can post from their phone.
type Prepared struct {
	Folder      string   `json:"folder"`
	Paths       []string `json:"paths"`
	CaptionPath string   `json:"captionPath"`
	// ManualSettings are the settings that the user must set in the app.
	ManualSettings []messages.Text `json:"byHand,omitempty"`
	Advice         []post.Advice   `json:"advice,omitempty"`
	Interpretation
	Warnings []messages.Text `json:"-"`
}

// Prepare checks a post as publishing does, and writes its media and caption into a folder. It needs no daemon, and replaces only the
// files that an earlier Prepare wrote.
func Prepare(ctx context.Context, c *config.Config, request Request, folder string) (Prepared, error) {
	oldPaths, err := earlierPreparedFiles(folder)
	if err != nil {
		return Prepared{}, err
	}
	scratch, err := os.MkdirTemp("", "xhs-prepare-")
	if err != nil {
		return Prepared{}, err
	}
	defer os.RemoveAll(scratch)
	checked, err := checkManualPost(request).withMedia(ctx, request, MediaRules(c, c.Policy), scratch)
	if err == nil {
		err = checked.Err()
	}
	if err != nil {
		return Prepared{}, err
	}
	for _, file := range checked.Files {
		if config.SameFile(filepath.Dir(file.Source), folder) {
			return Prepared{}, xhs.Invalid(xhs.Problemf("out",
				"%s holds the post's own media, which would be replaced; choose another folder", folder))
		}
	}
	prepared, err := checked.writeTo(folder, oldPaths)
	if err != nil {
		return Prepared{}, xhs.Errorf(xhs.Unavailable, "cannot write the folder: %v", err).Then("Choose another with --out.")
	}
	prepared.ManualSettings = manualSettings(checked.Post)
	prepared.Advice, prepared.Interpretation = checked.Advice(request), checked.Interpretation(request)
	return prepared, nil
}

// earlierPreparedFiles returns the files that an earlier [Prepare] left in the folder.
// It returns an error if the user changed one of them, or if the folder has files but no manifest.
func earlierPreparedFiles(folder string) (oldPaths []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, xhs.Invalid(xhs.Problemf("out", "%v; choose another folder", err))
	}
	manifest, err := os.ReadFile(filepath.Join(folder, manifestFile))
	if err != nil && len(entries) > 0 {
		return nil, xhs.Invalid(xhs.Problemf("out", "%s has other files in it; choose a new or empty folder with --out", folder))
	}
	for line := range strings.Lines(string(manifest)) {
		name, hash, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name }) {
			continue
		}
		path := filepath.Join(folder, name)
		if hash != "" && hash != xhs.HashFile(os.Open, path) {
			return nil, xhs.Invalid(xhs.Problemf("out",
				"you have changed %s, which would be replaced; move it away, or choose another folder with --out", path))
		}
		oldPaths = append(oldPaths, path)
	}
	return oldPaths, nil
}

// CheckAndCopyForManualPost is like [Service.CheckAndCopyMedia], for a post that the user posts by hand. It also checks the text.
func (s *Service) CheckAndCopyForManualPost(ctx context.Context, request Request, policy config.Policy, dir string) (Checked, error) {
	checked, err := s.CheckAndCopyMedia(ctx, checkManualPost(request), request, policy, dir)
	return checked, cmp.Or(err, checked.Err())
}

// checkManualPost checks the text of a post that the user will post by hand.
// It warns about a backup, because it cannot ask the site whether the original note is still there.
func checkManualPost(request Request) Checked {
	checked := checkPost(request)
	if request.BackupOfNote != "" {
		checked.Warnings = append(checked.Warnings, messages.New("This post is a backup of the note %.60s. "+
			"If that note is still on the site, posting this makes a second copy.", request.BackupOfNote))
	}
	return checked
}

func (c Checked) writeTo(folder string, oldPaths []string) (Prepared, error) {
	p := Prepared{Folder: folder, CaptionPath: filepath.Join(folder, captionFile), Warnings: c.Warnings}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return p, err
	}
	var errs []error
	for _, path := range oldPaths {
		errs = append(errs, os.Remove(path))
	}
	var manifestLines []string
	add := func(name string, create func(path string) error) (path string) {
		path = filepath.Join(folder, name)
		err := create(path)
		if !errors.Is(err, fs.ErrExist) { // A file that already exists is the user's own, so the manifest must not list it.
			manifestLines = append(manifestLines, name+" "+xhs.HashFile(os.Open, path))
		}
		errs = append(errs, err)
		return path
	}
	addMedia := func(name, source string) {
		p.Paths = append(p.Paths, add(name+filepath.Ext(source), func(path string) error { return copyFile(path, source) }))
	}
	// Every prepared folder has a caption, so an existing one is ours even if the manifest does not list it.
	add(captionFile, func(path string) error { return os.WriteFile(path, captionFileText(c.Post), 0o644) })
	if article := c.Post.Article; article != nil {
		text := strings.NewReader(article.Title + "\n\n" + article.Text() + "\n")
		p.Paths = append(p.Paths, add(articleFile, func(path string) error { return createFile(path, text) }))
	}
	for i, file := range c.Files {
		addMedia(fmt.Sprintf("%02d", i+1), file.Path)
	}
	if c.Cover != nil {
		addMedia("cover", c.Cover.Path)
	}
	errs = append(errs, os.WriteFile(filepath.Join(folder, manifestFile), []byte(strings.Join(manifestLines, "\n")), 0o644))
	return p, errors.Join(errs...)
}

// copyFile copies a file. It fails if the destination exists.
func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return createFile(to, source)
}

// createFile writes a new file. It fails if the file exists.
func createFile(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// manualSettings is like [post.Post.Settings], but uses the arguments' names.
func manualSettings(p post.Post) (settings []messages.Text) {
	for _, option := range post.Options {
		if values := option.Values(p); len(values) > 0 {
			settings = append(settings, messages.New("%v: %v", messages.Term(option.Name), messages.Join(", ", values...)))
		}
	}
	return settings
}

func captionFileText(p post.Post) []byte {
	return []byte(strings.TrimSpace(p.Title+"\n\n"+p.TextWithTopics()) + "\n")
}
