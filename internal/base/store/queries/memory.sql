-- name: fact
SELECT value FROM facts WHERE name = ?;

-- name: setFact
INSERT OR REPLACE INTO facts (name, value) VALUES (?, ?);

-- name: tokenByID
SELECT token, source FROM tokens WHERE id = ?;

-- name: saveTokens
INSERT OR REPLACE INTO tokens (id, token, source, seen_at)
SELECT value ->> 'id', value ->> 'token', coalesce(value ->> 'source', ''), ?2
FROM json_each(?1)
WHERE value ->> 'token' IS NOT NULL;
