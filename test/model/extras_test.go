package model

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/writes"
	"xhs-mcp/internal/site/wire"
)

// This file holds articles, mentions, collections and rejections.

const (
	// articleCard is the picture that the site draws for any article.
	articleCard       = 2
	articleText       = "很长的正文"
	mentionOfStranger = " @作者"
)

// The account starts with the first of these collections.
var collections = []string{"旧合集", "新合集"}

// drawStrangerReference refers to the stranger either by user id or by profile URL.
func drawStrangerReference(t *rapid.T) []string {
	return []string{oneOf(t, "user", stranger, "https://www.xiaohongshu.com/user/profile/"+stranger+"?xsec_token=token")}
}

func (w *world) publishWithExtras(t *rapid.T) {
	r := request{tool: publishTool, pictures: []int{0}, arguments: arguments{Title: oneOf(t, "title", titles...), Content: bodies[0]}}
	r.Mode = oneOf(t, "mode", "", "", "", "", "dry_run")
	switch oneOf(t, "extra", "article", "mention", "collection") {
	case "article":
		r.Type, r.Title, r.Markdown, r.pictures = "article", "长文", "# 长文\n\n"+articleText, nil
	case "mention":
		r.Content, r.Mentions = r.Content+mentionOfStranger, drawStrangerReference(t)
	case "collection":
		r.Collection, r.CreateCollection = oneOf(t, "collection", collections...), rapid.Bool().Draw(t, "create")
	}
	w.startFromAnyClient(t, r)
}

// chooseCollection creates a missing collection, as the driver does before the job's own write.
func (d creatorSite) chooseCollection(ctx context.Context, attempt xhs.Attempt, name string, mayCreate bool) error {
	if name == "" || slices.Contains(d.site.collections, name) {
		return nil
	}
	if !mayCreate {
		return xhs.Invalid(xhs.Problemf("collection", "there is none of that name"))
	}
	if err := d.loadPages(ctx, 1, xhs.Edits); err != nil {
		return err
	}
	c := d.callByID[attempt.(writes.Run).Job.CallID]
	if !c.CreateCollection || c.Mode == "dry_run" || c.neededApproval && !c.approved {
		d.addViolation("%v created a collection", c)
	}
	d.site.collections = append(d.site.collections, name)
	return nil
}

// checkMentions expects a mention of the stranger if the call asked for one and the text still has the name. Otherwise it expects none.
func (w *world) checkMentions(c *call, text string, sent []post.Mention) {
	var wanted []post.Mention
	if len(c.Mentions) > 0 && strings.Contains(text, mentionOfStranger) {
		wanted = []post.Mention{{User: stranger, Nickname: "作者"}}
	}
	if !slices.Equal(sent, wanted) {
		w.addViolation("%v was sent with the mentions %v", c, sent)
	}
}

func (w *world) checkArticle(c *call, sent *post.LongArticle) {
	if (sent != nil) != (c.Markdown != "") || sent != nil && sent.Text() != articleText {
		w.addViolation("%v was sent with the article %v", c, sent)
	}
}

// listRejectedNotes lists the rejected notes. A reason about automation must pause the account the first time, and never again.
func (w *world) listRejectedNotes(t *rapid.T) {
	n := w.drawNote(t, true)
	w.mu.Lock()
	isQuiet := len(w.openCalls) == 0 && w.daemon.browser.guard.CurrentPause() == nil
	if isQuiet {
		n.rejection = "笔记存在利用AI托管进行发文/互动的内容"
	}
	w.mu.Unlock()
	if !isQuiet || !w.do(w.user, request{tool: "xhs_get_user_notes", arguments: arguments{Status: xhs.Rejected}}).Success {
		return
	}
	defer w.lock()()
	isNew := false
	for _, own := range w.site.ownNotes() {
		isNew = isNew || own.rejection != "" && !own.hasPaused
		own.hasPaused = own.rejection != ""
	}
	if isPaused := w.daemon.browser.guard.CurrentPause() != nil; isPaused != isNew {
		w.addViolation("after a list with a new warning (%t), the account is paused: %t", isNew, isPaused)
	}
}

func TestARetryWithMentionsLoadsNoPages(t *testing.T) {
	for _, user := range []string{stranger, "95270001"} {
		for _, tool := range []string{publishTool, commentTool} {
			t.Run(tool+" "+user, func(t *testing.T) {
				inWorld(t, func(t *testing.T, w *world) {
					r := postRequest("周末咖啡", "正文"+mentionOfStranger, 0)
					if tool == commentTool {
						r = noteRequest(commentTool, w.site.notes[0])
						r.Text = "谢谢" + mentionOfStranger
					}
					r.Mentions = []string{user}
					first := w.mustSend(r)
					w.restart()
					_ = w.daemon.browser.guard.PauseIfWarning(t.Context(), wire.ErrBanned("封禁"))
					retry := w.start(w.user, r)
					w.advance(time.Minute)
					if !retry.result.Repeated || retry.result.JobID != first.jobID() || retry.pagesLoaded > 0 {
						t.Errorf("after %d pages, the retry got %+v", retry.pagesLoaded, retry.result)
					}
				})
			})
		}
	}
}
