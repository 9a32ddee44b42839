-- +goose Up
-- The record of writes. A job is on disk before it is submitted, with its intent (the column "witness").
CREATE TABLE jobs (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    action      TEXT NOT NULL,
    user_id     TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    call_id     TEXT NOT NULL,
    client      TEXT NOT NULL,
    summary     TEXT NOT NULL,
    request     TEXT NOT NULL, -- JSON, as are witness, result, failure and warnings
    status      TEXT NOT NULL,
    step        TEXT NOT NULL,
    witness     TEXT NOT NULL,
    subject     TEXT NOT NULL,
    result      TEXT NOT NULL,
    failure     TEXT NOT NULL,
    warnings    TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    updated_at  INTEGER NOT NULL
) STRICT;

CREATE INDEX jobs_by_fingerprint ON jobs (fingerprint);
CREATE INDEX jobs_by_call ON jobs (call_id);
CREATE INDEX jobs_by_subject ON jobs (subject);
CREATE INDEX jobs_by_status ON jobs (status);
