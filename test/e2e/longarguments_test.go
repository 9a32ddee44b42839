//go:build scenes

package e2e

import (
	"strings"
	"testing"

	"xhs-mcp/internal/catalogue"
)

func TestSceneNoFailureRepeatsALongArgument(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "XHS_APPROVAL=writes")
	c, note := r.connect(), r.site.Samples().Image
	usual := args{
		"feed_id": note.URL(), "note_id": note.ID, "keyword": "咖啡", "note": "好", "type": "image", "title": "题", "content": "文",
		"media_paths": r.writeFile("a.png", testPNG(1)), "markdown": "文", "visibility": "private",
	}
	failures := 0
	for _, tool := range catalogue.All() {
		for _, tested := range tool.Params() {
			if tested.Type != "string" && tested.Type != "array" {
				continue
			}
			arguments := args{}
			for _, p := range tool.Params() {
				arguments[p.Name] = usual[p.Name]
			}
			arguments[tested.Name] = strings.Repeat("q", 100_000)
			if got := c.call(tool.Name, arguments); got.get("kind") != absent {
				failures++
				if len(got.text) > 10_000 {
					t.Errorf("%s with a long %s failed with %d bytes", tool.Name, tested.Name, len(got.text))
				}
			}
		}
	}
	if failures < 50 {
		t.Errorf("only %d calls failed", failures)
	}
}
