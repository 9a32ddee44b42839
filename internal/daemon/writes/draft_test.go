package writes

import (
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site/creator"
)

func TestNewRevisionCannotDropOptionsOfReplacedJob(t *testing.T) {
	publish := func(visibility post.Visibility, overrides ...string) postJob {
		note := creator.FormContent{Post: post.Post{Visibility: visibility}}
		return postJob{publication: publication{DraftID: "draft-1", Note: note, Overrides: overrides}}
	}
	for name, test := range map[string]struct {
		earlier, next postJob
		isRefused     bool
	}{
		"left out":            {publish("private", "visibility"), publish("public"), true},
		"given again":         {publish("private", "visibility"), publish("private", "visibility"), false},
		"changed on purpose":  {publish("private", "visibility"), publish("public", "visibility"), false},
		"stored in the draft": {publish("private", "visibility"), publish("private"), false},
		"changed in a draft":  {publish("private"), publish("public"), false},
	} {
		if err := test.next.checkNoOptionDropped(test.earlier); (err != nil) != test.isRefused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestJobReportsWhetherDraftIsInBinOrErased(t *testing.T) {
	w, ctx := newOfflineWriter(t), t.Context()
	discarded := store.DraftSummary{ID: "draft-1", Revision: 1, IsDiscarded: true, UpdatedAt: time.Now()}
	mustDo(t, w.store.SaveRevision(ctx, store.Revision{DraftSummary: discarded, Document: []byte("{}"), Files: map[string]int64{}}))
	expectRefusal := func(want string) {
		t.Helper()
		err := checkDraftPostable(ctx, w, publication{DraftID: discarded.ID}, xhs.Job{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	expectRefusal("in the bin")
	must(w.store.EmptyBin(ctx))
	expectRefusal("has been erased")
}

func TestJobConfirmedWithoutIDTakesNoteThatItsDraftIsLinkedTo(t *testing.T) {
	w, ctx := newOfflineWriter(t), t.Context()
	job := xhs.Job{ID: "job-1", Action: PostKind.Action, UserID: "me", Status: xhs.StatusUnknown, Request: []byte("{}")}
	job.DraftID = "draft-1"
	mustDo(t, w.store.SaveJob(ctx, job))
	linked := store.DraftSummary{ID: job.DraftID, Revision: 1, NoteID: "note", PostedAt: time.Now(), UpdatedAt: time.Now()}
	mustDo(t, w.store.SaveRevision(ctx, store.Revision{DraftSummary: linked, Document: []byte("{}"), Files: map[string]int64{}}))
	if job := must(w.Resolve(ctx, protocol.Resolution{JobID: job.ID, Done: true, MayLackSubject: true})); job.Subject != linked.NoteID {
		t.Errorf("the job's note is %q", job.Subject)
	}
}
