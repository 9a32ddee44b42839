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

// note is one of the user's on the imitated site.
type note struct {
	imageSize image.Point
	xhs.OwnNote
	text     string
	labels   creator.Labels
	comments []xhs.Comment
	mentions []xhs.User
	closed   bool
	// clipURL is set for a live photo.
	clipURL string
}

// site imitates as much of both drivers as a backup uses.
type site struct {
	reads.MainSite
	reads.CreatorSite
	notes []*note
	// before is called ahead of each read, and may fail it.
	before func(read string) error
	opened int
}

func (*site) LastUser() (string, bool)             { return "me", true }
func (*site) User(context.Context) (string, error) { return "me", nil }
func (*site) ReadyCreator(context.Context) error   { return nil }
func (*site) NoteURL(xhs.Ref) string               { return "" }
func (*site) RefOfOpenNote(string) xhs.Ref         { return xhs.Ref{} }

func (s *site) add(title, text string) *note {
	n := &note{text: text, OwnNote: xhs.OwnNote{
		Ref: xhs.Ref{ID: fmt.Sprintf("%024x", len(s.notes)+1)}, Title: title, Type: "normal", Time: time.Now(),
		Review: xhs.Published, Visibility: "public", Images: []string{"https://img.test/" + rand.Text()},
	}}
	s.notes = append(s.notes, n)
	return n
}

func (s *site) find(id string) *note {
	return s.notes[slices.IndexFunc(s.notes, func(n *note) bool { return n.ID == id })]
}

func (s *site) Notes(context.Context, xhs.Review, xhs.Window) (list creator.Listing, _ error) {
	for _, n := range s.notes {
		n.Comments = new(len(n.comments))
		list.Items = append(list.Items, n.OwnNote)
	}
	return list, s.before("list")
}

func (s *site) Labels(_ context.Context, listed xhs.OwnNote) (creator.Labels, error) {
	return s.find(listed.ID).labels, s.before("labels")
}

func (s *site) Note(_ context.Context, ref xhs.Ref) (d www.Detail, _ error) {
	n := s.find(ref.ID)
	if err := s.before("note"); err != nil {
		return d, err
	} else if n.closed {
		return d, xhs.Errorf(xhs.NotFound, "closed")
	}
	s.opened++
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

func picture(address string) string { return "RIFF\x00\x00\x00\x00WEBPVP8 " + path.Base(address) }

func (s *site) Fetch(_ context.Context, address string, _ int64, to io.Writer) error {
	if err := s.before("fetch " + address); err != nil {
		return err
	}
	_, err := io.WriteString(to, picture(address))
	return err
}

// rig is a backup folder, and a runner over the imitated site.
type rig struct {
	*site
	t      *testing.T
	dir    string
	db     *store.Store
	runner *backup.Runner
}

func newRig(t *testing.T) *rig {
	log, s := slog.New(slog.DiscardHandler), &site{before: func(string) error { return nil }}
	c := must(config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" }))
	db := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), log))
	reader := reads.New(reads.Parts{Config: c, Store: db, Guard: new(guard.Guard), Session: s, Main: s, Creator: s, Log: log})
	r := &rig{site: s, t: t, dir: t.TempDir(), db: db, runner: backup.New(reader)}
	t.Cleanup(func() {
		r.runner.Close()
		db.Close()
	})
	return r
}

func (r *rig) try(reread bool) (protocol.BackupProgress, error) {
	request := protocol.Backup{ID: rand.Text(), Dir: r.dir, Reread: reread}
	for {
		if progress, err := r.runner.StartOrPoll(r.t.Context(), request); err != nil || progress.Finished {
			return progress, err
		}
	}
}

func (r *rig) backUp() protocol.BackupProgress { return must(r.try(false)) }

func (r *rig) path(n *note, name string) string {
	return filepath.Join(must(filepath.Glob(filepath.Join(r.dir, "*"+n.ID)))[0], name)
}

// files returns the contents of a note's files that match, in the order of their names.
func (r *rig) files(n *note, pattern string) (contents []string) {
	for _, file := range must(filepath.Glob(r.path(n, pattern))) {
		contents = append(contents, string(must(os.ReadFile(file))))
	}
	return contents
}

// expect checks that just one file matches, and that it has the text.
func (r *rig) expect(n *note, pattern, text string) {
	r.t.Helper()
	if got := r.files(n, pattern); len(got) != 1 || !strings.Contains(got[0], text) {
		r.t.Errorf("%s is %q, want one with %q", pattern, got, text)
	}
}

func (r *rig) write(n *note, name, content string) {
	if err := os.WriteFile(r.path(n, name), []byte(content), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

// republished reads a note's post.md as the publish tool does.
func (r *rig) republished(n *note) (post.Post, error) {
	source := draft.Source{Text: r.files(n, "post.md")[0], Dir: r.path(n, "")}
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
