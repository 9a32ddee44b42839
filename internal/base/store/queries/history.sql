-- name: isDeleted
SELECT EXISTS (SELECT 1 FROM own_notes WHERE user_id = ?1 AND id = ?2 AND gone)
    OR EXISTS (SELECT 1 FROM jobs WHERE subject = ?2 AND +status = 'done' AND removes);

-- name: isSurelyDeleted
SELECT EXISTS (SELECT 1 FROM deleted WHERE id = ?);

-- name: entriesOfNote
SELECT json_group_array(json(entry) ORDER BY seq) FROM entries WHERE note_id = ?;
