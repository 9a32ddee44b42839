-- name: addAPIClient
INSERT INTO accesses (id, name, access) VALUES (?, ?, ?) ON CONFLICT DO NOTHING;

-- name: allAPIClients
SELECT json_group_array(json_set(access, '$.usedAt', strftime('%FT%TZ', used_at, 'unixepoch')) ORDER BY rowid) FROM accesses;

-- name: apiClientByID
SELECT access FROM accesses WHERE id = ?;

-- name: apiClientByName
SELECT access FROM accesses WHERE name = ?;

-- name: revokeAPIClient
DELETE FROM accesses WHERE id = ?;

-- name: addSecret
INSERT INTO secrets (hash, kind, access_id, secret, expires_at) VALUES (?, ?, ?, ?, nullif(?, 0));

-- name: apiClientByToken
SELECT json_set(access, '$.usedAt', strftime('%FT%TZ', used_at, 'unixepoch')) FROM secrets JOIN accesses ON id = access_id
WHERE hash = ?1 AND (kind = 'fixed' OR kind = 'token' AND expires_at > ?3 AND secret ->> 'resource' = ?2);

-- name: recordAPIClientUse
UPDATE accesses SET used_at = ? WHERE id = ?;

-- name: secretByHash
SELECT json_set(secret, '$.spentAt', spent) FROM secrets WHERE hash = ? AND kind = ? AND expires_at > ?;

-- name: markSecretUsed
-- The column "spent" holds the Unix time of the first use. Earlier versions wrote 1, which counts as a time long ago.
UPDATE secrets SET spent = ? WHERE hash = ? AND spent = 0;

-- name: pruneSecrets
-- Deletes all expired secrets. It also keeps only this API client's latest 1000 secrets, in case the client refreshes in a loop.
DELETE FROM secrets WHERE expires_at <= ?1
   OR access_id = ?2 AND rowid NOT IN (SELECT rowid FROM secrets WHERE access_id = ?2 ORDER BY rowid DESC LIMIT 1000);

-- name: addOAuthClient
INSERT INTO clients (id, client) VALUES (?, ?);

-- name: pruneUnusedOAuthClients
-- Keeps the newest registrations, and any that an API client or a request still uses.
DELETE FROM clients WHERE rowid NOT IN (SELECT rowid FROM clients ORDER BY rowid DESC LIMIT ?)
   AND id NOT IN (SELECT access ->> 'clientId' FROM accesses WHERE access ->> 'clientId' IS NOT NULL)
   AND id NOT IN (SELECT request ->> '$.client.id' FROM requests);

-- name: oauthClientByID
SELECT client FROM clients WHERE id = ?;

-- name: deleteExpiredRequests
DELETE FROM requests WHERE expires_at <= ?;

-- name: addRequest
INSERT INTO requests (code, hash, request, expires_at) SELECT ?, ?, ?, ? WHERE (SELECT count(*) FROM requests) < ? ON CONFLICT DO NOTHING;

-- name: pendingRequestByUserCode
SELECT request FROM requests WHERE code = ? AND answer IS NULL AND expires_at > ?;

-- name: answerRequest
-- The client's page polls for the answer, so keep the request for at least five more minutes.
UPDATE requests SET answer = ?1, expires_at = max(expires_at, ?3 + 300) WHERE code = ?2 AND answer IS NULL AND expires_at > ?3;

-- name: requestOutcome
SELECT json_object('request', json(request), 'answered', json(iif(answer IS NULL, 'false', 'true')), 'terms', json(answer))
FROM requests WHERE hash = ? AND expires_at > ?;

-- name: deleteRequest
DELETE FROM requests WHERE hash = ?;

-- name: saveSession
INSERT INTO sessions (id, port, access_id, handshake, used_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET used_at = excluded.used_at;

-- name: sessionHandshake
SELECT handshake FROM sessions WHERE id = ? AND port = ? AND access_id = ? AND used_at > ?;

-- name: deleteSession
DELETE FROM sessions WHERE id = ?;

-- name: deleteExpiredSessions
DELETE FROM sessions WHERE used_at <= ?;
