package writes

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/daemon/session"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mustDo(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newOfflineWriter returns a writer for the logged-in user "me". The writer starts no browser until it needs one.
func newOfflineWriter(t *testing.T) *Writer {
	t.Helper()
	home, ctx := t.TempDir(), t.Context()
	p := Parts{Log: slog.New(slog.DiscardHandler), Config: &config.Config{
		Paths:  config.Paths{Home: home, Root: home, Dir: filepath.Join(home, "accounts", "default")},
		Daemon: config.Daemon{ApprovalTimeout: time.Hour},
	}}
	mustDo(t, p.Config.CreateAccountDir())
	p.Store = must(store.Open(ctx, p.Config.DatabaseFile(), p.Log))
	mustDo(t, store.Key[json.RawMessage]("session").Set(ctx, p.Store, json.RawMessage(`{"loggedIn":true,"identity":{"userId":"me"}}`)))
	p.Guard = must(guard.Open(ctx, p.Store, nil, p.Log))
	s := must(session.Open(ctx, p.Config, p.Store, p.Guard, nil, p.Log))
	p.Session, p.Main, p.Creator, p.Content = s, s.WWW, s.Creator, draft.New(p.Config, s.HasWindow, p.Log)
	p.Reads = reads.New(
		reads.Parts{Config: p.Config, Store: p.Store, Guard: p.Guard, Session: s, Main: s.WWW, Creator: s.Creator, Log: p.Log},
	)
	w := must(Open(ctx, p))
	t.Cleanup(func() {
		w.Close(ctx)
		s.Close()
		p.Store.Close()
	})
	return w
}

// releasedJob is a job as a release stored it, with the repeat key that its call gave.
type releasedJob struct {
	xhs.Job
	RepeatKey string
}

// loadReleasedJobs reads testdata/released.json. Add a line to that file for each new kind, and never change an existing line.
func loadReleasedJobs(t *testing.T) (jobs []releasedJob) {
	mustDo(t, json.Unmarshal(must(os.ReadFile("testdata/released.json")), &jobs))
	return jobs
}

func TestReleasedJobsKeepFingerprintSummaryAndRequest(t *testing.T) {
	w := newOfflineWriter(t)
	for _, job := range loadReleasedJobs(t) {
		write := must(w.writeOf(job.Job))
		stored := write.ledgerContent(job.UserID, job.RepeatKey).Request
		if post, ok := write.(kindWithRequest[publication, Published]); ok {
			for _, file := range post.request.Note.Files {
				post.request.MediaIDs = append(post.request.MediaIDs, file.Identity())
			}
			if cover := post.request.Note.Cover; cover != nil {
				post.request.coverID = cover.Identity()
			}
			write = post
		}
		d := write.ledgerContent(job.UserID, job.RepeatKey)
		if d.Fingerprint != job.Fingerprint || d.Summary != job.Summary {
			t.Errorf("%s %q became %q, with the fingerprint %q", job.Action, job.Summary, d.Summary, d.Fingerprint)
		}
		var before, after any
		mustDo(t, json.Unmarshal(job.Request, &before))
		mustDo(t, json.Unmarshal(must(json.Marshal(stored)), &after))
		if !reflect.DeepEqual(before, after) {
			t.Errorf("the request\n%v\nis now stored as\n%v", before, after)
		}
	}
}

func TestEveryKindIsFullyDeclared(t *testing.T) {
	w, jobs := newOfflineWriter(t), loadReleasedJobs(t)
	for _, traits := range Kinds() {
		reportMissing := func(what string) { t.Errorf("the kind %s lacks %s", traits.Action, what) }
		if traits.Label.IsZero() {
			reportMissing("a label")
		}
		if row := traits.Budget.Info(); len(row.Defaults) == 0 || row.Label.IsZero() || row.Activity == xhs.Reads ||
			row.Activity == xhs.NoteOpens {
			reportMissing("a budget for writes, with its row in xhs.Activities")
		}
		declaration := reflect.ValueOf(kinds[traits.Action]).Elem()
		for _, name := range []string{"Effect", "Describe", "Perform", "FindOnSite", "BuildResult"} {
			if declaration.FieldByName(name).IsZero() {
				reportMissing(name)
			}
		}
		if declaration.FieldByName("Identity").IsNil() && traits.Effect != Changes {
			reportMissing("an identity")
		}
		blank := must(kinds[traits.Action].open(w, []byte("{}")))
		if traits.Effect == Changes && blank.ledgerContent("me", "").Fingerprint != "" {
			t.Errorf("the kind %s only sets a state, but its writes have a fingerprint", traits.Action)
		}
		if !slices.ContainsFunc(jobs, func(job releasedJob) bool { return job.Action == traits.Action }) {
			reportMissing("a line in testdata/released.json")
		}
	}
	for _, job := range jobs {
		entry := w.Describe(job.Job)
		p, question := entry.Proposal, must(Approval{DescribedJob: entry}.question(messages.Audience{}))
		entry.Client = "command line"
		chinese := must(Approval{DescribedJob: entry}.question(messages.Audience{Lang: "zh"}))
		first, _, _ := strings.Cut(chinese, "\n")
		if !strings.HasPrefix(first, `"命令行"`) || strings.ContainsAny(first[len(first)-1:], ":.") {
			t.Errorf("the question does not begin in Chinese:\n%s", chinese)
		}
		const summaryIndex = 1 // The question does not have to contain the summary.
		shown := []messages.Text{p.Verb, p.Summary, messages.Untranslated(p.Text)}
		if len(p.Media) > 1 && !strings.HasPrefix(p.Media[0].Path, w.config.JobMediaDir()) {
			t.Errorf("%s is not in the current data folder", p.Media[0].Path)
		}
		for _, fact := range p.Facts {
			shown = append(append(shown, fact.Label), fact.Values...)
		}
		for i, text := range shown {
			if i != summaryIndex && !strings.Contains(question, strings.ReplaceAll(text.String(), "\n", "\n│ ")) {
				t.Errorf("%v is not in the question:\n%s", text, question)
			}
		}
	}
}

func TestRepeatAndOwnershipRulesFollowEffects(t *testing.T) {
	w, ctx := newOfflineWriter(t), t.Context()
	saveDoneJob := func(action xhs.Action) xhs.Job {
		job := xhs.Job{
			ID:        string(action),
			Action:    action,
			Status:    xhs.StatusDone,
			Subject:   "x",
			JobIndex:  xhs.JobIndex{Removes: traitsOf(action).Effect == Removes},
			Request:   []byte("{}"),
			UpdatedAt: time.Now(),
		}
		mustDo(t, w.store.SaveJob(ctx, job))
		return job
	}
	saveDoneJob(LikeKind.Action)
	if w.claimedIDChecker(ctx)("x") {
		t.Error("a job that only changed its subject counts as having created it")
	}
	created := saveDoneJob(CommentKind.Action)
	if !w.claimedIDChecker(ctx)("x") || !must(performer{w}.BlocksRepeat(ctx, created)) {
		t.Error("the comment does not count as created by its job, or the job does not block a repeat")
	}
	old := created
	old.UpdatedAt = time.Now().Add(-repeatWindow - time.Second)
	if must(performer{w}.BlocksRepeat(ctx, old)) {
		t.Error("a write older than the repeat window still blocks a repeat")
	}
	saveDoneJob(DeleteKind.Action)
	if must(performer{w}.BlocksRepeat(ctx, created)) {
		t.Error("a write whose subject was deleted still blocks a repeat")
	}
}

func TestDaemonRefusesWriteFromReadOnlyCaller(t *testing.T) {
	_, err := newOfflineWriter(t).Delete(t.Context(), protocol.Caller{Policy: config.Policy{ReadOnly: true}}, strings.Repeat("a", 24), "")
	if xhs.ReasonOf(err) != "read_only" {
		t.Errorf("got %v", err)
	}
}
