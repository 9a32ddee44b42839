package reads

import (
	"context"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/library"
)

const onlyNoteID = "6b36ba180000000084e0ae0e"

// oneNoteSite is a fake site with one note and a logged-in user.
type oneNoteSite struct {
	Session
	MainSite
	note xhs.Note
}

const webpHeader = "RIFF\x00\x00\x00\x00WEBPVP8 "

func (*oneNoteSite) LastUser() (string, bool)     { return "me", true }
func (*oneNoteSite) NoteURL(xhs.Ref) string       { return "" }
func (*oneNoteSite) RefOfOpenNote(string) xhs.Ref { return xhs.Ref{} }
func (n *oneNoteSite) NoteWithoutComments(context.Context, xhs.Ref) (xhs.Note, error) {
	return n.note, nil
}

func (*oneNoteSite) Fetch(_ context.Context, address string, _ int64, to io.Writer) error {
	if _, err := io.WriteString(to, webpHeader+address); err != nil {
		return xhs.Errorf(xhs.Unavailable, "the download was cut short")
	}
	return nil
}

func newOneNoteReader(t *testing.T) (*Reader, *xhs.Note) {
	site := &oneNoteSite{note: xhs.Note{NoteID: onlyNoteID, Title: "题"}}
	return newReader(t, site), &site.note
}

func newReader(t *testing.T, site interface {
	Session
	MainSite
},
) *Reader {
	log := slog.New(slog.DiscardHandler)
	c, err := config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), log)
	if err != nil {
		t.Fatal(err)
	}
	libraries := store.NewLibraries(c.LibrariesDir())
	t.Cleanup(func() {
		db.Close()
		libraries.Close()
	})
	return New(Parts{Config: c, Store: db, Libraries: libraries, Guard: new(guard.Guard), Session: site, Main: site, Log: log})
}

func download(ctx context.Context, t *testing.T, r *Reader) Download {
	t.Helper()
	d, err := r.Download(ctx, Target{Text: onlyNoteID, Token: "ABtoken="})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestDownloadKeepsFilesOfEarlierDownload(t *testing.T) {
	r, note := newOneNoteReader(t)
	note.ImageList = []xhs.Image{{URLDefault: "a"}, {URLDefault: "b"}, {URLDefault: "c"}}
	download(t.Context(), t, r)
	note.ImageList = []xhs.Image{{URLDefault: "a"}, {URLDefault: "c"}}
	folder := download(t.Context(), t, r).Folder
	for pattern, want := range map[string][]string{"*.webp": {"a", "c"}, "earlier/*/*": {"b", "c"}} {
		var got []string
		paths, _ := filepath.Glob(filepath.Join(folder, pattern))
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			got = append(got, strings.TrimPrefix(string(data), webpHeader))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", pattern, diff)
		}
	}
}

func TestFullDiskIsNotReportedAsFailedFetch(t *testing.T) {
	r, _ := newOneNoteReader(t)
	saveToFullDisk := func(string, io.Reader) error {
		return &fs.PathError{Op: "write", Path: "video.mp4", Err: syscall.ENOSPC}
	}
	_, err := r.SaveMedia(t.Context(), xhs.Note{Video: &xhs.Video{URL: "v"}}, func(string) Saver { return saveToFullDisk })
	if e := xhs.AsError(err); e.Context.Reason != xhs.ReasonDiskFull {
		t.Errorf("got %v", e)
	}
}

func TestReadWarnsOnceAboutDamagedLibrary(t *testing.T) {
	r, _ := newOneNoteReader(t)
	if err := os.MkdirAll(r.config.LibrariesDir(), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(r.config.LibrariesDir(), "me.db"), []byte(strings.Repeat("x", 9000)), 0o600); err != nil {
		t.Fatal(err)
	}
	var gotWarnings []messages.Text
	ctx := xhs.WithWarnings(
		library.WithMode(t.Context(), config.KeepAll),
		func(warnings ...messages.Text) { gotWarnings = append(gotWarnings, warnings...) },
	)
	download(ctx, t, r)
	download(ctx, t, r)
	if len(gotWarnings) != 1 || !strings.Contains(gotWarnings[0].String(), "is damaged") {
		t.Errorf("the warnings are %v", gotWarnings)
	}
}
