//go:build scenes

package e2e

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/sandbox"
)

func TestSceneJobs(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site, note := r.connect(), r.site, r.site.Samples().Image
	comment := func(text string, extra args) result {
		arguments := args{"feed_id": note.ID, "xsec_token": note.Token, "note": text}
		maps.Copy(arguments, extra)
		return c.callAndWait("xhs_comment_on_note", arguments)
	}

	r.step("twenty identical calls from several processes make one note", func(t *testing.T) {
		clients, arguments := []*client{c, r.connect(), r.connect()}, r.postArgs("二十次", nil)
		results := make([]result, 20)
		var calls sync.WaitGroup
		for i := range results {
			calls.Go(func() { results[i] = clients[i%len(clients)].callAndWait("xhs_publish_content", arguments) })
		}
		calls.Wait()
		post := r.onlyPost("二十次")
		for _, answer := range results {
			answer.ok("noteId", post.NoteID, "jobId", results[0].get("jobId"))
		}
		equal(t, "looks at who is logged in", site.CountRequests("GET", "/explore"), 1)
	})

	r.step("a job outlives its client, while reads are answered and other writes queue", func(t *testing.T) {
		uploading, release := r.blockRequest("PUT", "")
		leaver, arguments := r.connect(), r.postArgs("断线", nil)
		ctx, leave := context.WithCancel(t.Context())
		var calls sync.WaitGroup
		calls.Go(func() {
			_, _ = leaver.session.CallTool(ctx, &mcp.CallToolParams{Name: "xhs_publish_content", Arguments: arguments})
		})
		waitForSignal(t, "the upload", uploading)
		leave()
		calls.Wait()
		check(t, leaver.session.Close())

		c.call("xhs_search_note", args{"keyword": "咖啡"}).ok("count", 20)
		id := c.call("xhs_get_job", nil).ok("jobs.0.summary", "断线", "jobs.0.status", "running", "jobs.0.client", "e2e").get("jobs.0.jobId")
		pending := c.call("xhs_get_job", args{"job_id": id}).is("success", false, "pending", true)
		contains(t, "next", pending.get("next"), "xhs_get_job")

		calls.Go(func() { comment("排队", nil).fails("not_allowed").is("status", "cancelled") })
		var queued result
		eventually(t, "the comment is queued", func() bool {
			queued = c.call("xhs_get_job", args{"limit": 1})
			return queued.get("jobs.0.status") == "queued"
		})
		r.run("cancel", queued.get("jobs.0.jobId")).ok("status", "cancelled")
		calls.Wait()

		release()
		c.waitForJob(pending).ok().is("noteId", r.onlyPost("断线").NoteID)
		c.publish("断线", nil).ok("repeated", true, "jobId", id)
		c.call("xhs_cancel_job", args{"job_id": id}).fails("not_allowed", "too late")
		equal(t, "comments", len(site.PostedComments(note.ID)), 0)
	})

	r.step("a comment is confirmed by the site, with progress, and repeated only on purpose", func(t *testing.T) {
		var (
			mu      sync.Mutex
			figures []float64
		)
		watcher := r.connectWith(
			&mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, n *mcp.ProgressNotificationClientRequest) {
				mu.Lock()
				defer mu.Unlock()
				figures = append(figures, n.Params.Progress)
			}},
			nil,
		)
		const text = "好看 👩‍🍳 <b>&"
		params := &mcp.CallToolParams{
			Name:      "xhs_comment_on_note",
			Arguments: args{"feed_id": note.ID, "xsec_token": note.Token, "note": text},
		}
		params.SetProgressToken("p")
		done := watcher.send(params).ok("feedId", note.ID, "note", text).has("url", "message")
		posted := site.PostedComments(note.ID)
		equal(t, "comments", len(posted), 1)
		done.is("commentId", posted[0].ID, "note", posted[0].Content)
		mu.Lock()
		if len(figures) < 2 || !slices.IsSorted(figures) {
			t.Errorf("progress was %v", figures)
		}
		mu.Unlock()

		r.run("comment", "--feed-id", note.ID, "--xsec-token", note.Token, "-n", text).ok("repeated", true, "commentId", posted[0].ID)
		comment(text, args{"repeat_key": "again"}).ok("repeated", absent)
		equal(t, "comments", len(site.PostedComments(note.ID)), 2)
		comment(" ", nil).fails("invalid_input", "blank").is("error", "FeedError")
	})

	r.step("a refusal with HTTP 200 is a refusal", func(*testing.T) {
		site.SetFaults(sandbox.Faults{Write: sandbox.WriteRefused})
		comment("被拒", nil).fails("refused").is("status", "refused")
	})

	r.step("a post whose response was lost is found on the site", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{Write: sandbox.WriteDropResponse})
		// The note is listed late, so the daemon's first check may miss it.
		id := c.publish("丢了回复", nil).get("jobId")
		var job result
		eventually(t, "the note is found", func() bool {
			job = c.call("xhs_get_job", args{"job_id": id})
			return job.get("status") != "unknown"
		})
		job.ok().is("noteId", r.onlyPost("丢了回复").NoteID).has("noteUrl").warns("response was lost")
	})

	r.step("an older note with the same title is not a match, and only the user resolves the job", func(t *testing.T) {
		site.AddOwnNote(sandbox.Note{Title: "同名", Time: time.Now().Add(-10 * time.Second)})
		site.SetFaults(sandbox.Faults{Write: sandbox.WriteDropRequest})
		id := c.publish("同名", nil).fails("outcome_unknown").is("status", "unknown").get("jobId")
		site.SetFaults(sandbox.Faults{})
		before := r.createRequests()
		c.publish("同名", nil).fails("outcome_unknown").is("repeated", true, "jobId", id)
		equal(t, "create requests", r.createRequests(), before)
		equal(t, "exit code", r.run("jobs", id).exit, 7)

		r.run("resolve", id, "--not-sent").fails("not_allowed", "terminal")
		r.runInTerminal("", "resolve", id, "--not-sent").ok("status", "failed")

		site.SetFaults(sandbox.Faults{Write: sandbox.WriteDropRequest})
		id = c.publish("同名", nil).is("status", "unknown", "repeated", absent).get("jobId")
		r.runInTerminal("", "resolve", id, "--done", note.ID).ok("status", "done")
		c.call("xhs_get_job", args{"job_id": id}).ok("noteId", note.ID, "title", "同名")
	})
}
