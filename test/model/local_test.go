package model

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/account"
)

// These steps are about what is kept on the user's computer.

func (w *world) tryAsReadOnlyClient(t *rapid.T) {
	ctx, n := context.Background(), w.drawNote(t, false)
	inbox := w.daemon.store.InboxOf(me)
	must(inbox.Receive(ctx, []xhs.InboxComment{{ID: reader, NoteID: n.id, Text: "求回复", Time: time.Now().Add(-time.Hour)}}))
	waiting := len(must(inbox.Waiting(ctx)))
	r := oneOf(t, "request",
		request{tool: "xhs_dismiss", arguments: arguments{Before: "now"}},
		request{tool: deleteTool, arguments: arguments{NoteID: n.id}},
		noteRequest(likeTool, n),
	)
	if got := w.do(w.readOnly, r); got.Kind != xhs.NotAllowed || len(must(inbox.Waiting(ctx))) != waiting {
		t.Fatalf("%s got %+v for a read-only client, or changed the inbox", r.tool, got)
	}
}

func (w *world) readAndForget(t *rapid.T) {
	n := w.drawNote(t, false)
	w.do(w.user, noteRequest("xhs_get_note_detail", n))
	w.forget(n, oneOf(t, "what", "comment", "comment", "author", "note", "all"))
}

// forget erases a note's first reader comment: by "comment", "author", "note" or "all". It then checks that no file has the text.
func (w *world) forget(n *note, what string) {
	// A call that is under way may rightly read the comment again.
	for slices.ContainsFunc(w.openCalls, func(c *call) bool { return !w.isAnswered(c) }) {
		w.advance(5 * time.Second)
	}
	w.mu.Lock()
	i := slices.IndexFunc(n.comments, func(c *comment) bool { return c.author == reader })
	comments := n.comments
	w.mu.Unlock()
	if i < 0 {
		return
	}
	id := map[string]string{"comment": comments[i].id, "author": reader, "note": n.id}[what]
	if _, err := w.daemon.Forget(context.Background(), id); err != nil && !xhs.IsKind(err, xhs.NotFound) {
		w.t.Fatalf("forgetting the %s: %v", what, err)
	}
	if path := findFileContaining(w.config.Home, comments[i].text); path != "" {
		w.t.Fatalf("the %s was forgotten, but %s still holds %q", what, path, comments[i].text)
	}
}

// findFileContaining returns the path of a file under dir that contains the text, or "" if there is none.
func findFileContaining(dir, text string) (found string) {
	mustDo(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && bytes.Contains(must(os.ReadFile(path)), []byte(text)) {
			found = path
		}
		return err
	}))
	return found
}

// backUp runs a whole backup, and compares its folder with the site and with earlier backups.
func (w *world) backUp() {
	before := w.ownContents()
	ctx := must(w.daemon.Begin(w.daemon.ctx, account.Scope{}))
	wanted := protocol.Backup{ID: time.Now().String(), Dir: filepath.Join(w.root, "backup"), Reread: true}
	var (
		progress protocol.BackupProgress
		err      error
	)
	for err == nil && !progress.Finished {
		progress, err = w.daemon.Backups.StartOrPoll(ctx, wanted)
	}
	versions := savedVersions(wanted.Dir)
	for version := range w.backedUp {
		if !versions[version] {
			w.t.Fatalf("the backup has lost %s", version)
		}
	}
	w.backedUp = versions
	if err != nil {
		return // The account is paused, a budget is used up, or the network is down.
	}
	for n, now := range w.ownContents() {
		// A job may have changed the note during the backup.
		isInexact := slices.ContainsFunc(progress.Inexact, func(other protocol.InexactNote) bool { return other.ID == n.id })
		if then, known := before[n]; known && then.equal(now) && !slices.ContainsFunc(w.openCalls, isInProgress) &&
			(!isInexact || now.title != "") {
			w.checkBackupOf(n, wanted.Dir, isInexact)
		}
	}
}

func isInProgress(c *call) bool {
	return c.result == nil || c.job.Status.Pending() && !c.job.Status.NeedsUser()
}

func (w *world) ownContents() map[*note]content {
	defer w.lock()()
	contents := map[*note]content{}
	for _, n := range w.site.ownNotes() {
		contents[n] = n.content
	}
	return contents
}

// savedVersions returns the text of each post file in a backup, and each comment of a reader's.
func savedVersions(dir string) map[string]bool {
	versions := map[string]bool{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if filepath.Ext(path) == ".md" {
			saved, _ := readPostFile(path)
			versions[saved.Post.Title+"\n"+saved.Post.Body] = true
		} else if entry != nil && strings.HasPrefix(entry.Name(), "comments") {
			for _, text := range readerCommentPattern().FindAllString(string(must(os.ReadFile(path))), -1) {
				versions[text] = true
			}
		}
		return nil
	})
	return versions
}

var readerCommentPattern = xhs.LazyRegexp(`remark\d+zq`)

// readPostFile reads a file as publishing does.
func readPostFile(path string) (post.Report, []string) {
	source := draft.Source{Text: string(must(os.ReadFile(path))), Dir: filepath.Dir(path)}
	content, _, err := draft.Content{}.Apply(draft.Change{Source: source}, media.Rules{})
	if err != nil {
		return post.Report{Problems: []xhs.Problem{xhs.Problemf("file", "%v", err)}}, nil
	}
	request := content.Request()
	return post.Check(request.Draft, time.Now()), request.Media
}

func (w *world) checkBackupOf(n *note, dir string, isInexact bool) {
	paths := must(filepath.Glob(filepath.Join(dir, "*"+n.id, "post.md")))
	if len(paths) != 1 {
		w.t.Fatalf("the backup has %d post files for note %s", len(paths), n.id)
	}
	saved, files := readPostFile(paths[0])
	var shown []int
	for _, file := range files {
		data := must(os.ReadFile(file))
		shown = append(shown, slices.IndexFunc(pictures, func(picture []byte) bool { return bytes.Equal(picture, data) }))
	}
	p := saved.Post
	sameTime := p.ScheduledAt.Equal(n.scheduled) || p.ScheduledAt.IsZero() && !n.isScheduled()
	if p.Title != n.title || p.Body != n.body || !slices.Equal(p.Topics, n.topics) || p.Visibility != n.visibility ||
		!slices.Equal(shown, n.pictures()) || !sameTime || len(saved.Problems) > 0 && !isInexact && n.scheduled.IsZero() {
		w.t.Fatalf("the note %v for %v is backed up as %+v with the pictures %v (%v)", n.content, n.scheduled, p, shown, saved.Problems)
	}
}
