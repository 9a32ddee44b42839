-- name: addInboxComments
-- If a waiting or dismissed comment is already stored but its text was erased, the text is restored.
INSERT OR IGNORE INTO inbox (user_id, comment_id, note_id, time, comment)
SELECT ?1, value ->> 'id', value ->> 'noteId', unixepoch(value ->> 'time'), value FROM json_each(?2) WHERE true
ON CONFLICT DO UPDATE SET comment = excluded.comment WHERE comment = '{}' AND handling IN ('waiting', 'dismissed');

-- name: waitingComments
SELECT json_group_array(json_set(comment, '$.new', json(iif(listed, 'false', 'true')), '$.checked', json(iif(checked, 'true', 'false')))
                        ORDER BY time DESC, comment_id DESC)
FROM inbox WHERE user_id = ? AND handling = 'waiting' AND comment != '{}';

-- name: handledComments
SELECT json_group_object(comment_id, handling) FROM inbox WHERE user_id = ? AND handling IN ('answered', 'removed', 'dismissed');

-- name: setCommentStates
UPDATE inbox
SET checked  = 1,
    handling = iif(found.value = 'waiting', handling, found.value),
    comment  = iif(found.value = 'removed', '{}', comment)
FROM json_each(?2) AS found
WHERE user_id = ?1 AND comment_id = found.key;

-- name: saveSuggestions
UPDATE inbox SET comment = json_set(comment, '$.suggestion', suggested.value)
FROM json_each(?2) AS suggested
WHERE user_id = ?1 AND comment_id = suggested.key AND comment != '{}';

-- name: markListed
UPDATE inbox SET listed = 1 WHERE user_id = ?1 AND comment_id IN (SELECT value FROM json_each(?2));

-- name: moveCommentsToState
UPDATE inbox SET handling = ?3
WHERE user_id = ?1 AND handling = ?2 AND (comment_id IN (SELECT value FROM json_each(?4)) OR time < ?5);

-- name: forgetQuotes
-- A quoted comment ("replyTo") has its author's name but not the author's id, so it is also matched by name.
UPDATE inbox SET comment = json_set(comment, '$.replyTo', json_object('id', comment ->> '$.replyTo.id'))
WHERE user_id = ?1 AND comment -> '$.replyTo' != json_object('id', comment ->> '$.replyTo.id') AND (
    comment ->> '$.replyTo.id' IN (
        SELECT value FROM json_each(?2)
        UNION SELECT comment_id FROM inbox WHERE user_id = ?1 AND comment ->> 'authorId' IN (SELECT value FROM json_each(?2)))
    OR comment ->> '$.replyTo.author' IN (
        SELECT value FROM json_each(?3)
        UNION SELECT comment ->> 'author' FROM inbox WHERE user_id = ?1 AND comment ->> 'authorId' IN (SELECT value FROM json_each(?2))));

-- name: forgetComments
-- This includes a comment whose text emptyInbox has erased, since addInboxComments would otherwise restore that text.
UPDATE inbox SET comment = '{}', handling = 'removed'
WHERE user_id = ?1 AND (comment != '{}' OR handling IN ('waiting', 'dismissed'))
  AND EXISTS (SELECT 1 FROM json_each(?2) WHERE value IN (comment_id, note_id, comment ->> 'authorId'));

-- name: emptyInbox
UPDATE inbox SET comment = '{}' WHERE user_id = ?;
