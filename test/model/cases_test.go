package model

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/names"
)

// These are fixed sequences that combine features and have one correct outcome. The invariants are checked throughout.

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, true)
		defer w.close()
		test(t, w)
		w.finish()
	})
}

// expect gives a call's job time to settle, and then checks its status and its failure reason.
func (w *world) expect(c *call, status xhs.Status, reason string) {
	w.t.Helper()
	w.advance(3 * time.Minute)
	got := ""
	if c.job.Failure != nil {
		got = string(c.job.Failure.Context.Reason)
	}
	if c.job.Status != status || got != reason {
		w.t.Fatalf(
			"%v is %q for the reason %q (%v; result %+v), want %s for %q",
			c,
			c.job.Status,
			got,
			c.job.Failure,
			c.result,
			status,
			reason,
		)
	}
}

// expectRefused checks that a call fails for the reason, whether or not it has made a job first.
func (w *world) expectRefused(c *call, reason string) {
	w.t.Helper()
	w.advance(3 * time.Minute)
	if c.result.Success || c.result.Context.Reason != reason || c.received {
		w.t.Fatalf("%v got %+v, want %s", c, c.result, reason)
	}
}

// startAwaitingApproval makes a call, and checks that its job waits for approval.
func (w *world) startAwaitingApproval(from *client, r request) *call {
	w.t.Helper()
	c := w.start(from, r)
	w.expect(c, xhs.StatusAwaitingApproval, "")
	return c
}

func (w *world) mustSend(r request) *call {
	w.t.Helper()
	c := w.start(w.user, r)
	w.expect(c, xhs.StatusDone, "")
	if !c.received {
		w.t.Fatalf("%v was not sent", c)
	}
	return c
}

func (w *world) editInApp(n *note, change func(*content)) {
	defer w.lock()()
	to := n.content
	change(&to)
	w.changeNote(n, to, nil)
}

func postRequest(title, body string, hoursAhead time.Duration) request {
	r := request{tool: publishTool, pictures: []int{0}, arguments: arguments{Title: title, Content: body}}
	if hoursAhead > 0 {
		r.ScheduleAt = time.Now().Truncate(time.Hour).Add(hoursAhead * time.Hour)
	}
	return r
}

func TestAnApprovalIsInvalidOnceTheNoteHasChanged(t *testing.T) {
	for name, test := range map[string]struct {
		request
		change func(*content)
	}{
		"an edit of a note that is made public": {
			request{tool: editTool, arguments: arguments{Content: "私下的话"}}, func(c *content) { c.visibility = post.Public }},
		"an edit of a note that loses a picture": {
			request{tool: editTool, remove: 3}, func(c *content) { c.images = c.images[1:] }},
		"showing a note that is rewritten": {
			request{tool: visibilityTool, arguments: arguments{Visibility: post.Public}}, func(c *content) { c.body = "私下的话" }},
		"deleting a note that is retitled": {
			request{tool: deleteTool}, func(c *content) { c.title = "要留着" }},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(_ *testing.T, w *world) {
				n := w.site.notes[0]
				test.NoteID = n.id
				stale := w.startAwaitingApproval(w.userWithApproval, test.request)
				w.restart()
				w.editInApp(n, test.change)
				w.decide(stale, true)
				w.expect(stale, xhs.StatusFailed, "note_changed")

				test.remove = 0
				test.Content = map[string]string{editTool: "新的正文"}[test.tool]
				fresh := w.startAwaitingApproval(w.userWithApproval, test.request)
				w.decide(fresh, true)
				w.expect(fresh, xhs.StatusDone, "")
			})
		})
	}
}

func TestAnEditIsNotReportedAsRepeatedOnceItsTitleWasReplaced(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		id := w.site.notes[0].id
		both := request{tool: editTool, pictures: []int{3}, arguments: arguments{NoteID: id, Title: "甲"}}
		w.mustSend(both)
		w.mustSend(request{tool: editTool, arguments: arguments{NoteID: id, Title: "乙"}})
		w.expectRefused(w.start(w.user, both), "note_changed")
	})
}

func TestAskingAgainDoesNotJoinAnApprovalThatCanOnlyFail(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		id := w.site.notes[0].id
		removal := request{tool: editTool, remove: 1, arguments: arguments{NoteID: id}}
		first := w.startAwaitingApproval(w.withApproval, removal)
		w.mustSend(request{tool: editTool, arguments: arguments{NoteID: id, Title: "乙"}})
		second := w.startAwaitingApproval(w.withApproval, removal)
		w.expect(first, xhs.StatusFailed, "note_changed")
		w.decide(second, true)
		w.expect(second, xhs.StatusDone, "")
	})
}

func TestARepeatWithSlowMediaGetsTheFirstJob(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		slow := postRequest("周末咖啡", "正文", 0)
		slow.mediaDelay = 2 * time.Minute
		first := w.do(w.user, slow)
		during := w.start(w.user, slow)
		w.advance(3 * time.Minute)
		slow.mediaDelay = 34 * time.Second
		if after := w.do(w.user, slow); during.result.JobID != first.JobID || after.JobID != first.JobID || !after.Success {
			t.Errorf("%s was repeated as %+v and %+v", first.JobID, during.result, after)
		}
	})
}

func TestParallelRemovalsCountTheImagesAsTheyWere(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		n := w.site.notes[0]
		first := request{tool: editTool, remove: 1, arguments: arguments{NoteID: n.id}}
		w.start(w.user, first)
		w.advance(time.Millisecond)
		w.mustSend(request{tool: editTool, remove: 2, arguments: arguments{NoteID: n.id}})
		if retry := w.do(w.user, first); !retry.Repeated || !slices.Equal(n.pictures(), []int{2}) {
			t.Errorf("the note has the pictures %v, and a retry got %+v", n.pictures(), retry)
		}
	})
}

func TestAPictureCanBeAddedAndRemovedAgain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		note := arguments{NoteID: w.site.notes[0].id}
		for range 2 {
			add := request{tool: editTool, pictures: []int{3}, arguments: note}
			w.mustSend(add)
			if retry := w.do(w.user, add); !retry.Repeated {
				t.Errorf("a retry got %+v", retry)
			}
			w.mustSend(request{tool: editTool, remove: 4, arguments: note})
		}
	})
}

func TestRevokingAClientCancelsWhatItHasNotSent(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		waiting := w.startAwaitingApproval(w.withApproval, postRequest("等待的", "正文", 0))
		running, queued := w.start(w.full, postRequest("第一篇", "正文", 0)), w.start(w.full, postRequest("第二篇", "正文", 0))
		w.advance(latency)
		w.revoke(&w.full)
		revoked := w.revoke(&w.withApproval)
		for _, c := range []*call{waiting, running, queued} {
			w.expect(c, xhs.StatusCancelled, "client_revoked")
		}
		w.expectRefused(w.start(revoked, postRequest("之后的", "正文", 0)), "client_revoked")
	})
}

func TestTheUserDoesNotWaitForAClientsApproval(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		follow := request{tool: followTool, arguments: arguments{UserID: stranger, Token: "token"}}
		waiting := w.startAwaitingApproval(w.withApproval, follow)
		if again := w.do(w.withApproval, follow); again.JobID != waiting.jobID() {
			t.Errorf("the user is asked twice: %+v", again)
		}
		w.mustSend(follow)

		waiting = w.startAwaitingApproval(w.withApproval, postRequest("周末咖啡", "正文", 0))
		own := w.mustSend(waiting.request)
		followed := w.do(w.withApproval, request{tool: "xhs_get_job", arguments: arguments{JobID: waiting.jobID()}})
		if !followed.Success || followed.NoteID != own.createdID {
			t.Errorf("the client's job gives %+v", followed)
		}
	})
}

func TestAnOldNoteCanBeHiddenWithApprovalAndDefaultBudgets(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		c := w.start(
			w.userWithApproval,
			request{tool: visibilityTool, arguments: arguments{NoteID: w.site.notes[1].id, Visibility: post.Private}},
		)
		w.advance(5 * time.Second)
		w.decide(c, true)
		w.expect(c, xhs.StatusDone, "")
	})
}

func TestANoteWithAppOnlyPartsIsNotEdited(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		n := w.site.notes[0]
		n.appOnly = []xhs.AppOnlyPart{xhs.LivePhoto}
		for _, from := range []*client{w.user, w.userWithApproval} {
			w.expectRefused(w.start(from, request{tool: editTool, arguments: arguments{NoteID: n.id, Title: "新"}}), "app_only_parts")
		}
		w.mustSend(request{tool: visibilityTool, arguments: arguments{NoteID: n.id, Visibility: post.Public}})
	})
}

func TestAResultDoesNotEchoLongTags(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		r := postRequest("周末咖啡", "正文", 0)
		r.Tags = "咖啡" + strings.Repeat(",", 5000)
		if got := w.do(w.user, r); !got.Success || len(got.Tags) > 1000 {
			t.Errorf("got %.200v with %d bytes of tags", got.Message, len(got.Tags))
		}
	})
}

func TestForgottenTextIsErasedFromJobsThatQuotedIt(t *testing.T) {
	for _, what := range []string{"comment", "author", "note", "all"} {
		t.Run(what, func(t *testing.T) {
			inWorld(t, func(_ *testing.T, w *world) {
				n := w.site.notes[0]
				w.do(w.user, noteRequest("xhs_get_note_detail", n))
				like, reply := noteRequest(likeTool, n), noteRequest(commentTool, n)
				like.CommentID, reply.ReplyTo, reply.Text = n.comments[0].id, n.comments[0].id, "谢谢"
				w.mustSend(like)
				waiting := w.startAwaitingApproval(w.userWithApproval, reply)
				w.forget(n, what)
				w.decide(waiting, true)
				w.expect(waiting, xhs.StatusDone, "")
				if path := findFileContaining(w.config.Home, n.comments[0].text); path != "" {
					w.t.Fatalf("%s holds the text again", path)
				}
			})
		})
	}
}

func TestForgettingClearsNames(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		id := w.site.notes[0].id
		w.daemon.Reads.Names.Add(id, names.Name{Text: "标题"})
		_, _ = w.daemon.Forget(t.Context(), id) // The library has nothing of it.
		if name := w.daemon.Reads.Names.Lookup(id); name.Text != "" {
			t.Errorf("the name is %+v", name)
		}
	})
}

func TestDeletingTheNewestNoteLeavesAWaitingDeletionOfAnOlderNote(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		publish := func(title string) *call {
			return w.mustSend(request{tool: publishTool, pictures: []int{0}, arguments: arguments{Title: title, Content: bodies[0]}})
		}
		deleteNewest := request{tool: deleteTool, arguments: arguments{LastPublished: true}}
		older := publish(titles[0])
		waiting := w.startAwaitingApproval(w.withApproval, deleteNewest)
		newer := publish(titles[1])
		deleted := w.mustSend(deleteNewest)
		w.decide(waiting, true)
		w.expect(waiting, xhs.StatusDone, "")
		if deleted.job.Subject != newer.createdID || waiting.job.Subject != older.createdID {
			t.Errorf("the calls deleted %s and %s", deleted.job.Subject, waiting.job.Subject)
		}
	})
}

func TestAWaitingDeletionNamesItsNoteOnlyToACallerThatMayListNotes(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		note := w.mustSend(request{tool: publishTool, pictures: []int{0}, arguments: arguments{Title: titles[0], Content: bodies[0]}})
		w.startAwaitingApproval(w.withApproval, request{tool: deleteTool, arguments: arguments{LastPublished: true}})
		for _, canList := range []bool{true, false} {
			call := protocol.Request{Caller: protocol.Caller{Policy: w.withApproval.policy, CanReadInsights: canList}}
			listed := string(protocol.ResultJSON(catalogue.Lookup(catalogue.GetJobTool).Run(w.daemon.ctx, w.daemon.Account, call)))
			if strings.Contains(listed, titles[0]) != canList || strings.Contains(listed, note.createdID) != canList {
				t.Errorf("with CanReadInsights %t, the list is %s", canList, listed)
			}
		}
	})
}

func TestDeletingTheNewestNoteJoinsAWaitingDeletionOnlyOfThatNote(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		deleteNewest := request{tool: deleteTool, arguments: arguments{LastPublished: true}}
		w.mustSend(request{tool: publishTool, pictures: []int{0}, arguments: arguments{Title: titles[0], Content: bodies[0]}})
		second := request{tool: publishTool, pictures: []int{1}, arguments: arguments{Title: titles[1], Content: bodies[1]}}
		waitingPost := w.startAwaitingApproval(w.withApproval, second)
		ofOlder := w.startAwaitingApproval(w.withApproval, deleteNewest)
		w.decide(waitingPost, true)
		w.expect(waitingPost, xhs.StatusDone, "")
		ofNewer := w.startAwaitingApproval(w.withApproval, deleteNewest)

		w.mustSend(deleteNewest)
		if ofOlder.job.Status != xhs.StatusAwaitingApproval || ofNewer.job.Status != xhs.StatusCancelled {
			t.Errorf("the deletion of the older note is %s, and that of the newer note is %s", ofOlder.job.Status, ofNewer.job.Status)
		}
	})
}

func TestCommentsCanBeDismissedAfterTheLoginHasExpired(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		inbox := w.daemon.store.InboxOf(me)
		must(inbox.Receive(t.Context(), []xhs.InboxComment{{ID: reader, NoteID: w.site.notes[0].id, Time: time.Now().Add(-time.Hour)}}))
		w.loggedIn = false
		w.restart()
		got := w.do(w.user, request{tool: "xhs_dismiss", arguments: arguments{Before: "now"}})
		if waiting := must(w.daemon.store.InboxOf(me).Waiting(t.Context())); !got.Success || len(waiting) > 0 {
			t.Errorf("got %+v, and %d comments still wait", got, len(waiting))
		}
	})
}
