-- +goose Up
-- The comments that each Xiaohongshu user has received, and whether they were answered.
CREATE TABLE inbox (
    user_id    TEXT    NOT NULL,
    comment_id TEXT    NOT NULL,
    note_id    TEXT    NOT NULL,
    time       INTEGER NOT NULL, -- Unix seconds
    comment    TEXT    NOT NULL, -- JSON; emptied once the comment is removed
    handling   TEXT    NOT NULL DEFAULT 'waiting',
    listed     INTEGER NOT NULL DEFAULT 0,
    checked    INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (user_id, comment_id)
) WITHOUT ROWID;
CREATE INDEX inbox_by_handling ON inbox (user_id, handling, time);
