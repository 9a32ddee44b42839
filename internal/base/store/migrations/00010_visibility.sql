-- +goose Up
ALTER TABLE own_notes ADD COLUMN visibility TEXT;                          -- as the site's list last showed it
ALTER TABLE own_notes ADD COLUMN visibility_at INTEGER NOT NULL DEFAULT 0; -- when that was
