package model

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/writes"
)

// These steps and tests cover correcting a write that awaits approval. An accepted correction replaces the text in the call,
// so the usual checks verify that exactly the typed text is sent, and that nothing is on the site twice.

func (w *world) correctOne(t *rapid.T) {
	waiting := slices.DeleteFunc(w.callsWithStatus(xhs.StatusAwaitingApproval), func(c *call) bool { return !w.describeJob(c).CanCorrect })
	// A save in progress holds its draft's lock. The correction would block on that lock, and the fake clock would never advance.
	if len(waiting) == 0 || slices.ContainsFunc(w.openCalls, func(c *call) bool { return c.tool == saveDraftTool }) {
		return
	}
	c := oneOf(t, "job", waiting...)
	original, typed := c.request, w.describeJob(c).Proposal.Wording()
	switch part := oneOf(t, "part", "title", "text", "text", "topics", "too long"); {
	case part == "too long":
		typed.Text = strings.Repeat("长", 2001)
	case c.tool == commentTool:
		typed.Text = oneOf(t, "text", "谢谢", "好看", "谢谢你")
	case part == "title":
		typed.Title = oneOf(t, "title", titles[0], titles[1], "改过的标题")
	case part == "text":
		typed.Text = oneOf(t, "text", bodies[0], bodies[1], "改过的正文")
	default:
		typed.Topics = "#咖啡 #手冲"
	}
	if w.correct(c, typed) != nil || !oneOf(t, "retries", true, false) {
		return
	}
	retry := w.start(c.client, original)
	w.advance(time.Millisecond)
	defer w.lock()()
	// A stored draft may have changed since the call, and a call with slow media has no answer yet.
	isComparable := c.DraftID == "" && c.Mode == "" && c.tool != editTool && retry.result != nil && retry.result.JobID != ""
	if isComparable && c.job.Terms.Corrections == 1 && c.job.Status.Pending() && !retry.result.Repeated {
		w.addViolation("%v made a new job beside its corrected one, %v", retry, c)
	}
}

func (w *world) describeJob(c *call) writes.DescribedJob {
	return must(w.daemon.Writes.DescribeJob(context.Background(), c.jobID()))
}

// correct corrects a job as the user. If the correction is accepted, the checks expect the typed text from then on.
func (w *world) correct(c *call, typed writes.Wording) error {
	before := w.describeJob(c)
	_, err := w.daemon.Correct(
		w.daemon.ctx,
		writes.Correction{JobID: c.jobID(), SeenCorrectionCount: before.Terms.Corrections, Wording: typed},
	)
	after, shown := w.describeJob(c), before.Proposal.Wording()
	defer w.lock()()
	switch {
	case err != nil && (after.Status != before.Status || after.Proposal.Wording() != shown):
		w.addViolation("the correction of %v was refused (%v), but changed its job", c, err)
	case err != nil:
	case c.tool == commentTool:
		c.Text = typed.Text
	default:
		if typed.Title != shown.Title {
			c.Title = typed.Title
		}
		if typed.Text != shown.Text {
			c.Content = typed.Text
		}
		if typed.Topics != shown.Topics {
			c.Tags = asTags(typed.Topics)
		}
	}
	return err
}

// asTags returns typed topics in the form that the model's calls give them.
func asTags(topics string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(topics, "#", "")), ",")
}

// waitingCall makes a call from the API client that needs approval, and checks that its job waits for approval.
func (w *world) waitingCall(r request) *call {
	w.t.Helper()
	c := w.start(w.withApproval, r)
	w.expect(c, xhs.StatusAwaitingApproval, "")
	return c
}

func postWithTypo() request {
	return request{tool: publishTool, pictures: []int{0}, arguments: arguments{Title: "周未咖啡", Content: "今天的手充", Tags: "咖啡"}}
}

var correctedPost = writes.Wording{Title: "周末咖啡", Text: "今天的手冲", Topics: "#咖啡 #手冲"}

func TestARetryOfACorrectedWriteGetsItsOutcomeAndText(t *testing.T) {
	for _, tool := range []string{publishTool, commentTool, editTool} {
		t.Run(tool, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				original, typed := postWithTypo(), correctedPost
				switch own := w.site.ownNotes()[0]; tool {
				case commentTool:
					original, typed = noteRequest(commentTool, own), writes.Wording{Text: typed.Text}
					original.Text = "今天的手充"
				case editTool:
					original.tool, original.pictures, original.NoteID = editTool, nil, own.id
				}
				c := w.waitingCall(original)
				mustDo(w.correct(c, typed))
				retry := func(status xhs.Status) {
					got := w.do(w.withApproval, original)
					if got.JobID != c.jobID() || got.Status != status || !strings.Contains(strings.Join(got.Warnings, ""), typed.Text) {
						t.Fatalf("the retry got %+v", got)
					}
				}
				retry(xhs.StatusAwaitingApproval)
				w.crash()
				w.decide(c, true)
				w.expect(c, xhs.StatusDone, "")
				retry(xhs.StatusDone)
			})
		})
	}
}

func TestACorrectionIsCheckedLikeACall(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		posted := postWithTypo()
		posted.Title, posted.Content, posted.Tags = correctedPost.Title, correctedPost.Text, "咖啡,手冲"
		w.expect(w.start(w.user, posted), xhs.StatusDone, "")
		c := w.waitingCall(postWithTypo())
		for name, typed := range map[string]writes.Wording{
			"a duplicate": correctedPost, "no title": {Text: "正文"}, "no text": {Title: "标题"},
			"a long title": {Title: strings.Repeat("长", 21), Text: "正文"},
			"many topics":  {Title: "标题", Text: "正文", Topics: "一 二 三 四 五 六 七 八 九 十 百"},
		} {
			if err := w.correct(c, typed); !xhs.IsKind(err, xhs.InvalidInput) {
				t.Errorf("%s: %v", name, err)
			}
		}
		mustDo(w.correct(c, writes.Wording{Title: "标题", Text: "正文"}))
		if _, err := w.daemon.Decide(
			t.Context(),
			protocol.Decision{JobID: c.jobID(), Approve: true, SeenCorrectionCount: new(0)},
		); err == nil {
			t.Error("the approval of the earlier text was accepted")
		}
		w.expect(c, xhs.StatusAwaitingApproval, "")
	})
}

func TestACorrectionReplacesTheWarningsAboutTheText(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		original := postWithTypo()
		original.Content = "今天的 #手充 很香"
		c := w.waitingCall(original)
		for _, step := range []struct{ text, warnsOf string }{{original.Content, "#手充"}, {"今天的 #手冲 很香", "#手冲"}, {"今天的手冲", ""}} {
			mustDo(w.correct(c, writes.Wording{Title: "周末咖啡", Text: step.text, Topics: "#咖啡"}))
			warnings := w.describeJob(c).Warnings
			got := messages.Join("\n", warnings...).String()
			if len(warnings) != strings.Count(step.warnsOf, "#") || !strings.Contains(got, step.warnsOf) {
				t.Errorf("%q has the warnings %q", step.text, got)
			}
		}
	})
}

func TestTheUncorrectedPostIsNotScheduledForAnotherTime(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		original := postWithTypo()
		original.ScheduleAt = time.Now().Truncate(time.Hour).Add(48 * time.Hour)
		c := w.waitingCall(original)
		mustDo(w.correct(c, correctedPost))
		w.decide(c, true)
		w.expect(c, xhs.StatusDone, "")
		original.ScheduleAt = original.ScheduleAt.Add(time.Hour)
		if got := w.do(w.full, original); got.Context.Reason != "already_scheduled" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestADraftGetsTheCorrectionAndTheReason(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		original := postWithTypo()
		original.tool = saveDraftTool
		original.DraftID = w.do(w.withApproval, original).DraftID
		original.tool = publishTool
		c := w.waitingCall(original)
		mustDo(w.correct(c, writes.Wording{Title: "先改一次", Text: "今天的手充"}))
		mustDo(w.correct(c, correctedPost))
		if got := w.revision(c.DraftID, 0).Document.Content; got.Title != c.Title || got.Text != c.Content || got.Tags != c.Tags {
			t.Fatalf("the draft holds %+v", got)
		}
		if got := w.do(w.withApproval, c.request); got.JobID != c.jobID() {
			t.Errorf("publishing the new revision got %+v", got)
		}

		w.do(w.withApproval, request{tool: saveDraftTool, arguments: arguments{DraftID: c.DraftID, Title: "助手改的"}})
		mustDo(w.correct(c, writes.Wording{Title: "又改一次", Text: correctedPost.Text, Topics: correctedPost.Topics}))
		must(w.daemon.Decide(t.Context(), protocol.Decision{JobID: c.jobID(), Reason: "换一张封面"}))
		w.expect(c, xhs.StatusCancelled, "rejected")
		if got := w.revision(c.DraftID, 0).Document; got.Feedback != "换一张封面" || got.Content.Title != "助手改的" {
			t.Errorf("the draft holds %+v", got)
		}
		got := w.do(w.withApproval, request{tool: "xhs_get_job", arguments: arguments{JobID: c.jobID()}})
		if !strings.Contains(got.Message, "换一张封面") {
			t.Errorf("the assistant got %+v", got)
		}
	})
}

func TestAnApprovalIsOutdatedOnlyIfTheDraftsContentHasChanged(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		original := postWithTypo()
		original.tool = saveDraftTool
		id := w.do(w.withApproval, original).DraftID
		original.tool, original.DraftID = publishTool, id
		c := w.waitingCall(original)
		isOutdated := func() bool { return w.daemon.Writes.ApprovalOf(t.Context(), w.describeJob(c)).IsOutdated }

		w.do(w.user, request{tool: saveDraftTool, arguments: arguments{DraftID: id, PlannedAt: "tomorrow"}})
		mustDo(w.correct(c, correctedPost))
		if isOutdated() {
			t.Error("a new plan and a correction made the approval outdated")
		}
		w.do(w.user, request{tool: saveDraftTool, arguments: arguments{DraftID: id}, pictures: []int{3}})
		if !isOutdated() {
			t.Error("a new picture did not make the approval outdated")
		}
	})
}

func TestACorrectedTitleReachesTheHeadingOfAnArticlesDraft(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		article := arguments{Type: "article", Title: "文章题", Content: "简介", Markdown: "# 文章题\n\n" + articleText}
		article.DraftID = w.do(w.withApproval, request{tool: saveDraftTool, arguments: article}).DraftID
		article.Markdown = ""
		c := w.waitingCall(request{tool: publishTool, arguments: article})
		mustDo(w.correct(c, writes.Wording{Title: "文章新题", Text: "简介"}))
		if got := w.revision(c.DraftID, 0).Document.Content; got.Title != "文章新题" || got.Markdown != "# 文章新题\n\n"+articleText {
			t.Errorf("the draft holds %+v", got)
		}
	})
}
