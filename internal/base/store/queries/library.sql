-- name: saveEntry
INSERT INTO entries (id, note_id, author_id, entry, copy) VALUES (?, ?, ?, ?, nullif(?, 'null'))
ON CONFLICT (id) DO UPDATE SET entry = excluded.entry, copy = coalesce(excluded.copy, copy)
RETURNING seq;

-- name: saveRank
INSERT OR REPLACE INTO ranks (seq, kind, mine, likes, collects, seen_at, listed) VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: indexWords
INSERT OR REPLACE INTO words (rowid, title, text) VALUES (?, ?, ?);

-- name: librarySize
SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size;

-- name: evictOldestNotes
DELETE FROM entries WHERE note_id IN (
    SELECT id FROM ranks JOIN entries USING (seq) WHERE kind != 'comment' AND NOT mine ORDER BY seen_at LIMIT ?);

-- name: copyOf
SELECT coalesce((SELECT copy FROM entries WHERE id = ?), 'null');

-- name: setLibraryCacheSize
-- A search for a common word reads most of the table "ranks". For 100,000 notes and their comments, that table fits in 12 MB.
PRAGMA cache_size = -12000;

-- name: matching
WITH found AS (SELECT ranks.* FROM words CROSS JOIN ranks ON seq = words.rowid WHERE words MATCH :words),

-- name: everything
WITH found AS (SELECT * FROM ranks WHERE :words = ''),

-- name: rankedPage
page AS (
    SELECT seq,
           CASE WHEN :titled = '' THEN 0 ELSE seq IN (SELECT rowid FROM words WHERE words MATCH :titled) END AS titled,
           CASE :sort WHEN 'recent' THEN seen_at WHEN 'collects' THEN collects ELSE likes END AS figure
    FROM found
    WHERE (kind = :kind OR :kind = '' AND kind != 'author') AND mine >= :mine AND seen_at >= :since
      AND (:author = '' OR seq IN (SELECT seq FROM entries WHERE author_id IN (
          SELECT lower(:author)
          UNION SELECT author_id FROM entries WHERE lower(entry ->> 'author') = lower(:author) AND author_id != ''
          UNION SELECT author_id FROM entries WHERE lower(entry ->> 'redId') = lower(:author))))
    ORDER BY titled DESC, figure DESC, seq DESC
    LIMIT :size OFFSET :skip)
SELECT json_group_array(json(entry) ORDER BY titled DESC, figure DESC, seq DESC) FROM page CROSS JOIN entries USING (seq);

-- name: libraryCounts
SELECT json_object(
    'notes', count(*) FILTER (WHERE kind = 'note' AND NOT listed),
    'ownNotes', count(*) FILTER (WHERE kind = 'note' AND NOT listed AND mine),
    'listedNotes', count(*) FILTER (WHERE listed), 'lists', (SELECT count(*) FROM lists),
    'comments', count(*) FILTER (WHERE kind = 'comment'), 'authors', count(*) FILTER (WHERE kind = 'author'))
FROM ranks;

-- name: entriesToForget
SELECT json_object('ids', json_group_array(id), 'names', json_group_array(DISTINCT entry ->> 'author') FILTER (WHERE author_id = ?1))
FROM entries WHERE id = ?1 OR author_id = ?1 OR note_id IN (SELECT id FROM entries WHERE id = ?1 OR author_id = ?1);

-- name: forgetEntries
DELETE FROM entries WHERE id IN (SELECT value FROM json_each(?));

-- name: copiesContainingID
SELECT json_group_array(id) FROM entries WHERE instr(copy, json_quote(?));

-- name: replaceCopy
UPDATE entries SET copy = ?2 WHERE id = ?1 AND copy != ?2;

-- name: compactLibrary
-- Deleted words stay in the search index until it is merged. Deleted rows stay in free pages and in the write-ahead log
-- until those are rewritten. So merge the index, and rewrite both.
INSERT INTO words (words) VALUES ('optimize');
VACUUM;
PRAGMA wal_checkpoint(TRUNCATE);
