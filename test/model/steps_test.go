package model

import (
	"context"
	"slices"
	"time"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// steps are the possible actions, each with its weight. They draw from few values, so that calls often conflict.
var steps = []struct {
	name   string
	weight int
	run    func(*world, *rapid.T)
}{
	{"publish", 10, (*world).publish},
	{"publish with extras", 4, (*world).publishWithExtras},
	{"see a rejection", 1, (*world).listRejectedNotes},
	{"edit", 10, (*world).edit},
	{"edit images", 4, (*world).editImages},
	{"set visibility", 4, (*world).setVisibility},
	{"delete", 2, (*world).deleteNote},
	{"comment", 3, (*world).comment},
	{"delete comment", 2, (*world).deleteComment},
	{"react", 3, (*world).react},
	{"retry", 8, (*world).retry},
	{"publish a variant", 6, (*world).publishVariant},
	{"save a draft", 2, (*world).saveNewDraft},
	{"revise a draft", 4, (*world).reviseDraft},
	{"publish a draft", 7, (*world).publishDraft},
	{"post a draft by hand", 2, (*world).postByHand},
	{"empty the bin", 1, (*world).emptyBin},
	{"approve", 12, func(w *world, t *rapid.T) { w.decideOne(t, true) }},
	{"reject", 1, func(w *world, t *rapid.T) { w.decideOne(t, false) }},
	{"correct", 5, (*world).correctOne},
	{"cancel", 1, (*world).cancel},
	{"resolve", 2, (*world).resolveOne},
	{"revoke", 1, (*world).revokeOne},
	{"change the policy", 2, (*world).changePolicy},
	{"pause or resume", 3, (*world).pauseOrResume},
	{"change in the app", 5, (*world).changeInApp},
	{"read-only client", 1, (*world).tryAsReadOnlyClient},
	{"read and forget", 1, (*world).readAndForget},
	{"back up", 1, func(w *world, _ *rapid.T) { w.backUp() }},
	{"wait", 2, (*world).wait},
	{"crash or restart", 1, (*world).crashOrRestart},
	{"export and import", 1, (*world).exportAndImport},
}

var stepNames = func() (names []string) {
	for _, step := range steps {
		names = append(names, slices.Repeat([]string{step.name}, step.weight)...)
	}
	return names
}()

// oneOf draws one of the values. Rapid favours small numbers, so the drawn number is hashed to make all values equally likely.
// Shrinking still leads to the first value.
func oneOf[T any](t *rapid.T, label string, values ...T) T {
	const spread = 0x9e3779b97f4a7c15
	n := rapid.Uint64().Draw(t, label) * spread
	return values[(n>>33)%uint64(len(values))]
}

func (w *world) step(t *rapid.T) {
	name := oneOf(t, "step", stepNames...)
	t.Logf("%v: %s", time.Now().Format(time.StampMilli), name)
	calls := len(w.calls)
	for _, step := range steps {
		if step.name == name {
			step.run(w, t)
		}
	}
	for _, c := range w.calls[calls:] {
		t.Logf("%v, delay %v, fault %q", c, c.mediaDelay, c.fault)
	}
	// If the time is too short for a write to finish, the next step runs concurrently with that write.
	w.advance(oneOf(t, "then", 0, time.Millisecond, 300*time.Millisecond, 700*time.Millisecond, 2*time.Second, 10*time.Second, time.Minute))
}

var (
	titles       = []string{"周末咖啡", "周末的咖啡"}
	bodies       = []string{"今天的手冲", "今天的\n手冲咖啡"}
	visibilities = []post.Visibility{post.Public, post.Private, post.Friends}
)

// startFromAnyClient starts a write from a random client, with random faults.
func (w *world) startFromAnyClient(t *rapid.T, r request) {
	r = withFaults(t, r)
	w.start(oneOf(t, "client", w.user, w.user, w.userWithApproval, w.full, w.withApproval), r)
}

// withFaults gives a write a random media delay and a random fault.
func withFaults(t *rapid.T, r request) request {
	faults := []fault{neverSent, lostRequest, lostRequest, lostReply, lostReplyThenOffline, refusal, warning}
	faults = append(slices.Repeat([]fault{noFault}, 20), faults...)
	r.mediaDelay, r.fault = oneOf(t, "media delay", 0, 0, 0, 0, 5*time.Second, 34*time.Second), oneOf(t, "fault", faults...)
	return r
}

// drawNote picks one of the oldest or newest notes. The note may be deleted.
func (w *world) drawNote(t *rapid.T, ownOnly bool) *note {
	defer w.lock()()
	notes := slices.DeleteFunc(slices.Clone(w.site.notes), func(n *note) bool { return ownOnly && n.owner != me })
	last := notes[len(notes)-1]
	return oneOf(t, "note", notes[0], last, last, notes[1], notes[max(0, len(notes)-2)])
}

// drawComment returns the id of a note's first or last comment, or "" if the note has none.
func (w *world) drawComment(t *rapid.T, n *note) string {
	defer w.lock()()
	if len(n.comments) == 0 {
		return ""
	}
	return oneOf(t, "comment", n.comments[len(n.comments)-1], n.comments[0]).id
}

func drawSchedule(t *rapid.T) time.Time {
	day := time.Now().Truncate(24 * time.Hour)
	return oneOf(t, "schedule", time.Time{}, time.Time{}, day.Add(50*time.Hour), day.Add(74*time.Hour))
}

func (w *world) publish(t *rapid.T) {
	w.startFromAnyClient(t, request{tool: publishTool, pictures: oneOf(t, "pictures", []int{0}, []int{0, 1, 2}), arguments: arguments{
		Title: oneOf(t, "title", titles...), Content: oneOf(t, "content", bodies...), Tags: oneOf(t, "tags", "", "", "咖啡,手冲"),
		Visibility: oneOf(t, "visibility", "", "", post.Private), ScheduleAt: drawSchedule(t),
		RepeatKey: oneOf(t, "repeat key", "", "", "", "", "", "again"), Mode: oneOf(t, "mode", "", "", "", "", "", "", "", "dry_run"),
	}})
}

// publishVariant publishes one of the user's notes as it is now, perhaps for another time.
func (w *world) publishVariant(t *rapid.T) {
	n := w.drawNote(t, true)
	w.mu.Lock()
	r := request{tool: publishTool, pictures: n.pictures(), arguments: arguments{Title: n.title, Content: n.body, Visibility: n.visibility}}
	for _, topic := range n.topics {
		r.Tags += topic + ","
	}
	if n.changedInApp {
		r.Title, r.Content = titles[0], bodies[0] // Text from the app may hold markup, which typed text loses.
	}
	w.mu.Unlock()
	r.ScheduleAt = drawSchedule(t)
	w.startFromAnyClient(t, r)
}

func (w *world) edit(t *rapid.T) {
	r := request{tool: editTool, arguments: arguments{NoteID: w.drawNote(t, true).id}}
	changes := []string{"title", "content", "tags", "add", "add", "remove", "remove", "remove", "swap", "null", "dry run", "collection"}
	switch oneOf(t, "change", changes...) {
	case "title":
		r.Title = oneOf(t, "title", titles...)
	case "content":
		r.Content = oneOf(t, "content", bodies...)
	case "tags":
		r.Tags = "咖啡,手冲"
	case "add":
		r.pictures = []int{3}
	case "remove":
		r.remove = oneOf(t, "position", 1, 2, 3, 4)
	case "swap":
		r.pictures, r.remove = []int{3}, 1
	case "null":
		r.Title, r.Content = titles[0], "null"
	case "collection":
		r.Collection, r.CreateCollection = oneOf(t, "collection", collections...), rapid.Bool().Draw(t, "create")
	case "dry run":
		r.Title, r.Mode = titles[0], "dry_run"
	}
	w.startFromAnyClient(t, r)
}

// editImages adds and removes images of one note in a few calls, each right after the last or at the same time.
func (w *world) editImages(t *rapid.T) {
	n := w.drawNote(t, true)
	for range oneOf(t, "calls", 2, 3) {
		r := request{tool: editTool, arguments: arguments{NoteID: n.id}}
		w.mu.Lock()
		last := len(n.images)
		w.mu.Unlock()
		r.remove = oneOf(t, "remove", 0, 0, 0, 1, last, last)
		if r.remove == 0 {
			r.pictures = []int{3}
		}
		w.start(w.user, r)
		w.advance(oneOf(t, "gap", time.Millisecond, 10*time.Second, 10*time.Second))
	}
}

func (w *world) setVisibility(t *rapid.T) {
	w.startFromAnyClient(
		t,
		request{tool: visibilityTool, arguments: arguments{NoteID: w.drawNote(t, true).id, Visibility: oneOf(t, "to", visibilities...)}},
	)
}

func (w *world) deleteNote(t *rapid.T) {
	// The two old notes stay, since most steps need them.
	switch n := w.drawNote(t, true); {
	case n.createdBy == nil:
	case rapid.Bool().Draw(t, "the newest"):
		w.startFromAnyClient(t, request{tool: deleteTool, arguments: arguments{LastPublished: true}})
	default:
		w.startFromAnyClient(t, request{tool: deleteTool, arguments: arguments{NoteID: n.id}})
	}
}

func noteRequest(tool string, n *note) request {
	return request{tool: tool, arguments: arguments{FeedID: n.id, Token: "token"}}
}

func (w *world) comment(t *rapid.T) {
	n := w.drawNote(t, false)
	r := noteRequest(commentTool, n)
	r.Text, r.ReplyTo = oneOf(t, "text", "谢谢", "好看"), oneOf(t, "reply to", "", w.drawComment(t, n))
	r.RepeatKey = oneOf(t, "repeat key", "", "", "", "again")
	if oneOf(t, "mention", false, false, true) {
		r.Text, r.Mentions = r.Text+mentionOfStranger, drawStrangerReference(t)
	}
	w.startFromAnyClient(t, r)
}

func (w *world) deleteComment(t *rapid.T) {
	n := w.drawNote(t, false)
	r := noteRequest(deleteCommentTool, n)
	r.CommentID = w.drawComment(t, n)
	w.startFromAnyClient(t, r)
}

func (w *world) react(t *rapid.T) {
	n := w.drawNote(t, false)
	r := noteRequest(oneOf(t, "tool", likeTool, collectTool, followTool), n)
	r.Undo = rapid.Bool().Draw(t, "undo")
	switch r.tool {
	case likeTool:
		r.CommentID = oneOf(t, "comment", "", w.drawComment(t, n))
	case followTool:
		r.arguments = arguments{UserID: stranger, Token: "token", Undo: r.Undo}
	}
	w.startFromAnyClient(t, r)
}

// retry repeats one of the latest writes, from a random client.
func (w *world) retry(t *rapid.T) {
	if back := oneOf(t, "calls back", 1, 1, 2, 3, 4, 6); back <= len(w.calls) && w.calls[len(w.calls)-back].isWrite() {
		w.startFromAnyClient(t, w.calls[len(w.calls)-back].request)
	}
}

func (w *world) decideOne(t *rapid.T, approve bool) {
	if waiting := w.callsWithStatus(xhs.StatusAwaitingApproval); len(waiting) > 0 {
		w.decide(oneOf(t, "job", waiting...), approve)
	}
}

func (w *world) cancel(t *rapid.T) {
	if len(w.openCalls) > 0 {
		w.start(w.user, request{tool: "xhs_cancel_job", arguments: arguments{JobID: oneOf(t, "job", w.openCalls...).jobID()}})
	}
}

func (w *world) resolveOne(t *rapid.T) {
	if unknown := w.callsWithStatus(xhs.StatusUnknown); len(unknown) > 0 {
		resolve := oneOf(t, "how", w.resolve, w.confirmWithoutID)
		resolve(oneOf(t, "job", unknown...))
	}
}

func (w *world) revokeOne(t *rapid.T) {
	revoked := w.revoke(oneOf(t, "client", &w.full, &w.withApproval))
	// This is a call that passed the server's token check before the revocation, and reaches the daemon after it.
	r := noteRequest(likeTool, w.drawNote(t, false))
	w.start(revoked, r)
}

// changePolicy may turn on approval or read-only mode in config.toml. If either is on already, it turns both off.
func (w *world) changePolicy(t *rapid.T) {
	if w.approvalIsOn || w.readOnlyIsOn {
		w.setPolicy(false, false)
	} else {
		level := oneOf(t, "level", "", "approval", "read-only")
		w.setPolicy(level == "approval", level == "read-only")
	}
}

func (w *world) pauseOrResume(t *rapid.T) {
	if !w.daemon.Session.Resume() && oneOf(t, "pause", false, false, false, true) {
		_ = w.daemon.browser.guard.PauseIfWarning(context.Background(), errWarning())
	}
}

// changeInApp changes a note as the user would in the phone app. It avoids two changes that the product cannot detect:
// a change between a page's load and its request, and a change to the images while a call that needs no approval is queued.
func (w *world) changeInApp(t *rapid.T) {
	n := w.drawNote(t, true)
	defer w.lock()()
	if w.exchangesInFlight > 0 || n.deleted {
		return
	}
	to := n.content
	switch oneOf(t, "change", "title", "body", "body", "visibility", "visibility", "image", "comment", "music", "delete") {
	case "title":
		to.title = oneOf(t, "title", "在手机上改的", "", "a*b* #1")
	case "body":
		to.body = oneOf(t, "body", "私下的话", `第一行\n还是第一行 #不是话题`, "<b>粗</b> **体**")
	case "visibility":
		to.visibility = oneOf(t, "visibility", visibilities...)
	case "image":
		if !slices.ContainsFunc(w.openCalls, func(c *call) bool { return c.NoteID == n.id && !c.neededApproval }) {
			to.images = append([]upload{w.site.upload(2)}, to.images[1:]...)
		}
	case "comment":
		w.site.addComment(n)
		return
	case "music":
		if n.createdBy != nil {
			n.appOnly = []xhs.AppOnlyPart{xhs.Music}
		}
	case "delete":
		n.deleted = n.createdBy != nil
	}
	w.changeNote(n, to, nil)
}

func (w *world) wait(t *rapid.T) {
	w.advance(oneOf(t, "time", 11*time.Minute, 2*time.Hour, 23*time.Hour, 25*time.Hour))
}

func (w *world) crashOrRestart(t *rapid.T) {
	if oneOf(t, "crash", true, true, true, false) {
		w.crash()
	} else {
		w.restart()
	}
}
