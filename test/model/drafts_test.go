package model

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/drafts"
	"xhs-mcp/internal/daemon/phone"
)

// These steps and checks are about stored drafts.

// drawDraft returns the latest revision of one of the last drafts, and a client that may use it.
func (w *world) drawDraft(t *rapid.T) (_ drafts.Draft, by *client, found bool) {
	all := must(w.daemon.store.Drafts(context.Background(), ""))
	if len(all) == 0 {
		return drafts.Draft{}, nil, false
	}
	d := w.revision(oneOf(t, "draft", all[0], all[0], all[min(1, len(all)-1)]).ID, 0)
	clients := []*client{w.user, w.userWithApproval}
	for _, c := range []*client{w.full, w.withApproval} {
		if c.policy.ClientID == d.ClientID {
			clients = append(clients, c, c)
		}
	}
	return d, oneOf(t, "client", clients...), true
}

func (w *world) revision(id string, number int) drafts.Draft {
	return must(w.daemon.Drafts.Get(context.Background(), "", id, number))
}

func (w *world) saveNewDraft(t *rapid.T) {
	w.start(oneOf(t, "client", w.user, w.full, w.withApproval), request{
		tool: saveDraftTool, pictures: oneOf(t, "pictures", []int{0}, []int{0, 1, 2}),
		arguments: arguments{Title: oneOf(t, "title", titles...), Content: oneOf(t, "content", bodies...)},
	})
}

// reviseDraft changes a draft from two writers at the same time.
func (w *world) reviseDraft(t *rapid.T) {
	d, by, found := w.drawDraft(t)
	if !found {
		return
	}
	seen := oneOf(t, "says which revision it has seen", 0, d.Revision)
	w.start(w.user, request{
		tool: saveDraftTool, arguments: arguments{DraftID: d.ID, Revision: seen, FirstComment: fmt.Sprint("评论", len(w.calls))},
	})
	r := request{tool: saveDraftTool, arguments: arguments{DraftID: d.ID, Revision: seen}}
	switch oneOf(t, "change", "title", "title", "content", "content", "pictures", "pictures", "bin", "by hand") {
	case "title":
		r.Title = oneOf(t, "title", titles...)
	case "content":
		r.Content = oneOf(t, "content", bodies...)
	case "pictures":
		r.pictures = oneOf(t, "pictures", []int{3}, []int{0, 1, 2})
	case "bin":
		r.Discard = new(!d.IsDiscarded)
	case "by hand":
		r.NoteID = fmt.Sprintf("%024x", len(w.calls))
	}
	w.start(by, r)
}

func (w *world) publishDraft(t *rapid.T) {
	d, by, found := w.drawDraft(t)
	if !found {
		return
	}
	content := d.Document.Content
	w.start(by, withFaults(t, request{tool: publishTool, pictures: picturesOf(d), arguments: arguments{
		DraftID: d.ID, Revision: d.Revision, Title: content.Title, Content: content.Text, Tags: asTags(content.Tags),
		ScheduleAt: drawSchedule(t),
		Visibility: oneOf(t, "visibility", "", "", post.Private), RepeatKey: oneOf(t, "repeat key", "", "", "again"),
	}}))
}

// postByHand sends a draft to the phone. The user may then post it in the app, and list their notes.
func (w *world) postByHand(t *rapid.T) {
	d, by, found := w.drawDraft(t)
	if !found {
		return
	}
	link, err := w.daemon.Phone.Send(w.daemon.ctx, draft.Input{Policy: by.policy, DraftID: d.ID}, phone.Route{ConsoleURL: new("")})
	if err != nil || !oneOf(t, "posts it", true, true, false) {
		return
	}
	if oneOf(t, "opens the link", false, false, true) {
		w.daemon.Phone.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, link.URL, nil))
	}
	w.mu.Lock()
	for _, n := range w.site.ownNotes() {
		if n.createdBy != nil && n.createdBy.DraftID == d.ID {
			w.addViolation("%s was sent to the phone, though %v has posted it", d.ID, n.createdBy)
		}
	}
	n := w.addNoteFromApp(d.Document.Content.Title)
	n.draftID = d.ID
	w.mu.Unlock()
	switch oneOf(t, "then", "lists the notes", "nothing", "nothing", "unlinks the note") {
	case "lists the notes":
		w.start(w.user, listNotes)
	case "unlinks the note":
		w.unlinkNote(n)
	}
}

var listNotes = request{tool: "xhs_get_user_notes"}

// unlinkNote lets a listing link a note to its draft. The user then says that the link is wrong, and it must not come back.
func (w *world) unlinkNote(n *note) {
	draftID := n.draftID
	isLinked := func() bool {
		w.do(w.user, listNotes)
		return w.revision(draftID, drafts.LatestRevision).Document.NoteID == n.id
	}
	if !isLinked() {
		return
	}
	w.mu.Lock()
	n.draftID = ""
	w.mu.Unlock()
	w.do(w.user, request{tool: saveDraftTool, arguments: arguments{DraftID: draftID, Clear: []string{"posted"}}})
	if isLinked() {
		w.t.Fatalf("%s is linked again to note %s, which the user has unlinked", draftID, n.id)
	}
}

func (w *world) emptyBin(*rapid.T) {
	// A save that waits for its draft's job to be cancelled holds a lock, under which the fake clock would not advance.
	if !slices.ContainsFunc(w.openCalls, func(c *call) bool { return c.tool == saveDraftTool }) {
		w.checkRevisions()
		must(w.daemon.Drafts.EmptyBin(context.Background()))
		w.saves = slices.DeleteFunc(w.saves, func(c *call) bool {
			_, exists, _ := w.daemon.store.Draft(context.Background(), c.result.DraftID)
			return !exists
		})
		w.checkRevisions()
	}
}

func picturesOf(d drafts.Draft) (indexes []int) {
	for _, key := range d.Document.Content.Media {
		hash := d.Document.Content.Copies[key].SHA256
		indexes = append(indexes, slices.IndexFunc(pictures, func(picture []byte) bool { return xhs.SHA256(picture) == hash }))
	}
	return indexes
}

// checkSave runs as a save returns. The caller holds the lock.
func (w *world) checkSave(c *call) {
	switch r := c.result; {
	case r.Success && c.Revision != 0 && r.Revision > c.Revision+1:
		w.addViolation("%v overwrote a revision that it had not seen, and made revision %d", c, r.Revision)
	case r.Success:
		w.saves = append(w.saves, c)
	case c.Revision == 0 && c.NoteID == "":
		w.addViolation("%v failed: %s", c, r.Message)
	}
}

// checkRevisions fails unless every save that succeeded is still stored with its files, and changed only what it asked for.
func (w *world) checkRevisions() {
	for _, c := range w.saves {
		d := w.revision(c.result.DraftID, c.result.Revision)
		got := d.Document.Content
		for _, file := range got.Copies {
			if !strings.HasPrefix(file.Path, xhs.HashFile(os.Open, filepath.Join(w.config.DraftMediaDir(), file.Path))+".") {
				w.t.Fatalf("%v has lost its copy of %s", c, file.Source)
			}
		}
		isSaved := func(requested, stored string) bool { return requested == "" || requested == stored }
		if !isSaved(c.Title, got.Title) || !isSaved(c.Content, got.Text) || !isSaved(c.FirstComment, got.FirstComment) ||
			c.pictures != nil && !slices.Equal(c.pictures, picturesOf(d)) {
			w.t.Fatalf("%v is stored as %+v", c, got)
		}
		// A save that changes nothing reports the revision of another call.
		isOwn := must(w.daemon.store.DraftOfCall(context.Background(), c.id)) != ""
		if !isOwn || d.LoadedRevision == 1 {
			continue
		}
		previous := w.revision(d.ID, d.LoadedRevision-1)
		old := previous.Document.Content
		isKept := func(requested, before, after string) bool { return requested != "" || before == after }
		if !isKept(c.Title, old.Title, got.Title) || !isKept(c.Content, old.Text, got.Text) ||
			!isKept(c.FirstComment, old.FirstComment, got.FirstComment) ||
			c.pictures == nil && !slices.Equal(picturesOf(previous), picturesOf(d)) {
			w.t.Fatalf("%v changed %+v to %+v", c, old, got)
		}
	}
}

// checkDraftMayBeSent runs at the moment from which a post can no longer be stopped. The caller holds the lock.
func (w *world) checkDraftMayBeSent(c *call) {
	d, err := w.daemon.Drafts.Get(context.Background(), "", c.DraftID, 0)
	isDeleted := slices.ContainsFunc(w.site.notes, func(n *note) bool { return n.id == d.Document.NoteID && n.deleted })
	if err != nil || d.Document.IsDiscarded || d.Document.NoteID != "" && !isDeleted {
		w.addViolation("%v was sent, though its draft is erased, in the bin or posted by hand: %+v, %v", c, d.Summary, err)
	}
}

// checkOneNotePerDraft runs as the site receives a post. The caller holds the lock.
func (w *world) checkOneNotePerDraft(c *call) {
	for _, n := range w.site.ownNotes() {
		if n.createdBy != nil && c.DraftID != "" && n.createdBy.DraftID == c.DraftID {
			w.addViolation("%v made a second note of its draft, after %v", c, n.createdBy)
		}
		// The product recognises a note posted by hand only by its title. With a repeat key, the user says that it is another note.
		isRecognisable := !n.changedInApp && n.editedBy == nil && c.RepeatKey == ""
		if c.DraftID != "" && n.draftID == c.DraftID && isRecognisable &&
			must(w.daemon.Drafts.DraftIDsByNote(context.Background(), ""))[n.id] == "" {
			w.addViolation("%v made a second note of its draft, after the user posted it by hand", c)
		}
	}
}

func TestADraftShowsItsNotesFiguresOnlyToACallerWithInsights(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		note := xhs.OwnNote{Ref: xhs.Ref{ID: w.site.notes[0].id}, Time: time.Now(), Views: new(7)}
		w.daemon.Analytics.SaveListed(t.Context(), note)
		saved := w.do(w.full, request{tool: saveDraftTool, arguments: arguments{Title: "题", NoteID: note.ID}, pictures: []int{0}})
		for name, test := range map[string]struct {
			caller protocol.Caller
			want   bool
		}{
			"the user":               {protocol.Caller{}, true},
			"a client with insights": {protocol.Caller{Policy: w.full.policy, CanReadInsights: true}, true},
			"a client without":       {protocol.Caller{Policy: w.full.policy}, false},
		} {
			call := protocol.Request{Arguments: must(xhs.EncodeJSON(arguments{DraftID: saved.DraftID})), Caller: test.caller}
			got := protocol.DecodeResult[struct {
				Success bool
				Figures *xhs.Figures
			}](catalogue.Lookup(catalogue.GetDraftsTool).Run(w.daemon.ctx, w.daemon.Account, call))
			if !got.Success || (got.Figures != nil) != test.want {
				t.Errorf("%s got %+v", name, got)
			}
		}
	})
}

func TestADraftThatWasPublishedWithoutItsIDIsNotPostedAgain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		content := arguments{Title: "早餐", Content: "正文"}
		save := func(pictures ...int) string {
			return w.do(w.user, request{tool: saveDraftTool, arguments: content, pictures: pictures}).DraftID
		}
		sendToPhone := func(draftID string) error {
			_, err := w.daemon.Phone.Send(w.daemon.ctx, draft.Input{DraftID: draftID}, phone.Route{ConsoleURL: new("")})
			return err
		}
		same, withOtherPicture := save(0), save(1)
		direct := w.startAwaitingApproval(w.withApproval, request{tool: publishTool, arguments: content, pictures: []int{0}})
		if err := sendToPhone(same); xhs.ReasonOf(err) != xhs.ReasonAlreadyPosted {
			t.Errorf("while the post waits: %v", err)
		}
		w.decide(direct, true)
		w.advance(3 * repeatWindow)
		if err := sendToPhone(same); xhs.ReasonOf(err) != xhs.ReasonAlreadyPosted {
			t.Errorf("after the post was sent: %v", err)
		}
		if err := sendToPhone(withOtherPicture); err != nil {
			t.Errorf("with another picture: %v", err)
		}
		content.DraftID = same
		w.expectRefused(w.start(w.user, request{tool: publishTool, arguments: content, pictures: []int{0}}), "already_posted")
	})
}

func (w *world) postInApp(title string) {
	defer w.lock()()
	w.addNoteFromApp(title)
}

// addNoteFromApp adds a note that the user has just posted in the app. The caller holds the lock.
func (w *world) addNoteFromApp(title string) *note {
	n := &note{id: w.site.newID(), owner: me, postedAt: time.Now(), listPage: 1}
	n.content = content{title: title, body: "手发的", images: []upload{w.site.upload(0)}, visibility: post.Public}
	w.site.notes = append(w.site.notes, n)
	return n
}

func TestADraftsNoteIsFoundOnALaterPageThanItsHandoff(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		r := request{tool: saveDraftTool, arguments: arguments{Title: "早餐", Content: "正文"}, pictures: []int{0}}
		r.DraftID = w.do(w.user, r).DraftID
		w.postInApp(r.Title)
		for i := range 12 {
			w.advance(time.Hour)
			w.postInApp(fmt.Sprint("别的", i))
		}
		w.advance(time.Hour)
		must(w.daemon.Phone.Send(w.daemon.ctx, draft.Input{DraftID: r.DraftID}, phone.Route{ConsoleURL: new("")}))
		r.tool = publishTool
		w.expect(w.start(w.user, r), xhs.StatusFailed, string(xhs.ReasonMayBePosted))
	})
}

func TestADraftIsNotPostedIfAListedNoteMayBeItsOwn(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		r := request{tool: saveDraftTool, arguments: arguments{Title: "早餐", Content: "正文"}, pictures: []int{0}}
		r.DraftID = w.do(w.user, r).DraftID
		w.advance(time.Minute)
		w.postInApp(r.Title)
		w.do(w.user, listNotes)

		r.tool = publishTool
		w.expect(w.start(w.user, r), xhs.StatusFailed, string(xhs.ReasonMayBePosted))
		must(w.daemon.Phone.Send(w.daemon.ctx, draft.Input{DraftID: r.DraftID}, phone.Route{ConsoleURL: new("")}))
		w.expect(w.start(w.user, r), xhs.StatusFailed, string(xhs.ReasonMayBePosted))
		r.RepeatKey = "again"
		w.expect(w.start(w.user, r), xhs.StatusDone, "")
	})
}
