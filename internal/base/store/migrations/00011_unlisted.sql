-- +goose Up
-- Set while the list of the user's notes shows that the note was deleted. Unlike gone, it never comes from the statistics,
-- since it allows the note to be posted again.
ALTER TABLE own_notes ADD COLUMN unlisted INTEGER NOT NULL DEFAULT 0;
CREATE INDEX unlisted_notes ON own_notes (id) WHERE unlisted;

-- The ids of the notes and comments that jobs have deleted, and of the notes that were deleted elsewhere.
DROP VIEW deleted;
CREATE VIEW deleted AS
SELECT subject AS id FROM jobs WHERE removes AND +status = 'done' AND subject != ''
UNION ALL
SELECT id FROM own_notes WHERE unlisted;
