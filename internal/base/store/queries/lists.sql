-- name: saveList
INSERT OR REPLACE INTO lists (key, mine, seen_at, list) VALUES (?, ?, ?, ?);

-- name: listOf
SELECT coalesce((SELECT list FROM lists WHERE key = ?), 'null');

-- name: entriesByID
SELECT json_group_object(id, json(entry)) FROM entries WHERE id IN (SELECT value FROM json_each(?));

-- name: authorByNumber
SELECT json_quote((SELECT id FROM entries WHERE lower(entry ->> 'redId') = lower(?) ORDER BY entry ->> 'seenAt' DESC LIMIT 1));

-- name: evictLists
-- Deletes the lists that are older than every remaining entry by other authors. The user's own lists stay.
DELETE FROM lists WHERE NOT mine AND coalesce(seen_at < (SELECT min(seen_at) FROM ranks WHERE kind != 'comment' AND NOT mine), true);

-- name: forgetLists
DELETE FROM lists WHERE instr(list, json_quote(?));

-- name: listChangedSince
SELECT EXISTS (
    SELECT 1 FROM jobs
    WHERE updated_at > :since AND +status IN ('done', 'unknown')
      AND (user_id = :owner OR target IN (SELECT value FROM json_each(:notes))
           OR action = 'follow' AND (:anyFollow OR instr(request, :owner))));
