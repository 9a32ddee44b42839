package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// SaveJob adds or updates jobs in one transaction. It returns once they are on disk.
func (s *Store) SaveJob(ctx context.Context, jobs ...xhs.Job) error {
	save, err := s.prepareCached(ctx, query("saveJob"))
	if err != nil {
		return err
	}
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		for _, job := range jobs {
			values, err := jobColumns(job)
			if err != nil {
				return err
			}
			if _, err := tx.StmtContext(ctx, save).ExecContext(ctx, values...); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return s.explain(err)
	}
	s.backupIsStale.Store(true)
	for _, job := range jobs {
		if job.Intent != nil && job.Status.Pending() {
			// This job is about to be submitted. Record its id in a separate file too, so that [Store.checkLastSubmit]
			// can detect a database that has lost the job. One job is enough for that.
			return s.path.recordSubmit(job.ID)
		}
	}
	return nil
}

// prepareCached returns a cached prepared statement, since compiling takes longer than running.
// Closing the database frees the statements.
func (s *Store) prepareCached(ctx context.Context, text string) (*sql.Stmt, error) {
	if statement, known := s.statements.Load(text); known {
		return statement.(*sql.Stmt), nil
	}
	statement, err := s.db.PrepareContext(ctx, text)
	if err == nil {
		s.statements.Store(text, statement)
	}
	return statement, s.explain(err)
}

func jobColumns(j xhs.Job) ([]any, error) {
	var errs []error
	encode := func(value any) string {
		data, err := xhs.EncodeJSON(value)
		errs = append(errs, err)
		return string(data)
	}
	values := []any{
		j.ID, j.Action, j.UserID, j.Fingerprint, j.CallID, j.Client, j.Summary, encode(j.Request), j.Status, j.Step.String(),
		encode(j.Intent), j.Subject, encode(j.Result), encode(j.Failure), encode(j.Warnings), encode(j.Terms),
		j.CreatedAt.UnixMilli(), j.UpdatedAt.UnixMilli(), j.Target, j.ReplyTo, j.Removes, milliseconds(j.ScheduledAt),
		j.DraftID,
	}
	return values, errors.Join(errs...)
}

// jobs selects jobs with a named WHERE clause from queries/jobs.sql.
func (s *Store) jobs(ctx context.Context, clause string, args ...any) ([]xhs.Job, error) {
	return selectRows(ctx, s, scanJob, query("selectJobs")+query(clause), args...)
}

func scanJob(rows *sql.Rows) (j xhs.Job, _ error) {
	var (
		request, step, intent, result, failure, warnings, terms []byte
		created, updated, scheduled                             int64
	)
	err := rows.Scan(&j.ID, &j.Action, &j.UserID, &j.Fingerprint, &j.CallID, &j.Client, &j.Summary, &request,
		&j.Status, &step, &intent, &j.Subject, &result, &failure, &warnings, &terms, &created, &updated,
		&j.Target, &j.ReplyTo, &j.Removes, &scheduled, &j.DraftID)
	if err != nil {
		return j, err
	}
	j.Step = messages.Untranslated(string(step))
	j.Request, j.Result = request, result
	j.CreatedAt, j.UpdatedAt, j.ScheduledAt = time.UnixMilli(created), time.UnixMilli(updated), xhs.TimeOfMillis(scheduled)
	err = errors.Join(json.Unmarshal(intent, &j.Intent), json.Unmarshal(failure, &j.Failure),
		json.Unmarshal(warnings, &j.Warnings), json.Unmarshal(terms, &j.Terms))
	return j, err
}

func (s *Store) firstJob(ctx context.Context, clause, key string) (xhs.Job, bool, error) {
	if key == "" {
		return xhs.Job{}, false, nil
	}
	jobs, err := s.jobs(ctx, clause, key)
	if len(jobs) == 0 {
		return xhs.Job{}, false, err
	}
	return jobs[0], true, nil
}

func (s *Store) Job(ctx context.Context, id string) (xhs.Job, bool, error) {
	return s.firstJob(ctx, "byID", id)
}

func (s *Store) JobOfCall(ctx context.Context, callID string) (xhs.Job, bool, error) {
	return s.firstJob(ctx, "byCall", callID)
}

// JobsWithFingerprint returns the jobs with this fingerprint that have, or may yet have, an effect. The newest is first.
func (s *Store) JobsWithFingerprint(ctx context.Context, fingerprint string) ([]xhs.Job, error) {
	return s.jobs(ctx, "byFingerprint", fingerprint)
}

// JobsOnNote returns the jobs that have, or may yet have, an effect on a note, in the order of their last changes.
func (s *Store) JobsOnNote(ctx context.Context, noteID string) ([]xhs.Job, error) {
	if noteID == "" {
		return nil, nil
	}
	return s.jobs(ctx, "onNote", noteID)
}

// JobsSentSince returns a user's jobs of one kind that were sent, or may have been sent.
// It returns only jobs that were updated after the given time, or are scheduled after it.
func (s *Store) JobsSentSince(ctx context.Context, action xhs.Action, userID string, since time.Time) ([]xhs.Job, error) {
	return s.jobs(ctx, "sentSince", action, userID, since.UnixMilli())
}

// JobsOfDraft returns the jobs that have published a draft, or may yet do so, unless their note has been deleted. The oldest is first.
func (s *Store) JobsOfDraft(ctx context.Context, draftID string) ([]xhs.Job, error) {
	return s.jobs(ctx, "ofDraft", draftID)
}

// LastJobOfDraft returns the newest job that was to publish a draft, however it ended.
func (s *Store) LastJobOfDraft(ctx context.Context, draftID string) (xhs.Job, bool, error) {
	return s.firstJob(ctx, "lastOfDraft", draftID)
}

// ReplyJobsOnUnansweredNotes returns a user's reply jobs on the notes that have a comment waiting in the inbox, oldest first.
func (s *Store) ReplyJobsOnUnansweredNotes(ctx context.Context, userID string) ([]xhs.Job, error) {
	return s.jobs(ctx, "repliesToInbox", userID)
}

// DoneJobsWithSubject returns the successful jobs that created, changed or deleted a note or comment, in the order in which they ended.
func (s *Store) DoneJobsWithSubject(ctx context.Context, subject string) ([]xhs.Job, error) {
	return s.jobs(ctx, "bySubject", subject)
}

// JobsWithStatus returns the jobs with any of the statuses, oldest first.
func (s *Store) JobsWithStatus(ctx context.Context, statuses ...xhs.Status) ([]xhs.Job, error) {
	return s.jobs(ctx, "withStatus", database.JSON(statuses))
}

// PostsAndDeletionsSince returns a user's successful jobs that posted or deleted a note since a time, in the order in which they ended.
func (s *Store) PostsAndDeletionsSince(ctx context.Context, userID string, since time.Time) ([]xhs.Job, error) {
	return s.jobs(ctx, "postsAndDeletionsSince", userID, since.UnixMilli())
}

// RecentJobs returns jobs newest first, starting after the cursor's job. With a clientID it returns only that API client's jobs.
func (s *Store) RecentJobs(ctx context.Context, clientID string, pageRequest xhs.PageRequest) (xhs.Page[xhs.Job], error) {
	jobs, err := s.jobs(ctx, "recent", pageRequest.Cursor, clientID, pageRequest.Limit+1) // One extra job shows whether more exist.
	page := xhs.Page[xhs.Job]{Items: jobs, HasMore: len(jobs) > pageRequest.Limit}
	if page.HasMore {
		page.Items = jobs[:pageRequest.Limit]
		page.NextCursor = jobs[pageRequest.Limit-1].ID
	}
	return page, err
}

// HandledIDs returns the ids of the notes and comments that the user's jobs have deleted, and of the comments that they replied to.
// A reply that was later removed does not count.
func (s *Store) HandledIDs(ctx context.Context, userID string) (ids map[string]bool, err error) {
	err = s.scanJSON(ctx, "handledIDs", &ids, userID)
	return ids, err
}

// NoteChangedSince reports whether a job may have changed the note since the given time.
func (s *Store) NoteChangedSince(ctx context.Context, id string, since time.Time) (changed bool, err error) {
	err = s.db.QueryRowContext(ctx, query("noteChangedSince"), id, since.UnixMilli()).Scan(&changed)
	return changed, s.explain(err)
}

// WasArticle reports whether a job posted the note as a long article.
func (s *Store) WasArticle(ctx context.Context, noteID string) (wasArticle bool, err error) {
	err = s.db.QueryRowContext(ctx, query("wasArticle"), noteID).Scan(&wasArticle)
	return wasArticle, s.explain(err)
}
