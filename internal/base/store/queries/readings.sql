-- name: saveReadings
INSERT OR IGNORE INTO readings (user_id, subject, read_at, reading)
SELECT ?1, value ->> 'Subject', value ->> 'ReadAt', value -> 'Reading'
FROM json_each(?2);

-- name: earlierReading
SELECT reading FROM readings
WHERE user_id = ?1 AND subject = ?2 AND read_at < ?3
ORDER BY abs(read_at - ?4), read_at
LIMIT 1;

-- name: readingsSince
SELECT reading FROM readings
WHERE user_id = ? AND subject = ? AND read_at >= ?
ORDER BY read_at;

-- name: latestReadings
SELECT reading FROM (
    -- SQLite takes the other columns from the row that has the maximum.
    SELECT subject, reading, max(read_at) FROM readings
    WHERE user_id = ? AND subject != ?
    GROUP BY subject
)
ORDER BY reading ->> 'postedAt' DESC, subject;

-- name: saveTraits
INSERT INTO own_notes (user_id, id, type, topics, gone, visibility, visibility_at)
SELECT ?1, key, value ->> 'type', nullif(value -> 'topics', 'null'), value ->> 'gone',
       value ->> 'visibility', iif(value ->> 'visibility' IS NULL, 0, ?3)
FROM json_each(?2) WHERE true
ON CONFLICT DO UPDATE SET type = coalesce(excluded.type, type), topics = coalesce(excluded.topics, topics), gone = excluded.gone,
    visibility = coalesce(excluded.visibility, visibility), visibility_at = max(excluded.visibility_at, visibility_at)
WHERE (coalesce(excluded.type, type), coalesce(excluded.topics, topics), excluded.gone) IS NOT (type, topics, gone)
   OR excluded.visibility IS NOT NULL;

-- name: traits
WITH deleted AS (SELECT subject AS id FROM jobs WHERE user_id = ?1 AND removes AND status = 'done'),
seen AS (SELECT * FROM own_notes WHERE user_id = ?1)
SELECT json_group_object(id, json_object(
    'type', type, 'topics', json(topics), 'gone', json(iif(gone OR id IN deleted, 'true', 'false')),
    'visibility', coalesce((
        SELECT result ->> 'visibility' FROM jobs
        WHERE subject = seen.id AND +action IN ('post', 'visibility') AND +status = 'done' AND updated_at > visibility_at AND json_valid(result)
        ORDER BY updated_at DESC LIMIT 1), visibility)))
FROM (SELECT id FROM seen UNION SELECT id FROM deleted) LEFT JOIN seen USING (id);
