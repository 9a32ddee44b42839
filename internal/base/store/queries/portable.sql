-- name: hasData
-- A database of an earlier release lacks some of these tables, and selecting from one would fail. So ask dbstat whether they have rows.
SELECT EXISTS (SELECT 1 FROM dbstat WHERE name IN ('jobs', 'drafts', 'readings', 'inbox') AND ncell > 0)
    OR EXISTS (SELECT 1 FROM facts WHERE name = 'alarm' AND value ->> 'pause' IS NOT NULL);

-- name: userIDs
SELECT json_group_array(user_id)
FROM (SELECT user_id FROM jobs UNION SELECT user_id FROM own_notes UNION SELECT user_id FROM readings UNION SELECT user_id FROM inbox)
WHERE user_id != '';

-- name: markUnfinishedJobsUnknown
UPDATE jobs SET status = 'unknown', step = '', failure = replace(?, 'JOB_ID', id)
WHERE status NOT IN ('done', 'refused', 'unknown', 'failed', 'cancelled');

-- name: removeSecrets
DELETE FROM tokens;
-- Only these facts are exported: who the user is, a pause, the rejections that have caused one, how far the inbox was read,
-- when the notes were listed, the saved figures, and the keys by which a retry finds a corrected job.
DELETE FROM facts
WHERE name NOT IN ('session', 'alarm', 'paused_for_rejections')
    AND name NOT LIKE 'inbox %' AND name NOT LIKE 'notes listed %' AND name NOT LIKE 'report/%' AND name NOT LIKE 'corrected %';
UPDATE facts SET value = json_remove(json_set(value, '$.loggedIn', json('false')), '$.creatorFor', '$.displaced') WHERE name = 'session';
-- Make the new computer read the notifications again, so that it gets the tokens of their notes.
UPDATE facts SET value = json_remove(value, '$.whole', '$.wholeId') WHERE name LIKE 'inbox %';
UPDATE facts SET value = without_tokens(value);
UPDATE jobs SET result = json_remove(result, '$.screenshotPath') WHERE json_valid(result) AND result ->> '$.screenshotPath' != '';
UPDATE jobs SET request = without_tokens(request), witness = without_tokens(witness), result = without_tokens(result),
                failure = without_tokens(failure), warnings = without_tokens(warnings);
UPDATE inbox SET comment = without_tokens(comment);
UPDATE readings SET reading = without_tokens(reading);

-- name: removeLibrarySecrets
UPDATE entries SET entry = without_tokens(entry), copy = without_tokens(copy);
UPDATE lists SET list = without_tokens(list);
