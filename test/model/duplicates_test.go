package model

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/xhs"
)

func TestAScheduledNoteIsNotScheduledAgain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		first := w.mustSend(postRequest("周末咖非", "正文", 72))
		slow := postRequest("周末咖非", "正文", 96)
		slow.mediaDelay = 34 * time.Second
		w.expectRefused(w.start(w.user, slow), "already_scheduled")

		w.mustSend(request{tool: editTool, arguments: arguments{NoteID: first.createdID, Title: "周末咖啡"}})
		w.expectRefused(w.start(w.user, postRequest("周末咖啡", "正文", 96)), "already_scheduled")
		w.expectRefused(w.start(w.user, postRequest("周末咖啡", "正文", 72)), "already_scheduled")
		w.expectRefused(w.start(w.user, postRequest("周末咖啡", "正文", 0)), "already_scheduled")

		w.advance(30 * time.Hour)
		if retry := w.do(w.user, first.request); !retry.Repeated {
			t.Errorf("a retry on the next day got %+v", retry)
		}
		w.mustSend(request{tool: deleteTool, arguments: arguments{NoteID: first.createdID}})
		w.mustSend(postRequest("周末咖啡", "正文", 96))
	})
}

func TestAPostedNoteIsNotPostedAgainAsEditedOrForLater(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		first := w.mustSend(postRequest("周末咖非", "正文", 0))
		w.expectRefused(w.start(w.user, postRequest("周末咖非", "正文", 48)), "already_posted")
		w.mustSend(request{tool: editTool, arguments: arguments{NoteID: first.createdID, Title: "周末咖啡"}})
		corrected := postRequest("周末咖啡", "正文", 0)
		w.expectRefused(w.start(w.user, corrected), "already_posted")
		corrected.RepeatKey = "again"
		w.mustSend(corrected)
	})
}

func TestAWaitingEditDoesNotHideWhatSentEditsMadeOfANote(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		posted := postRequest("周末咖啡", "正文", 0)
		posted.pictures = []int{0, 1, 2}
		id := arguments{NoteID: w.mustSend(posted).createdID}
		w.startAwaitingApproval(w.userWithApproval, request{tool: editTool, arguments: id, remove: 2})
		w.mustSend(request{tool: editTool, arguments: id, pictures: []int{3}})
		w.mustSend(request{tool: editTool, arguments: id, remove: 1})
		posted.pictures = []int{1, 2, 3}
		w.expectRefused(w.start(w.user, posted), "already_posted")
	})
}

func TestAnUnconfirmedPostIsNotPostedAgainAsEdited(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		unanswered := postRequest("周末咖非", "正文", 0)
		unanswered.fault = lostReplyThenOffline
		first := w.start(w.user, unanswered)
		w.advance(65 * time.Second)
		w.mustSend(request{tool: editTool, arguments: arguments{NoteID: first.createdID, Title: "周末咖啡"}})
		w.expectRefused(w.start(w.user, postRequest("周末咖啡", "正文", 0)), "already_posted")
	})
}

func TestACorrectedPostReplacesTheUnsentOne(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		fromFile := func(text string) request {
			path := filepath.Join(filepath.Dir(w.picturePath(0)), "post.md")
			mustDo(os.WriteFile(path, []byte(text), 0o600))
			return request{tool: publishTool, pictures: []int{0}, arguments: arguments{File: path}}
		}
		first := w.startAwaitingApproval(w.userWithApproval, fromFile("# 周末咖非\n\n正文\n"))
		others := w.startAwaitingApproval(w.withApproval, fromFile("# 别人的\n\n正文\n"))
		w.decide(others, false)
		w.expect(first, xhs.StatusAwaitingApproval, "")

		second := w.startAwaitingApproval(w.userWithApproval, fromFile("# 周末咖啡\n\n正文\n"))
		w.expect(first, xhs.StatusCancelled, "replaced")
		if !slices.ContainsFunc(
			second.result.Warnings,
			func(text string) bool { return strings.Contains(text, "replaces "+first.jobID()) },
		) {
			t.Errorf("the warnings are %q", second.result.Warnings)
		}
		third := w.start(w.userWithApproval, postRequest("周末咖啡", "改过的正文", 0))
		synctest.Wait()
		w.crash()
		w.expect(second, xhs.StatusCancelled, "replaced")
		w.expect(third, xhs.StatusAwaitingApproval, "")
	})
}

func TestAPostWithSlowMediaDoesNotReplaceItsCorrection(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		slow := postRequest("周末咖啡", "错字", 0)
		slow.mediaDelay = 20 * time.Second
		first := w.start(w.userWithApproval, slow)
		w.advance(time.Second)
		w.startAwaitingApproval(w.userWithApproval, postRequest("周末咖啡", "对的", 0))
		w.expectRefused(first, "replaced")
	})
}

func TestThePostsOfASeriesWaitSideBySide(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		monday, tuesday := postRequest("今日穿搭", "周一", 24), postRequest("今日穿搭", "周二", 48)
		tuesday.pictures = []int{1}
		first := w.startAwaitingApproval(w.userWithApproval, monday)
		w.startAwaitingApproval(w.userWithApproval, tuesday)
		w.expect(first, xhs.StatusAwaitingApproval, "")
	})
}

func TestTwoPostsThatShareOnlyTheirTitleBothGoOut(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		morning, evening := postRequest("今日穿搭", "早上", 0), postRequest("今日穿搭", "晚上", 0)
		evening.pictures = []int{1}
		first := w.start(w.user, morning)
		w.advance(time.Millisecond)
		w.mustSend(evening)
		w.expect(first, xhs.StatusDone, "")
	})
}

func TestACorrectionOfAScheduledPostIsNotASecondNote(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		post := postRequest("周末咖啡", "错字", 24)
		w.mustSend(post)
		post.Content = "对的"
		w.expectRefused(w.start(w.user, post), "already_scheduled")
	})
}

func TestTheUserPostsWhatAClientAskedToSchedule(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		waiting := w.startAwaitingApproval(w.withApproval, postRequest("周末咖啡", "正文", 24))
		w.mustSend(postRequest("周末咖啡", "正文", 0))
		w.expect(waiting, xhs.StatusCancelled, "replaced")
	})
}

func TestALostPostDoesNotClaimAnotherWithItsTitle(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		lost, unanswered := postRequest("周末咖啡", "第一篇", 0), postRequest("周末咖啡", "第二篇", 0)
		lost.fault, unanswered.fault = lostRequest, lostReplyThenOffline
		first := w.start(w.user, lost)
		w.advance(10 * time.Second)
		second := w.start(w.user, unanswered)
		w.advance(time.Hour)
		w.expect(first, xhs.StatusUnknown, "")
		w.expect(second, xhs.StatusDone, "")
	})
}

func TestALostPostDoesNotClaimANoteThatWasGivenItsTitle(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		lost, unanswered := postRequest("周末咖啡", "第一篇", 0), postRequest("周末咖非", "第二篇", 0)
		lost.fault, unanswered.fault = lostRequest, lostReplyThenOffline
		first := w.start(w.user, lost)
		w.advance(10 * time.Second)
		second := w.start(w.user, unanswered)
		w.advance(65 * time.Second)
		w.mustSend(request{tool: editTool, arguments: arguments{NoteID: second.createdID, Title: "周末咖啡"}})
		w.advance(time.Hour)
		w.expect(first, xhs.StatusUnknown, "")
	})
}

func TestANoteThatWasDeletedInTheAppCanBePostedAgainOnceAListShowsThat(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		plain, stored := postRequest("周末咖啡", "正文", 0), postRequest("草稿", "草稿的正文", 0)
		stored.DraftID = w.do(w.user, request{tool: saveDraftTool, pictures: stored.pictures, arguments: stored.arguments}).DraftID
		for _, r := range []request{plain, stored} {
			n := w.site.find(w.mustSend(r).createdID)
			w.advance(time.Hour)
			w.editInApp(n, func(*content) { n.deleted = true })
			if retry := w.do(w.user, r); !retry.Repeated {
				t.Errorf("before a list, a retry got %+v", retry)
			}
			w.do(w.user, request{tool: "xhs_get_user_notes"})
			w.mustSend(r)
		}
	})
}

func TestABackupIsNotPublishedWhileItsNoteIsOnTheSite(t *testing.T) {
	for name, test := range map[string]struct {
		isDeletedInApp, isStored bool
		isRenamedInApp           bool
		title, repeatKey         string
		isSent                   bool
	}{
		"as it is":                 {},
		"as a stored draft":        {isStored: true},
		"once the note is renamed": {isRenamedInApp: true},
		"once the note is deleted": {isDeletedInApp: true, isSent: true},
		"with another title":       {title: "另一篇", isSent: true},
		"with a repeat key":        {repeatKey: "again", isSent: true},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(_ *testing.T, w *world) {
				original := w.site.find(w.mustSend(postRequest("周末咖啡", "正文", 0)).createdID)
				w.advance(2 * repeatWindow)
				w.backUp()
				if test.isDeletedInApp {
					w.editInApp(original, func(*content) { original.deleted = true })
				}
				if test.isRenamedInApp {
					w.editInApp(original, func(c *content) { c.title = "改过的标题" })
				}
				again := postRequest(cmp.Or(test.title, "周末咖啡"), "正文", 0)
				again.RepeatKey = test.repeatKey
				again.File = must(filepath.Glob(filepath.Join(w.root, "backup", "*"+original.id, "post.md")))[0]
				if test.isStored {
					again.DraftID = w.do(w.user, request{tool: saveDraftTool, pictures: again.pictures, arguments: again.arguments}).DraftID
					again.File = ""
				}
				if test.isSent {
					w.mustSend(again)
				} else {
					w.expectRefused(w.start(w.user, again), "already_posted")
				}
			})
		})
	}
}
