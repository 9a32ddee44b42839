-- name: saveListed
INSERT INTO own_notes (user_id, id, title, public_at, review, known_at)
SELECT ?1, value ->> 'ID', value ->> 'Title', value ->> 'At', value ->> 'Review', ?3 FROM json_each(?2) WHERE true
ON CONFLICT DO UPDATE SET
    title = excluded.title, public_at = iif(excluded.public_at > 0, excluded.public_at, public_at),
    review = iif(excluded.review != '', excluded.review, review), known_at = excluded.known_at;

-- name: markUnlisted
UPDATE own_notes SET gone = 1
WHERE user_id = ?1 AND public_at > ?3 AND public_at < ?4 AND (review != '' OR known_at < ?5)
  AND id NOT IN (SELECT value ->> 'ID' FROM json_each(?2));

-- name: retitle
UPDATE own_notes SET title = ?3 WHERE user_id = ?1 AND id = ?2;

-- name: notesBetween
SELECT id, title, public_at, review FROM own_notes
WHERE user_id = ?1 AND public_at >= ?2 AND public_at < ?3 AND NOT gone AND NOT EXISTS (SELECT 1 FROM deleted WHERE deleted.id = own_notes.id)
ORDER BY public_at;
