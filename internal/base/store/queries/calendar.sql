-- name: saveListed
-- Only the list of notes, which gives a review state, knows a scheduled time. So no other source may move a note's time back.
INSERT INTO own_notes (user_id, id, title, public_at, review, known_at, counts)
SELECT ?1, value ->> 'ID', value ->> 'Title', value ->> 'At', value ->> 'Review', ?3, value -> 'Counts' FROM json_each(?2) WHERE true
ON CONFLICT DO UPDATE SET
    title = excluded.title, public_at = iif(excluded.review != '' AND excluded.public_at > 0, excluded.public_at, max(excluded.public_at, public_at)),
    review = iif(excluded.review != '', excluded.review, review), known_at = excluded.known_at, unlisted = 0,
    counts = iif(excluded.counts != '{}', excluded.counts, counts);

-- name: markUnlisted
-- The site may sort a note that was scheduled by its creation time, which is the first 8 hex digits of its id.
-- So "unlisted" is set only if that time is also after the start of the period.
UPDATE own_notes SET gone = 1, unlisted = unlisted OR id > printf('%08x', ?3 / 1000)
WHERE user_id = ?1 AND public_at > ?3 AND public_at < ?4 AND (review != '' OR known_at < ?5)
  AND id NOT IN (SELECT value ->> 'ID' FROM json_each(?2));

-- name: mayBeUnpublished
SELECT EXISTS (SELECT 1 FROM own_notes WHERE user_id = ?1 AND id = ?2 AND review NOT IN ('', 'published'))
    OR EXISTS (SELECT 1 FROM jobs WHERE target = ?2 AND updated_at > ?3 AND +action IN ('edit', 'visibility') AND +status IN ('done', 'unknown'));

-- name: setNoteTitle
UPDATE own_notes SET title = ?3 WHERE user_id = ?1 AND id = ?2;

-- name: notesBetween
SELECT id, title, public_at, review FROM own_notes
WHERE user_id = ?1 AND public_at >= ?2 AND public_at < ?3 AND NOT gone AND NOT EXISTS (SELECT 1 FROM deleted WHERE deleted.id = own_notes.id)
ORDER BY public_at;

-- name: unlinkedNotes
SELECT id, title, public_at, review FROM own_notes AS n
WHERE user_id = ?1 AND public_at >= ?2 AND NOT gone
  AND NOT EXISTS (SELECT 1 FROM jobs WHERE subject = n.id AND +status = 'done' AND (removes OR action = 'post'))
  AND id NOT IN (SELECT note_id FROM drafts)
ORDER BY public_at;

-- name: figuresOfNote
-- A statistics snapshot has more figures than the list of notes. So start from the snapshot, and apply the list's counts if they are newer.
WITH reading AS (SELECT reading, read_at FROM readings WHERE user_id = ?1 AND subject = ?2 ORDER BY read_at DESC LIMIT 1),
listed AS (SELECT counts FROM own_notes WHERE user_id = ?1 AND id = ?2
           AND unixepoch(counts ->> 'readAt', 'subsec') * 1000 > coalesce((SELECT read_at FROM reading), 0))
SELECT json_patch(coalesce((SELECT reading FROM reading), '{}'), coalesce((SELECT counts FROM listed), '{}'));
