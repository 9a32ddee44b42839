// Package drafts stores posts that are still being worked on. It needs no login, and never contacts the site.
//
// Every change makes a new revision. Revisions are erased only when the user discards the draft and then empties the bin.
package drafts

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/writes"
	"xhs-mcp/internal/site"
)

// Jobs is the part of [writes.Writer] that this package uses.
type Jobs interface {
	CancelJobsOfDraft(ctx context.Context, draftID string, cause error)
	CheckNotPostedWithoutID(context.Context, draft.Request) error
}

type Session interface {
	LastUser() (userID string, loggedIn bool)
}

// Service holds one account's drafts. It is safe for concurrent use.
type Service struct {
	Config    *config.Config
	Store     *store.Store
	Content   *draft.Service
	Jobs      Jobs
	Session   Session
	Limits    Limits
	Log       *slog.Logger
	OnDiscard func(draftID string) // It revokes the draft's phone links.

	// saveLocks maps each draft id to a *semaphore.Weighted that lets one save run at a time.
	saveLocks sync.Map
	// mediaLock is shared by all saves. EmptyBin holds it exclusively while it removes unused media.
	mediaLock sync.RWMutex
}

// Document is what a revision holds. Its JSON is stored.
type Document struct {
	Content draft.Content `json:"content"`
	// PlannedAt is when the user plans to post the draft. Nothing is sent automatically at that time.
	PlannedAt time.Time `json:"plannedAt,omitzero"`
	// PostedAt is when the draft was marked as posted by hand, in the app. NoteID is the resulting note, if it is known.
	PostedAt    time.Time `json:"postedAt,omitzero"`
	NoteID      string    `json:"noteId,omitempty"`
	IsDiscarded bool      `json:"discarded,omitempty"`
	// Feedback is what the user asks the assistant to change. It stays until it is cleared.
	Feedback string `json:"feedback,omitempty"`
}

// Draft is the content of one revision, together with the draft's current status.
type Draft struct {
	Summary
	// LoadedRevision is the revision that Document holds. Summary.Revision is the latest one.
	LoadedRevision int
	Document       Document
}

type Summary struct {
	store.DraftState
	Status Status
}

type Status string

// IsEnum marks a Status as a fixed value, not user text.
func (Status) IsEnum() {}

const (
	Unposted         Status = "draft"
	AwaitingApproval Status = "awaiting_approval"
	Scheduled        Status = "scheduled"
	SentToPhone      Status = "sent_to_phone"
	Posted           Status = "posted"
	Discarded        Status = "discarded"
)

var statuses = []Status{Unposted, AwaitingApproval, Scheduled, SentToPhone, Posted, Discarded}

func summarize(d store.DraftState) Summary {
	s := Summary{DraftState: d, Status: Unposted}
	switch {
	case d.IsDiscarded:
		s.Status = Discarded
	case s.IsOnSite() && d.PublicAt.After(time.Now()):
		s.Status = Scheduled
	case s.IsOnSite():
		s.Status = Posted
	case d.JobStatus == xhs.StatusAwaitingApproval:
		s.Status = AwaitingApproval
	case d.Handoff.IsSent:
		s.Status = SentToPhone
	}
	return s
}

// IsOnSite reports whether the draft has become a note.
func (s Summary) IsOnSite() bool { return !s.PostedAt.IsZero() || s.JobStatus == xhs.StatusDone }

const (
	// AnyClient, in place of an API client's id, gives access to every draft. An API client sees only its own drafts.
	AnyClient = ""
	// LatestRevision, in place of a revision's number, means the newest revision.
	LatestRevision = 0
)

// Get returns one revision of a draft.
func (s *Service) Get(ctx context.Context, clientID, id string, revision int) (Draft, error) {
	state, found, err := s.Store.Draft(ctx, normalize(id))
	if err != nil {
		return Draft{}, err
	}
	isHidden := clientID != "" && state.ClientID != clientID
	if !found || isHidden {
		return Draft{}, xhs.Errorf(xhs.NotFound, "there is no draft %.60q", id).Because(xhs.ReasonNoSuchDraft).
			Then("Find its id with %v.", messages.Drafts)
	}
	d := Draft{Summary: summarize(state), LoadedRevision: state.Revision}
	if revision != LatestRevision {
		d.LoadedRevision = revision
	}
	found, err = s.Store.ReadRevision(ctx, d.ID, d.LoadedRevision, &d.Document)
	if err == nil && !found {
		err = xhs.Invalid(xhs.Problemf("revision", "must be from 1 to %d, not %d", d.Revision, revision))
	}
	return d, err
}

// Latest returns a draft's latest revision. It fails if that revision's number is not expectedRevision. Pass 0 to skip this check.
func (s *Service) Latest(ctx context.Context, clientID, id string, expectedRevision int) (Draft, error) {
	d, err := s.Get(ctx, clientID, id, LatestRevision)
	if err == nil && expectedRevision != 0 && expectedRevision != d.Revision {
		err = xhs.Errorf(xhs.NotAllowed, "%s is now at revision %d, not %d; nothing was changed", d.ID, d.Revision, expectedRevision).
			Because(xhs.ReasonDraftChanged).Then("Read the draft again with %v, and make the change to its latest revision.",
			messages.Drafts.With("draft_id", d.ID))
	}
	return d, err
}

// FailedJob returns the last attempt to publish a draft, if that failed or the site refused it. Otherwise it returns nil.
func (s *Service) FailedJob(ctx context.Context, d Summary) (*xhs.Job, error) {
	job, _, err := s.Store.LastJobOfDraft(ctx, d.ID)
	if job.Status != xhs.StatusFailed && job.Status != xhs.StatusRefused {
		return nil, err
	}
	return &job, nil
}

func normalize(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// List returns the drafts with the given status, newest first. If status is empty, it returns all drafts that are not in the bin.
func (s *Service) List(ctx context.Context, clientID, status string, pageRequest xhs.PageRequest) (page xhs.Page[Summary], _ error) {
	wanted := Status(strings.NewReplacer("-", "_", " ", "_").Replace(normalize(status)))
	if wanted != "" && !slices.Contains(statuses, wanted) {
		return page, xhs.Invalid(xhs.Problemf("status",
			"%.40q is not a choice; use draft, awaiting_approval, scheduled, sent_to_phone, posted or discarded", status))
	}
	all, err := s.Store.Drafts(ctx, clientID)
	if err != nil {
		return page, err
	}
	if pageRequest.Cursor != "" {
		last := slices.IndexFunc(all, func(d store.DraftState) bool { return d.ID == pageRequest.Cursor })
		if last < 0 {
			return page, site.ErrNotACursor(pageRequest.Cursor)
		}
		all = all[last+1:]
	}
	for _, state := range all {
		d := summarize(state)
		isWanted := d.Status == wanted || (wanted == "" && !d.IsDiscarded)
		if !isWanted {
			continue
		}
		if len(page.Items) == pageRequest.Limit {
			page.HasMore, page.NextCursor = true, page.Items[pageRequest.Limit-1].ID
			break
		}
		page.Items = append(page.Items, d)
	}
	return page, nil
}

// BuildPost builds the post that a call describes.
// If the call names a stored draft, the other arguments change this post, but are not saved to the draft.
func (s *Service) BuildPost(ctx context.Context, in draft.Input, cardMode draft.CardMode) (_ draft.Request, err error) {
	var d Draft
	if in.DraftID != "" {
		d, err = s.Latest(ctx, in.Policy.ClientID, in.DraftID, in.Revision)
	}
	switch files := in.Change.FileArguments(); {
	case err != nil:
		return draft.Request{}, err
	case d.IsDiscarded:
		return draft.Request{}, writes.ErrDraftDiscarded(d.ID)
	case d.ID != "" && len(files) > 0:
		return draft.Request{}, xhs.Invalid(xhs.Problemf(files[0], "cannot be given with draft_id; first add it to the draft with %v",
			messages.SaveDraft.With("draft_id", d.ID)))
	}
	var warnings []messages.Text
	d.Document.Content, warnings, err = d.Document.Content.Apply(in.Change, draft.MediaRules(s.Config, in.Policy))
	if err != nil {
		return draft.Request{}, err
	}
	request, err := s.assembleRequest(ctx, in.Policy, d, cardMode)
	request.Warnings = append(warnings, request.Warnings...)
	if d.ID != "" {
		request.Overrides = in.Change.OptionNames()
	}
	return request, err
}

func (s *Service) assembleRequest(ctx context.Context, policy config.Policy, d Draft, cardMode draft.CardMode) (draft.Request, error) {
	request, err := s.Content.Assemble(ctx, policy, d.ID, d.Document.Content, cardMode)
	request.DraftID, request.Revision, request.IsPosted = d.ID, d.LoadedRevision, d.IsOnSite()
	return request, err
}

// Review is the result of checking a revision.
type Review struct {
	Request  draft.Request
	Checked  draft.Checked
	Previews []xhs.Picture
}

// Review checks a revision as publishing would. It returns up to maxPreviews pictures, each at most maxSide pixels wide and high.
// A failure to draw the cards (the pictures of its Markdown) is reported as a problem, so that the draft can still be read.
func (s *Service) Review(ctx context.Context, policy config.Policy, d Draft, maxPreviews, maxSide int) (r Review, err error) {
	cardMode := draft.CountCards
	if maxPreviews > 0 {
		cardMode = draft.DrawCards
	}
	r.Request, err = s.assembleRequest(ctx, policy, d, cardMode)
	if err != nil {
		failure := xhs.AsError(err)
		problem := xhs.Problemf("markdown", "the cards could not be drawn: %v. %v", failure.Message, failure.Next)
		r.Request.Problems = append(slices.Clip(r.Request.Problems), problem)
	}
	r.Checked, r.Previews, err = s.Content.Check(context.WithoutCancel(ctx), policy, r.Request, maxPreviews, maxSide)
	return r, err
}

// Picture returns a small copy of one of a revision's pictures, as it would be posted. Indexes start at 0.
func (s *Service) Picture(ctx context.Context, policy config.Policy, d Draft, index, maxSide int) (xhs.Picture, error) {
	// Drawing is slow, so count the cards first, and draw them only if the picture may be one of them.
	request, err := s.assembleRequest(ctx, policy, d, draft.CountCards)
	if err == nil && (index < request.CardCount || request.HasDrawnCover) {
		request, err = s.assembleRequest(ctx, policy, d, draft.DrawCards)
	}
	if index < 0 || index >= len(request.Media) {
		return xhs.Picture{}, cmp.Or(err, fs.ErrNotExist)
	}
	request.Media = request.Media[index : index+1]
	const maxPreviews = 1
	_, previews, checkErr := s.Content.Check(ctx, policy, request, maxPreviews, maxSide)
	if len(previews) == 0 {
		return xhs.Picture{}, cmp.Or(err, checkErr, fs.ErrNotExist)
	}
	return previews[0], err
}

// EmptyBin erases the discarded drafts, their cards, their folders for posting by hand, and the media that no other draft uses.
// It returns the number of drafts that it erased.
func (s *Service) EmptyBin(ctx context.Context) (int, error) {
	s.mediaLock.Lock()
	defer s.mediaLock.Unlock()
	all, err := s.Store.Drafts(ctx, AnyClient)
	for _, d := range all {
		if d.IsDiscarded {
			err = errors.Join(err, s.Content.RemoveOutput(d.ID))
		}
	}
	if err != nil {
		return 0, err
	}
	count, err := s.Store.EmptyBin(ctx)
	if err != nil {
		return count, err
	}
	used, err := s.Store.DraftFiles(ctx)
	if err != nil {
		return count, err
	}
	return count, s.Content.RemoveCopiesExcept(slices.Collect(maps.Keys(used)))
}
