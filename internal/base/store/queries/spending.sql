-- name: recordUse
DELETE FROM spending WHERE activity = ?1 AND at < ?2 - 24 * 60 * 60 * 1000;
INSERT INTO spending (activity, at) VALUES (?1, ?2);

-- name: deleteUse
DELETE FROM spending WHERE id = ?;

-- name: countUses
SELECT count(*), coalesce(min(at), 0)
FROM (SELECT at FROM spending WHERE activity = ? AND at > ? ORDER BY at DESC LIMIT ?);
