-- A library of format 1, as a released build wrote it in the sandbox.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2026-12-31 21:41:16');
INSERT INTO goose_db_version VALUES(2,1,1,'2026-12-31 21:41:16');
CREATE TABLE entries (
    seq       INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    note_id   TEXT NOT NULL,
    author_id TEXT NOT NULL,
    entry     TEXT NOT NULL, -- JSON
    copy      TEXT           -- JSON: a note as it was last read whole
) STRICT;
INSERT INTO entries VALUES(1,'6b36ba180000000084e0ae0e','6b36ba180000000084e0ae0e','600000030000000034486e5c','{"id":"6b36ba180000000084e0ae0e","kind":"note","noteId":"6b36ba180000000084e0ae0e","title":"咖啡示例笔记1","author":"示例用户3","authorId":"600000030000000034486e5c","text":"这是一篇关于咖啡的示例笔记。\n\t\n内容均为虚构，仅供试用。\n#咖啡\n","snippet":"","likes":"4013","collects":"618","seenAt":"2027-01-01T05:41:16+08:00"}','{"note":{"noteId":"6b36ba180000000084e0ae0e","type":"normal","title":"咖啡示例笔记1","desc":"这是一篇关于咖啡的示例笔记。\n\t\n内容均为虚构，仅供试用。\n#咖啡[话题]#","time":1798748696000,"lastUpdateTime":1798748696000,"ipLocation":"上海","user":{"userId":"600000030000000034486e5c","nickname":"示例用户3"},"interactInfo":{"liked":false,"likedCount":"4013","collected":false,"collectedCount":"618","commentCount":"5","shareCount":"191"},"tagList":[{"id":"5f0000000000000046b595b9","name":"咖啡","type":"topic"}],"imageList":[{"urlDefault":"http://sns-webpic-qc.xhscdn.com/202701010541/c7cd7c9215b5d17f998d7d5a8e0ece55/notes_pre_post/1040g3700c4692e2472c78dab23a734e85cfadd6!nd_dft_wlteh_webp_3","width":720,"height":960}]},"comments":[{"id":"6b36ba19000000003700c469","content":"示例评论1","createTime":1798748697000,"userInfo":{"userId":"600000030000000034486e5c","nickname":"示例用户3"},"ipLocation":"上海","likeCount":"30","showTags":["is_author"],"subCommentCount":"0"},{"id":"6b36ba1a00000000f8d8f5c4","content":"示例评论2","createTime":1798748698000,"userInfo":{"userId":"6000000400000000648d1fad","nickname":"示例用户4"},"ipLocation":"上海","likeCount":"30","subCommentCount":"3","subCommentHasMore":true,"subComments":[{"id":"6b36ba1b0000000080ef8958","content":"示例回复2-1","createTime":1798748699000,"userInfo":{"userId":"600000030000000034486e5c","nickname":"示例用户3"},"ipLocation":"上海","likeCount":"6","showTags":["is_author"],"targetComment":{"id":"6b36ba1a00000000f8d8f5c4","userInfo":{"userId":"6000000400000000648d1fad","nickname":"示例用户4"}}}]}],"hasMore":false,"seenAt":"2027-01-01T05:41:15.98+08:00"}');
INSERT INTO entries VALUES(2,'6b36ba19000000003700c469','6b36ba180000000084e0ae0e','600000030000000034486e5c','{"id":"6b36ba19000000003700c469","kind":"comment","noteId":"6b36ba180000000084e0ae0e","title":"咖啡示例笔记1","author":"示例用户3","authorId":"600000030000000034486e5c","text":"示例评论1","snippet":"","likes":"30","seenAt":"2027-01-01T05:41:16+08:00"}',NULL);
INSERT INTO entries VALUES(3,'6b36ba1a00000000f8d8f5c4','6b36ba180000000084e0ae0e','6000000400000000648d1fad','{"id":"6b36ba1a00000000f8d8f5c4","kind":"comment","noteId":"6b36ba180000000084e0ae0e","title":"咖啡示例笔记1","author":"示例用户4","authorId":"6000000400000000648d1fad","text":"示例评论2","snippet":"","likes":"30","seenAt":"2027-01-01T05:41:16+08:00"}',NULL);
INSERT INTO entries VALUES(4,'6b36ba1b0000000080ef8958','6b36ba180000000084e0ae0e','600000030000000034486e5c','{"id":"6b36ba1b0000000080ef8958","kind":"comment","noteId":"6b36ba180000000084e0ae0e","title":"咖啡示例笔记1","author":"示例用户3","authorId":"600000030000000034486e5c","text":"示例回复2-1","snippet":"","likes":"6","seenAt":"2027-01-01T05:41:16+08:00"}',NULL);
INSERT INTO entries VALUES(5,'600000030000000034486e5c','600000030000000034486e5c','600000030000000034486e5c','{"id":"600000030000000034486e5c","kind":"author","noteId":"600000030000000034486e5c","title":"示例用户3","author":"示例用户3","authorId":"600000030000000034486e5c","text":"沙盒里的示例账号\n900000003\n上海","snippet":"","seenAt":"2027-01-01T05:41:16+08:00"}',NULL);
INSERT INTO entries VALUES(8,'6b36cbff00000000f668d949','6b36cbff00000000f668d949','6000000100000000bf0ff8be','{"id":"6b36cbff00000000f668d949","kind":"note","noteId":"6b36cbff00000000f668d949","title":"周末咖啡","author":"示例用户1","authorId":"6000000100000000bf0ff8be","text":"今天的手冲\n#咖啡 #手冲 \n","snippet":"","likes":"0","collects":"0","mine":true,"seenAt":"2027-01-01T05:41:32+08:00"}','{"note":{"noteId":"6b36cbff00000000f668d949","type":"normal","title":"周末咖啡","desc":"今天的手冲\n#咖啡[话题]# #手冲[话题]# ","time":1798753279982,"lastUpdateTime":1798753279982,"ipLocation":"上海","user":{"userId":"6000000100000000bf0ff8be","nickname":"示例用户1"},"interactInfo":{"liked":false,"likedCount":"0","collected":false,"collectedCount":"0","commentCount":"0","shareCount":"0"},"tagList":[{"id":"5f0000000000000046b595b9","name":"咖啡","type":"topic"},{"id":"5f000000000000001dff07ca","name":"手冲","type":"topic"}],"imageList":[{"urlDefault":"http://sns-webpic-qc.xhscdn.com/202701010541/983549d947a679c672002968b06c6506/spectrum/1040g9cc887fe7f9dbaba2e2cb6f4b5f3639195a!nd_dft_wlteh_webp_3","width":720,"height":960},{"urlDefault":"http://sns-webpic-qc.xhscdn.com/202701010541/cfac21bda25ea0ae103d795131c1dabe/spectrum/1040ga8950d2719efff24f6214273a40b507f6a0!nd_dft_wlteh_webp_3","width":720,"height":960}]},"comments":null,"hasMore":false,"seenAt":"2027-01-01T05:41:32.466+08:00"}');
CREATE TABLE ranks (
    seq      INTEGER PRIMARY KEY,
    kind     TEXT    NOT NULL,
    mine     INTEGER NOT NULL,
    likes    INTEGER NOT NULL,
    collects INTEGER NOT NULL,
    seen_at  INTEGER NOT NULL -- Unix milliseconds
) STRICT;
INSERT INTO ranks VALUES(1,'note',0,4013,618,1798753276000);
INSERT INTO ranks VALUES(2,'comment',0,30,0,1798753276000);
INSERT INTO ranks VALUES(3,'comment',0,30,0,1798753276000);
INSERT INTO ranks VALUES(4,'comment',0,6,0,1798753276000);
INSERT INTO ranks VALUES(5,'author',0,0,0,1798753276000);
INSERT INTO ranks VALUES(8,'note',1,0,0,1798753292000);
CREATE TABLE IF NOT EXISTS 'words_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO words_data VALUES(1,X'06106a');
INSERT INTO words_data VALUES(10,X'00000000ff0000011c0181500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001020101016b000006');
INSERT INTO words_data VALUES(274877906945,X'000002a2023031010208010601010602060101080406010114010132030601010601060101060101330106010126010601010b020601010d010806010113010134030601010b0109393030303030303033050601010b0103e290a3010a0101100f06040801010a06030a01010706060103e38082010801010f0f0103e4b880010601010403018a050601010c0301ba01060101140202ba8e01060101070202bb85010601011803018a08060101020202be8b010a0501010c19010801010307010801010307010801010309010a030101070b030601011103019b01060101190103e585b301060101060202868501060101110301b208080101060a02028fb70506010109020291a808020202029296010a0201010819070804010109020295a1010a030101091907080501010a02029b9e040601010402029d8701060101130202a48d04060101050301a908060101030202aeb901060101120103e688b70106010125010601010a010601010a010601010c01080501011203060101130202898b08080101050a020298af010601010302029cab08020302029e8401060101160202b29905060101020202b5b7050601010d0103e794a8010801011b0b01060101090106010109010601010b010804010111030601011202029a84010601010a0406010105030601010402029b9205060101030202a4ba010a0401010b19010801010207010801010207010801010209010a020101060b03060101100202ac9401080601010d0202af8701060101050103e8999a01060101150202aeb001080701010e0301ba020601010501060101050202af8402060101040106010104030195010601011a0202b4a605060101080202bf9901060101020103e9878c05060101040103efbc83010601011e07080101080603018c010601011703018d040601010704150d180810190b0a080809090829080a0909090711110909090809240a0907090909251309290a090a0a0d0e0809090a1008');
CREATE TABLE IF NOT EXISTS 'words_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO words_idx VALUES(2,X'',2);
CREATE TABLE IF NOT EXISTS 'words_docsize'(id INTEGER PRIMARY KEY, sz BLOB, origin INTEGER);
INSERT INTO words_docsize VALUES(1,X'0725',1);
INSERT INTO words_docsize VALUES(2,X'000a',2);
INSERT INTO words_docsize VALUES(3,X'000a',3);
INSERT INTO words_docsize VALUES(4,X'000c',4);
INSERT INTO words_docsize VALUES(5,X'0512',5);
INSERT INTO words_docsize VALUES(8,X'0413',8);
CREATE TABLE IF NOT EXISTS 'words_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO words_config VALUES('version',4);
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','words','words',0,'CREATE VIRTUAL TABLE words USING fts5(title, text, content = '''', contentless_delete = 1, tokenize = ''ascii'')');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',2);
CREATE INDEX entries_by_note ON entries (note_id);
CREATE TRIGGER entry_gone AFTER DELETE ON entries BEGIN
    DELETE FROM ranks WHERE seq = old.seq;
    DELETE FROM words WHERE rowid = old.seq;
END;
PRAGMA writable_schema=OFF;
COMMIT;
