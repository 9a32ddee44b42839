-- +goose Up
-- One row for each search and each tab of a profile, as it was last read.
CREATE TABLE lists (
    key     TEXT    PRIMARY KEY,
    mine    INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    list    TEXT    NOT NULL -- JSON
) STRICT;

ALTER TABLE ranks ADD COLUMN listed INTEGER NOT NULL DEFAULT 0; -- whether it is a note that was seen only in a list

CREATE INDEX entries_by_author ON entries (author_id);
CREATE INDEX entries_by_nickname ON entries (lower(entry ->> 'author'));
CREATE INDEX entries_by_number ON entries (lower(entry ->> 'redId')) WHERE lower(entry ->> 'redId') IS NOT NULL;
