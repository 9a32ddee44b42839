package drafts

import (
	"context"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/writes"
)

// CalendarItem is one post on the calendar.
type CalendarItem struct {
	At time.Time `json:"at"`
	// Status is a draft's status, a pending job's status, or "rejected".
	Status  string `json:"status"`
	Title   string `json:"title"`
	DraftID string `json:"draftId,omitempty"`
	NoteID  string `json:"noteId,omitempty"`
	JobID   string `json:"jobId,omitempty"`
}

type Calendar struct {
	Items []CalendarItem `json:"items" about:"in time order: planned drafts, posts that wait to be sent, and notes as last seen"`
	// SeenAt is zero if the user's notes have never been listed.
	SeenAt time.Time `json:"seenAt,omitzero" about:"when the site last listed the user's notes"`
}

// Viewer is who looks at the calendar. The zero value is the user, who sees everything.
type Viewer struct {
	// ClientID is set for an API client, which sees only its own drafts and jobs, and their notes.
	ClientID string
	// CanListNotes lets an API client see the user's other notes too.
	CanListNotes bool
}

// Calendar returns what is planned, waiting, scheduled and posted in a period. Each post appears once, in its latest state.
func (s *Service) Calendar(ctx context.Context, viewer Viewer, from, to time.Time) (Calendar, error) {
	drafts, err := s.Store.Drafts(ctx, viewer.ClientID)
	if err != nil {
		return Calendar{}, err
	}
	calendar, err := s.calendarOfNotes(ctx, drafts, from, to)
	if err != nil {
		return Calendar{}, err
	}
	if viewer.ClientID != "" && !viewer.CanListNotes {
		calendar.Items = s.notesOfClient(ctx, viewer.ClientID, drafts, calendar.Items)
	}
	waiting, err := s.waitingPosts(ctx, viewer.ClientID, drafts)
	if err != nil {
		return Calendar{}, err
	}
	isDraftOnCalendar := map[string]bool{}
	for _, note := range calendar.Items {
		isDraftOnCalendar[note.DraftID] = true
	}
	for _, job := range waiting {
		if job.DraftID == "" || !isDraftOnCalendar[job.DraftID] {
			calendar.Items = append(calendar.Items, job)
			isDraftOnCalendar[job.DraftID] = true
		}
	}
	for _, state := range drafts {
		if !isDraftOnCalendar[state.ID] {
			calendar.Items = append(calendar.Items, s.itemOfDraft(summarize(state)))
		}
	}

	calendar.Items = slices.DeleteFunc(calendar.Items, func(item CalendarItem) bool { return item.At.Before(from) || !item.At.Before(to) })
	for i, item := range calendar.Items {
		calendar.Items[i].At = item.At.Truncate(time.Second).In(xhs.Beijing)
	}
	slices.SortStableFunc(calendar.Items, func(a, b CalendarItem) int { return a.At.Compare(b.At) })
	return calendar, nil
}

// notesOfClient keeps the notes that come from an API client's own jobs or drafts.
func (s *Service) notesOfClient(ctx context.Context, clientID string, drafts []store.DraftState, notes []CalendarItem) []CalendarItem {
	isOwnPost := func(job xhs.Job) bool { return job.Action == writes.PostKind.Action && job.Terms.ClientID == clientID }
	kept := []CalendarItem{}
	for _, note := range notes {
		jobs, _ := s.Store.DoneJobsWithSubject(ctx, note.NoteID) // On an error, the note stays hidden.
		if slices.ContainsFunc(jobs, isOwnPost) {
			kept = append(kept, note)
		} else if i := slices.IndexFunc(drafts, func(d store.DraftState) bool { return d.ID == note.DraftID }); i >= 0 {
			// The client may have linked its draft to one of the user's private notes, so hide the note's title and review status.
			note.Title = drafts[i].Title
			if note.Status == string(xhs.Rejected) {
				note.Status = string(Posted)
			}
			kept = append(kept, note)
		}
	}
	return kept
}

// itemOfDraft returns the item for a draft that is not yet on the calendar as a job or a note.
// The item's time is zero if the draft does not belong on the calendar.
func (s *Service) itemOfDraft(d Summary) CalendarItem {
	userID, _ := s.Session.LastUser()
	item := CalendarItem{Status: string(d.Status), Title: d.Title, DraftID: d.ID, NoteID: d.NoteID}
	switch {
	case d.Status == Scheduled && (d.NoteID == "" || userID == ""):
		// The site will publish the note, but the note is not known, or a logout has hidden the saved notes.
		item.At = d.PublicAt
	case d.IsDiscarded || d.JobID != "":
		// Any other draft that has a job is shown only through that job or its note.
	case d.PostedAt.IsZero():
		item.At = d.PlannedAt
	case d.PublicAt.IsZero():
		// The draft is marked as posted by hand, but its note's time is not known.
		item.At = d.PostedAt
	}
	return item
}

// calendarOfNotes returns a calendar with the saved notes in a period, for the user who was last logged in.
func (s *Service) calendarOfNotes(ctx context.Context, drafts []store.DraftState, from, to time.Time) (Calendar, error) {
	calendar := Calendar{Items: []CalendarItem{}}
	saved := s.readings()
	notes, err := saved.NotesBetween(ctx, from, to)
	if err != nil {
		return calendar, err
	}
	draftIDs := draftIDsByNote(drafts)
	for _, note := range notes {
		item := CalendarItem{At: note.At, Status: string(Posted), Title: note.Title, NoteID: note.ID, DraftID: draftIDs[note.ID]}
		if note.Review == xhs.Rejected {
			item.Status = string(xhs.Rejected)
		} else if note.At.After(time.Now()) {
			item.Status = string(Scheduled)
		}
		calendar.Items = append(calendar.Items, item)
	}
	seenAt, err := saved.ListedAt(ctx)
	if !seenAt.IsZero() {
		calendar.SeenAt = seenAt.Truncate(time.Second).In(xhs.Beijing)
	}
	return calendar, err
}

// waitingPosts returns the posts whose jobs are pending or have an unknown outcome.
// A job that has no scheduled time is dated now if it is pending, and otherwise by its last update.
func (s *Service) waitingPosts(ctx context.Context, clientID string, drafts []store.DraftState) (items []CalendarItem, _ error) {
	jobs, err := s.Store.JobsWithStatus(ctx,
		xhs.StatusAwaitingApproval, xhs.StatusQueued, xhs.StatusRunning, xhs.StatusAwaitingUser, xhs.StatusUnknown)
	for _, job := range jobs {
		isOwnDraft := slices.ContainsFunc(drafts, func(d store.DraftState) bool { return d.ID == job.DraftID })
		isVisible := clientID == "" || job.Terms.ClientID == clientID || isOwnDraft
		if job.Action != writes.PostKind.Action || writes.IsDryRun(job) || !isVisible {
			continue
		}
		item := CalendarItem{At: job.ScheduledAt, Status: string(job.Status), Title: job.Summary, DraftID: job.DraftID, JobID: job.ID}
		if item.At.IsZero() && job.Status.Pending() {
			item.At = time.Now()
		} else if item.At.IsZero() {
			item.At = job.UpdatedAt
		}
		items = append(items, item)
	}
	return items, err
}

var daysFromToday = map[string]int{"today": 0, "今天": 0, "tomorrow": 1, "明天": 1, "yesterday": -1, "昨天": -1}

// ParseDay parses an argument that is a day, with or without a time. Without a time, it means the start of that day in Beijing.
func ParseDay(field, text string) (time.Time, error) {
	withDate := text
	for word, days := range daysFromToday {
		if clock, isRelative := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), word); isRelative {
			withDate = strings.TrimSpace(StartOfDay(time.Now()).AddDate(0, 0, days).Format(time.DateOnly) + " " + strings.TrimSpace(clock))
		}
	}
	at, err := post.ParseTime(withDate, time.Now())
	if err == nil && at.Year() < 2000 { // Such a year is a typing mistake. Other past days are allowed.
		err = messages.Errorf("is in the past")
	}
	if err != nil {
		example := time.Now().In(xhs.Beijing).Format(time.DateOnly)
		return at, xhs.Invalid(xhs.Problemf(field, "%.60q %v; write it as %s or %[3]s 19:00", text, err, example))
	}
	return at.Truncate(time.Minute).In(xhs.Beijing), nil
}

// StartOfDay returns the start of the day that contains at, in Beijing time.
func StartOfDay(at time.Time) time.Time {
	year, month, day := at.In(xhs.Beijing).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, xhs.Beijing)
}
