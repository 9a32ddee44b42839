-- name: checkIntegrity
PRAGMA quick_check(1);

-- name: countTables
SELECT count(*) FROM sqlite_schema;

-- name: copyDatabase
VACUUM INTO ?;

-- name: compact
VACUUM;
PRAGMA wal_checkpoint(TRUNCATE);
