package writes

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

func TestSecondDeleteOfNewestNoteIsRepeatUnlessNoteWasPublished(t *testing.T) {
	now := time.Now().Truncate(time.Millisecond)
	post := func(status xhs.Status, scheduledAt time.Time) xhs.Job {
		return xhs.Job{
			Action:      PostKind.Action,
			Fingerprint: "f",
			Status:      status,
			Subject:     "new",
			JobIndex:    xhs.JobIndex{ScheduledAt: scheduledAt},
		}
	}
	published := post(xhs.StatusDone, time.Time{})
	confirmedLate := published
	confirmedLate.CreatedAt = now.Add(-time.Minute)
	deleted := xhs.Job{Action: DeleteKind.Action, Status: xhs.StatusDone, Subject: "new", JobIndex: xhs.JobIndex{Removes: true}}
	for name, test := range map[string]struct {
		later []xhs.Job
		isNew bool
	}{
		"nothing":                                {nil, false},
		"a published post":                       {[]xhs.Job{published}, true},
		"a post that awaits approval":            {[]xhs.Job{post(xhs.StatusAwaitingApproval, time.Time{})}, false},
		"an unconfirmed post":                    {[]xhs.Job{post(xhs.StatusUnknown, time.Time{})}, false},
		"an earlier post that is confirmed late": {[]xhs.Job{confirmedLate}, false},
		"a scheduled post":                       {[]xhs.Job{post(xhs.StatusDone, now.Add(24*time.Hour))}, false},
		"a post that is deleted":                 {[]xhs.Job{published, deleted}, false},
	} {
		w, first := newOfflineWriter(t), deleted
		first.Subject = "old"
		jobs := append([]xhs.Job{first}, test.later...)
		for i := range jobs {
			job := &jobs[i]
			job.ID, job.UserID, job.Request = fmt.Sprint("job-", i), "me", []byte("{}")
			job.CreatedAt, job.UpdatedAt = cmp.Or(job.CreatedAt, now), now
			mustDo(t, w.store.SaveJob(t.Context(), *job))
		}
		if isNew := must(newestNoteMayHaveChanged(t.Context(), w, deletion{}, jobs[0])); isNew != test.isNew {
			t.Errorf("after %s, a second call counts as new: %v", name, isNew)
		}
	}
}

func TestResolvedDeletionWithoutIntentHasSubject(t *testing.T) {
	w := newOfflineWriter(t)
	for action, request := range map[xhs.Action]string{
		DeleteKind.Action:        `{"noteId": "subject"}`,
		DeleteCommentKind.Action: `{"note": {"id": "note"}, "commentId": "subject"}`,
	} {
		job := xhs.Job{ID: "job-" + string(action), Action: action, UserID: "me", Status: xhs.StatusUnknown, Request: []byte(request)}
		mustDo(t, w.store.SaveJob(t.Context(), job))
		if job := must(w.Resolve(t.Context(), protocol.Resolution{JobID: job.ID, Done: true})); job.Subject != "subject" {
			t.Errorf("%s: the subject is %q", action, job.Subject)
		}
	}
}
