package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

const wholeAccount = "account"

// Readings holds the saved statistics snapshots of one Xiaohongshu user.
type Readings struct {
	store  *Store
	userID string
}

func (s *Store) ReadingsOf(userID string) Readings { return Readings{s, userID} }

type readingRow struct {
	Subject string
	ReadAt  int64
	Reading any
}

func (r Readings) keep(ctx context.Context, rows ...readingRow) error {
	data, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	r.store.changed.Store(true)
	return r.store.exec(ctx, "keepReadings", r.userID, string(data))
}

func (r Readings) SaveAccount(ctx context.Context, reading xhs.AccountReading) error {
	return r.keep(ctx, readingRow{wholeAccount, reading.ReadAt.UnixMilli(), reading})
}

// SaveNotes saves snapshots of note statistics, and skips duplicates.
func (r Readings) SaveNotes(ctx context.Context, notes []xhs.NoteReading) error {
	rows := make([]readingRow, len(notes))
	for i, note := range notes {
		rows[i] = readingRow{note.ID, note.ReadAt.UnixMilli(), note}
	}
	return r.keep(ctx, rows...)
}

// AccountBefore returns the earlier snapshot that was taken closest to age before reading, or nil.
func (r Readings) AccountBefore(ctx context.Context, reading xhs.AccountReading, age time.Duration) (*xhs.AccountReading, error) {
	return earlierReading[xhs.AccountReading](ctx, r, wholeAccount, reading.ReadAt, age)
}

// NoteBefore is [Readings.AccountBefore] for a note.
func (r Readings) NoteBefore(ctx context.Context, note xhs.NoteReading, age time.Duration) (*xhs.NoteReading, error) {
	return earlierReading[xhs.NoteReading](ctx, r, note.ID, note.ReadAt, age)
}

// AccountSince returns the account's snapshots from the given time on, oldest first.
func (r Readings) AccountSince(ctx context.Context, from time.Time) ([]xhs.AccountReading, error) {
	return selectReadings[xhs.AccountReading](ctx, r, "readingsSince", wholeAccount, from.UnixMilli())
}

// LatestNotes returns the latest snapshot of each note, newest note first.
func (r Readings) LatestNotes(ctx context.Context) ([]xhs.NoteReading, error) {
	return selectReadings[xhs.NoteReading](ctx, r, "latestReadings", wholeAccount)
}

func earlierReading[T any](ctx context.Context, r Readings, subject string, at time.Time, age time.Duration) (*T, error) {
	found, err := selectReadings[T](ctx, r, "earlierReading", subject, at.UnixMilli(), at.Add(-age).UnixMilli())
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

func selectReadings[T any](ctx context.Context, r Readings, name string, args ...any) ([]T, error) {
	return selectRows(ctx, r.store, func(rows *sql.Rows) (reading T, _ error) {
		var data []byte
		if err := rows.Scan(&data); err != nil {
			return reading, err
		}
		err := json.Unmarshal(data, &reading)
		return reading, err
	}, query(name), append([]any{r.userID}, args...)...)
}

// SaveTraits records the traits of notes, keyed by note id. An omitted type or topic list keeps its saved value.
func (r Readings) SaveTraits(ctx context.Context, traits map[string]xhs.Traits) error {
	_, err := r.store.change(ctx, "keepTraits", r.userID, database.JSON(traits))
	return err
}

// Traits returns the known traits of the notes. It combines the saved traits with the jobs that deleted notes.
func (r Readings) Traits(ctx context.Context) (traits map[string]xhs.Traits, err error) {
	err = r.store.scanJSON(ctx, "traits", &traits, r.userID)
	return traits, err
}
