package database

import (
	"path/filepath"
	"testing"
)

func TestCommitsAreSyncedToDisk(t *testing.T) {
	db, err := Connect(filepath.Join(t.TempDir(), "a.db"), SyncEachCommit)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for pragma, want := range map[string]string{"fullfsync": "1", "synchronous": "2", "journal_mode": "wal"} {
		var got string
		if err := db.QueryRow("PRAGMA " + pragma).Scan(&got); got != want {
			t.Errorf("%s is %q, %v", pragma, got, err)
		}
	}
}
