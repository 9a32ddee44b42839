package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// Handoff records how the user was given a draft to post by hand. It is stored as JSON, so the JSON names must not change.
type Handoff struct {
	// FirstAt is when the draft was first given as a link for the phone, or as a folder.
	FirstAt time.Time `json:"firstAt,omitzero"`
	// Titles holds the draft's title at each handoff.
	Titles []string `json:"titles,omitempty"`
	// IsSent is set once a phone link has been made.
	IsSent bool `json:"sent,omitempty"`
	// OpenedAt is when a phone link was last opened.
	OpenedAt time.Time `json:"openedAt,omitzero"`
	// UnlinkedNoteIDs holds the notes that the user has unlinked from the draft. They are not linked to it automatically again.
	UnlinkedNoteIDs []string `json:"unlinked,omitempty"`
}

func (s *Store) ChangeHandoff(ctx context.Context, draftID string, change func(*Handoff)) error {
	s.backupIsStale.Store(true)
	return s.explain(database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		var h Handoff
		if err := database.ScanJSON(tx.QueryRowContext(ctx, query("handoff"), draftID), &h); err != nil {
			return err
		}
		change(&h)
		_, err := tx.ExecContext(ctx, query("setHandoff"), draftID, database.JSON(h))
		return err
	}))
}

// HandedOffDrafts returns the drafts that were given to the user to post by hand, and those that are marked as posted by hand.
func (s *Store) HandedOffDrafts(ctx context.Context) ([]DraftState, error) {
	return selectRows(ctx, s, scanDraft, query("selectDrafts")+query("handedOffDrafts"))
}

// PostableFrom returns when the user was first given the draft to post by hand, or else when the draft was created.
// The time is rounded down to a second, for comparison with the whole seconds in a note's id.
func (d DraftState) PostableFrom() time.Time {
	if d.Handoff.FirstAt.IsZero() {
		return d.CreatedAt.Truncate(time.Second)
	}
	return d.Handoff.FirstAt.Truncate(time.Second)
}

// Predates reports whether the draft existed when a note was created. The user may have copied the draft before any handoff.
func (d DraftState) Predates(noteID string) bool {
	createdAt, _ := xhs.IDTime(noteID)
	return !createdAt.Before(d.CreatedAt.Truncate(time.Second))
}

// MayMatch reports whether a note may be this draft, posted by hand.
// The note must have the draft's current title or its title at a handoff, and must not be older than the draft.
func (d DraftState) MayMatch(note DatedNote) bool {
	isNoteTitle := func(title string) bool {
		return note.Title != "" && slices.Equal(strings.Fields(title), strings.Fields(note.Title))
	}
	return d.Predates(note.ID) && (isNoteTitle(d.Title) || slices.ContainsFunc(d.Handoff.Titles, isNoteTitle))
}

// UnlinkedNotes returns the notes that belong to no job or draft, from the given time on.
func (r Readings) UnlinkedNotes(ctx context.Context, since time.Time) ([]DatedNote, error) {
	// The site's list rounds times down to the minute, so start one minute earlier.
	return selectRows(ctx, r.store, scanDatedNote, query("unlinkedNotes"), r.userID, since.Add(-time.Minute).UnixMilli())
}
