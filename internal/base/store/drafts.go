package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// DraftSummary holds the fields of a draft's revision that a list of drafts shows.
type DraftSummary struct {
	ID string
	// ClientID is the API client that made the draft. It is empty for the user's own drafts.
	ClientID  string
	Revision  int
	Title     string
	PlannedAt time.Time
	// PostedAt is when the draft was marked as posted by hand.
	PostedAt time.Time
	// NoteID is the note that was made from the draft, if it is known.
	NoteID      string
	IsDiscarded bool
	// Feedback is what the user asks the assistant to change.
	Feedback  string
	UpdatedAt time.Time
}

// DraftState is a draft's summary, plus the facts that belong to no revision.
type DraftState struct {
	DraftSummary
	CreatedAt time.Time
	Handoff   Handoff
	// PublicAt is when the site publishes the draft's note, if that is known.
	PublicAt time.Time
	// JobID and JobStatus describe the job that has published the draft, or may yet do so.
	JobID     string
	JobStatus xhs.Status
}

// Revision is one version of a draft.
type Revision struct {
	DraftSummary
	// CallID is the call that made the revision. It lets a retry of that call be recognised. See [Store.DraftOfCall].
	CallID   string
	Document json.RawMessage
	// Files maps the name of each file in the revision to its size.
	Files map[string]int64
}

// SaveRevision adds a revision, and fails if the draft already has one with that number. It returns once the revision is on disk.
func (s *Store) SaveRevision(ctx context.Context, r Revision) error {
	err := database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, query("saveRevision"), r.ID, r.Revision, r.CallID, string(r.Document)); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, query("saveDraftFiles"), r.ID, database.JSON(r.Files)); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, query("completeJobOfDraft"), r.ID, r.NoteID); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, query("saveDraft"), r.ID, r.ClientID, r.Revision, r.Title, milliseconds(r.PlannedAt),
			milliseconds(r.PostedAt), r.NoteID, r.IsDiscarded, r.UpdatedAt.UnixMilli(), len(r.Document), r.Feedback)
		return err
	})
	s.backupIsStale.Store(true)
	return s.explain(err)
}

func scanDraft(rows *sql.Rows) (d DraftState, _ error) {
	var (
		planned, updated, created, posted, public, scheduled int64
		jobNoteID                                            string
		handoff                                              []byte
	)
	err := rows.Scan(&d.ID, &d.ClientID, &d.Revision, &d.Title, &planned, &d.IsDiscarded, &updated, &created, &d.Feedback, &handoff,
		&posted, &d.NoteID, &public, &d.JobID, &d.JobStatus, &jobNoteID, &scheduled)
	if err == nil {
		err = json.Unmarshal(handoff, &d.Handoff)
	}
	d.PlannedAt, d.UpdatedAt, d.CreatedAt = xhs.TimeOfMillis(planned), xhs.TimeOfMillis(updated), xhs.TimeOfMillis(created)
	d.PostedAt, d.PublicAt = xhs.TimeOfMillis(posted), xhs.TimeOfMillis(public)
	isLinkedByHand := posted != 0 && d.NoteID != ""
	if !isLinkedByHand { // The draft's note, if any, is the note that its job posted.
		d.NoteID, d.PublicAt = jobNoteID, xhs.TimeOfMillis(scheduled)
	}
	return d, err
}

func (s *Store) Draft(ctx context.Context, id string) (_ DraftState, found bool, _ error) {
	drafts, err := selectRows(ctx, s, scanDraft, query("selectDrafts")+query("draftByID"), id)
	if len(drafts) == 0 {
		return DraftState{}, false, err
	}
	return drafts[0], true, nil
}

// Drafts returns the drafts of one API client, or all drafts if clientID is empty. The newest is first.
func (s *Store) Drafts(ctx context.Context, clientID string) ([]DraftState, error) {
	return selectRows(ctx, s, scanDraft, query("selectDrafts")+query("draftsOfClient"), clientID)
}

func (s *Store) ReadRevision(ctx context.Context, id string, revision int, into any) (found bool, _ error) {
	err := s.scanJSON(ctx, "revision", into, id, revision)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// DraftOfCall returns the id of the draft that a call has saved, or "".
func (s *Store) DraftOfCall(ctx context.Context, callID string) (string, error) {
	var ids []string
	if err := s.scanJSON(ctx, "draftOfCall", &ids, callID); err != nil || len(ids) == 0 {
		return "", err
	}
	return ids[0], nil
}

// DraftUsage is the number of drafts, and the size of the text of all their revisions.
type DraftUsage struct{ Count, Bytes int64 }

func (s *Store) DraftUsage(ctx context.Context) (usage DraftUsage, err error) {
	err = s.scanJSON(ctx, "draftTextUsage", &usage)
	return usage, err
}

// DraftFiles maps the name of each file in any draft to its size.
func (s *Store) DraftFiles(ctx context.Context) (sizes map[string]int64, err error) {
	err = s.scanJSON(ctx, "draftFiles", &sizes)
	return sizes, err
}

// EmptyBin erases the discarded drafts with all their revisions, and returns the number of drafts erased.
func (s *Store) EmptyBin(ctx context.Context) (count int, _ error) {
	err := database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, query("emptyBin"))
		if err == nil {
			rows, _ := result.RowsAffected() // SQLite never fails here.
			count = int(rows)
		}
		return err
	})
	if err != nil {
		return 0, s.explain(err)
	}
	return count, s.eraseDeleted(ctx)
}
