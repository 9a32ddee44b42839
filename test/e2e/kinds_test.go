package e2e

import (
	"slices"
	"testing"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/daemon/writes"
	"xhs-mcp/internal/sandbox"
)

// writeKind describes one kind of write for the fault tests and the pause tests.
type writeKind struct {
	tool string
	// arguments returns the tool's arguments. They differ for each test case.
	arguments func(r *rig, caseName string) args
	// effects counts the writes of this kind that the site has applied so far.
	effects func(r *rig) int
	// steps are requests that the job causes, as "METHOD end-of-path". The write itself is last.
	steps []string
}

var writeKinds = map[xhs.Action]writeKind{
	"post": {
		"xhs_publish_content",
		func(r *rig, caseName string) args {
			return r.postArgs("故障"+hashOf([]byte(caseName))[:8], args{"tags": "甲"})
		},
		func(r *rig) int { return len(r.site.Posts()) },
		[]string{"GET /publish/publish", "PUT ", "POST /search/topic", "POST /web_api/sns/v2/note"},
	},
	"comment": {
		"xhs_comment_on_note",
		func(r *rig, caseName string) args {
			note := r.nextNote()
			return args{"feed_id": note.ID, "xsec_token": note.Token, "note": caseName}
		},
		(*rig).commentsPosted,
		[]string{"POST /comment/post"},
	},
	"delete": {
		"xhs_delete_note",
		func(r *rig, caseName string) args {
			r.site.AddOwnNote(sandbox.Note{Title: "待删"})
			return args{"last_published": true, "repeat_key": caseName}
		},
		func(r *rig) int { return len(r.site.Deleted()) },
		[]string{"POST /note/delete"},
	},
	"delete_comment": {
		"xhs_delete_comment",
		func(r *rig, caseName string) args {
			note := r.nextNote()
			mine := r.site.AddComment(note.ID, sandbox.Comment{Author: r.site.Account(), Content: caseName, Posted: true})
			return args{"feed_id": note.URL(), "comment_id": mine.ID}
		},
		func(r *rig) int { return len(r.site.RemovedComments()) },
		[]string{"POST /comment/delete"},
	},
	"edit": {
		"xhs_edit_note",
		func(r *rig, caseName string) args {
			return args{"note_id": r.site.AddOwnNote(sandbox.Note{Title: "待改", Desc: "正文"}).ID, "title": hashOf([]byte(caseName))[:8]}
		},
		func(r *rig) int { return len(r.site.Edits()) },
		[]string{"PUT /note/update"},
	},
	"visibility": {
		"xhs_set_visibility",
		func(r *rig, _ string) args {
			return args{"note_id": r.site.AddOwnNote(sandbox.Note{Title: "待藏"}).ID, "visibility": "private"}
		},
		func(r *rig) int { return len(r.site.VisibilityChanges()) },
		[]string{"POST /note/privacy"},
	},
	"follow": {
		"xhs_follow",
		func(r *rig, _ string) args { return args{"user_id": r.site.Authors()[len(r.site.Following())].URL()} },
		func(r *rig) int { return len(r.site.Following()) },
		[]string{"POST /user/follow"},
	},
	"like":    reactionKind("xhs_like", (*sandbox.Site).Liked, "POST /note/like"),
	"collect": reactionKind("xhs_collect_note", (*sandbox.Site).Collected, "POST /note/collect"),
}

func (r *rig) commentsPosted() (n int) {
	for _, note := range r.site.Notes() {
		n += len(r.site.PostedComments(note.ID))
	}
	return n
}

// nextNote returns a different note after each posted comment.
func (r *rig) nextNote() sandbox.Note { return r.site.Notes()[20+r.commentsPosted()] }

// reactionKind describes a like or a collect. Each case picks a note that list does not return yet.
func reactionKind(tool string, list func(*sandbox.Site) []string, press string) writeKind {
	return writeKind{
		tool,
		func(r *rig, _ string) args {
			done, notes := list(r.site), r.site.Notes()[20:]
			note := notes[slices.IndexFunc(notes, func(n sandbox.Note) bool { return !slices.Contains(done, n.ID) })]
			return args{"feed_id": note.URL()}
		},
		func(r *rig) int { return len(list(r.site)) },
		[]string{press},
	}
}

func TestEveryWriteKindHasFaultAndPauseCoverage(t *testing.T) {
	for _, kind := range writes.Kinds() {
		if tool := catalogue.Lookup(writeKinds[kind.Action].tool); tool == nil || tool.Effect.JobAction != kind.Action {
			t.Errorf("writeKinds has no row for %s", kind.Action)
		}
	}
}
