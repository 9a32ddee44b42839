//go:build scenes

package e2e

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

func unreadIn(site *sandbox.Site, tab sandbox.Tab) int {
	return len(slices.DeleteFunc(site.Notifications(tab), func(n sandbox.Notification) bool { return !n.Unread }))
}

// allCommentIDs lists the ids of all the comments and replies in pages of threads.
func allCommentIDs(pages ...result) (ids []string) {
	for _, page := range pages {
		for i, id := range page.column("comments", "id") {
			thread := "comments." + strconv.Itoa(i)
			if page.get(thread+".continued") != "true" {
				ids = append(ids, id)
			}
			ids = append(ids, page.column(thread+".subComments", "id")...)
		}
	}
	slices.Sort(ids)
	return ids
}

func idsOf(comments []sandbox.Comment) (ids []string) {
	for _, comment := range comments {
		ids = append(ids, comment.ID)
	}
	slices.Sort(ids)
	return ids
}

func TestSceneInbox(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site, samples := r.connect(), r.site, r.site.Samples()

	r.step("the whole job", func(t *testing.T) {
		c.call("xhs_get_notifications", nil).ok("unread.total", 9, "unread.mentions", 3, "notifications", absent)
		equal(t, "unread mentions after counting", unreadIn(site, sandbox.Mentions), 3)

		mentions := site.Notifications(sandbox.Mentions)
		at := slices.IndexFunc(mentions, func(n sandbox.Notification) bool { return n.Type == "comment/comment" })
		folded, row := mentions[at], "notifications."+strconv.Itoa(at)
		c.call("xhs_get_notifications", args{"tab": "mentions"}).ok("count", 20, "unread.mentions", 3, "warnings", absent,
			row+".id", folded.ID, row+".feedId", folded.NoteID, row+".commentId", folded.Comment.ID, row+".time", folded.Time.Unix()*1000)
		equal(t, "unread likes", unreadIn(site, sandbox.Likes), 3)

		r.expectPageLoads(1, func() {
			threads := c.call("xhs_get_comments", args{"feed_id": folded.NoteID}).ok()
			equal(t, "the reply is folded", slices.Contains(allCommentIDs(threads), folded.Comment.ID), false)
			reply := args{"feed_id": folded.NoteID, "reply_to": folded.Comment.ID, "note": "谢谢你"}
			c.callAndWait("xhs_comment_on_note", reply).ok("replyTo", folded.Comment.ID)
			c.callAndWait("xhs_comment_on_note", reply).ok("repeated", true)
		})
		posted := site.PostedComments(folded.NoteID)
		equal(t, "the one reply's target", len(posted) == 1 && posted[0].TargetID == folded.Comment.ID, true)

		var want []string
		for _, n := range slices.Delete(mentions, at, at+1) {
			if !n.Removed {
				want = append(want, strconv.FormatInt(n.ID, 10))
			}
		}
		r.expectPageLoads(1, func() {
			pages := c.allPages("xhs_get_notifications", args{"tab": "mentions", "limit": 100})
			pages[0].warns("opened its likes tab first")
			contains(t, "removed", strings.Join(columnOfPages(pages, "notifications", "removed"), " "), "true")
		})
		pages := c.allPages("xhs_get_notifications", args{"tab": "mentions", "skip_replied": true, "limit": 100})
		expectList(t, "unanswered", columnOfPages(pages, "notifications", "id"), want)
	})

	r.step("the other tabs, also from abroad", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{RedirectNotifications: true})
		pages := c.allPages("xhs_get_notifications", args{"tab": "connections"})
		pages[0].is("notifications.0.user.nickname", site.Notifications(sandbox.Connections)[0].From.Nickname)
		equal(t, "followers", countDistinct(columnOfPages(pages, "notifications", "id")), 26)
		site.SetFaults(sandbox.Faults{})
		collect := site.Notifications(sandbox.Likes)[1]
		c.call("xhs_get_notifications", args{"tab": "赞和收藏", "limit": 2}).
			ok("notifications.1.type", "faved/item", "notifications.1.feedId", collect.NoteID, "warnings", absent)
	})

	r.step("every comment once, however long", func(t *testing.T) {
		note := samples.ManyComments
		root := site.Comments(note.ID)[0]
		for i := range 25 {
			site.AddComment(note.ID, sandbox.Comment{RootID: root.ID, Content: strconv.Itoa(i) + strings.Repeat("长", 800)})
		}
		r.expectPageLoads(1, func() {
			first := c.call("xhs_get_comments", args{"feed_id": note.URL(), "limit": 5}).
				ok("count", 5, "total", len(site.Comments(note.ID)), "comments.0.subCommentHasMore", true)
			first.is("returned", len(allCommentIDs(first)))
			expectList(
				t,
				"comments",
				allCommentIDs(c.allPages("xhs_get_comments", args{"feed_id": note.ID, "replies": true})...),
				idsOf(site.Comments(note.ID)),
			)
		})
		c.call("xhs_get_comments", args{"feed_id": samples.NoComments.URL()}).ok("comments", "[]", "hasMore", false)
		c.call("xhs_get_comments", args{"feed_id": samples.NoComments.ID, "cursor": "ABCDEFGHIJ.1.0"}).
			fails("invalid_input").
			is("context.reason", "cursor_expired")
	})

	r.step("comments that failed to load are asked for again", func(*testing.T) {
		note := args{"feed_id": samples.Video.URL()}
		site.SetFaults(sandbox.Faults{Response: sandbox.ResponseUnsigned, ResponsePath: "/comment/page"})
		c.call("xhs_get_note_detail", note).ok().warns("comments did not load")
		site.SetFaults(sandbox.Faults{})
		c.call("xhs_get_comments", note).ok("total", len(site.Comments(samples.Video.ID)))
	})

	r.step("a reply reaches a comment that is newer than the open page, and no other", func(t *testing.T) {
		note := samples.Image
		c.call("xhs_get_comments", args{"feed_id": note.URL()}).ok("count", 3)
		late := site.AddComment(note.ID, sandbox.Comment{RootID: site.Comments(note.ID)[1].ID, Content: "后来的"})
		site.SetFaults(sandbox.Faults{Write: sandbox.WriteDropResponse})
		found := c.callAndWait("xhs_comment_on_note", args{"feed_id": note.ID, "reply_to": late.ID, "note": "收到"}).
			ok().
			warns("response was lost")
		c.callAndWait("xhs_comment_on_note", args{"feed_id": note.ID, "reply_to": strings.Repeat("a", 24), "note": "收到"}).
			fails("not_found").
			is("status", "failed")
		c.call("xhs_comment_on_note", args{"feed_id": note.ID, "reply_to": "x, body", "note": "收到"}).fails("invalid_input", "reply_to")
		posted := site.PostedComments(note.ID)
		equal(t, "the one reply", len(posted) == 1 && posted[0].TargetID == late.ID && posted[0].ID == found.get("commentId"), true)
	})

	r.step("reactions are sent once, and only when they change something", func(t *testing.T) {
		note := samples.Image
		reply := site.Comments(note.ID)[slices.IndexFunc(site.Comments(note.ID), func(c sandbox.Comment) bool { return c.Content == "后来的" })]
		c.call("xhs_get_note_detail", args{"feed_id": note.ID}).ok()
		r.expectPageLoads(0, func() {
			for _, test := range []struct {
				tool, key, comment, on, off string
				list                        func() []string
			}{
				{"xhs_like", "liked", "", "/note/like", "/note/dislike", site.Liked},
				{"xhs_collect_note", "collected", "", "/note/collect", "/note/uncollect", site.Collected},
				{"xhs_like", "liked", reply.ID, "/comment/like", "/comment/dislike", site.LikedComments},
			} {
				for _, undo := range []bool{false, true} {
					for _, changed := range []bool{true, false} {
						c.callAndWait(test.tool, args{"feed_id": note.ID, "comment_id": test.comment, "undo": undo}).
							ok(test.key, !undo, "changed", changed)
					}
					equal(t, test.on+" stands", slices.Contains(test.list(), note.ID) || slices.Contains(test.list(), reply.ID), !undo)
				}
				sent := [2]int{site.CountRequests("POST", test.on), site.CountRequests("POST", test.off)}
				equal(t, test.on+" and its undoing", sent, [2]int{1, 1})
			}
		})
		site.SetFaults(sandbox.Faults{Write: sandbox.WriteRefused})
		c.callAndWait("xhs_like", args{"feed_id": note.ID}).fails("refused").is("status", "refused", "liked", absent)
		site.SetFaults(sandbox.Faults{Write: sandbox.WriteDropResponse})
		c.callAndWait("xhs_like", args{"feed_id": note.ID}).ok("liked", true).warns("response was lost")
		equal(t, "likes sent", site.CountRequests("POST", "/note/like"), 3)
	})

	r.step("a page whose scripts are slow is waited for", func(*testing.T) {
		site.SetFaults(sandbox.Faults{
			// Scripts wait for the style sheets before them.
			Rename: map[string]string{"* { box-sizing": "@import '/slow.css'; * { box-sizing"},
			Delay:  map[string]time.Duration{"/slow.css": 3500 * time.Millisecond},
		})
		c.call("xhs_get_note_detail", args{"feed_id": samples.Image.URL()}).ok("warnings", absent).has("detail.comments.list.0")

		site.SetFaults(sandbox.Faults{Rename: map[string]string{
			"  wireToggle($('.interact-container":   "  setTimeout(() => { wireToggle($('.interact-container",
			"  wireComments(root, note, comments);": "  wireComments(root, note, comments); }, 500);",
		}})
		c.callAndWait("xhs_like", args{"feed_id": samples.LivePhoto.URL()}).ok("changed", true, "warnings", absent)
	})

	r.step("profiles", func(t *testing.T) {
		private, open := site.Authors()[0], site.Authors()[1]
		expectList(
			t,
			"own likes",
			columnOfPages(c.allPages("xhs_get_user_profile", args{"tab": "liked", "limit": 30}), "feeds", "id"),
			site.Liked(),
		)
		r.expectPageLoads(1, func() {
			pages := c.allPages("xhs_get_user_profile", args{"user_id": open.URL()})
			pages[2].is("profile.userId", open.UserID, "profile.fans", "1280", "profile.interaction", "3.9万")
			equal(t, "their notes", countDistinct(columnOfPages(pages, "feeds", "id")), 44)
		})
		site.SetFaults(sandbox.Faults{ProfileNeedsToken: true})
		c.call("xhs_get_user_profile", args{"user_id": open.UserID, "tab": "collected", "limit": 100}).ok("count", 35, "hasMore", false)
		c.call("xhs_get_user_profile", args{"user_id": site.OtherAccount().UserID}).fails("not_found").is("context.reason", "no_token")
		c.call("xhs_get_user_profile", args{"user_id": open.UserID, "xsec_token": samples.Image.Token}).fails("not_found", "this profile")
		c.call("xhs_get_user_profile", args{"user_id": private.URL(), "tab": "收藏"}).fails("not_found", "private").is("feeds", absent)
		c.call("xhs_get_user_profile", args{"user_id": open.UserID, "tab": "liked"}).fails("not_found", "private")
	})

	r.step("a cursor survives a failed read after a like", func(*testing.T) {
		note := site.AddOwnNote(sandbox.Note{Title: "很多评论", Threads: 30})
		first := c.call("xhs_get_comments", args{"feed_id": note.URL(), "limit": 5}).ok()
		c.callAndWait("xhs_like", args{"feed_id": note.ID, "comment_id": first.get("comments.0.id")}).ok("changed", true)
		c.callAndWait("xhs_like", args{"feed_id": note.ID, "comment_id": first.get("comments.0.id"), "undo": true}).ok("changed", true)
		c.call("xhs_get_comments", args{"feed_id": note.ID, "cursor": "ABCDEFGHIJ.1.0"}).fails("invalid_input")
		c.call("xhs_get_comments", args{"feed_id": note.ID, "cursor": first.get("nextCursor"), "limit": 15}).ok("count", 15)
	})

	r.step("a deleted reply is looked for only in its own thread", func(t *testing.T) {
		note := site.AddOwnNote(sandbox.Note{Title: "删掉的回复", Threads: 30})
		expanded := c.call("xhs_get_comments", args{"feed_id": note.URL(), "limit": 2, "replies": true}).ok()
		replyID := expanded.get("comments.1.subComments.2.id")
		site.RemoveComment(replyID)
		c.callAndWait("xhs_comment_on_note", args{"feed_id": note.ID, "note": "这条评论使页面过期"}).ok()

		before := site.CountRequests("GET", "/comment/page")
		c.callAndWait("xhs_like", args{"feed_id": note.ID, "comment_id": replyID}).fails("not_found")
		equal(t, "pages of threads", site.CountRequests("GET", "/comment/page")-before, 1)
	})
}

func TestSceneRednote(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c, site, note := r.connect(), r.site, r.site.Samples().Image
	site.SetFaults(sandbox.Faults{Overseas: true})
	c.call("xhs_auth_login", nil).ok("step", "scan")
	site.ConfirmQR()
	c.waitForLoginStep("done")
	site.SetFaults(sandbox.Faults{})
	r.run("stop")

	since := len(site.Requests())
	c.call("xhs_auth_status", nil).ok("loggedIn", true, "site", "rednote")
	c.call("xhs_search_note", args{"keyword": "咖啡", "sort": "latest", "limit": 30}).ok("count", 30)
	c.callAndWait("xhs_like", args{"feed_id": note.URL()}).ok("changed", true)
	c.call("xhs_get_user_notes", args{"limit": 1}).ok("count", 1)
	for _, request := range site.Requests()[since:] {
		if request.IsDocument && !strings.HasSuffix(request.Host, ".rednote.com") {
			t.Errorf("%s%s was loaded", request.Host, request.Path)
		}
	}
}
