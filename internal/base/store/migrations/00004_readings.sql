-- +goose Up
-- Every reading of the creator site's statistics, for each Xiaohongshu user.
CREATE TABLE readings (
    user_id TEXT NOT NULL,
    subject TEXT NOT NULL, -- a note's id, or 'account'
    read_at INTEGER NOT NULL,
    reading TEXT NOT NULL, -- JSON
    PRIMARY KEY (user_id, subject, read_at)
) STRICT;
