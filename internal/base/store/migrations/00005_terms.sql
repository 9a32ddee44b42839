-- +goose Up
-- The restrictions that the user's settings put on a job. They must survive a restart while the job awaits approval.
ALTER TABLE jobs ADD COLUMN terms TEXT NOT NULL DEFAULT '{}'; -- JSON
