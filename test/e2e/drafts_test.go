//go:build scenes

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSceneAPostFileOverMCP(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	r.writeFile("vault/.obsidian/app.json", []byte(`{"attachmentFolderPath":"files"}`))
	r.writeFile("vault/files/Pasted image.png", testPNG(1))
	const text = "---\nemoji: 🌿\n可见范围: 仅自己可见\n---\n## 标题\n**薄荷**养护\n## 正文\n全网最低 (*^▽^*)\n\n![[Pasted image.png]]\n## 标签\n#甲\n## 配图建议\n别露门牌"
	file := r.writeFile("vault/notes/post.md", []byte(text))

	r.step("the cards are rendered from the file's text", func(*testing.T) {
		deck := c.call("xhs_render_cards", args{"file": "vault/notes/post.md"}).ok("title", "薄荷养护", "count", 2).warns("emoji", "配图建议")
		c.call("xhs_render_cards", args{"markdown": text, "image_dir": filepath.Dir(file)}).ok("paths", deck.get("paths"))
	})

	r.step("it is checked and published as the command does", func(t *testing.T) {
		c.call("xhs_check_post", args{"file": file}).ok("valid", true, "counts.media", 2, "advice.0.quote", "全网最低")
		first := c.callAndWait("xhs_publish_content", args{"file": file}).
			ok("visibility", "private", "advice.0.rule", "absolute_claim").
			warns("配图建议")
		r.run("publish", "--file", file).ok("repeated", true, "jobId", first.get("jobId"))
		post := r.onlyPost("薄荷养护")
		equal(t, "the topics", strings.Join(post.Topics, " "), "甲")
		contains(t, "the caption", post.Desc, "(*^▽^*)")
	})

	r.step("front matter in the content is not published as text", func(*testing.T) {
		c.call("xhs_check_post", args{"content": "---\ntitle: 题\ntags: [乙]\n---\n正文", "media_paths": r.writeFile("a.png", testPNG(2))}).
			ok("valid", true, "counts.body", len([]rune("正文#乙 ")), "topics.0", "乙")
	})

	r.step("no other file is read through it", func(*testing.T) {
		c.call("xhs_check_post", args{"file": r.writeFile("secret.toml", []byte("# 密\n密"))}).
			fails("invalid_input", "cannot be read as a post")
		r.withEnv("XHS_MEDIA_DIRS=none").connect().call("xhs_render_cards", args{"file": file}).fails("not_allowed", "XHS_MEDIA_DIRS")
	})
}

// TestSceneSampleDrafts prepares the sample drafts that are kept outside the project, if they exist.
func TestSceneSampleDrafts(t *testing.T) {
	t.Parallel()
	samples, _ := filepath.Abs("../../../shared/drafts")
	if _, err := os.Stat(samples); err != nil {
		t.Skip("no samples")
	}
	r := newRig(t)
	for name, want := range map[string]string{
		"sections-a.md":        "阳台种薄荷的三个坑\n\n第一盆被我浇死了，第二盆被晒蔫了。\n\n#阳台种菜 #薄荷\n",
		"privatenote-a.md":     "分格。\n",
		"frontkeys-a.md":       "薄荷养护\n\n土干了再浇水。\n",
		"dashline-a.md":        "队\n-\n可颂",
		"kaomoji-a.md":         "(*^▽^*)\n晚上还踩奶 (*≧ω≦*)",
		"math-a.md":            "两个常用公式\n\n两个常用公式",
		"spacedtopic-a.md":     "#VisualStudio #效率",
		"plaintitle-a.md":      "雨天通勤鞋怎么选\n\n鞋底",
		"obsidian-a.md":        "先扔再收\n一年没用的就送人。\n\n抽屉里一定要分格，做法见这篇。",
		"attachment-a/post.md": "桌面改造",
		"html-a.md":            "涂\n\n阴天也要涂，两小时补一次，别省。",
		"sticker-a.md":         "[一R] 水太少",
		"captionlong-a.md":     "口诀\n\n• 第1条",
		"captionlabel-a.md":    "记录\n\n第1步",
	} {
		r.step(name, func(t *testing.T) {
			prepared := r.run("prepare", filepath.Join(samples, name)).ok()
			contains(t, "the caption", string(readFiles(t, []string{prepared.get("captionPath")})[0]), want)
		})
	}
}
