-- +goose Up
-- One row for each note, comment and author that was read.
CREATE TABLE entries (
    seq       INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    note_id   TEXT NOT NULL,
    author_id TEXT NOT NULL,
    entry     TEXT NOT NULL, -- JSON
    copy      TEXT           -- JSON: a note as it was last read whole
) STRICT;

CREATE INDEX entries_by_note ON entries (note_id);

-- The values that a search filters and sorts by. They have their own table, so that sorting many matches reads few disk pages.
CREATE TABLE ranks (
    seq      INTEGER PRIMARY KEY,
    kind     TEXT    NOT NULL,
    mine     INTEGER NOT NULL,
    likes    INTEGER NOT NULL,
    collects INTEGER NOT NULL,
    seen_at  INTEGER NOT NULL -- Unix milliseconds
) STRICT;

-- The text is split into words before it is stored, so the simplest tokenizer is enough.
CREATE VIRTUAL TABLE words USING fts5(title, text, content = '', contentless_delete = 1, tokenize = 'ascii');

-- +goose StatementBegin
CREATE TRIGGER entry_gone AFTER DELETE ON entries BEGIN
    DELETE FROM ranks WHERE seq = old.seq;
    DELETE FROM words WHERE rowid = old.seq;
END;
-- +goose StatementEnd
