//go:build interop

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"xhs-mcp/internal/sandbox"
)

// bundleScript returns a script of test/interop with the packages that it imports.
func bundleScript(t *testing.T, name string) string {
	bundle := exec.Command("npx", "--no-install", "esbuild", name, "--bundle", "--minify")
	bundle.Dir = "../interop"
	script, err := bundle.Output()
	check(t, err)
	return string(script)
}

func TestRealTipTapEditor(t *testing.T) {
	r := newLoggedInRig(t)
	r.site.SetFaults(sandbox.Faults{EditorScript: bundleScript(t, "tiptap.js")})

	const body = "周末的咖啡☕️\n\n一家人 👨‍👩‍👧‍👦 和 🏳️‍🌈\n# 不是标题\n行尾的 #井号\n\n\n- C# **照旧** <b>&amp;</b>"
	c := r.connect()
	c.publish("真编辑器", args{"content": body, "tags": "咖啡,探店"}).ok()
	post := r.onlyPost("真编辑器")
	text, _, _ := strings.Cut(post.Desc, "\n#咖啡[话题]#")
	equal(t, "text", strings.ReplaceAll(text, "\t", ""), body)
	equal(t, "topics", fmt.Sprint(post.Topics), "[咖啡 探店]")

	c.callAndWait("xhs_edit_note", args{"note_id": post.NoteID, "content": "改\n\n过了"}).ok("before.content", body)
	equal(t, "edited text", strings.TrimSpace(r.note(post.NoteID).Desc), "改\n\t\n过了\n#咖啡[话题]# #探店[话题]#")
}

func TestRealTipTapMentions(t *testing.T) {
	r := newLoggedInRig(t)
	r.site.SetFaults(sandbox.Faults{EditorScript: bundleScript(t, "tiptap.js"), Quirks: sandbox.Quirks{MentionHiccup: true}})
	_, user := sandbox.Namesakes()
	const body = "和@同名用户一起\n别@我"
	r.connect().publish("真编辑器", args{"content": body, "mentions": []string{user.UserID}}).ok()
	post := r.onlyPost("真编辑器")
	equal(
		t,
		"the note",
		fmt.Sprint(post.Desc, post.Mentions),
		fmt.Sprint(body, []sandbox.Mention{{UserID: user.UserID, Nickname: user.Nickname}}),
	)
}

func TestRealTipTapArticle(t *testing.T) {
	r := newLoggedInRig(t)
	r.site.SetFaults(sandbox.Faults{ArticleScript: bundleScript(t, "article.js")})
	markdown, blocks := r.longArticle()
	c := r.connect()
	c.callAndWait("xhs_publish_content", args{"type": "article", "markdown": markdown, "title": "真编辑器"}).ok()
	r.expectArticle(t, r.onlyPost("真编辑器"), blocks)

	image := fmt.Sprintf("![](%s)\n\n", r.writeFile("one.png", testPNG(1)))
	c.callAndWait("xhs_publish_content", args{"type": "article", "markdown": "# 图多\n\n" + image + image + "- 中间\n\n" + image}).ok()
	shown := "img " + hashOf(testPNG(1))
	r.expectArticle(t, r.onlyPost("图多"), []string{shown, shown, "ul 中间", shown})
}
