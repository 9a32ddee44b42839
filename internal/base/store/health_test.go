package store

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

var discardLog = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// recordSubmission opens the database, saves a job that has an intent, and closes the database.
func recordSubmission(t *testing.T, path, id string) {
	s := must(Open(t.Context(), path, discardLog))
	check(t, s.SaveJob(t.Context(), xhs.Job{ID: id, Status: xhs.StatusRunning, Intent: &xhs.Intent{}}))
	check(t, s.Close())
}

func TestDamagedDatabaseIsReplacedByBackup(t *testing.T) {
	for name, damage := range map[string]func(data []byte) []byte{
		"emptied":         func([]byte) []byte { return nil },
		"cut short":       func(data []byte) []byte { return data[:len(data)/2] },
		"not a database":  func([]byte) []byte { return bytes.Repeat([]byte("text"), 4096) },
		"zeroed in parts": func(data []byte) []byte { clear(data[3*4096 : 9*4096]); return data },
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "account.db")
			recordSubmission(t, path, "job-1")
			damaged := damage(must(os.ReadFile(path)))
			check(t, os.WriteFile(path, damaged, 0o600))

			// The history gap survives a restart.
			check(t, must(Open(t.Context(), path, discardLog)).Close())
			s := must(Open(t.Context(), path, discardLog))
			defer s.Close()
			kept := must(filepath.Glob(path + ".damaged-*[0-9]"))
			if len(kept) != 1 || !bytes.Equal(must(os.ReadFile(kept[0])), damaged) ||
				!bytes.Contains([]byte(s.HistoryGap().String()), []byte(kept[0])) {
				t.Errorf("the files %v were kept, and the history gap is %q", kept, s.HistoryGap())
			}
			if _, found, err := s.Job(t.Context(), "job-1"); !found {
				t.Errorf("the backup's job is missing: %v", err)
			}
			check(t, s.ClearHistoryGap())
			if !s.HistoryGap().IsZero() {
				t.Error("the history gap stays after it was cleared")
			}
		})
	}
}

func TestHistoryGapCauses(t *testing.T) {
	for name, test := range map[string]struct {
		beforeReopen func(t *testing.T, path string)
		hasGap       bool
	}{
		"a clean stop":    {func(*testing.T, string) {}, false},
		"an unclean stop": {func(t *testing.T, path string) { check(t, os.Remove(dbPath(path).cleanCloseFile())) }, false},
		"a removed file":  {func(t *testing.T, path string) { check(t, os.Remove(path)) }, true},
		"database files removed but the login kept": {func(t *testing.T, path string) {
			for _, file := range must(filepath.Glob(path + "*")) {
				check(t, os.Remove(file))
			}
			for _, name := range []string{"jar.json", "profile"} {
				check(t, os.WriteFile(filepath.Join(filepath.Dir(path), name), nil, 0o600))
			}
		}, true},
		"a damaged backup too": {func(t *testing.T, path string) {
			check(t, os.Truncate(path, 0))
			check(t, os.WriteFile(dbPath(path).backupFile(), bytes.Repeat([]byte("text"), 4096), 0o600))
		}, true},
		"an older file restored": {func(t *testing.T, path string) {
			older := must(os.ReadFile(path))
			recordSubmission(t, path, "job-2")
			check(t, os.WriteFile(path, older, 0o600))
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "account.db")
			recordSubmission(t, path, "job-1")
			test.beforeReopen(t, path)
			s := must(Open(t.Context(), path, discardLog))
			defer s.Close()
			if (!s.HistoryGap().IsZero()) != test.hasGap {
				t.Errorf("the history gap is %q", s.HistoryGap())
			}
		})
	}
}

func TestHandledCommentsArePerUser(t *testing.T) {
	s := must(Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), discardLog))
	defer s.Close()
	reply := xhs.Job{
		ID:       "job-1",
		UserID:   "first",
		Action:   "comment",
		Status:   xhs.StatusDone,
		Subject:  "r",
		JobIndex: xhs.JobIndex{ReplyTo: "c"},
	}
	check(t, s.SaveJob(t.Context(), reply))
	if !must(s.HandledIDs(t.Context(), "first"))["c"] || must(s.HandledIDs(t.Context(), "second"))["c"] {
		t.Error("the comment should count as handled only for the user who replied")
	}
	check(
		t,
		s.SaveJob(
			t.Context(),
			xhs.Job{ID: "job-2", UserID: "first", Status: xhs.StatusDone, Subject: "r", JobIndex: xhs.JobIndex{Removes: true}},
		),
	)
	if must(s.HandledIDs(t.Context(), "first"))["c"] {
		t.Error("a reply that was removed still counts")
	}
}

func TestLastSubmitFileHoldsOnlyLastID(t *testing.T) {
	f := dbPath(filepath.Join(t.TempDir(), "account.db"))
	for _, id := range []string{"job-with-a-long-id", "job-2"} {
		check(t, f.recordSubmit(id))
		if readText(f.lastSubmitFile()) != id {
			t.Errorf("the file holds %q, want %q", readText(f.lastSubmitFile()), id)
		}
	}
}
