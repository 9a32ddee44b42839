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

// dataFolder has a note's comments in four places: the library's index, the library's copy of the note, the inbox
// and the database's backup.
type dataFolder struct {
	dir     string
	library Library
	inbox   Inbox
	waiting []xhs.InboxComment
}

func newDataFolder(t *testing.T) dataFolder {
	d := dataFolder{dir: t.TempDir()}
	s, libraries := must(Open(t.Context(), filepath.Join(d.dir, "account.db"), discardLog)), NewLibraries(filepath.Join(d.dir, "library"))
	t.Cleanup(func() {
		s.Close()
		libraries.Close()
	})
	d.library, d.inbox = libraries.Of("me"), s.InboxOf("me")
	ann, bob := xhs.User{UserID: "ann", Nickname: "Annabel"}, xhs.User{UserID: "bob", Nickname: "Roberto"}
	first := xhs.SingleComment{ID: "c1", Content: "quokka", UserInfo: ann}
	reply := xhs.SingleComment{ID: "c2", Content: "narwhal", UserInfo: bob, TargetComment: &xhs.ReplyTarget{ID: "c1", UserInfo: ann}}
	last := xhs.SingleComment{ID: "c3", Content: "axolotl", UserInfo: ann}
	note := noteItem("n", "zebra", "", "")
	note.Copy = &xhs.SavedNote{
		Comments: []xhs.Comment{{SingleComment: first, SubComments: []xhs.SingleComment{reply}}, {SingleComment: last}},
	}
	saveItems(t, d.library, note)
	for _, c := range []xhs.SingleComment{first, reply, last, {ID: "c4", Content: "pangolin", UserInfo: ann}} {
		author := c.UserInfo
		d.waiting = append(d.waiting, xhs.InboxComment{
			ID: c.ID, NoteID: "n", NoteTitle: "zebra", Author: author.Nickname, AuthorID: author.UserID, Text: c.Content, Time: time.Now(),
		})
		if c.ID != "c4" {
			saveItems(
				t,
				d.library,
				xhs.LibraryItem{ID: c.ID, Kind: xhs.CommentItem, NoteID: "n", Author: author.Nickname, AuthorID: author.UserID,
					Text: c.Content},
			)
		}
	}
	d.waiting[1].ReplyTo = &xhs.Quote{ID: "c1", Author: ann.Nickname, Text: first.Content}
	must(d.inbox.Receive(t.Context(), d.waiting))
	check(t, s.writeBackup(t.Context()))
	return d
}

// wordsOnDisk returns the test's words that appear in any file. It ignores each word's first letter, because the search index
// may store that letter as a prefix shared with the previous word.
func (d dataFolder) wordsOnDisk(t *testing.T) string {
	var all []byte
	check(t, filepath.WalkDir(d.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, "-shm") {
			all = append(all, must(os.ReadFile(path))...)
		}
		return err
	}))
	var present []string
	for _, word := range []string{"zebra", "quokka", "narwhal", "axolotl", "pangolin", "Annabel", "Roberto"} {
		if bytes.Contains(all, []byte(word[1:])) {
			present = append(present, word)
		}
	}
	return strings.Join(present, " ")
}

func TestForgetErasesTextFromEveryFile(t *testing.T) {
	for id, want := range map[string]string{
		"c1":  "zebra narwhal axolotl pangolin Annabel Roberto",
		"c2":  "zebra quokka axolotl pangolin Annabel",
		"c4":  "zebra quokka narwhal axolotl Annabel Roberto",
		"ann": "zebra narwhal Roberto",
		"n":   "",
	} {
		d, ctx := newDataFolder(t), t.Context()
		if count := must(Forget(ctx, d.library, d.inbox, id)); count == 0 || must(Forget(ctx, d.library, d.inbox, id)) != 0 {
			t.Errorf("%s was not forgotten, or was counted again by a second Forget", id)
		}
		must(d.inbox.Receive(ctx, d.waiting))
		if got := d.wordsOnDisk(t); got != want {
			t.Errorf("without %s the files hold %q, want %q", id, got, want)
		}
	}
}

func TestForgetKeepsRepliesToForgottenComment(t *testing.T) {
	d, ctx := newDataFolder(t), t.Context()
	must(Forget(ctx, d.library, d.inbox, "ann"))
	threads, waiting := must(d.library.SavedCopy(ctx, "n")).Comments, must(d.inbox.Waiting(ctx))
	if len(threads) != 1 || threads[0].SubComments[0].Content != "narwhal" || len(waiting) != 1 || waiting[0].Text != "narwhal" {
		t.Errorf("the note has %+v, and the inbox %+v", threads, waiting)
	}
}

// A released build deleted a comment's library entry, but left the comment's text in the saved copy of the note.
func TestForgetErasesTextLeftByReleasedBuild(t *testing.T) {
	const comment = "6b36ba19000000003700c469"
	library, ctx := openReleasedLibrary(t), t.Context()
	must(library.libraries.db.Exec(`DELETE FROM entries WHERE id = ?`, comment))
	text := must(library.SavedCopy(ctx, releasedNote)).Comments[0].Content
	count := must(Forget(ctx, library, openTempStore(t).InboxOf(releasedUser), comment))
	if count != 1 || bytes.Contains(must(os.ReadFile(library.path)), []byte(text)) {
		t.Errorf("Forget counted %d items, or %q is still in the file", count, text)
	}
}

func TestInboxRefillsAfterForgetAll(t *testing.T) {
	d, ctx := newDataFolder(t), t.Context()
	must(d.inbox.MoveToState(ctx, xhs.Unanswered, xhs.Dismissed, []string{"c1"}, time.Time{}))
	check(t, ForgetAll(ctx, d.library, d.inbox))
	if got := d.wordsOnDisk(t); got != "" || len(must(d.inbox.Waiting(ctx))) != 0 {
		t.Errorf("the files hold %q, or the inbox is not empty", got)
	}
	must(d.inbox.Receive(ctx, d.waiting))
	if waiting := must(d.inbox.Waiting(ctx)); len(waiting) != 3 {
		t.Errorf("the inbox holds %+v", waiting)
	}
}

func TestCommentForgottenAfterForgetAllDoesNotReturn(t *testing.T) {
	d, ctx := newDataFolder(t), t.Context()
	check(t, ForgetAll(ctx, d.library, d.inbox))
	must(Forget(ctx, d.library, d.inbox, "c1"))
	must(d.inbox.Receive(ctx, d.waiting))
	if waiting := must(d.inbox.Waiting(ctx)); len(waiting) != len(d.waiting)-1 {
		t.Errorf("the inbox holds %+v", waiting)
	}
}

func TestLibraryReportsFullDisk(t *testing.T) {
	d := newDataFolder(t)
	must(d.library.libraries.db.Exec(`PRAGMA max_page_count = 1`))
	if err := d.library.Save(t.Context(), noteItem("long", "", strings.Repeat("长", 50_000), "")); xhs.ReasonOf(err) != "disk_full" {
		t.Errorf("got %v", err)
	}
}
