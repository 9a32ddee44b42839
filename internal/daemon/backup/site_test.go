package backup_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"image"
	"io"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/backup"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/creator"
	"xhs-mcp/internal/site/www"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fakeNote is one of the user's notes on the fake site.
type fakeNote struct {
	imageSize image.Point
	xhs.OwnNote
	text       string
	labels     creator.Labels
	comments   []xhs.Comment
	mentions   []xhs.User
	unopenable bool
	// clipURL is set for a live photo.
	clipURL string
}

// fakeSite implements the methods of both drivers that a backup uses.
type fakeSite struct {
	reads.MainSite
	reads.CreatorSite
	notes []*fakeNote
	// beforeRead is called before each read. If it returns an error, the read fails.
	beforeRead func(read string) error
	openCount  int
}

func (*fakeSite) LastUser() (string, bool)             { return "me", true }
func (*fakeSite) User(context.Context) (string, error) { return "me", nil }
func (*fakeSite) ReadyCreator(context.Context) error   { return nil }
func (*fakeSite) NoteURL(xhs.Ref) string               { return "" }
func (*fakeSite) RefOfOpenNote(string) xhs.Ref         { return xhs.Ref{} }

func (s *fakeSite) add(title, text string) *fakeNote {
	n := &fakeNote{text: text, OwnNote: xhs.OwnNote{
		Ref: xhs.Ref{ID: fmt.Sprintf("%024x", len(s.notes)+1)}, Title: title, Type: "normal", Time: time.Now(),
		Review: xhs.Published, Visibility: "public", Images: []string{"https://img.test/" + rand.Text()},
	}}
	s.notes = append(s.notes, n)
	return n
}

func (s *fakeSite) find(id string) *fakeNote {
	return s.notes[slices.IndexFunc(s.notes, func(n *fakeNote) bool { return n.ID == id })]
}

func (s *fakeSite) Notes(context.Context, xhs.ReviewStatus, xhs.PageRequest) (list creator.Listing, _ error) {
	for _, n := range s.notes {
		n.Comments = new(len(n.comments))
		list.Items = append(list.Items, n.OwnNote)
	}
	return list, s.beforeRead("list")
}

func (s *fakeSite) Labels(_ context.Context, listed xhs.OwnNote) (creator.Labels, error) {
	return s.find(listed.ID).labels, s.beforeRead("labels")
}

func (s *fakeSite) Note(_ context.Context, ref xhs.Ref) (d www.Detail, _ error) {
	n := s.find(ref.ID)
	if err := s.beforeRead("note"); err != nil {
		return d, err
	} else if n.unopenable {
		return d, xhs.Errorf(xhs.NotFound, "closed")
	}
	s.openCount++
	d.Note, d.Comments.Items = xhs.Note{NoteID: n.ID, Title: n.Title, Desc: n.text, AtUserList: n.mentions}, n.comments
	for _, address := range n.Images {
		d.Note.ImageList = append(
			d.Note.ImageList,
			xhs.Image{URLDefault: address, VideoURL: n.clipURL, Width: n.imageSize.X, Height: n.imageSize.Y},
		)
	}
	if n.Type == "video" {
		d.Note.Video = &xhs.Video{URL: "https://video.test/" + n.ID}
	}
	return d, nil
}

func fakeImage(address string) string { return "RIFF\x00\x00\x00\x00WEBPVP8 " + path.Base(address) }

func (s *fakeSite) Fetch(_ context.Context, address string, _ int64, to io.Writer) error {
	if err := s.beforeRead("fetch " + address); err != nil {
		return err
	}
	_, err := io.WriteString(to, fakeImage(address))
	return err
}

// fixture is a backup folder, and a runner that reads from the fake site.
type fixture struct {
	*fakeSite
	t      *testing.T
	dir    string
	db     *store.Store
	runner *backup.Runner
}

func newFixture(t *testing.T) *fixture {
	log, s := slog.New(slog.DiscardHandler), &fakeSite{beforeRead: func(string) error { return nil }}
	c := must(config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" }))
	db := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), log))
	reader := reads.New(reads.Parts{Config: c, Store: db, Guard: new(guard.Guard), Session: s, Main: s, Creator: s, Log: log})
	f := &fixture{fakeSite: s, t: t, dir: t.TempDir(), db: db, runner: backup.New(reader)}
	t.Cleanup(func() {
		f.runner.Close()
		db.Close()
	})
	return f
}

// These are the values of tryBackUp's argument.
const withReread, withoutReread = true, false

func (f *fixture) tryBackUp(reread bool) (protocol.BackupProgress, error) {
	request := protocol.Backup{ID: rand.Text(), Dir: f.dir, Reread: reread}
	for {
		if progress, err := f.runner.StartOrPoll(f.t.Context(), request); err != nil || progress.Finished {
			return progress, err
		}
	}
}

func (f *fixture) backUp() protocol.BackupProgress { return must(f.tryBackUp(withoutReread)) }

func (f *fixture) path(n *fakeNote, name string) string {
	return filepath.Join(must(filepath.Glob(filepath.Join(f.dir, "*"+n.ID)))[0], name)
}

// files returns the contents of the note's files that match pattern, sorted by file name.
func (f *fixture) files(n *fakeNote, pattern string) (contents []string) {
	for _, file := range must(filepath.Glob(f.path(n, pattern))) {
		contents = append(contents, string(must(os.ReadFile(file))))
	}
	return contents
}

// expectFile checks that exactly one file matches pattern, and that the file contains text.
func (f *fixture) expectFile(n *fakeNote, pattern, text string) {
	f.t.Helper()
	if got := f.files(n, pattern); len(got) != 1 || !strings.Contains(got[0], text) {
		f.t.Errorf("%s is %q, want one with %q", pattern, got, text)
	}
}

func (f *fixture) write(n *fakeNote, name, content string) {
	if err := os.WriteFile(f.path(n, name), []byte(content), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

// parsePostFile reads a note's post.md as the publish tool does.
func (f *fixture) parsePostFile(n *fakeNote) (post.Post, error) {
	source := draft.Source{Text: f.files(n, "post.md")[0], Dir: f.path(n, "")}
	content, _, err := draft.Content{}.Apply(draft.Change{Source: source}, media.Rules{})
	if err != nil {
		return post.Post{}, err
	}
	request := content.Request()
	if len(request.Problems) > 0 {
		return post.Post{}, xhs.Invalid(request.Problems...)
	}
	report := post.Check(request.Draft, time.Now())
	if len(report.Problems) > 0 {
		return report.Post, xhs.Invalid(report.Problems...)
	}
	return report.Post, nil
}
