-- An access database of format 1, as a released build wrote it in the sandbox.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2026-12-31 21:42:42');
INSERT INTO goose_db_version VALUES(2,1,1,'2026-12-31 21:42:42');
CREATE TABLE accesses (
    id      TEXT PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE COLLATE NOCASE,
    access  TEXT NOT NULL, -- JSON
    used_at INTEGER
) STRICT;
INSERT INTO accesses VALUES('3azdrkll5orrztdhv36wd6vorx','phone-bot','{"id":"3azdrkll5orrztdhv36wd6vorx","name":"phone-bot","readOnly":false,"approval":true,"tools":["read","engage"],"createdAt":"2026-12-31T21:42:42Z"}',1798753365);
INSERT INTO accesses VALUES('ia5cgze5r5ky2f2nsmafxlmge7','reader','{"id":"ia5cgze5r5ky2f2nsmafxlmge7","name":"reader","readOnly":true,"approval":false,"createdAt":"2026-12-31T21:42:42Z"}',NULL);
INSERT INTO accesses VALUES('sw6fknthzcohwgkabdqjtppub4','Assistant','{"id":"sw6fknthzcohwgkabdqjtppub4","name":"Assistant","readOnly":false,"approval":true,"clientId":"632rjkeatp254t7cnaewjpyigg","host":"assistant.test","createdAt":"2026-12-31T21:42:45Z"}',NULL);
CREATE TABLE secrets (
    hash       TEXT PRIMARY KEY,
    kind       TEXT    NOT NULL,
    access_id  TEXT    NOT NULL,
    secret     TEXT    NOT NULL, -- JSON: what it is good for
    spent      INTEGER NOT NULL DEFAULT 0,
    expires_at INTEGER
) STRICT;
INSERT INTO secrets VALUES('4f073b6d0a546a96773807fd48c5ba6ae6d28845355c831b091b8ab5e6093275','fixed','3azdrkll5orrztdhv36wd6vorx','{}',0,NULL);
INSERT INTO secrets VALUES('41c1304788d1770db1947f9c3fb63b4bffc620826d2765ea24bca9adfa7c6f5f','fixed','ia5cgze5r5ky2f2nsmafxlmge7','{}',0,NULL);
INSERT INTO secrets VALUES('6d7a1751266701b1517311e5ff06009278388c07e61088d564901a251db2f961','code','sw6fknthzcohwgkabdqjtppub4','{"access":{"id":"sw6fknthzcohwgkabdqjtppub4","name":"Assistant","readOnly":false,"approval":true,"clientId":"632rjkeatp254t7cnaewjpyigg","host":"assistant.test","createdAt":"0001-01-01T00:00:00Z"},"resource":"https://mcp.test","redirectUri":"https://assistant.test/back","challenge":"mg3QoZgnRJxQy_jYdfW7D8wJkoziCuM8Yhos7PwVvsI"}',1,1798753665);
INSERT INTO secrets VALUES('295b4b503120bc37598732b07e9739e6ba1b2ba62a67fbda58eccc21764928ac','token','sw6fknthzcohwgkabdqjtppub4','{"access":{"id":"sw6fknthzcohwgkabdqjtppub4","name":"","readOnly":false,"approval":false,"clientId":"632rjkeatp254t7cnaewjpyigg","createdAt":"0001-01-01T00:00:00Z"},"resource":"https://mcp.test"}',0,1798756965);
INSERT INTO secrets VALUES('c336c282bd0e6b955455bb22780bc2793280884d2e34dc3e65352ffb62f21aa9','refresh','sw6fknthzcohwgkabdqjtppub4','{"access":{"id":"sw6fknthzcohwgkabdqjtppub4","name":"","readOnly":false,"approval":false,"clientId":"632rjkeatp254t7cnaewjpyigg","createdAt":"0001-01-01T00:00:00Z"},"resource":"https://mcp.test"}',1,1806529365);
INSERT INTO secrets VALUES('1bd6f66a69df618466e67780fa37f60efa918ced6734282a120ec7dbc4fc5aaf','token','sw6fknthzcohwgkabdqjtppub4','{"access":{"id":"sw6fknthzcohwgkabdqjtppub4","name":"","readOnly":false,"approval":false,"clientId":"632rjkeatp254t7cnaewjpyigg","createdAt":"0001-01-01T00:00:00Z"},"resource":"https://mcp.test"}',0,1798756965);
INSERT INTO secrets VALUES('fd82fa75ffe8985577b7e5469da3fb112805f28bc2b69fe13b0dd6670d0ddace','refresh','sw6fknthzcohwgkabdqjtppub4','{"access":{"id":"sw6fknthzcohwgkabdqjtppub4","name":"","readOnly":false,"approval":false,"clientId":"632rjkeatp254t7cnaewjpyigg","createdAt":"0001-01-01T00:00:00Z"},"resource":"https://mcp.test"}',0,1806529365);
CREATE TABLE clients (
    id     TEXT PRIMARY KEY,
    client TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO clients VALUES('632rjkeatp254t7cnaewjpyigg','{"id":"632rjkeatp254t7cnaewjpyigg","name":"Assistant","redirectUris":["https://assistant.test/back"]}');
CREATE TABLE requests (
    code       TEXT PRIMARY KEY,
    hash       TEXT    NOT NULL UNIQUE,
    request    TEXT    NOT NULL, -- JSON
    answer     TEXT,             -- JSON: the terms, or null for a refusal
    expires_at INTEGER NOT NULL
) STRICT;
INSERT INTO requests VALUES('PHQD-FTMK','72ae5445a30fd9d049d8e40179119dbc3925e163a2fe60c03eb04cf41a6589b7','{"code":"PHQD-FTMK","client":{"id":"632rjkeatp254t7cnaewjpyigg","name":"Assistant","redirectUris":["https://assistant.test/back"]},"redirectUri":"https://assistant.test/back","state":"s","challenge":"mg3QoZgnRJxQy_jYdfW7D8wJkoziCuM8Yhos7PwVvsI","resource":"https://mcp.test"}',NULL,1798753965);
CREATE TABLE sessions (
    id        TEXT PRIMARY KEY,
    port      INTEGER NOT NULL,
    access_id TEXT    NOT NULL,
    handshake TEXT    NOT NULL, -- JSON
    used_at   INTEGER NOT NULL
) STRICT;
INSERT INTO sessions VALUES('162313b4-b11f-4a76-983f-0934fc6a2a14',38471,'3azdrkll5orrztdhv36wd6vorx','{"capabilities":{"roots":{}},"clientInfo":{"name":"bot","version":"1"},"protocolVersion":"2025-06-18"}',1798753365);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',2);
CREATE INDEX secrets_by_access ON secrets (access_id, kind);
CREATE TRIGGER revoked AFTER DELETE ON accesses BEGIN
    DELETE FROM secrets WHERE access_id = old.id;
    DELETE FROM sessions WHERE access_id = old.id;
END;
COMMIT;
