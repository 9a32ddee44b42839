//go:build scenes

package e2e

import (
	"testing"

	"xhs-mcp/internal/sandbox"
)

func TestSceneCardsCommentsAndEditsGetAdvice(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "XHS_APPROVAL=writes")
	c := r.connect()
	const bait = "互赞互关"

	c.call("xhs_render_cards", args{"markdown": bait, "previews": 0}).ok("advice.0.rule", "engagement_bait")
	drawn := r.runInTerminal("", "cards", r.writeFile("bait.md", []byte("# 标题\n\n"+bait)))
	contains(t, "the command's output", drawn.stdout+drawn.stderr, bait, "false engagement")

	note, own := r.site.Samples().Image, r.site.AddOwnNote(sandbox.Note{Title: "露营", Desc: "正文"})
	for tool, arguments := range map[string]args{
		"xhs_comment_on_note": {"feed_id": note.URL(), "note": bait},
		"xhs_edit_note":       {"note_id": own.ID, "content": bait},
	} {
		job := c.call(tool, arguments).is("status", "awaiting_approval")
		prompt := r.runInTerminal("y\n", "approve", job.get("jobId"))
		contains(t, "the approval of "+tool, prompt.stdout+prompt.stderr, "Advice:", "“"+bait+"” The site treats")
		c.waitForJob(job).ok("advice.0.rule", "engagement_bait")
	}
}
