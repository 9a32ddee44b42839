-- name: saveDraft
INSERT INTO drafts (id, client_id, revision, title, planned_at, posted_at, note_id, discarded, updated_at, text_bytes, feedback, created_at)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?9)
ON CONFLICT (id) DO UPDATE SET
    revision = excluded.revision, title = excluded.title, planned_at = excluded.planned_at, posted_at = excluded.posted_at,
    note_id = excluded.note_id, discarded = excluded.discarded, updated_at = excluded.updated_at,
    feedback = excluded.feedback, text_bytes = text_bytes + excluded.text_bytes;

-- name: saveRevision
INSERT INTO draft_revisions (draft_id, revision, call_id, document) VALUES (?, ?, ?, ?);

-- name: saveDraftFiles
INSERT OR IGNORE INTO draft_files (draft_id, name, size) SELECT ?1, key, value FROM json_each(?2);

-- name: completeJobOfDraft
-- A job's result lacks its note's id if the user confirmed the job without one.
-- Such a job follows the draft's link to a note, which the user may set, correct or clear, until that note is deleted.
UPDATE jobs SET subject = ?2
WHERE draft_id = ?1 AND +status = 'done' AND NOT EXISTS (SELECT 1 FROM deleted WHERE deleted.id = jobs.subject)
  AND (+subject = '' OR +subject = (SELECT note_id FROM drafts WHERE id = ?1) AND result ->> 'noteId' IS NULL);

-- name: selectDrafts
-- A draft no longer counts as posted by hand once its note is deleted.
-- If it was marked as posted without a note, and a job later turned out to have posted it, then its note is that job's.
-- If a draft has several jobs, prefer a job that has been sent ("witness" holds its intent) to a job that still waits.
SELECT d.id, d.client_id, d.revision, d.title, d.planned_at, d.discarded, d.updated_at, d.created_at, d.feedback, d.handoff,
       iif(EXISTS (SELECT 1 FROM deleted WHERE deleted.id = d.note_id)
           OR d.note_id = '' AND EXISTS (SELECT 1 FROM jobs WHERE draft_id = d.id AND +status = 'done' AND +subject != ''
                                                               AND +updated_at >= d.posted_at), 0, d.posted_at),
       d.note_id,
       coalesce((SELECT max(public_at) FROM own_notes WHERE own_notes.id = d.note_id AND d.note_id != ''), 0),
       coalesce(j.id, ''), coalesce(j.status, ''), coalesce(j.subject, ''), coalesce(j.scheduled_at, 0)
FROM drafts AS d
LEFT JOIN jobs AS j ON j.seq = (SELECT seq FROM draft_jobs WHERE draft_id = d.id ORDER BY witness = 'null', seq DESC LIMIT 1)

-- name: draftByID
WHERE d.id = ?;

-- name: draftsOfClient
WHERE ?1 = '' OR d.client_id = ?1 ORDER BY d.seq DESC;

-- name: handedOffDrafts
WHERE d.handoff ->> 'firstAt' IS NOT NULL OR d.posted_at > 0;

-- name: handoff
SELECT handoff FROM drafts WHERE id = ?;

-- name: setHandoff
UPDATE drafts SET handoff = ?2 WHERE id = ?1;

-- name: revision
SELECT document FROM draft_revisions WHERE draft_id = ? AND revision = ?;

-- name: draftOfCall
SELECT json_group_array(draft_id) FROM draft_revisions WHERE call_id = ?1 AND ?1 != '';

-- name: draftTextUsage
SELECT json_object('count', count(*), 'bytes', coalesce(sum(text_bytes), 0)) FROM drafts;

-- name: draftFiles
SELECT json_group_object(name, size) FROM (SELECT DISTINCT name, size FROM draft_files);

-- name: emptyBin
DELETE FROM draft_revisions WHERE draft_id IN (SELECT id FROM drafts WHERE discarded);
DELETE FROM draft_files WHERE draft_id IN (SELECT id FROM drafts WHERE discarded);
DELETE FROM drafts WHERE discarded;
