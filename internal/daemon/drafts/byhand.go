package drafts

import (
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/writes"
)

// BuildManualPost builds a draft's post, with its cards (pictures of its text) drawn, for the user to post in the app.
// It fails if a job has published the draft, or still may.
func (s *Service) BuildManualPost(ctx context.Context, in draft.Input) (draft.Request, error) {
	d, err := s.Latest(ctx, in.Policy.ClientID, in.DraftID, in.Revision)
	switch {
	case err != nil:
		return draft.Request{}, err
	case d.IsOnSite():
		return draft.Request{}, writes.ErrDraftPosted(d.DraftState)
	case d.JobStatus == xhs.StatusUnknown:
		return draft.Request{}, writes.ErrDraftMayBePosted(d.JobID)
	case d.JobID != "":
		return draft.Request{}, writes.ErrDraftIsWaiting(d.JobID)
	}
	request, err := s.BuildPost(ctx, in, draft.DrawCards)
	if err != nil {
		return request, err
	}
	return request, s.Jobs.CheckNotPostedWithoutID(ctx, request)
}

// HasPostJob reports whether a job has posted a draft or may still post it. On an error it reports true, which is the safe answer.
func (s *Service) HasPostJob(ctx context.Context, id string) bool {
	state, _, err := s.Store.Draft(ctx, id)
	return err != nil || state.JobID != ""
}

// MarkPrepared records that a draft was written to a folder for posting by hand. [Service.MatchNotes] then looks for its note.
func (s *Service) MarkPrepared(ctx context.Context, r draft.Request) error {
	return s.Store.ChangeHandoff(ctx, r.DraftID, func(h *store.Handoff) { addHandoff(h, r) })
}

// MarkSent is like MarkPrepared, for a post that was sent to a phone.
func (s *Service) MarkSent(ctx context.Context, r draft.Request) error {
	return s.Store.ChangeHandoff(ctx, r.DraftID, func(h *store.Handoff) {
		addHandoff(h, r)
		h.IsSent = true
	})
}

// addHandoff records that the user was given the draft to post by hand.
func addHandoff(h *store.Handoff, r draft.Request) {
	if h.FirstAt.IsZero() {
		h.FirstAt = time.Now()
	}
	if !slices.Contains(h.Titles, r.Title) {
		h.Titles = append(h.Titles, r.Title)
	}
}

// rememberUnlinkedNote records a draft's old note id if it is removed or changed, so that [Service.MatchNotes] does not restore it.
func (s *Service) rememberUnlinkedNote(ctx context.Context, before Draft, after Document) error {
	noteID := before.Document.NoteID
	if noteID == "" || noteID == after.NoteID {
		return nil
	}
	return s.Store.ChangeHandoff(ctx, before.ID, func(h *store.Handoff) { h.UnlinkedNoteIDs = append(h.UnlinkedNoteIDs, noteID) })
}

// MarkOpened records that a phone has opened a draft's link. It only logs a failure, since the user can still post.
func (s *Service) MarkOpened(ctx context.Context, id string) {
	if err := s.Store.ChangeHandoff(ctx, id, func(h *store.Handoff) { h.OpenedAt = time.Now() }); err != nil {
		s.Log.Error("recording that a phone link was opened", "error", err)
	}
}

// Candidates returns the notes that may have come from this draft, but are not linked to it.
func (s *Service) Candidates(ctx context.Context, d Summary) ([]store.DatedNote, error) {
	if !mayHaveUnlinkedNote(d) {
		return nil, nil
	}
	notes, err := s.readings().UnlinkedNotes(ctx, d.CreatedAt)
	return slices.DeleteFunc(notes, func(note store.DatedNote) bool { return !d.MayMatch(note) }), err
}

// mayHaveUnlinkedNote reports whether a draft may have become a note that is not linked to it yet.
// The user may have posted the draft by hand, or confirmed that its job succeeded without giving the note's id.
// A draft whose job has an unknown outcome does not count, because that job looks for its own note.
func mayHaveUnlinkedNote(d Summary) bool {
	return d.NoteID == "" && !d.IsDiscarded && d.JobStatus != xhs.StatusUnknown
}

// readings returns the saved notes and statistics of the user who was last logged in.
func (s *Service) readings() store.Readings {
	userID, _ := s.Session.LastUser()
	return s.Store.ReadingsOf(userID)
}

// MatchNotes links drafts to the notes that the user has posted from them by hand.
// Call it after reading a list of the user's notes that is complete from the time listedFrom onwards.
// It considers only drafts that were prepared, sent to a phone or marked as posted, and makes a link only if no other match is possible.
func (s *Service) MatchNotes(ctx context.Context, listedFrom time.Time) {
	if err := s.matchNotes(context.WithoutCancel(ctx), listedFrom); err != nil {
		s.Log.Error("matching drafts to notes", "error", err)
	}
}

func (s *Service) matchNotes(ctx context.Context, listedFrom time.Time) error {
	handedOff, err := s.Store.HandedOffDrafts(ctx)
	handedOff = slices.DeleteFunc(handedOff, func(d store.DraftState) bool { return !mayHaveUnlinkedNote(summarize(d)) })
	if err != nil || len(handedOff) == 0 {
		return err
	}
	oldest := slices.MinFunc(handedOff, func(a, b store.DraftState) int { return a.CreatedAt.Compare(b.CreatedAt) })
	jobsWithoutNote, err := s.jobsWithoutNote(ctx, oldest.CreatedAt)
	if err != nil {
		return err
	}
	for _, d := range handedOff {
		if d.JobStatus == xhs.StatusDone {
			continue // The user confirmed the job without its note. The draft's title may have changed since, so only the user can link it.
		}
		candidates, err := s.Candidates(ctx, summarize(d))
		if err != nil {
			return err
		}
		candidates = slices.DeleteFunc(candidates, func(note store.DatedNote) bool {
			createdAt, _ := xhs.IDTime(note.ID)
			return createdAt.Before(d.PostableFrom())
		})
		mayHaveMissedNotes := listedFrom.After(d.PostableFrom())
		if len(candidates) != 1 || mayHaveMissedNotes {
			continue
		}
		note := candidates[0]
		isRivalDraft := func(other store.DraftState) bool { return other.ID != d.ID && other.MayMatch(note) }
		// A post job's Summary is the post's title.
		isRivalJob := func(job xhs.Job) bool { return job.Summary == note.Title }
		wasUnlinked := slices.Contains(d.Handoff.UnlinkedNoteIDs, note.ID)
		if wasUnlinked || slices.ContainsFunc(handedOff, isRivalDraft) || slices.ContainsFunc(jobsWithoutNote, isRivalJob) {
			continue
		}
		if _, _, err := s.Save(ctx, Save{Input: draft.Input{DraftID: d.ID}, NoteID: note.ID, isAutoMatched: true}); err != nil {
			return err
		}
	}
	return nil
}

// jobsWithoutNote returns the jobs that may be the source of a note, but lack its id: those that were submitted and have no
// outcome yet, and those that the user has confirmed since the given time without giving the id.
func (s *Service) jobsWithoutNote(ctx context.Context, confirmedSince time.Time) ([]xhs.Job, error) {
	unconfirmed, err := s.Store.JobsWithStatus(ctx, xhs.StatusRunning, xhs.StatusAwaitingUser, xhs.StatusUnknown)
	if err != nil {
		return nil, err
	}
	unconfirmed = slices.DeleteFunc(unconfirmed, func(job xhs.Job) bool { return job.Intent == nil })
	userID, _ := s.Session.LastUser()
	sent, err := s.Store.JobsSentSince(ctx, writes.PostKind.Action, userID, confirmedSince)
	confirmed := slices.DeleteFunc(sent, func(job xhs.Job) bool {
		return job.Status != xhs.StatusDone || job.Subject != "" || writes.IsDryRun(job)
	})
	return slices.Concat(unconfirmed, confirmed), err
}

// Figures returns the latest saved statistics of a draft's note, or nil.
func (s *Service) Figures(ctx context.Context, d Summary) (*store.NoteFigures, error) {
	if d.NoteID == "" {
		return nil, nil
	}
	return s.readings().FiguresOf(ctx, d.NoteID)
}

// DraftIDsByNote maps the id of each note that came from a draft to that draft's id. An API client gets only its own drafts.
func (s *Service) DraftIDsByNote(ctx context.Context, clientID string) (map[string]string, error) {
	all, err := s.Store.Drafts(ctx, clientID)
	return draftIDsByNote(all), err
}

func draftIDsByNote(all []store.DraftState) map[string]string {
	ids := map[string]string{}
	for _, d := range all {
		if d.NoteID != "" {
			ids[d.NoteID] = d.ID
		}
	}
	return ids
}
