-- +goose Up
-- Times are Unix seconds. No secret is stored, only its SHA-256.
CREATE TABLE accesses (
    id      TEXT PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE COLLATE NOCASE,
    access  TEXT NOT NULL, -- JSON
    used_at INTEGER
) STRICT;

-- Tokens, refresh tokens and authorization codes. A used one stays until it expires, so that a second use is noticed.
CREATE TABLE secrets (
    hash       TEXT PRIMARY KEY,
    kind       TEXT    NOT NULL,
    access_id  TEXT    NOT NULL,
    secret     TEXT    NOT NULL, -- JSON: what it is good for
    spent      INTEGER NOT NULL DEFAULT 0,
    expires_at INTEGER
) STRICT;

CREATE INDEX secrets_by_access ON secrets (access_id, kind);

-- OAuth clients that registered themselves.
CREATE TABLE clients (
    id     TEXT PRIMARY KEY,
    client TEXT NOT NULL -- JSON
) STRICT;

-- Requests that wait for the user's consent.
CREATE TABLE requests (
    code       TEXT PRIMARY KEY,
    hash       TEXT    NOT NULL UNIQUE,
    request    TEXT    NOT NULL, -- JSON
    answer     TEXT,             -- JSON: the terms, or null for a refusal
    expires_at INTEGER NOT NULL
) STRICT;

-- The MCP sessions of the HTTP server on each port.
CREATE TABLE sessions (
    id        TEXT PRIMARY KEY,
    port      INTEGER NOT NULL,
    access_id TEXT    NOT NULL,
    handshake TEXT    NOT NULL, -- JSON
    used_at   INTEGER NOT NULL
) STRICT;

-- +goose StatementBegin
CREATE TRIGGER revoked AFTER DELETE ON accesses BEGIN
    DELETE FROM secrets WHERE access_id = old.id;
    DELETE FROM sessions WHERE access_id = old.id;
END;
-- +goose StatementEnd
