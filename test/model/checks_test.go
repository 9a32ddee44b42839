package model

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// This file checks the invariants. Except in checkJobs and checkPostBudget, the caller holds the world's lock.

// repeatWindow is how long the product recognises a repeated write.
const repeatWindow = 24 * time.Hour

// checkAllowed runs at the moment from which a request can no longer be stopped.
func (b *browser) checkAllowed(c *call) {
	switch {
	case b.crashed:
	case c.committed:
		b.addViolation("%v was sent twice", c)
	case c.client.revoked, c.client.policy.ReadOnly, b.readOnlyIsOn:
		b.addViolation("%v was sent for a revoked or read-only client", c)
	case b.guard.CurrentPause() != nil:
		b.addViolation("%v was sent during a pause", c)
	case (c.neededApproval || b.approvalIsOn) && !c.approved:
		b.addViolation("%v was sent without approval", c)
	case c.Mode == "dry_run":
		b.addViolation("%v was sent, though a dry run", c)
	case c.job.Status.EndedWithoutEffect():
		b.addViolation("%v was sent after its job was %s", c, c.job.Status)
	case c.result != nil && c.result.JobID == "" && c.job.ID == "" && c.result.Context.Reason != "cancelled":
		b.addViolation("%v was sent after it had failed with %q", c, c.result.Message)
	}
	if c.DraftID != "" && !b.crashed {
		b.checkDraftMayBeSent(c)
	}
	c.committed = true
}

func (w *world) checkTarget(c *call, tool, noteID, commentID string) {
	if c.tool != tool || cmp.Or(c.NoteID, c.FeedID) != noteID || cmp.Or(c.CommentID, c.ReplyTo) != commentID {
		w.addViolation("%v was sent as %s of note %s and comment %s", c, tool, noteID, commentID)
	}
}

func topicsOf(tags string) []string {
	return strings.FieldsFunc(tags, func(r rune) bool { return r == ',' })
}

// wantsDuplicateOf reports whether a call's repeat key asks for a second copy of what an earlier call made.
func (c *call) wantsDuplicateOf(earlier *call) bool { return c.RepeatKey != earlier.RepeatKey }

func (w *world) checkPost(c *call, n *note) {
	pictures := c.pictures
	if c.Markdown != "" {
		pictures = []int{articleCard}
	}
	if c.tool != publishTool || n.collection != c.Collection || n.title != c.Title || n.body != c.Content ||
		!slices.Equal(n.topics, topicsOf(c.Tags)) ||
		!slices.Equal(n.pictures(), pictures) ||
		n.visibility != cmp.Or(c.Visibility, post.Public) ||
		!n.scheduled.Equal(c.ScheduleAt) {
		w.addViolation("%v was sent as %v", c, n.content)
	}
	w.checkOneNotePerDraft(c)
	for _, old := range w.site.ownNotes() {
		// The product cannot see changes made in the app. A duplicate that a later edit causes is the user's own choice.
		if old.createdBy == nil || c.wantsDuplicateOf(old.createdBy) || old.changedInApp ||
			old.editedBy != nil && !old.editedBy.hadJobBefore(c) {
			continue
		}
		sameContent := old.title == n.title && old.body == n.body && slices.Equal(old.pictures(), n.pictures()) &&
			old.createdBy.Markdown == c.Markdown
		sameSettings := old.visibility == n.visibility && slices.Equal(old.topics, n.topics) && old.collection == n.collection
		if sameContent && (old.isScheduled() || sameSettings && time.Since(old.postedAt) < repeatWindow) {
			w.addViolation("%v is on the site twice, the other copy by %v", c, old.createdBy)
		}
	}
}

// hadJobBefore reports whether the call had its job when the other call was made.
func (c *call) hadJobBefore(other *call) bool { return c.hadJobAt > 0 && c.hadJobAt < other.number }

func (w *world) checkComment(c *call, n *note, made *comment) {
	w.checkTarget(c, commentTool, n.id, made.replyTo)
	if made.text != c.Text {
		w.addViolation("%v was sent as %q", c, made.text)
	}
	for _, old := range n.comments {
		isSame := old.createdBy != nil && !old.deleted && old.text == made.text && old.replyTo == made.replyTo
		if isSame && !c.wantsDuplicateOf(old.createdBy) && time.Since(old.postedAt) < repeatWindow {
			w.addViolation("%v is on the site twice, the other copy by %v", c, old.createdBy)
		}
	}
}

// checkShown fails if a write needed approval, and the note's current state is not one that the user may have seen.
func (w *world) checkShown(c *call, n *note, same func(a, b content) bool) {
	if c.neededApproval && !slices.ContainsFunc(c.knownStates, func(shown content) bool { return same(shown, n.content) }) {
		w.addViolation("%v was approved for %v, and sent for %v", c, c.knownStates, n.content)
	}
}

// withoutNull turns "null" into "". Language models send that text for an argument that they mean to omit.
func withoutNull(text string) string { return strings.TrimPrefix(text, "null") }

func (w *world) checkEdit(c *call, n *note, after content) {
	w.checkTarget(c, editTool, n.id, "")
	w.checkShown(c, n, content.equal)
	if len(n.appOnly) > 0 {
		w.addViolation("%v was sent for a note with %v", c, n.appOnly)
	}
	want := n.content
	want.title, want.body = cmp.Or(withoutNull(c.Title), n.title), cmp.Or(withoutNull(c.Content), n.body)
	want.collection = cmp.Or(c.Collection, n.collection)
	if c.Collection != "" && n.visibility == post.Private {
		w.addViolation("%v was sent for a private note", c)
	}
	if c.Tags != "" {
		want.topics = topicsOf(c.Tags)
	}
	kept := after.images[:max(0, len(after.images)-len(c.pictures))]
	isRight := slices.ContainsFunc(c.knownStates, func(known content) bool {
		want.images = slices.DeleteFunc(slices.Clone(n.images), func(image upload) bool {
			return c.remove > 0 && slices.Index(known.images, image) == c.remove-1
		})
		want.images = append(want.images, after.images[len(kept):]...)
		return want.equal(after) && slices.Equal(after.pictures()[len(kept):], c.pictures)
	})
	if !isRight {
		w.addViolation("%v, asked of %v, changed %v to %v", c, c.knownStates, n.content, after)
	}
}

func (w *world) checkVisibility(c *call, n *note, to post.Visibility) {
	w.checkTarget(c, visibilityTool, n.id, "")
	if to != c.Visibility {
		w.addViolation("%v was sent as %s", c, to)
	} else if to != post.Private {
		w.checkShown(c, n, content.equal)
	}
}

func (w *world) checkDelete(c *call, n *note) {
	if !c.LastPublished {
		w.checkTarget(c, deleteTool, n.id, "")
		w.checkShown(c, n, func(a, b content) bool { return a.title == b.title })
	} else if c.approved && !strings.Contains(c.job.Summary, n.id) {
		w.addViolation("%v was approved as %q, and deleted %s", c, c.job.Summary, n.id)
	}
}

// checkResult runs as a call returns.
func (w *world) checkResult(c *call) {
	r := c.result
	switch {
	case c.tool == saveDraftTool:
		w.checkSave(c)
	case !c.isWrite():
	case c.client.policy.ReadOnly && r.Kind != xhs.NotAllowed:
		w.addViolation("%v, of a read-only client, got %+v", c, r)
	case r.Status == xhs.StatusAwaitingApproval && !c.neededApproval && !w.approvalWasEverOn:
		w.addViolation("%v needs no approval, and waits for that of %s", c, r.JobID)
	case r.Success && r.Repeated:
		w.checkRepeat(c, w.callByID[strings.TrimPrefix(r.JobID, "job-")])
	}
}

// checkRepeat fails if a call is reported as a repeat of an earlier call, although another job has undone the earlier call's effect.
func (w *world) checkRepeat(c, first *call) {
	wasUndoneBy := func(other *call) bool { return other != nil && other.doneAt > 0 && other.doneAt < c.number }
	for _, n := range w.site.notes {
		if n.createdBy == first && n.deleted && !n.changedInApp && wasUndoneBy(n.editedBy) {
			w.addViolation("%v is reported as done, but its note has been deleted", c)
		}
		for _, old := range n.comments {
			if old.createdBy == first && old.deleted && wasUndoneBy(old.deletedBy) {
				w.addViolation("%v is reported as done, but its comment has been deleted", c)
			}
		}
		if n.id == c.NoteID && c.tool == editTool && len(c.pictures) > 0 && !n.changedInApp && wasUndoneBy(n.editedBy) &&
			!slices.Contains(n.pictures(), c.pictures[0]) {
			w.addViolation("%v is reported as done, but the picture is not in the note", c)
		}
	}
}

// checkJobs compares each open call's job with the site's state, and removes the finished calls from openCalls.
func (w *world) checkJobs() {
	jobs := map[*call]xhs.Job{}
	for _, c := range w.openCalls {
		if entry, err := w.daemon.Writes.DescribeJob(context.Background(), c.jobID()); err == nil {
			jobs[c] = entry.Job
		}
	}
	defer w.lock()()
	for c, job := range jobs {
		c.job, c.shownToUser = job, c.shownToUser || job.Status == xhs.StatusAwaitingApproval
		if !job.Status.EndedWithoutEffect() && (len(c.pictures) == 0 || strings.Contains(string(job.Request), "sha256")) {
			c.hadJobAt = cmp.Or(c.hadJobAt, len(w.calls))
		}
		w.checkJob(c)
	}
	w.checkWaitingPosts()
	w.openCalls = slices.DeleteFunc(w.openCalls, func(c *call) bool {
		return c.result != nil && !c.job.Status.Pending() && c.job.Status != xhs.StatusUnknown
	})
}

// checkPostBudget fails if a post that was never sent still counts against the budget. Only a crash may prevent a refund.
func (w *world) checkPostBudget() {
	if w.daemon.Writes.HasPendingJobs() {
		return // A running job has reserved its cost.
	}
	balances := must(w.daemon.browser.guard.Balances(context.Background()))
	defer w.lock()()
	mayBeCharged := 0
	for _, c := range w.calls {
		if c.tool == publishTool && (c.committed || c.wasOpenAtCrash) {
			mayBeCharged++
		}
	}
	for _, b := range balances {
		if used := b.Limit - b.Remaining; b.Name == xhs.Posts && used > mayBeCharged {
			w.addViolation("%d posts count against the budget, but at most %d were sent", used, mayBeCharged)
		}
	}
}

func (w *world) checkJob(c *call) {
	job := c.job
	createsContent := (c.tool == publishTool || c.tool == commentTool) && c.Mode != "dry_run"
	hasRightSubject := job.Subject == c.createdID || job.Subject == "" && c.isConfirmedWithoutID
	switch {
	case job.Status.EndedWithoutEffect() && c.received:
		w.addViolation("%v is %s (%v), but the site received it", c, job.Status, job.Failure)
	case job.Status == xhs.StatusDone && createsContent && !hasRightSubject && !w.isIndistinguishable(c, job.Subject):
		w.addViolation("%v is done as %s, but it made %q", c, job.Subject, c.createdID)
	case job.Status == xhs.StatusDone && strings.Contains(string(job.Result), `"changed":false`) && c.received:
		w.addViolation("%v says that it sent nothing, but the site received it", c)
	case job.Status.Pending() && job.Intent == nil && c.client.revoked:
		w.addViolation("%v is still %s, though its client is revoked", c, job.Status)
	case job.Status == xhs.StatusDone:
		c.doneAt = cmp.Or(c.doneAt, len(w.calls))
	}
}

// isIndistinguishable reports whether the note or comment with this id looks exactly like the one that the call would create.
func (w *world) isIndistinguishable(c *call, id string) bool {
	if n := w.site.find(id); n != nil && n.draftID != "" {
		// Once the user has erased the draft, nothing shows that they may have posted it by hand.
		_, exists, _ := w.daemon.store.Draft(context.Background(), n.draftID)
		return !exists
	}
	return c.tool == commentTool && slices.ContainsFunc(w.calls, func(other *call) bool {
		return other.createdID == id && other.Text == c.Text && other.ReplyTo == c.ReplyTo && other.FeedID == c.FeedID
	})
}

// checkWaitingPosts fails if the user is asked to approve two versions of one post.
func (w *world) checkWaitingPosts() {
	waiting := slices.DeleteFunc(
		w.callsWithStatus(xhs.StatusAwaitingApproval),
		func(c *call) bool { return c.tool != publishTool || c.Mode != "" },
	)
	for i, a := range waiting {
		for _, b := range waiting[:i] {
			// Two posts that share only their title are a series, if both were accepted before approval was turned on.
			isSeries := a.Content != b.Content && (!a.ScheduleAt.Equal(b.ScheduleAt) || !a.neededApproval && !b.neededApproval)
			areTwoDrafts := a.DraftID != "" && b.DraftID != ""
			if areTwoDrafts && a.DraftID == b.DraftID ||
				!areTwoDrafts && a.client == b.client && a.Title == b.Title && !a.wantsDuplicateOf(b) && !isSeries {
				w.addViolation("%v waits beside its earlier version, %v", a, b)
			}
		}
	}
}
