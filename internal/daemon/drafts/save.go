package drafts

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/daemon/writes"
)

// Save is a request to create or change a draft. An empty field changes nothing.
type Save struct {
	// Input.DraftID is empty for a new draft. Input.Change.Clear may name planned_at, note_id and feedback, besides the post's fields.
	draft.Input
	// CallID identifies the request, so that a retry of it changes nothing. A new draft's id is derived from it.
	CallID    string
	PlannedAt string
	// NoteID is the id or link of the note that the user posted by hand.
	NoteID string
	// IsPosted marks the draft as posted by hand, although its note is not known yet.
	IsPosted bool
	Discard  *bool
	// AddPhoto is the path of a photo to append. If it is unusable, nothing is saved.
	AddPhoto string
	Feedback string

	// isAutoMatched is set if NoteID comes from [Service.MatchNotes] rather than from a caller.
	isAutoMatched bool
}

// Save makes a new revision, unless the request changes nothing. Saves of one draft run one at a time, so no change is lost.
func (s *Service) Save(ctx context.Context, r Save) (Draft, []messages.Text, error) {
	isNew, id := r.DraftID == "", normalize(r.DraftID)
	if isNew {
		id = strings.ToLower(fmt.Sprintf("draft-%.12s", r.CallID))
	} else if _, err := s.Get(ctx, r.Policy.ClientID, id, LatestRevision); err != nil { // Do not create a lock for an unknown id.
		return Draft{}, nil, err
	}
	release, err := s.lockDraft(ctx, id)
	if err != nil {
		return Draft{}, nil, err
	}
	defer release()

	// savedID is set if this call is a retry, and its first attempt has already saved the draft.
	savedID, err := s.Store.DraftOfCall(ctx, r.CallID)
	var warnings []messages.Text
	if err == nil && savedID == "" {
		warnings, err = s.revise(ctx, id, isNew, r)
	}
	if err != nil {
		return Draft{}, nil, err
	}
	d, err := s.Get(context.WithoutCancel(ctx), r.Policy.ClientID, id, LatestRevision)
	return d, warnings, err
}

func (s *Service) lockDraft(ctx context.Context, id string) (release func(), _ error) {
	value, _ := s.saveLocks.LoadOrStore(id, semaphore.NewWeighted(1))
	lock := value.(*semaphore.Weighted)
	if err := lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	s.mediaLock.RLock()
	return func() {
		s.mediaLock.RUnlock()
		lock.Release(1)
	}, nil
}

func (s *Service) revise(ctx context.Context, id string, isNew bool, r Save) (warnings []messages.Text, err error) {
	var before Draft
	if isNew {
		before.ID, before.ClientID = id, r.Policy.ClientID
		err = s.checkCountLimit(ctx)
	} else {
		before, err = s.Latest(ctx, r.Policy.ClientID, id, r.Revision)
	}
	if err != nil {
		return nil, err
	}
	after, warnings, err := s.apply(ctx, before, r)
	if err != nil {
		return nil, err
	}
	if isNew && after.Content.IsEmpty() {
		return nil, xhs.Invalid(xhs.Problemf("arguments", "contain nothing to save; give a file, a title, content, markdown or "+
			"media_paths, or the draft_id of a draft to change"))
	}
	if err := s.rememberUnlinkedNote(ctx, before, after); err != nil {
		return nil, err
	}
	if err := s.saveRevision(ctx, before, after, r.CallID); err != nil {
		return nil, err
	}
	if r.isAutoMatched {
		// cancelOrWarn cancels the draft's jobs and waits for them to end. But this save may be running inside such a job, because the
		// job lists the user's notes, which calls MatchNotes. Waiting would then deadlock, so skip the wait with a cancelled context.
		var stopWaiting context.CancelFunc
		ctx, stopWaiting = context.WithCancel(ctx)
		stopWaiting()
	}
	return append(warnings, s.cancelOrWarn(ctx, before, after)...), nil
}

// apply returns the draft's document with the request's changes. It copies any new media, but saves no revision.
func (s *Service) apply(ctx context.Context, d Draft, r Save) (_ Document, warnings []messages.Text, err error) {
	doc := d.Document
	change := r.Change
	if d.PostedAt.IsZero() {
		// The stored mark or link, if any, no longer counts: its note has been deleted, or the draft's job has found the note.
		doc.PostedAt, doc.NoteID = time.Time{}, ""
	}
	// Clear the document's own fields here, and leave the other names for Content.Apply.
	change.Clear = nil
	for _, name := range r.Change.Clear {
		switch name = draft.ArgumentName(name); name {
		case "planned_at":
			doc.PlannedAt = time.Time{}
		case "feedback":
			doc.Feedback = ""
		case "note_id", "posted":
			isPostedByJob := d.JobStatus == xhs.StatusDone && doc.PostedAt.IsZero()
			if isPostedByJob { // Only the user's own mark or link can be cleared.
				return doc, nil, writes.ErrDraftPosted(d.DraftState)
			}
			doc.PostedAt, doc.NoteID = time.Time{}, ""
		default:
			change.Clear = append(change.Clear, name)
		}
	}
	if r.Discard != nil {
		doc.IsDiscarded = *r.Discard
	}
	doc.Feedback = cmp.Or(strings.TrimSpace(r.Feedback), doc.Feedback)
	if r.IsPosted && !d.IsOnSite() {
		doc.PostedAt = time.Now()
	}
	if r.PlannedAt != "" {
		doc.PlannedAt, err = ParseDay("planned_at", r.PlannedAt)
	}
	if r.NoteID != "" && err == nil {
		doc, err = s.linkNote(ctx, r.Policy.ClientID, d, doc, r.NoteID)
	}
	if err == nil {
		doc.Content, warnings, err = doc.Content.Apply(change, draft.MediaRules(s.Config, r.Policy))
	}
	if err != nil {
		return doc, nil, err
	}
	unreadableBefore := len(doc.Content.Unreadable)
	if r.AddPhoto != "" {
		doc.Content.Media = append(slices.Clone(doc.Content.Media), r.AddPhoto)
	}
	var copyWarnings []messages.Text
	doc.Content, copyWarnings, err = s.Content.CopyMedia(ctx, doc.Content, draft.CopyOptions{
		Policy: r.Policy, EarlierImages: d.Document.Content.ImagesNotNamedBy(change),
		CheckSpace: func(bytes int64) error { return s.checkMediaLimit(ctx, bytes) },
	})
	if err == nil && r.AddPhoto != "" && len(doc.Content.Unreadable) > unreadableBefore {
		err = xhs.Invalid(doc.Content.Unreadable[unreadableBefore:]...)
	}
	return doc, append(warnings, copyWarnings...), err
}

// linkNote links a draft to the note that the user posted from it by hand. A draft can have only one note, and a note only one draft.
func (s *Service) linkNote(ctx context.Context, clientID string, d Draft, doc Document, idOrLink string) (Document, error) {
	noteID, err := reads.ParseNoteID("note_id", idOrLink)
	hasNoteFromJob := d.JobStatus == xhs.StatusDone && d.NoteID != "" && d.NoteID != d.Document.NoteID
	switch {
	case err != nil && strings.Contains(idOrLink, "xhslink"):
		return doc, xhs.Invalid(xhs.Problemf("note_id", "is a short link, which only the site can resolve; "+
			"open it with %v and give the note's id, or use the posted argument instead", messages.Note))
	case err != nil || noteID == d.NoteID:
		return doc, err
	case hasNoteFromJob:
		return doc, xhs.Invalid(xhs.Problemf("note_id", "%s has already published this draft as the note %s", d.JobID, d.NoteID))
	}
	all, err := s.Store.Drafts(ctx, AnyClient)
	if err != nil {
		return doc, err
	}
	if clientID != "" {
		if err := s.checkNotClaimedByOthers(ctx, clientID, noteID, all); err != nil {
			return doc, err
		}
	}
	if other := draftIDsByNote(all)[noteID]; other != "" {
		return doc, xhs.Invalid(xhs.Problemf("note_id", "%s belongs to %s; first clear that draft's note_id", noteID, other))
	}
	doc.NoteID = noteID
	if doc.PostedAt.IsZero() {
		doc.PostedAt = time.Now()
	}
	return doc, nil
}

// checkNotClaimedByOthers stops an API client from linking its draft to a note that may come from someone else's draft or job.
// That other draft would then look unposted, and could be posted twice. For privacy, the error does not name that draft.
func (s *Service) checkNotClaimedByOthers(ctx context.Context, clientID, noteID string, all []store.DraftState) error {
	jobs, err := s.Store.DoneJobsWithSubject(ctx, noteID)
	if err != nil {
		return err
	}
	posts := slices.DeleteFunc(jobs, func(job xhs.Job) bool { return job.Action != writes.PostKind.Action })
	isClaimed := slices.ContainsFunc(posts, func(job xhs.Job) bool { return job.Terms.ClientID != clientID })

	unlinked, err := s.readings().UnlinkedNotes(ctx, time.Time{})
	if err != nil {
		return err
	}
	isLinked := len(posts) > 0 || draftIDsByNote(all)[noteID] != ""
	unlinkedIndex := slices.IndexFunc(unlinked, func(note store.DatedNote) bool { return note.ID == noteID })
	mayComeFrom := func(d store.DraftState) bool {
		if unlinkedIndex >= 0 {
			return d.MayMatch(unlinked[unlinkedIndex])
		}
		// Unless the note is linked already, we have never seen it and cannot compare titles. But its id encodes when it was created.
		return !isLinked && d.Predates(noteID)
	}
	for _, other := range all {
		if other.ClientID == clientID {
			continue
		}
		summary := summarize(other)
		isHandedOffOrPosted := !other.Handoff.FirstAt.IsZero() || summary.IsOnSite()
		mayBePostedByHand := isHandedOffOrPosted && mayHaveUnlinkedNote(summary)
		if other.NoteID == noteID || (mayBePostedByHand && mayComeFrom(other)) {
			isClaimed = true
		}
	}
	if isClaimed {
		return xhs.Invalid(xhs.Problemf("note_id", "%s may come from a post that this API client did not make; "+
			"ask the user to link the note to the draft, or use the posted argument instead", noteID)).
			Then("If the note is new, list the notes with %v and try again.", messages.OwnNotes)
	}
	return nil
}

// saveRevision stores the document as the draft's next revision. It does nothing if the document is unchanged.
func (s *Service) saveRevision(ctx context.Context, before Draft, after Document, callID string) error {
	encoded, err := xhs.EncodeJSON(after)
	if err != nil || hasSameJSON(before.Document, after) {
		return err
	}
	// The user frees space by discarding drafts, so the text limit does not apply to a discard.
	isDiscarding := after.IsDiscarded && !before.IsDiscarded && before.Revision != 0
	if !isDiscarding {
		if err := s.checkTextLimit(ctx, len(encoded)); err != nil {
			return err
		}
	}
	files := map[string]int64{}
	for _, file := range after.Content.Copies {
		files[file.Path] = file.Size
	}
	return s.Store.SaveRevision(ctx, store.Revision{
		DraftSummary: store.DraftSummary{
			ID: before.ID, ClientID: before.ClientID, Revision: before.Revision + 1, Title: after.Content.Name(), UpdatedAt: time.Now(),
			PlannedAt: after.PlannedAt, PostedAt: after.PostedAt, NoteID: after.NoteID, IsDiscarded: after.IsDiscarded,
			Feedback: after.Feedback,
		},
		CallID: callID, Document: encoded, Files: files,
	})
}

func hasSameJSON[T any](a, b T) bool {
	first, _ := xhs.EncodeJSON(a) // Documents hold only plain values.
	second, _ := xhs.EncodeJSON(b)
	return bytes.Equal(first, second)
}

// cancelOrWarn cancels the jobs of a draft that was discarded or marked as posted, and revokes a discarded draft's phone links.
// It warns if a job, note or link keeps the old content.
func (s *Service) cancelOrWarn(ctx context.Context, before Draft, after Document) (warnings []messages.Text) {
	switch {
	case after.IsDiscarded:
		s.OnDiscard(before.ID)
		s.Jobs.CancelJobsOfDraft(ctx, before.ID, writes.ErrDraftDiscarded(before.ID))
		if before.Status == Scheduled {
			return []messages.Text{
				messages.New("The site still has this draft's note scheduled. To stop it from being published, delete it with %v.",
					messages.DeleteNote.With("note_id", cmp.Or(before.NoteID, "ID"))),
			}
		}
	case !after.PostedAt.IsZero() && before.PostedAt.IsZero():
		state := before.DraftState
		state.NoteID = after.NoteID
		s.Jobs.CancelJobsOfDraft(ctx, before.ID, writes.ErrDraftPosted(state))
	case hasSameJSON(before.Document.Content, after.Content):
		// The content is unchanged, so nothing is out of date.
	case before.IsOnSite():
		return []messages.Text{messages.New("This draft has already been posted. The change is saved, but the note stays as it is.")}
	case before.JobStatus.Pending():
		return []messages.Text{messages.New("%s is still waiting to publish the earlier revision. "+
			"Publish the draft again to replace that job.", before.JobID)}
	case before.Status == SentToPhone:
		return []messages.Text{messages.New("A link that was sent to the phone shows the earlier revision. Send the draft again.")}
	}
	return nil
}
