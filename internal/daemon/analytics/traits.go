package analytics

import (
	"cmp"
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/insights"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/creator"
)

// SaveTraits saves the types, topics and visibility of the user's notes.
func (s *Service) SaveTraits(ctx context.Context, traits map[string]xhs.NoteTraits) {
	s.saveOrLog(func(saved store.Readings) error { return saved.SaveTraits(context.WithoutCancel(ctx), traits) })
}

// fetchMissingVisibility finds out which notes are private, so that rankings can leave them out.
// The site's table of statistics does not say, so this reads the list of the user's notes,
// but only if a note of unknown visibility has enough views to be ranked.
func (s *Service) fetchMissingVisibility(ctx context.Context, saved store.Readings, notes []xhs.NoteReading) error {
	traits, err := saved.Traits(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	var oldest time.Time
	for _, note := range notes {
		needsVisibility := traits[note.ID].Visibility == "" && insights.HasEnoughViews(note.Figures) && !note.PostedAt.IsZero()
		if needsVisibility && (oldest.IsZero() || note.PostedAt.Before(oldest)) {
			oldest = note.PostedAt
		}
	}
	if oldest.IsZero() {
		return nil
	}
	return s.listNotesSince(ctx, oldest)
}

// listNotesSince reads the list of the user's notes until it reaches a note older than from.
// A report is still useful without the list, so most failures are only warnings.
func (s *Service) listNotesSince(ctx context.Context, from time.Time) error {
	reachesFarEnough := func(notesSoFar []xhs.OwnNote) bool {
		const isWholeList = false
		return xhs.FirstPageCoversFrom(notesSoFar, isWholeList).Before(from)
	}
	_, _, err := s.Notes.RecentNotes(ctx, reachesFarEnough)
	if err == nil || site.IsFatal(err) {
		return err
	}
	xhs.Warn(ctx, messages.New("The list of notes did not load, so private notes cannot be identified: %v.", xhs.AsError(err)))
	return nil
}

// SaveListed saves the titles and times of the user's notes, for the calendar.
func (s *Service) SaveListed(ctx context.Context, notes ...xhs.OwnNote) {
	s.saveOrLog(func(saved store.Readings) error { return saved.SaveListed(context.WithoutCancel(ctx), notes) })
}

// SaveFirstPage saves the first page of the user's note list. A saved note that belongs on that page, but is missing, is marked as gone.
func (s *Service) SaveFirstPage(ctx context.Context, notes []xhs.OwnNote, isComplete bool) {
	s.saveOrLog(func(saved store.Readings) error {
		return saved.SaveFirstPage(context.WithoutCancel(ctx), notes, isComplete)
	})
	if isComplete {
		s.MarkMissing(ctx, notes)
	}
	s.callOnListed(ctx, notes, isComplete)
}

// SaveWholeList takes the complete list of the user's notes, and marks any other saved note as gone.
// openedAt is when the list's first page was loaded; a note posted after that is not marked.
func (s *Service) SaveWholeList(ctx context.Context, notes []xhs.OwnNote, openedAt time.Time) {
	s.saveOrLog(func(saved store.Readings) error {
		return saved.SaveWholeList(context.WithoutCancel(ctx), notes, openedAt)
	})
}

func (s *Service) callOnListed(ctx context.Context, firstPage []xhs.OwnNote, isComplete bool) {
	if onListed := s.OnListed.Load(); onListed != nil {
		(*onListed)(ctx, xhs.FirstPageCoversFrom(firstPage, isComplete))
	}
}

// SaveTitle saves the new title of an edited note.
func (s *Service) SaveTitle(ctx context.Context, noteID, title string) {
	s.saveOrLog(func(saved store.Readings) error { return saved.SetTitle(context.WithoutCancel(ctx), noteID, title) })
}

// saveOrLog calls update with the user's saved statistics. A failure is only logged, since the work on the site has already succeeded.
func (s *Service) saveOrLog(update func(store.Readings) error) {
	saved, err := s.savedReadings()
	if err == nil {
		err = update(saved)
	}
	if err != nil {
		s.Log.Error("saving details of the user's notes", "error", err)
	}
}

// SavePosted saves a note that a job created, since the site's list shows a new note only after a delay, and without topics.
func (s *Service) SavePosted(ctx context.Context, note xhs.OwnNote, topics []string) {
	s.SaveTraits(ctx, map[string]xhs.NoteTraits{note.ID: {Type: note.Type, Topics: topics}})
	s.SaveListed(ctx, note)
}

// MarkMissing marks notes as gone if they have saved statistics, but are not in the complete list of the user's notes.
func (s *Service) MarkMissing(ctx context.Context, completeList []xhs.OwnNote) {
	listed := map[string]bool{}
	for _, note := range completeList {
		listed[note.ID] = true
	}
	s.updateGone(ctx, listed, func(store.Readings, xhs.NoteReading) bool { return true })
}

// markMissingFromTable is like MarkMissing for the first page of the statistics table. It considers only the period that the page covers.
func (s *Service) markMissingFromTable(ctx context.Context, table creator.NoteTable) {
	listed, from := map[string]bool{}, time.Now()
	for _, note := range table.Items {
		listed[note.ID] = true
		if !note.PostedAt.IsZero() && note.PostedAt.Before(from) {
			from = note.PostedAt
		}
	}
	if !table.HasMore && table.Posted != nil {
		from = table.Posted.From
	}
	s.updateGone(ctx, listed, func(saved store.Readings, note xhs.NoteReading) bool {
		if !note.PostedAt.After(from) {
			return false
		}
		// A note that is in review or rejected is missing from the table, but is not gone.
		mayBeUnpublished, err := saved.MayBeUnpublished(ctx, note.ID, note.ReadAt)
		return err == nil && !mayBeUnpublished
	})
}

// updateGone updates the Gone flag of the saved notes. It clears the flag of a listed note,
// and sets the flag of an unlisted note that should have been listed.
func (s *Service) updateGone(ctx context.Context, listed map[string]bool, shouldBeListed func(store.Readings, xhs.NoteReading) bool) {
	saved, err := s.savedReadings()
	if err != nil {
		return
	}
	notes, _ := saved.LatestNotes(ctx) // If this fails, the next listing marks the notes.
	traits := map[string]xhs.NoteTraits{}
	for _, note := range notes {
		if listed[note.ID] || shouldBeListed(saved, note) {
			traits[note.ID] = xhs.NoteTraits{Gone: !listed[note.ID]}
		}
	}
	s.SaveTraits(ctx, traits)
}

// SavedNotes returns the latest reading of each of the logged-in user's notes, newest note first.
// It omits notes that are known to be gone, and does not contact the site.
func (s *Service) SavedNotes(ctx context.Context) ([]insights.Note, error) {
	saved, err := s.savedReadings()
	if err != nil {
		return nil, err
	}
	traits, err := saved.Traits(ctx)
	if err != nil {
		return nil, err
	}
	// A note may have been renamed since its statistics were read.
	listed, err := saved.NotesBetween(ctx, time.Time{}, time.Now())
	if err != nil {
		return nil, err
	}
	titles := map[string]string{}
	for _, note := range listed {
		titles[note.ID] = note.Title
	}
	readings, err := saved.LatestNotes(ctx)
	notes := make([]insights.Note, len(readings))
	for i, reading := range readings {
		reading.Title = cmp.Or(titles[reading.ID], reading.Title)
		notes[i] = insights.Note{NoteReading: reading, NoteTraits: traits[reading.ID]}
	}
	return slices.DeleteFunc(notes, func(n insights.Note) bool { return n.Gone }), err
}
