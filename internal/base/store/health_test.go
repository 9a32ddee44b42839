package store

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

var quiet = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pressed opens the database, records a press, and closes it.
func pressed(t *testing.T, path, id string) {
	s := must(Open(t.Context(), path, quiet))
	check(t, s.SaveJob(t.Context(), xhs.Job{ID: id, Status: xhs.StatusRunning, Intent: &xhs.Intent{}}))
	check(t, s.Close())
}

func TestADamagedDatabaseIsSetAsideForItsCopy(t *testing.T) {
	for name, spoil := range map[string]func(data []byte) []byte{
		"emptied":         func([]byte) []byte { return nil },
		"cut short":       func(data []byte) []byte { return data[:len(data)/2] },
		"not a database":  func([]byte) []byte { return bytes.Repeat([]byte("text"), 4096) },
		"zeroed in parts": func(data []byte) []byte { clear(data[3*4096 : 9*4096]); return data },
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "account.db")
			pressed(t, path, "job-1")
			spoilt := spoil(must(os.ReadFile(path)))
			check(t, os.WriteFile(path, spoilt, 0o600))

			// The history gap survives a restart.
			check(t, must(Open(t.Context(), path, quiet)).Close())
			s := must(Open(t.Context(), path, quiet))
			defer s.Close()
			kept := must(filepath.Glob(path + ".damaged-*[0-9]"))
			if len(kept) != 1 || !bytes.Equal(must(os.ReadFile(kept[0])), spoilt) ||
				!bytes.Contains([]byte(s.HistoryGap().String()), []byte(kept[0])) {
				t.Errorf("the files %v were kept, and the history gap is %q", kept, s.HistoryGap())
			}
			if _, found, err := s.Job(t.Context(), "job-1"); !found {
				t.Errorf("the copy's job is missing: %v", err)
			}
			check(t, s.ClearHistoryGap())
			if !s.HistoryGap().IsZero() {
				t.Error("the history gap stays after it was cleared")
			}
		})
	}
}

func TestWhatCausesAHistoryGap(t *testing.T) {
	for name, test := range map[string]struct {
		between func(t *testing.T, path string)
		hasGap  bool
	}{
		"a clean stop":    {func(*testing.T, string) {}, false},
		"an unclean stop": {func(t *testing.T, path string) { check(t, os.Remove(dbPath(path).cleanCloseFile())) }, false},
		"a removed file":  {func(t *testing.T, path string) { check(t, os.Remove(path)) }, true},
		"all its files removed from beside a login": {func(t *testing.T, path string) {
			for _, file := range must(filepath.Glob(path + "*")) {
				check(t, os.Remove(file))
			}
			for _, name := range []string{"jar.json", "profile"} {
				check(t, os.WriteFile(filepath.Join(filepath.Dir(path), name), nil, 0o600))
			}
		}, true},
		"a damaged copy too": {func(t *testing.T, path string) {
			check(t, os.Truncate(path, 0))
			check(t, os.WriteFile(dbPath(path).backupFile(), bytes.Repeat([]byte("text"), 4096), 0o600))
		}, true},
		"an older file put back": {func(t *testing.T, path string) {
			older := must(os.ReadFile(path))
			pressed(t, path, "job-2")
			check(t, os.WriteFile(path, older, 0o600))
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "account.db")
			pressed(t, path, "job-1")
			test.between(t, path)
			s := must(Open(t.Context(), path, quiet))
			defer s.Close()
			if (!s.HistoryGap().IsZero()) != test.hasGap {
				t.Errorf("the history gap is %q", s.HistoryGap())
			}
		})
	}
}

func TestAnswersAreEachUsersOwn(t *testing.T) {
	s := must(Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), quiet))
	defer s.Close()
	reply := xhs.Job{ID: "job-1", UserID: "first", Action: "comment", Status: xhs.StatusDone, Subject: "r", Index: xhs.Index{ReplyTo: "c"}}
	check(t, s.SaveJob(t.Context(), reply))
	if !must(s.HandledIDs(t.Context(), "first"))["c"] || must(s.HandledIDs(t.Context(), "second"))["c"] {
		t.Error("the reply does not count for its author alone")
	}
	check(
		t,
		s.SaveJob(
			t.Context(),
			xhs.Job{ID: "job-2", UserID: "first", Status: xhs.StatusDone, Subject: "r", Index: xhs.Index{Removes: true}},
		),
	)
	if must(s.HandledIDs(t.Context(), "first"))["c"] {
		t.Error("a reply that was removed still counts")
	}
}

func TestThePressFileHoldsOnlyTheLastID(t *testing.T) {
	f := dbPath(filepath.Join(t.TempDir(), "account.db"))
	for _, id := range []string{"job-with-a-long-id", "job-2"} {
		check(t, f.recordSubmit(id))
		if readText(f.lastSubmitFile()) != id {
			t.Errorf("it holds %q, not %q", readText(f.lastSubmitFile()), id)
		}
	}
}
