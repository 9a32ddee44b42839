package store

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// dataFolder has a note whose comments are in the library, its copy of the note, the inbox and the database's copy.
type dataFolder struct {
	dir     string
	library Library
	inbox   Inbox
	waiting []xhs.InboxComment
}

func newDataFolder(t *testing.T) dataFolder {
	d := dataFolder{dir: t.TempDir()}
	s, libraries := must(Open(t.Context(), filepath.Join(d.dir, "account.db"), quiet)), NewLibraries(filepath.Join(d.dir, "library"))
	t.Cleanup(func() {
		s.Close()
		libraries.Close()
	})
	d.library, d.inbox = libraries.Of("me"), s.InboxOf("me")
	ann, bob := xhs.User{UserID: "ann", Nickname: "Annabel"}, xhs.User{UserID: "bob", Nickname: "Roberto"}
	first := xhs.SingleComment{ID: "c1", Content: "quokka", UserInfo: ann}
	reply := xhs.SingleComment{ID: "c2", Content: "narwhal", UserInfo: bob, TargetComment: &xhs.ReplyTarget{ID: "c1", UserInfo: ann}}
	last := xhs.SingleComment{ID: "c3", Content: "axolotl", UserInfo: ann}
	note := noteEntry("n", "zebra", "", "")
	note.Copy = &xhs.SavedNote{
		Comments: []xhs.Comment{{SingleComment: first, SubComments: []xhs.SingleComment{reply}}, {SingleComment: last}},
	}
	keepAll(t, d.library, note)
	for _, c := range []xhs.SingleComment{first, reply, last, {ID: "c4", Content: "pangolin", UserInfo: ann}} {
		by := c.UserInfo
		d.waiting = append(d.waiting, xhs.InboxComment{
			ID: c.ID, NoteID: "n", NoteTitle: "zebra", Author: by.Nickname, AuthorID: by.UserID, Text: c.Content, Time: time.Now(),
		})
		if c.ID != "c4" {
			keepAll(t, d.library, xhs.LibraryItem{ID: c.ID, Kind: xhs.CommentItem, NoteID: "n", Author: by.Nickname, AuthorID: by.UserID,
				Text: c.Content})
		}
	}
	d.waiting[1].ReplyTo = &xhs.Quote{ID: "c1", Author: ann.Nickname, Text: first.Content}
	must(d.inbox.Receive(t.Context(), d.waiting))
	check(t, s.writeBackup(t.Context()))
	return d
}

// onDisk returns those of the test's words that some file holds. The index may share a word's first letter with the one before.
func (d dataFolder) onDisk(t *testing.T) string {
	var all []byte
	check(t, filepath.WalkDir(d.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, "-shm") {
			all = append(all, must(os.ReadFile(path))...)
		}
		return err
	}))
	var held []string
	for _, word := range []string{"zebra", "quokka", "narwhal", "axolotl", "pangolin", "Annabel", "Roberto"} {
		if bytes.Contains(all, []byte(word[1:])) {
			held = append(held, word)
		}
	}
	return strings.Join(held, " ")
}

func TestForgottenTextIsInNoFile(t *testing.T) {
	for id, want := range map[string]string{
		"c1":  "zebra narwhal axolotl pangolin Annabel Roberto",
		"c2":  "zebra quokka axolotl pangolin Annabel",
		"c4":  "zebra quokka narwhal axolotl Annabel Roberto",
		"ann": "zebra narwhal Roberto",
		"n":   "",
	} {
		d, ctx := newDataFolder(t), t.Context()
		if count := must(Forget(ctx, d.library, d.inbox, id)); count == 0 || must(Forget(ctx, d.library, d.inbox, id)) != 0 {
			t.Errorf("%s was not found, or was found twice", id)
		}
		must(d.inbox.Receive(ctx, d.waiting))
		if got := d.onDisk(t); got != want {
			t.Errorf("without %s the files hold %q, want %q", id, got, want)
		}
	}
}

func TestRepliesSurviveAForgottenComment(t *testing.T) {
	d, ctx := newDataFolder(t), t.Context()
	must(Forget(ctx, d.library, d.inbox, "ann"))
	threads, waiting := must(d.library.SavedCopy(ctx, "n")).Comments, must(d.inbox.Waiting(ctx))
	if len(threads) != 1 || threads[0].SubComments[0].Content != "narwhal" || len(waiting) != 1 || waiting[0].Text != "narwhal" {
		t.Errorf("the note has %+v, and the inbox %+v", threads, waiting)
	}
}

// A released build deleted a comment's entry, and left its text in the note's copy.
func TestForgettingAgainFinishesWhatAReleasedBuildLeft(t *testing.T) {
	const comment = "6b36ba19000000003700c469"
	library, ctx := openReleasedLibrary(t), t.Context()
	must(library.all.db.Exec(`DELETE FROM entries WHERE id = ?`, comment))
	text := must(library.SavedCopy(ctx, releasedNote)).Comments[0].Content
	count := must(Forget(ctx, library, openTemporary(t).InboxOf(releasedUser), comment))
	if count != 1 || bytes.Contains(must(os.ReadFile(library.path)), []byte(text)) {
		t.Errorf("it found %d, or %q is still in the file", count, text)
	}
}

func TestTheInboxFillsAgainAfterForgettingAll(t *testing.T) {
	d, ctx := newDataFolder(t), t.Context()
	must(d.inbox.MoveToState(ctx, xhs.Unanswered, xhs.Dismissed, []string{"c1"}, time.Time{}))
	check(t, ForgetAll(ctx, d.library, d.inbox))
	if got := d.onDisk(t); got != "" || len(must(d.inbox.Waiting(ctx))) != 0 {
		t.Errorf("the files hold %q, or the inbox is not empty", got)
	}
	must(d.inbox.Receive(ctx, d.waiting))
	if waiting := must(d.inbox.Waiting(ctx)); len(waiting) != 3 {
		t.Errorf("the inbox holds %+v", waiting)
	}
}

func TestALibraryOnAFullDiskSaysSo(t *testing.T) {
	d := newDataFolder(t)
	must(d.library.all.db.Exec(`PRAGMA max_page_count = 1`))
	if err := d.library.Save(t.Context(), noteEntry("long", "", strings.Repeat("长", 50_000), "")); xhs.ReasonOf(err) != "disk_full" {
		t.Errorf("got %v", err)
	}
}
