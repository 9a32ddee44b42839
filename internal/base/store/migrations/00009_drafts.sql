-- +goose Up
-- What lists need to know of each draft's latest revision. A time is 0 if it is not set.
CREATE TABLE drafts (
    seq        INTEGER PRIMARY KEY,
    id         TEXT    NOT NULL UNIQUE,
    client_id  TEXT    NOT NULL,           -- the API client that made it; empty for the user's own
    revision   INTEGER NOT NULL,
    title      TEXT    NOT NULL,
    planned_at INTEGER NOT NULL,
    posted_at  INTEGER NOT NULL,           -- when it was marked as posted by hand
    note_id    TEXT    NOT NULL,           -- the note that was posted by hand, if it is known
    discarded  INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    text_bytes INTEGER NOT NULL,           -- the size of all its revisions
    feedback   TEXT    NOT NULL,
    handoff    TEXT    NOT NULL DEFAULT '{}' -- JSON: how the user was given it to post by hand
) STRICT;

CREATE TABLE draft_revisions (
    draft_id TEXT    NOT NULL,
    revision INTEGER NOT NULL,
    call_id  TEXT    NOT NULL,
    document TEXT    NOT NULL, -- JSON
    PRIMARY KEY (draft_id, revision)
) STRICT;

CREATE INDEX draft_revisions_by_call ON draft_revisions (call_id);

-- The files in the folder of draft media that any revision of a draft uses.
CREATE TABLE draft_files (
    draft_id TEXT    NOT NULL,
    name     TEXT    NOT NULL,
    size     INTEGER NOT NULL,
    PRIMARY KEY (draft_id, name)
) STRICT, WITHOUT ROWID;

ALTER TABLE jobs ADD COLUMN draft_id TEXT NOT NULL DEFAULT ''; -- the draft that it publishes
CREATE INDEX jobs_by_draft ON jobs (draft_id);

-- The ids of the notes and comments that jobs have deleted.
CREATE VIEW deleted AS SELECT subject AS id FROM jobs WHERE removes AND +status = 'done' AND subject != '';

-- The jobs that have published a draft, or may yet do so, unless their note has been deleted.
CREATE VIEW draft_jobs AS
SELECT * FROM jobs
WHERE +status NOT IN ('failed', 'refused', 'cancelled') AND NOT EXISTS (SELECT 1 FROM deleted WHERE deleted.id = jobs.subject);

-- What the calendar shows of a note.
ALTER TABLE own_notes ADD COLUMN title TEXT NOT NULL DEFAULT '';
ALTER TABLE own_notes ADD COLUMN public_at INTEGER NOT NULL DEFAULT 0; -- when it was posted, or is scheduled for
ALTER TABLE own_notes ADD COLUMN review TEXT NOT NULL DEFAULT '';      -- empty until the site has listed it
ALTER TABLE own_notes ADD COLUMN known_at INTEGER NOT NULL DEFAULT 0;  -- when it was last listed, or else when a job posted it
ALTER TABLE own_notes ADD COLUMN counts TEXT NOT NULL DEFAULT '{}';    -- JSON: the figures that the list last showed
CREATE INDEX own_notes_by_time ON own_notes (user_id, public_at);

UPDATE own_notes SET title = jobs.summary, public_at = max(jobs.updated_at, jobs.scheduled_at), known_at = jobs.updated_at
FROM jobs WHERE jobs.action = 'post' AND jobs.status = 'done' AND jobs.subject = own_notes.id AND jobs.user_id = own_notes.user_id;
