package report

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/failures"
	"xhs-mcp/internal/base/xhs"
)

func TestOnlyKnownPartsOfALogLineAreShared(t *testing.T) {
	const logPrefix, utcPrefix = "time=2026-01-02T11:04:05.678+08:00 level=INFO ", "2026-01-02T03:04:05.678Z INFO "
	for _, test := range []struct{ line, want string }{
		{logPrefix + `msg=step step="uploading image 1 of 3"`, utcPrefix + `step step="uploading image 1 of 3"`},
		{
			logPrefix + `msg="job ended" job=job-abcdefgh2345 status=failed kind=refused`,
			utcPrefix + `job ended job=job-abcdefgh2345 status=failed kind=refused`,
		},
		{
			logPrefix + `msg="mcp request" tool=xhs_like step="adding #alice" duration=2µs`,
			utcPrefix + `mcp request tool=xhs_like step=… duration=2µs`,
		},
		{logPrefix + `msg="mcp request" tool=alice session=0a1b2c3d`, utcPrefix + `mcp request tool=… session=…`},
		{logPrefix + `msg="saving cookies" error="open \"/home/alice\" kind=alice"`, utcPrefix + `saving cookies error=…`},
		{
			logPrefix + `msg=panic stack="f(0x1)\n\t/home/alice/internal/daemon/ledger/run.go:48\n"`,
			utcPrefix + `panic stack=internal/daemon/ledger/run.go:48`,
		},
		{logPrefix + `msg="http: alice"`, withheldLine},
		{"\t/home/alice/xhs-mcp/internal/site/www/note.go:12 +0x1c", "\tinternal/site/www/note.go:12"},
		{"panic: alice", withheldLine},
		{"Error: opening /home/alice/a.db", withheldLine},
		{"time=alice level=INFO msg=step", withheldLine},
		{logPrefix + `msg=panic error="cut step=alice`, utcPrefix + `panic error=…`},
	} {
		if got := redactLine(test.line); got != test.want {
			t.Errorf("%s\n got %s\nwant %s", test.line, got, test.want)
		}
	}
}

func TestGatherFindsJobDespiteLaterFailures(t *testing.T) {
	const failed, running = "job-aaaaaaaaaaaa", "job-bbbbbbbbbbbb"
	paths := config.Paths{Dir: t.TempDir()}
	for i := range 2 * maxFailures {
		job := xhs.Job{Failure: &xhs.Error{Context: xhs.Details{SiteCode: i}}}
		if i == 0 {
			job.ID = failed
		}
		_ = failures.Recorder{Paths: paths, Log: slog.Default()}.RecordJob(job)
	}
	const line = "time=2026-01-02T03:04:05Z level=INFO msg="
	log := line + `"job made" job=` + running + "\n" + strings.Repeat(line+"step\n", 2*tailLines)
	if err := os.WriteFile(paths.LogFile()+".old", []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}

	if r, err := Gather(paths, ""); err != nil || len(r.Failures) != maxFailures || r.Failures[0].SiteCode != 2*maxFailures-1 {
		t.Errorf("the latest failures are %+v (%v)", r.Failures, err)
	}
	if r, err := Gather(paths, failed); err != nil || len(r.Failures) != 1 || r.Failures[0].Job != failed {
		t.Errorf("the failed job gave %+v (%v)", r, err)
	}
	if r, err := Gather(paths, running); err != nil || !strings.Contains(string(r.Files[len(r.Files)-1].data), running) {
		t.Errorf("the report of a job that has not failed lacks its part of the log (%v)", err)
	}
	for job, kind := range map[string]xhs.ErrorKind{"job-cccccccccccc": xhs.NotFound, "../x": xhs.InvalidInput} {
		if _, err := Gather(paths, job); !xhs.IsKind(err, kind) {
			t.Errorf("%s gave %v, want %s", job, err, kind)
		}
	}
}

func TestSaveNeverOverwrites(t *testing.T) {
	dir, now := t.TempDir(), time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, want := range []string{"xhs-mcp-report-20260102-030405.zip", "xhs-mcp-report-20260102-030405-2.zip"} {
		if path, err := new(Report).Save(dir, now); err != nil || path != filepath.Join(dir, want) {
			t.Errorf("saved as %s (%v), want %s", path, err, want)
		}
	}
}

func TestTheFileNameDoesNotRevealTheTimeZone(t *testing.T) {
	now := time.Date(2026, 1, 2, 3, 4, 5, 0, xhs.Beijing)
	if path, err := new(Report).Save(t.TempDir(), now); err != nil || filepath.Base(path) != "xhs-mcp-report-20260101-190405.zip" {
		t.Errorf("saved as %s (%v), want the time in UTC", path, err)
	}
}
