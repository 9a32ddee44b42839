// Package inbox reads the notifications, and tracks which comments still wait for the user's answer.
package inbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
	"xhs-mcp/internal/site/www"
)

const (
	// maxNotificationsToRead is how far back readNew goes. It skips any older notifications for good.
	maxNotificationsToRead = 1000
	// maxBatchSize is the largest number of notifications that readNew asks for at once.
	maxBatchSize = 20
	// maxCheckedNotes is how many notes one call opens, to find the comments that were answered in the app.
	maxCheckedNotes = 6
	// returnMargin is the part of a call's time that is reserved for returning the result.
	returnMargin = 5 * time.Second
	// maxUnavailableTime is how long a note may stay unavailable before its comments count as removed.
	// A note that is hidden or in review can look like a deleted note, and later appear again.
	maxUnavailableTime = 7 * 24 * time.Hour
)

// inboxTokenSource is the xsec_source URL parameter that must accompany an xsec token from a notification.
const inboxTokenSource = "pc_notice"

// Service manages the inbox of one account. It is safe for concurrent use.
type Service struct {
	Store   *store.Store
	Session reads.Session
	Site    Site
	Reads   *reads.Reader

	interruptedRead atomic.Pointer[readPosition]
}

// Site is the part of [www.Driver] that the service uses.
type Site interface {
	Unread(context.Context) (xhs.UnreadCounts, error)
	InboxTabNamed(string) (www.InboxTab, error)
	Notifications(ctx context.Context, tab www.InboxTab, wanted func(xhs.Notification) bool, pageRequest xhs.PageRequest) (www.Inbox, error)
	ReviewComments(ctx context.Context, note xhs.Ref, ids []string, userID string, known xhs.DisplayedCount) (www.CommentReview, error)
}

// syncState records how much of the site's data a user's inbox already has.
type syncState struct {
	// CompleteUntil is the time of a notification, in Unix milliseconds. The inbox has every comment up to that notification.
	CompleteUntil int64 `json:"whole"`
	// CompleteUntilID is that notification's id, since the site gives times only to the second.
	// It is empty if the notifications were read during that same second, when more could still have arrived.
	CompleteUntilID string `json:"wholeId,omitempty"`
	// Notes records, by note id, the last read of each note with waiting comments.
	Notes map[string]lastRead `json:"notes"`
}

type lastRead struct {
	At time.Time `json:"at"`
	// Count is the note's number of comments. While it stays the same, the note's threads need not be read again.
	// It is empty if the last read did not check every waiting comment.
	Count xhs.DisplayedCount `json:"count,omitempty"`
	// UnavailableSince is set while the site does not show the note.
	UnavailableSince time.Time `json:"closedSince,omitzero"`
	// WasRefused is set if the site would not open the note, without saying whether the note still exists.
	WasRefused bool `json:"refused,omitempty"`
}

// isNoteUnavailable reports whether a comment's note was found unavailable after the comment was written.
func (s syncState) isNoteUnavailable(c xhs.InboxComment) bool {
	read := s.Notes[c.NoteID]
	return !read.UnavailableSince.IsZero() && !c.Time.After(read.At)
}

func syncStateKey(userID string) store.Key[syncState] {
	return store.Key[syncState]("inbox " + userID)
}

// Page is one page of the comments that wait for an answer.
type Page struct {
	xhs.Page[xhs.InboxComment]
	// Waiting counts the waiting comments on all pages. StaleReason says why the list may be out of date.
	Waiting     int
	StaleReason error
}

// List returns the unanswered comments. It skips a comment if the comment's id or its note's id is in handledIDs,
// which holds what jobs have replied to or deleted (see [store.Store.HandledIDs]).
// For the first page, List first updates the inbox from the site.
func (s *Service) List(ctx context.Context, handledIDs map[string]bool, pageRequest xhs.PageRequest) (page Page, err error) {
	userID, _ := s.Session.LastUser()
	var waiting []xhs.InboxComment
	if pageRequest.Cursor == "" {
		readCtx, cancel := withEarlyDeadline(ctx)
		defer cancel()
		added, staleErr, err := s.readNew(readCtx, userID)
		if err != nil {
			return page, err
		}
		waiting, page.StaleReason, err = s.checkThreads(readCtx, userID, handledIDs, added > 0)
		if err != nil {
			return page, err
		}
		page.StaleReason = cmp.Or(staleErr, page.StaleReason)
	} else {
		waiting, err = s.answerableComments(ctx, userID, handledIDs)
		if err != nil {
			return page, err
		}
	}
	page.Waiting = len(waiting)
	page.Page, err = pageOf(waiting, pageRequest)
	if err != nil {
		return page, err
	}
	var ids []string
	for _, comment := range page.Items {
		ids = append(ids, comment.ID)
		s.Reads.Names.Add(comment.NoteID, names.Name{Text: comment.NoteTitle})
		s.Reads.Names.Add(comment.ID, names.Name{Text: comment.Text, Author: comment.Author, AuthorID: comment.AuthorID})
	}
	return page, s.Store.InboxOf(userID).MarkListed(context.WithoutCancel(ctx), ids)
}

// withEarlyDeadline returns a context that ends early enough for the call to return what it has found.
func withEarlyDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithDeadline(ctx, deadline.Add(-returnMargin))
	}
	return context.WithCancel(ctx)
}

// pageOf returns one page of the comments. A cursor is "<Unix time>.<comment id>" instead of an offset,
// so that answering a comment does not shift the next page.
func pageOf(waiting []xhs.InboxComment, pageRequest xhs.PageRequest) (page xhs.Page[xhs.InboxComment], err error) {
	if pageRequest.Cursor != "" {
		var seconds int64
		var id string
		if _, err := fmt.Sscanf(pageRequest.Cursor, "%d.%s", &seconds, &id); err != nil {
			return page, site.ErrNotACursor(pageRequest.Cursor)
		}
		// The list is newest first, so drop the cursor's comment and every newer one.
		waiting = slices.DeleteFunc(waiting, func(c xhs.InboxComment) bool {
			return cmp.Or(cmp.Compare(c.Time.Unix(), seconds), cmp.Compare(c.ID, id)) >= 0
		})
	}
	page = xhs.FirstPage(waiting, pageRequest)
	if page.HasMore {
		last := page.Items[len(page.Items)-1]
		page.NextCursor = fmt.Sprintf("%d.%s", last.Time.Unix(), last.ID)
	}
	return page, nil
}

// answerableComments returns the saved comments that wait for an answer, except those on unavailable notes.
func (s *Service) answerableComments(ctx context.Context, userID string, handledIDs map[string]bool) ([]xhs.InboxComment, error) {
	waiting, state, err := s.unansweredComments(ctx, userID, handledIDs)
	return slices.DeleteFunc(waiting, state.isNoteUnavailable), err
}

// unansweredComments is like answerableComments, but includes the comments on unavailable notes.
func (s *Service) unansweredComments(
	ctx context.Context, userID string, handledIDs map[string]bool,
) ([]xhs.InboxComment, syncState, error) {
	state, stateErr := syncStateKey(userID).Get(context.WithoutCancel(ctx), s.Store)
	waiting, err := s.Store.InboxOf(userID).Waiting(context.WithoutCancel(ctx))
	waiting = slices.DeleteFunc(waiting, func(c xhs.InboxComment) bool { return handledIDs[c.ID] || handledIDs[c.NoteID] })
	return waiting, state, cmp.Or(err, stateErr)
}

// readPosition is how far a read of the notifications has got. An interrupted read can resume from it while the browser tab is open.
type readPosition struct {
	userID, cursor string
	began          time.Time
	newest         xhs.Notification
}

// readNew reads notifications until it reaches those already in the inbox. If it stops early, staleErr says why.
func (s *Service) readNew(ctx context.Context, userID string) (added int, staleErr, err error) {
	state, err := syncStateKey(userID).Get(ctx, s.Store)
	if err != nil {
		return 0, nil, err
	}
	position := readPosition{userID: userID, began: time.Now()}
	interrupted := s.interruptedRead.Swap(nil)
	if interrupted != nil && interrupted.userID == userID {
		position = *interrupted
	}
	// Ask for one item, then two, four and so on. That way the site loads another page only if every item so far was new.
	for readCount, limit := 0, 1; ; limit = min(2*limit, maxBatchSize) {
		page, newComments, err := s.readAndSaveTab(ctx, www.MentionsTab, nil, xhs.PageRequest{Cursor: position.cursor, Limit: limit})
		added += newComments
		isResuming := readCount == 0 && position.cursor != ""
		switch {
		case isResuming && xhs.IsKind(err, xhs.InvalidInput):
			position = readPosition{userID: userID, began: time.Now()} // The browser tab was closed, so start again.
			continue
		case err != nil && (readCount == 0 || site.IsFatal(err)):
			if position.cursor != "" && xhs.ReasonOf(err) == xhs.ReasonBudget {
				s.interruptedRead.Store(&position)
			}
			return 0, nil, err
		case err != nil:
			s.interruptedRead.Store(&position)
			return added, err, nil
		}
		caughtUp := false
		for _, n := range page.Items {
			if n.Time > position.newest.Time {
				position.newest = n
			}
			isKnown := n.Time < state.CompleteUntil || (n.Time == state.CompleteUntil && n.ID == state.CompleteUntilID)
			caughtUp = caughtUp || isKnown
		}
		readCount, position.cursor = readCount+len(page.Items), page.NextCursor
		if caughtUp || !page.HasMore {
			break
		}
		if readCount >= maxNotificationsToRead {
			oldest := time.UnixMilli(page.Items[len(page.Items)-1].Time).In(xhs.Beijing).Format(time.DateTime)
			xhs.Warn(ctx, messages.New("There were more than %d new notifications, so the inbox lacks some comments from before %s. "+
				"Look for those in the app.", maxNotificationsToRead, oldest))
			break
		}
	}
	if position.newest.Time >= state.CompleteUntil {
		state.CompleteUntil, state.CompleteUntilID = position.newest.Time, ""
		beganInLaterSecond := position.began.Sub(time.UnixMilli(position.newest.Time)) > time.Second
		if beganInLaterSecond {
			state.CompleteUntilID = position.newest.ID
		}
	}
	return added, nil, syncStateKey(userID).Set(context.WithoutCancel(ctx), s.Store, state)
}

// checkThreads opens notes to find the waiting comments that were answered in the app or removed, and returns those still waiting.
// After new comments have arrived, it opens the notes that have unchecked comments.
// Otherwise it opens only the note that it checked longest ago.
func (s *Service) checkThreads(
	ctx context.Context, userID string, handledIDs map[string]bool, hasNew bool,
) (_ []xhs.InboxComment, staleErr, err error) {
	saveCtx := context.WithoutCancel(ctx)
	waiting, state, err := s.unansweredComments(ctx, userID, handledIDs)
	if err != nil {
		return nil, nil, err
	}
	var noteIDs []string
	// These maps are by note id.
	commentIDs, hasUnchecked, lastReads := map[string][]string{}, map[string]bool{}, map[string]lastRead{}
	for _, c := range waiting {
		if commentIDs[c.NoteID] == nil {
			noteIDs = append(noteIDs, c.NoteID)
			lastReads[c.NoteID] = state.Notes[c.NoteID]
		}
		commentIDs[c.NoteID] = append(commentIDs[c.NoteID], c.ID)
		hasUnchecked[c.NoteID] = hasUnchecked[c.NoteID] || (!c.Checked && !state.isNoteUnavailable(c))
	}
	slices.SortStableFunc(noteIDs, func(a, b string) int { return lastReads[a].At.Compare(lastReads[b].At) })
	uncheckedNotes := slices.DeleteFunc(slices.Clone(noteIDs), func(id string) bool { return !hasUnchecked[id] })
	if hasNew && len(uncheckedNotes) > 0 {
		noteIDs = uncheckedNotes[:min(len(uncheckedNotes), maxCheckedNotes)]
	} else {
		noteIDs = noteIDs[:min(len(noteIDs), 1)]
	}

	for _, id := range noteIDs {
		last := lastReads[id]
		if hasUnchecked[id] {
			last.Count = "" // Make the driver read the threads, even if the note's number of comments is unchanged.
		}
		read, failure := s.checkNote(ctx, userID, id, commentIDs[id], last)
		if site.IsFatal(failure) {
			return nil, nil, failure
		}
		lastReads[id], staleErr = read, cmp.Or(failure, staleErr)
		if failure != nil && !xhs.IsKind(failure, xhs.NotFound) {
			break
		}
	}
	state.Notes = lastReads
	if err := syncStateKey(userID).Set(saveCtx, s.Store, state); err != nil {
		return nil, nil, err
	}
	waiting, err = s.answerableComments(ctx, userID, handledIDs)
	return waiting, staleErr, err
}

// checkNote opens a note, and saves whether each given comment is answered, unanswered or removed.
// The returned lastRead is valid even if there is an error.
func (s *Service) checkNote(ctx context.Context, userID, noteID string, commentIDs []string, last lastRead) (lastRead, error) {
	read := lastRead{At: time.Now(), UnavailableSince: last.UnavailableSince, WasRefused: last.WasRefused}
	ref, err := s.Reads.ResolveNote(ctx, reads.Target{Text: noteID})
	if err != nil {
		return read, err
	}
	review, err := s.Site.ReviewComments(ctx, ref, commentIDs, userID, last.Count)
	isRefused := wire.MayBeThrottle(err)
	if isRefused && last.WasRefused {
		// Skip RecordOpenResult, which may pause the account. A repeated refusal of the same note is no sign of throttling.
		return read, err
	}
	read.WasRefused = isRefused || (last.WasRefused && err != nil)
	err = s.Reads.RecordOpenResult(ctx, ref, err)
	if xhs.ReasonOf(err) == xhs.ReasonGone {
		read.UnavailableSince = cmp.Or(read.UnavailableSince, read.At)
		if time.Since(read.UnavailableSince) < maxUnavailableTime {
			return read, nil
		}
		for _, id := range commentIDs {
			review.Found[id] = xhs.Removed
		}
		err = nil
	} else if err == nil || len(review.Found) > 0 {
		read.UnavailableSince = time.Time{}
	}
	err = cmp.Or(s.Store.InboxOf(userID).SetStates(context.WithoutCancel(ctx), review.Found), err)
	if err == nil {
		read.Count = review.Count
	}
	return read, err
}

// Dismiss removes comments from the inbox, or restores them if undo is set, and returns how many it changed.
// It does not contact the site.
func (s *Service) Dismiss(ctx context.Context, ids []string, undo bool) (int, error) {
	var noCutoff time.Time
	return s.dismissMatching(ctx, ids, noCutoff, undo)
}

// dismissMatching is [Service.Dismiss] for the comments that have one of the ids, or are older than the cutoff.
func (s *Service) dismissMatching(ctx context.Context, ids []string, cutoff time.Time, undo bool) (int, error) {
	userID, _ := s.Session.LastUser() // The inbox is stored here, so an expired login does not matter.
	if userID == "" {
		return 0, wire.ErrLoggedOut("")
	}
	from, to := xhs.Unanswered, xhs.Dismissed
	if undo {
		from, to = to, from
	}
	return s.Store.InboxOf(userID).MoveToState(ctx, from, to, ids, cutoff)
}

// DismissBefore is like [Service.Dismiss], for the comments that are older than the cutoff.
// It counts only those that leave or return to the inbox's list. Comments that a job has answered are not in that list.
func (s *Service) DismissBefore(ctx context.Context, cutoff time.Time, undo bool) (int, error) {
	userID, _ := s.Session.LastUser()
	handledIDs, err := s.Store.HandledIDs(ctx, userID)
	if err != nil {
		return 0, err
	}
	before, err := s.answerableComments(ctx, userID, handledIDs)
	if err != nil {
		return 0, err
	}
	if _, err := s.dismissMatching(ctx, nil, cutoff, undo); err != nil {
		return 0, err
	}
	after, err := s.answerableComments(ctx, userID, handledIDs)
	return max(len(before)-len(after), len(after)-len(before)), err
}

// Reset makes the next listing read all the notifications again.
func (s *Service) Reset(ctx context.Context, userID string) error {
	s.interruptedRead.Store(nil)
	return syncStateKey(userID).Set(ctx, s.Store, syncState{})
}
