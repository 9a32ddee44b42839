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

// Handoff records how the user was given a draft to post by hand. Its JSON is stored.
type Handoff struct {
	// FirstAt is when a link or a folder was first made. Titles are those that the draft had each time.
	FirstAt time.Time `json:"firstAt,omitzero"`
	Titles  []string  `json:"titles,omitempty"`
	// IsSent is set once there has been a phone link. OpenedAt is when one was last opened.
	IsSent   bool      `json:"sent,omitempty"`
	OpenedAt time.Time `json:"openedAt,omitzero"`
}

func (s *Store) ChangeHandoff(ctx context.Context, draftID string, change func(*Handoff)) error {
	s.changed.Store(true)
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

// HandedOffDrafts returns the drafts that the user was given to post by hand, or says that they have posted.
func (s *Store) HandedOffDrafts(ctx context.Context) ([]DraftState, error) {
	return selectRows(ctx, s, scanDraft, query("selectDrafts")+query("draftsTakenByHand"))
}

// PostableFrom returns the earliest time at which the user can have posted the draft by hand. Note ids have whole seconds.
func (d DraftState) PostableFrom() time.Time {
	if d.Handoff.FirstAt.IsZero() {
		return d.CreatedAt.Truncate(time.Second)
	}
	return d.Handoff.FirstAt.Truncate(time.Second)
}

// MayMatch reports whether a note may be this draft, posted by hand. It must have one of the draft's titles, and be new enough.
func (d DraftState) MayMatch(note DatedNote) bool {
	made, _ := xhs.IDTime(note.ID)
	hasTitle := func(title string) bool {
		return note.Title != "" && slices.Equal(strings.Fields(title), strings.Fields(note.Title))
	}
	return !made.Before(d.PostableFrom()) && (hasTitle(d.Title) || slices.ContainsFunc(d.Handoff.Titles, hasTitle))
}

// UnlinkedNotes returns the notes posted since a time that belong to no job or draft.
func (r Readings) UnlinkedNotes(ctx context.Context, since time.Time) ([]DatedNote, error) {
	// A listed time is rounded down to the minute.
	return selectRows(ctx, r.store, scanDatedNote, query("unclaimedNotes"), r.userID, since.Add(-time.Minute).UnixMilli())
}
