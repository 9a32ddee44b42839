-- name: saveJob
INSERT INTO jobs (id, action, user_id, fingerprint, call_id, client, summary, request,
                  status, step, witness, subject, result, failure, warnings, terms, created_at, updated_at,
                  target, reply_to, removes, scheduled_at, draft_id)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET
    fingerprint = excluded.fingerprint, request = excluded.request, status = excluded.status, step = excluded.step,
    witness = excluded.witness, subject = excluded.subject, result = excluded.result, failure = excluded.failure,
    warnings = excluded.warnings, terms = excluded.terms, updated_at = excluded.updated_at, target = excluded.target,
    summary = excluded.summary, scheduled_at = excluded.scheduled_at;

-- name: selectJobs
SELECT id, action, user_id, fingerprint, call_id, client, summary, request,
       status, step, witness, subject, result, failure, warnings, terms, created_at, updated_at,
       target, reply_to, removes, scheduled_at, draft_id
FROM jobs

-- name: byID
WHERE id = ?;

-- name: byCall
WHERE call_id = ?;

-- name: byFingerprint
WHERE fingerprint = ? AND +status NOT IN ('failed', 'refused', 'cancelled') ORDER BY seq DESC LIMIT 100;

-- name: bySubject
WHERE subject = ? AND +status = 'done' ORDER BY updated_at, seq;

-- name: onNote
WHERE (target = ?1 OR subject = ?1) AND +status NOT IN ('failed', 'refused', 'cancelled') ORDER BY updated_at, seq;

-- name: sentSince
WHERE action = ?1 AND max(updated_at, scheduled_at) > ?3 AND user_id = ?2 AND +status IN ('done', 'unknown') ORDER BY seq;

-- name: ofDraft
WHERE seq IN (SELECT seq FROM draft_jobs WHERE draft_id = ?) ORDER BY seq;

-- name: lastOfDraft
WHERE draft_id = ? ORDER BY seq DESC LIMIT 1;

-- name: repliesToInbox
WHERE target IN (SELECT note_id FROM inbox WHERE user_id = ?1 AND handling = 'waiting') AND user_id = ?1 AND reply_to != '' ORDER BY seq;

-- name: withStatus
WHERE status IN (SELECT value FROM json_each(?)) ORDER BY seq;

-- name: postsAndDeletionsSince
-- The test of max() adds nothing to the result. It lets the query use the same index as sentSince.
WHERE action IN ('post', 'delete') AND max(updated_at, scheduled_at) >= ?2 AND updated_at >= ?2 AND user_id = ?1 AND +status = 'done'
ORDER BY updated_at, seq;

-- name: recent
WHERE seq < coalesce((SELECT seq FROM jobs WHERE id = ?1), 1 << 62) AND (?2 = '' OR terms ->> 'access' = ?2) ORDER BY seq DESC LIMIT ?3;

-- name: handledIDs
WITH removed AS MATERIALIZED (SELECT subject AS id FROM jobs WHERE user_id = ?1 AND status = 'done' AND subject != '' AND removes)
SELECT json_group_object(id, json('true'))
FROM (SELECT id FROM removed
      UNION
      SELECT reply_to FROM jobs WHERE user_id = ?1 AND status = 'done' AND reply_to != '' AND subject NOT IN removed);

-- name: noteChangedSince
SELECT EXISTS (SELECT 1 FROM jobs WHERE (target = ?1 OR subject = ?1) AND updated_at > ?2 AND +status IN ('done', 'unknown'));

-- name: wasArticle
SELECT EXISTS (SELECT 1 FROM jobs WHERE subject = ? AND +action = 'post' AND CAST(request AS TEXT) ->> '$.note.type' = 'article');
