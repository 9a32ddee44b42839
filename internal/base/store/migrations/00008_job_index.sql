-- +goose Up
-- Copies of some of a job's request, so that queries need not parse its JSON.
ALTER TABLE jobs ADD COLUMN target TEXT NOT NULL DEFAULT '';         -- the note that the write is made on
ALTER TABLE jobs ADD COLUMN reply_to TEXT NOT NULL DEFAULT '';       -- the comment that it answers
ALTER TABLE jobs ADD COLUMN removes INTEGER NOT NULL DEFAULT 0;      -- whether it deletes its subject
ALTER TABLE jobs ADD COLUMN scheduled_at INTEGER NOT NULL DEFAULT 0; -- when the site is to publish it

UPDATE jobs SET
    target = coalesce(request ->> '$.noteId', request ->> '$.note.id', ''),
    reply_to = coalesce(request ->> '$.replyTo', ''),
    removes = action IN ('delete', 'delete_comment'),
    scheduled_at = coalesce(unixepoch(request ->> '$.note.scheduledAt') * 1000, 0)
WHERE json_valid(request);

CREATE INDEX jobs_by_target ON jobs (target);
CREATE INDEX jobs_by_action ON jobs (action, max(updated_at, scheduled_at));

-- A post now records its note's type and topics when it is done.
INSERT INTO own_notes (user_id, id, type, topics)
SELECT user_id, subject, replace(request ->> '$.note.type', 'image', 'normal'), coalesce(result -> '$.topics', '[]')
FROM jobs WHERE action = 'post' AND status = 'done' AND subject != '' AND json_valid(request) AND json_valid(result)
ON CONFLICT DO UPDATE SET type = coalesce(type, excluded.type), topics = coalesce(topics, excluded.topics);
