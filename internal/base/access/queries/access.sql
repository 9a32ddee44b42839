-- name: addAccess
INSERT INTO accesses (id, name, access) VALUES (?, ?, ?) ON CONFLICT DO NOTHING;

-- name: accesses
SELECT json_group_array(json_set(access, '$.usedAt', strftime('%FT%TZ', used_at, 'unixepoch')) ORDER BY rowid) FROM accesses;

-- name: access
SELECT access FROM accesses WHERE id = ?;

-- name: revoke
DELETE FROM accesses WHERE name = ?1 OR id = ?1;

-- name: addSecret
INSERT INTO secrets (hash, kind, access_id, secret, expires_at) VALUES (?, ?, ?, ?, nullif(?, 0));

-- name: admit
SELECT json_set(access, '$.usedAt', strftime('%FT%TZ', used_at, 'unixepoch')) FROM secrets JOIN accesses ON id = access_id
WHERE hash = ?1 AND (kind = 'fixed' OR kind = 'token' AND expires_at > ?3 AND secret ->> 'resource' = ?2);

-- name: used
UPDATE accesses SET used_at = ? WHERE id = ?;

-- name: secret
SELECT json_set(secret, '$.spentAt', spent) FROM secrets WHERE hash = ? AND kind = ? AND expires_at > ?;

-- name: spend
-- The column holds the time of the first use. Earlier versions wrote 1, which reads as long ago.
UPDATE secrets SET spent = ? WHERE hash = ? AND spent = 0;

-- name: dropSecrets
-- A client that refreshes without end keeps only its latest thousand.
DELETE FROM secrets WHERE expires_at <= ?1
   OR access_id = ?2 AND rowid NOT IN (SELECT rowid FROM secrets WHERE access_id = ?2 ORDER BY rowid DESC LIMIT 1000);

-- name: addClient
INSERT INTO clients (id, client) VALUES (?, ?);

-- name: dropClients
DELETE FROM clients WHERE rowid NOT IN (SELECT rowid FROM clients ORDER BY rowid DESC LIMIT ?)
   AND id NOT IN (SELECT access ->> 'clientId' FROM accesses WHERE access ->> 'clientId' IS NOT NULL)
   AND id NOT IN (SELECT request ->> '$.client.id' FROM requests);

-- name: client
SELECT client FROM clients WHERE id = ?;

-- name: dropRequests
DELETE FROM requests WHERE expires_at <= ?;

-- name: addRequest
INSERT INTO requests (code, hash, request, expires_at) SELECT ?, ?, ?, ? WHERE (SELECT count(*) FROM requests) < ? ON CONFLICT DO NOTHING;

-- name: openRequest
SELECT request FROM requests WHERE code = ? AND answer IS NULL AND expires_at > ?;

-- name: answerRequest
UPDATE requests SET answer = ? WHERE code = ? AND answer IS NULL AND expires_at > ?;

-- name: followRequest
SELECT json_object('request', json(request), 'answered', json(iif(answer IS NULL, 'false', 'true')), 'terms', json(answer))
FROM requests WHERE hash = ? AND expires_at > ?;

-- name: endRequest
DELETE FROM requests WHERE hash = ?;

-- name: keepSession
INSERT INTO sessions (id, port, access_id, handshake, used_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET used_at = excluded.used_at;

-- name: session
SELECT handshake FROM sessions WHERE id = ? AND port = ? AND access_id = ? AND used_at > ?;

-- name: endSession
DELETE FROM sessions WHERE id = ?;

-- name: dropSessions
DELETE FROM sessions WHERE used_at <= ?;
