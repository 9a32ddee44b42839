//go:build scenes

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

// allQuirks returns every quirk of the mock site, except the delays, which other tests cover.
func allQuirks() sandbox.Faults {
	quirks := sandbox.AllQuirks()
	quirks.SignInDelay = time.Second
	return sandbox.Faults{Quirks: quirks}
}

func TestSceneArticle(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	markdown, blocks := r.longArticle()
	short := args{"type": "article", "markdown": "# 短文\n\n第一段\n\n第二段\n\n第三段"}

	r.step("a long article in a named template", func(t *testing.T) {
		site.SetFaults(allQuirks())
		arguments := args{
			"type": "article", "markdown": markdown, "template": "简约基础", "title": "在家冲咖啡", "content": "全文在图里",
			"tags": "咖啡", "collection": sandbox.ArticleCollection,
		}
		c.call("xhs_check_post", arguments).ok("valid", true, "post.article.template", "简约基础").warns("tables", "bold")
		c.callAndWait("xhs_publish_content", arguments).ok("template", "简约基础", "imageCount", 10)
		post := r.onlyPost("在家冲咖啡")
		r.expectArticle(t, post, blocks)
		equal(t, "template", post.Article.Template, "简约基础")
		contains(t, "the article's title", post.Article.Title, "怎样在家里冲好一杯咖啡")
		equal(t, "the note", fmt.Sprint(strings.TrimSpace(post.Desc), " ", post.Collection), "全文在图里\n#咖啡[话题]# "+sandbox.ArticleCollection)
		equal(t, "presses in a dialog", site.DialogPresses(), 0)
		c.callAndWait("xhs_publish_content", arguments).ok("repeated", true)
		c.callAndWait("xhs_edit_note", args{"note_id": post.NoteID, "title": "在家手冲"}).ok()
		equal(t, "the collection after an edit", r.note(post.NoteID).Collection, sandbox.ArticleCollection)
	})

	r.step("text that the editor loses stops the post before the layout", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{LoseParagraph: true})
		before := site.CountRequests("POST", "/template/preview")
		c.callAndWait("xhs_publish_content", short).fails("site_changed", "二段第三段")
		equal(t, "layouts", site.CountRequests("POST", "/template/preview"), before)
	})

	r.step("an unknown template lists the site's", func(t *testing.T) {
		c.callAndWait("xhs_publish_content", args{"type": "article", "markdown": short["markdown"], "template": "简约"}).
			fails("invalid_input", "清晰明朗")
		equal(t, "create requests", r.createRequests(), 1)
	})

	r.step("a collection that the form cannot create is refused, in a dry run too", func(t *testing.T) {
		refused := c.callAndWait("xhs_publish_content", args{
			"type": "article", "markdown": short["markdown"], "collection": "新系列", "create_collection": true, "mode": "dry_run",
		}).fails("invalid_input", sandbox.ArticleCollection)
		contains(t, "the next step", refused.get("next"), "cannot create a collection")
	})

	r.step("a stored draft is approved with its whole text", func(t *testing.T) {
		saved := c.call("xhs_save_draft", args{"type": "article", "markdown": markdown}).ok("valid", false)
		c.call("xhs_save_draft", args{"draft_id": saved.get("draftId"), "title": "存过的长文"}).ok("valid", true)
		asking := r.withEnv("XHS_APPROVAL=writes").connect()
		job := asking.call("xhs_publish_content", args{"draft_id": saved.get("draftId")}).is("status", "awaiting_approval")
		shown := r.runInTerminal("y\n", "approve", job.get("jobId"))
		contains(t, "the approval", shown.stdout+shown.stderr, "怎样在家里冲好一杯咖啡", "# 第5部分", "2. 研磨")
		c.waitForJob(c.call("xhs_get_job", args{"job_id": job.get("jobId"), "wait": 45})).ok()
		r.expectArticle(t, r.onlyPost("存过的长文"), blocks)
	})
}

func TestSceneMentions(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	first, second := sandbox.Namesakes()
	other := site.Authors()[0]
	mentioned := func(mentions []sandbox.Mention) (ids string) {
		for _, m := range mentions {
			ids += m.UserID[:24] + " "
		}
		return strings.TrimSpace(ids)
	}
	const text = "和@同名用户一起\n@示例用户3 拍的，别@我"

	r.step("a post mentions the second of two users with one nickname", func(t *testing.T) {
		site.SetFaults(allQuirks())
		c.publish("提到", args{"content": text, "tags": "AI", "mentions": []string{other.RedID, second.UserID}}).ok("topics", "[ai]")
		post := r.onlyPost("提到")
		equal(t, "mentions", mentioned(post.Mentions), second.UserID+" "+other.UserID)
		equal(t, "text", strings.TrimSpace(post.Desc), text+"\n#ai[话题]#")
		c.publish("提到", args{"content": text, "tags": "AI", "mentions": []string{second.UserID, other.URL()}}).ok("repeated", true)
	})

	r.step("an edit keeps each mention whose name stays in the text", func(t *testing.T) {
		id := r.onlyPost("提到").NoteID
		c.callAndWait("xhs_edit_note", args{"note_id": id, "tags": "咖啡"}).ok()
		equal(t, "after new topics", mentioned(r.note(id).Mentions), second.UserID+" "+other.UserID)
		c.callAndWait("xhs_edit_note", args{"note_id": id, "content": "只谢 @同名用户"}).ok("advice", absent)
		c.call("xhs_get_note_detail", args{"feed_id": r.note(id).URL()}).ok("detail.note.atUserList.0.userId", second.UserID)
		equal(t, "after a new text", mentioned(r.note(id).Mentions), second.UserID)
		site.SetFaults(sandbox.Faults{DropMentions: true})
		c.callAndWait("xhs_edit_note", args{"note_id": id, "content": "还是 @同名用户"}).fails("site_changed", "mentions")
	})

	r.step("a comment mentions both", func(t *testing.T) {
		site.SetFaults(allQuirks())
		note := site.Samples().NoComments
		c.callAndWait("xhs_comment_on_note", args{
			"feed_id": note.URL(), "note": "@同名用户 和@同名用户来看@示例用户3", "mentions": []string{second.UserID, first.UserID, other.UserID},
		}).ok()
		equal(t, "mentions", mentioned(site.PostedComments(note.ID)[0].Mentions), second.UserID+" "+first.UserID+" "+other.UserID)
	})

	r.step("nothing is sent that mentions somebody else, or nobody", func(t *testing.T) {
		extra, note := args{"content": "谢谢 @同名用户", "mentions": []string{second.UserID}}, site.Samples().Image
		c.publish("昵称", args{"content": "谢谢 @同名用户", "mentions": []string{"同名用户"}}).fails("invalid_input", "mentions", "is not an id")
		c.publish("没写", args{"content": "谢谢 @别人", "mentions": []string{second.UserID}}).fails("invalid_input", "write @同名用户")
		site.SetFaults(sandbox.Faults{DropMentions: true})
		c.publish("丢了", extra).fails("site_changed", "mentions")
		site.SetFaults(sandbox.Faults{WrongMention: true})
		c.publish("错了", extra).fails("invalid_input", "does not offer")
		c.callAndWait("xhs_comment_on_note", args{"feed_id": note.URL(), "note": "看 @同名用户", "mentions": extra["mentions"]}).
			fails("site_changed")
		equal(t, "sent", r.createRequests()+len(site.PostedComments(note.ID)), 1)
	})
}

func TestSceneCollections(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	for n := len(sandbox.Collections()) + 1; n <= 30; n++ {
		site.AddCollections(fmt.Sprint("合集", n))
	}
	created := func() string { return fmt.Sprint(site.AddedCollections()[27:]) }

	r.step("the 25th collection is found, and a new one is created once", func(t *testing.T) {
		site.SetFaults(allQuirks())
		c.publish("第二十五", args{"collection": "合集25", "create_collection": true}).ok("createdCollection", absent)
		equal(t, "collection", r.onlyPost("第二十五").Collection, "合集25")
		c.publish("没有", args{"collection": "新系列"}).fails("invalid_input", "合集30")
		c.publish("演练", args{"collection": "新系列", "create_collection": true, "mode": "dry_run"}).ok().warns("does not create")
		equal(t, "created before", created(), "[]")
		c.publish("新的", args{"collection": "新系列", "create_collection": true}).ok("createdCollection", true)
		c.publish("新的", args{"collection": "新系列"}).ok("repeated", true)
		equal(t, "collection", r.onlyPost("新的").Collection, "新系列")
		equal(t, "created", created(), "[新系列]")
	})

	r.step("an existing note joins one, and moves to another", func(t *testing.T) {
		note := site.AddOwnNote(sandbox.Note{Title: "旧笔记", Desc: "正文"})
		c.callAndWait("xhs_edit_note", args{"note_id": note.ID, "collection": "新系列"}).ok("changed", true, "after.collection", "新系列")
		c.callAndWait("xhs_edit_note", args{"note_id": note.ID, "collection": "新系列"}).ok("changed", false)
		c.callAndWait("xhs_edit_note", args{"note_id": note.ID, "collection": "另一个", "create_collection": true}).
			ok("createdCollection", true)
		equal(t, "collection", r.note(note.ID).Collection, "另一个")

		private := site.AddOwnNote(sandbox.Note{Title: "私密", Desc: "正文", Privacy: sandbox.Private})
		c.callAndWait("xhs_edit_note", args{"note_id": private.ID, "collection": "不该有", "create_collection": true}).
			fails("invalid_input", "private")
		equal(t, "created", created(), "[新系列 另一个]")
	})
}

func TestSceneRejections(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	rejected := args{"status": "rejected"}

	r.step("an ordinary reason is read, whatever the note's title", func(t *testing.T) {
		site.AddOwnNote(sandbox.Note{Title: "别用AI托管", Status: sandbox.Rejected})
		noCross := sandbox.Faults{Rename: map[string]string{"d-modal-close": "d-modal-help"}}
		for _, faults := range []sandbox.Faults{{}, allQuirks(), noCross} {
			site.SetFaults(faults)
			for _, reason := range c.call("xhs_get_user_notes", rejected).ok().column("data", "rejectReason") {
				if !strings.Contains(reason, "笔记存在推广第三方平台的内容。") || strings.Contains(reason, "申诉") || strings.Contains(reason, "审核详情") {
					t.Errorf("the reason is %q", reason)
				}
			}
		}
		c.call("xhs_auth_status", nil).ok("paused", false)
		equal(t, "presses in a dialog", site.DialogPresses(), 0)
	})

	r.step("a reason about automation pauses the account once", func(t *testing.T) {
		site.AddOwnNote(sandbox.Note{Title: "被拒", Status: sandbox.Rejected, RejectReason: "笔记存在利用AI托管进行发文/互动的内容"})
		c.call("xhs_get_user_notes", rejected).ok().warns("AI托管", "paused")
		c.publish("暂停", nil).fails("not_allowed", "AI托管")
		r.runInTerminal("y\n", "resume").ok()
		r.run("stop").ok()
		contains(t, "the reason", c.call("xhs_get_user_notes", rejected).ok().get("data.0.rejectReason"), "AI托管")
		brief := c.call("xhs_get_user_notes", args{"status": "未通过", "brief": true}).ok()
		contains(t, "the reason in a brief list", brief.get("data.0.rejectReason"), "AI托管")
		c.call("xhs_auth_status", nil).ok("paused", false)
	})

	r.step("a posting ban that only a toast shows pauses it", func(*testing.T) {
		site.SetFaults(sandbox.Faults{SubmitToast: "因违反社区规范禁止发笔记"})
		c.publish("禁言", nil).fails("refused", "禁止发笔记")
		c.call("xhs_auth_status", nil).ok("paused", true)
	})
}

func TestSceneUnfollow(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, user := r.connect(), r.site.Authors()[0]
	undo := args{"user_id": user.URL(), "undo": true}
	c.callAndWait("xhs_follow", undo).ok("changed", false, "following", false)
	r.site.Follow(user.UserID)
	r.site.SetFaults(sandbox.Faults{ConfirmUnfollow: true})
	c.callAndWait("xhs_follow", undo).fails("refused", "不再关注该作者")
	r.site.SetFaults(allQuirks())
	c.callAndWait("xhs_follow", undo).ok("changed", true, "following", false)
	equal(t, "followed", len(r.site.Following()), 0)
	equal(t, "requests", r.site.CountRequests("POST", "/user/unfollow")+r.site.CountRequests("POST", "/user/follow"), 1)
}

func TestSceneCreatorSiteSurprises(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site

	r.step("a time that the site has moved is reported", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{ScheduleDays: 3})
		answer := c.publish("改期", args{"schedule_at": tomorrowEvening().AddDate(0, 0, 5).Format(time.RFC3339)}).
			ok().
			warns("not for the time")
		listed, err := time.Parse(time.RFC3339, answer.get("scheduledAt"))
		check(t, err)
		equal(t, "the time", listed.Unix(), r.onlyPost("改期").PostTime.Unix())
	})

	r.step("a warning while the time is checked pauses the account, and the post still succeeds", func(*testing.T) {
		site.SetFaults(sandbox.Faults{Response: sandbox.ResponseRateLimited, ResponsePath: "/note/user/posted"})
		c.publish("限流", args{"schedule_at": tomorrowEvening().Format(time.RFC3339)}).ok().warns("gave a warning")
		r.expectPause(c)
	})

	r.step("a note with a route is not edited", func(*testing.T) {
		note := site.AddOwnNote(sandbox.Note{Title: "路线", Desc: "走这条 #西湖一圈[map_traver]#"})
		c.callAndWait("xhs_edit_note", args{"note_id": note.ID, "title": "新路线"}).fails("not_allowed", "a route")
	})

	r.step("a note manager that its router leaves is opened from the sidebar", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{ManagerOnlyByLink: true})
		note := site.AddOwnNote(sandbox.Note{Title: "要删的", Desc: "正文"})
		c.callAndWait("xhs_delete_note", args{"note_id": note.ID}).ok()
		contains(t, "the list", fmt.Sprint(c.call("xhs_get_user_notes", nil).ok().column("data", "title")), "路线")
	})

	r.step("the site's refusal of a headless browser is explained", func(*testing.T) {
		site.SetFaults(sandbox.Faults{CreatorRefusesHeadless: true})
		c.call("xhs_get_user_notes", nil).fails("refused", "no window", "XHS_CDP_URL").is("context.siteCode", 300012)
	})
}
