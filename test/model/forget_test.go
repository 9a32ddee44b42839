package model

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/account"
	"xhs-mcp/internal/daemon/reads"
)

func writeFile(text string, path ...string) string {
	name := filepath.Join(path...)
	mustDo(os.MkdirAll(filepath.Dir(name), 0o700))
	mustDo(os.WriteFile(name, []byte(text), 0o600))
	return name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (w *world) download(n *note) reads.Download {
	ctx := must(w.daemon.Begin(w.daemon.ctx, account.Scope{}))
	return must(w.daemon.Reads.Download(ctx, reads.Target{Text: n.id, Token: "token"}))
}

func TestForgettingErasesDownloadsAndTheBrowsersCache(t *testing.T) {
	for _, what := range []string{"note", "author", "all"} {
		t.Run(what, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				paths, saved := w.daemon.Config.Paths, w.download(w.site.notes[0])
				writeFile("an earlier picture", saved.Folder, "earlier", "2027-01-31-190000.000", "01.webp")
				uploads := files.Store(paths.UploadStoreDir("client"))
				sharedID, _ := files.IDIn(must(uploads.Share(saved.Paths[0], "")).URI)
				cached := writeFile("a picture", paths.ProfileDir(), "Default", "Cache", "Cache_Data", "entry")
				cookies := writeFile("the login", paths.ProfileDir(), "Default", "Cookies")
				tabs := writeFile("a title", paths.ProfileDir(), "Default", "Sessions", "Session_1")
				inCapture := func(name string) string {
					return writeFile("a page", paths.EvidenceDir(), "20270131-190000.000-1", name)
				}
				screenshot, pageText, outline := inCapture("screenshot.jpg"), inCapture("page.txt"), inCapture("outline.txt")
				ofAnotherAccount := writeFile("another note", paths.DownloadsDir(), strings.Repeat("a", 24), "note.txt")

				id := map[string]string{"note": saved.Note.NoteID, "author": saved.Note.User.UserID}[what]
				must(w.daemon.Forget(t.Context(), id))
				for path, want := range map[string]bool{
					saved.Folder: false, filepath.Join(string(uploads), sharedID): false, cached: false,
					tabs: false, screenshot: false, pageText: false,
					cookies: true, outline: true, ofAnotherAccount: true,
				} {
					if exists(path) != want {
						t.Errorf("%s exists: %t", path, !want)
					}
				}
			})
		})
	}
}

func TestForgettingKeepsTheUsersOwnFilesInADownload(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		saved := w.download(w.site.notes[0])
		remarks, retouched := writeFile("mine", saved.Folder, "remarks.md"), writeFile("mine", saved.Folder, "retouched", "01.jpg")
		var warnings []messages.Text
		ctx := xhs.WithWarnings(t.Context(), func(more ...messages.Text) { warnings = append(warnings, more...) })
		must(w.daemon.Forget(ctx, saved.Note.NoteID))
		if !exists(remarks) || !exists(retouched) || exists(saved.Paths[0]) {
			t.Errorf("the folder holds %v", must(os.ReadDir(saved.Folder)))
		}
		if len(warnings) != 1 || !strings.Contains(warnings[0].String(), saved.Folder) {
			t.Errorf("the warnings are %v", warnings)
		}
	})
}
