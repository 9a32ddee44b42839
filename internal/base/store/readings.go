package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// A reading's subject says what the statistics are about. It is a note's id, or wholeAccount.
const wholeAccount = "account"

// Readings holds what is known about one Xiaohongshu account: its statistics at various times ("readings"), and its list of notes.
type Readings struct {
	store  *Store
	userID string
}

func (s *Store) ReadingsOf(userID string) Readings { return Readings{store: s, userID: userID} }

type readingRow struct {
	Subject string
	ReadAt  int64
	Reading any
}

func (r Readings) save(ctx context.Context, rows ...readingRow) error {
	data, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	r.store.backupIsStale.Store(true)
	return r.store.exec(ctx, "saveReadings", r.userID, string(data))
}

func (r Readings) SaveAccount(ctx context.Context, reading xhs.AccountReading) error {
	return r.save(ctx, readingRow{Subject: wholeAccount, ReadAt: reading.ReadAt.UnixMilli(), Reading: reading})
}

// SaveNotes saves readings of note statistics, and skips duplicates.
func (r Readings) SaveNotes(ctx context.Context, notes []xhs.NoteReading) error {
	rows := make([]readingRow, len(notes))
	for i, note := range notes {
		rows[i] = readingRow{Subject: note.ID, ReadAt: note.ReadAt.UnixMilli(), Reading: note}
	}
	return r.save(ctx, rows...)
}

// AccountBefore returns the reading from about age before the given reading. It picks the nearest of all earlier readings, or nil.
func (r Readings) AccountBefore(ctx context.Context, reading xhs.AccountReading, age time.Duration) (*xhs.AccountReading, error) {
	return earlierReading(ctx, r, decodeAccount, wholeAccount, reading.ReadAt, age)
}

// NoteBefore is [Readings.AccountBefore] for a note.
func (r Readings) NoteBefore(ctx context.Context, note xhs.NoteReading, age time.Duration) (*xhs.NoteReading, error) {
	return earlierReading(ctx, r, decodeNote, note.ID, note.ReadAt, age)
}

// AccountSince returns the account's readings from the given time on, oldest first.
func (r Readings) AccountSince(ctx context.Context, from time.Time) ([]xhs.AccountReading, error) {
	return selectReadings(ctx, r, "readingsSince", decodeAccount, wholeAccount, from.UnixMilli())
}

// LatestNotes returns the latest reading of each note, newest note first.
func (r Readings) LatestNotes(ctx context.Context) ([]xhs.NoteReading, error) {
	return selectReadings(ctx, r, "latestReadings", decodeNote, wholeAccount) // The query excludes this subject.
}

// A decoder parses a stored reading. It fills in the click rate both as a percentage and as a fraction, since old readings lack one form.
type decoder[T any] func(data []byte) (T, error)

func decodeNote(data []byte) (note xhs.NoteReading, err error) {
	err = json.Unmarshal(data, &note)
	note.Figures = note.WithClickRate()
	return note, err
}

func decodeAccount(data []byte) (account xhs.AccountReading, err error) {
	err = json.Unmarshal(data, &account)
	for days, period := range account.Periods {
		period.Figures = period.WithClickRate()
		for i, day := range period.Daily {
			period.Daily[i].Figures = day.WithClickRate()
		}
		account.Periods[days] = period
	}
	return account, err
}

func earlierReading[T any](
	ctx context.Context, r Readings, decode decoder[T], subject string, at time.Time, age time.Duration,
) (*T, error) {
	found, err := selectReadings(ctx, r, "earlierReading", decode, subject, at.UnixMilli(), at.Add(-age).UnixMilli())
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

func selectReadings[T any](ctx context.Context, r Readings, name string, decode decoder[T], args ...any) ([]T, error) {
	return selectRows(ctx, r.store, func(rows *sql.Rows) (reading T, _ error) {
		var data []byte
		if err := rows.Scan(&data); err != nil {
			return reading, err
		}
		return decode(data)
	}, query(name), append([]any{r.userID}, args...)...)
}

// SaveTraits records the traits of notes, keyed by note id. An omitted type, topic list or visibility keeps its saved value.
func (r Readings) SaveTraits(ctx context.Context, traits map[string]xhs.NoteTraits) error {
	_, err := r.store.execAndMarkStale(ctx, "saveTraits", r.userID, database.JSON(traits), time.Now().UnixMilli())
	return err
}

// Traits returns the known traits of the notes, including any deletion or change of visibility by a job.
func (r Readings) Traits(ctx context.Context) (traits map[string]xhs.NoteTraits, err error) {
	err = r.store.scanJSON(ctx, "traits", &traits, r.userID)
	return traits, err
}
