//go:build bench

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkSaveDraft compares changing one word of a draft with a warm search.
func BenchmarkSaveDraft(b *testing.B) {
	r, _ := newSlowRig(b)
	c, photo := r.connect(), r.writeFile("1.png", testPNG(1))
	search := func(int) time.Duration { return c.timeCall("xhs_search_note", args{"keyword": "tea", "limit": 15}) }
	paragraph := strings.Repeat("风从河面上吹过来。", 11) + "\n\n"
	kinds := map[string]args{
		"caption": {"content": "第0版\n" + strings.Repeat(paragraph, 8), "media_paths": photo},
		"cards":   {"content": "第0版\n" + strings.Repeat(paragraph, 30)},
	}
	for _, stored := range []int{0, 1000} {
		for i := range stored {
			c.call(saveDraft, args{"title": fmt.Sprint("第", i), "content": strings.Repeat(paragraph, 8), "media_paths": photo}).ok()
		}
		for name, arguments := range kinds {
			b.Run(fmt.Sprint(name, "/", stored), func(b *testing.B) {
				arguments["title"] = fmt.Sprint(name, stored)
				id := c.call(saveDraft, arguments).ok("valid", true).get("draftId")
				compareWithBaseline(b, 15, 0.2, func(round int) time.Duration {
					patch := args{"old": fmt.Sprint("第", round, "版"), "new": fmt.Sprint("第", round+1, "版")}
					return c.timeCall(saveDraft, args{"draft_id": id, "replace": []args{patch}})
				}, search)
			})
		}
	}
}
