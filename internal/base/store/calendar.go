package store

import (
	"context"
	"database/sql"
	"math"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// DatedNote is what the calendar shows of one of the user's notes.
type DatedNote struct {
	ID, Title string
	// At is when the note was posted, or is scheduled for.
	At time.Time
	// Review is empty until the site has listed the note.
	Review xhs.ReviewStatus
}

// NoteFigures holds a note's latest statistics.
type NoteFigures struct {
	xhs.Figures
	ReadAt time.Time `json:"readAt,omitzero"`
}

// FiguresOf returns a note's latest statistics, or nil if none have been read.
func (r Readings) FiguresOf(ctx context.Context, noteID string) (*NoteFigures, error) {
	var figures NoteFigures
	if err := r.store.scanJSON(ctx, "figuresOfNote", &figures, r.userID, noteID); err != nil || figures.ReadAt.IsZero() {
		return nil, err
	}
	figures.Figures = figures.WithClickRate()
	figures.ReadAt = figures.ReadAt.Truncate(time.Second).In(xhs.Beijing)
	return &figures, nil
}

// listedRows encodes notes as a JSON array, for the queries saveListed and markUnlisted.
func listedRows(notes []xhs.OwnNote) string {
	type row struct {
		ID, Title string
		At        int64
		Review    xhs.ReviewStatus
		Counts    NoteFigures
	}
	rows := make([]row, len(notes))
	for i, note := range notes {
		rows[i] = row{ID: note.ID, Title: note.Title, At: max(milliseconds(note.Time), milliseconds(note.ScheduledAt)), Review: note.Review}
		counts := xhs.Figures{Views: note.Views, Likes: note.Likes, Collects: note.Collects, Comments: note.Comments, Shares: note.Shares}
		if counts != (xhs.Figures{}) {
			rows[i].Counts = NoteFigures{Figures: counts, ReadAt: time.Now().In(xhs.Beijing)}
		}
	}
	return database.JSON(rows)
}

// SaveListed records the titles, times, review states and counts of the user's notes.
func (r Readings) SaveListed(ctx context.Context, notes []xhs.OwnNote) error {
	return r.store.exec(ctx, "saveListed", r.userID, listedRows(notes), time.Now().UnixMilli())
}

func (r Readings) listedAtKey() Key[time.Time] { return Key[time.Time]("notes listed " + r.userID) }

// SaveFirstPage records that the first page of the user's notes was read. A saved note that should be on that page but is missing
// is marked as gone. A note that a job has just posted is not marked, since the site may not list it yet.
func (r Readings) SaveFirstPage(ctx context.Context, notes []xhs.OwnNote, isOnlyPage bool) error {
	now := time.Now()
	from, to := milliseconds(xhs.FirstPageCoversFrom(notes, isOnlyPage)), int64(math.MaxInt64)
	if !isOnlyPage {
		to = now.UnixMilli() // Leave notes with a future time alone, since a scheduled note may be on a later page.
	}
	return r.markUnlisted(ctx, notes, from, to, now)
}

// SaveWholeList is like [Readings.SaveFirstPage], for a list that was opened at openedAt and has since been read to its end.
func (r Readings) SaveWholeList(ctx context.Context, notes []xhs.OwnNote, openedAt time.Time) error {
	return r.markUnlisted(ctx, notes, 0, math.MaxInt64, openedAt)
}

// markUnlisted marks a saved note as gone if it is dated between from and to (in Unix milliseconds) but is not among notes.
// It spares a note that the site has never listed, if that note was saved too recently to be in a list opened at openedAt.
func (r Readings) markUnlisted(ctx context.Context, notes []xhs.OwnNote, from, to int64, openedAt time.Time) error {
	savedBefore := openedAt.Add(-xhs.MaxListingDelay).UnixMilli()
	if err := r.store.exec(ctx, "markUnlisted", r.userID, listedRows(notes), from, to, savedBefore); err != nil {
		return err
	}
	return r.listedAtKey().Set(ctx, r.store, openedAt)
}

// ListedAt returns when the list of the user's notes, or at least its first page, was last read. The time is zero if it never was.
func (r Readings) ListedAt(ctx context.Context) (time.Time, error) {
	return r.listedAtKey().Get(ctx, r.store)
}

// MayBeUnpublished reports whether a note was last listed as not published, or a job has edited it since the given time.
func (r Readings) MayBeUnpublished(ctx context.Context, noteID string, since time.Time) (mayBe bool, err error) {
	err = r.store.db.QueryRowContext(ctx, query("mayBeUnpublished"), r.userID, noteID, since.UnixMilli()).Scan(&mayBe)
	return mayBe, r.store.explain(err)
}

func (r Readings) SetTitle(ctx context.Context, noteID, title string) error {
	return r.store.exec(ctx, "setNoteTitle", r.userID, noteID, title)
}

// NotesBetween returns the notes of a period in time order, except those that are known to be gone.
func (r Readings) NotesBetween(ctx context.Context, from, to time.Time) ([]DatedNote, error) {
	start := max(1, from.UnixMilli()) // Skip undated notes, whose time is 0.
	return selectRows(ctx, r.store, scanDatedNote, query("notesBetween"), r.userID, start, to.UnixMilli())
}

func scanDatedNote(rows *sql.Rows) (note DatedNote, _ error) {
	var at int64
	err := rows.Scan(&note.ID, &note.Title, &at, &note.Review)
	note.At = xhs.TimeOfMillis(at)
	return note, err
}
