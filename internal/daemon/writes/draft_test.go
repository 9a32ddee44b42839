package writes

import (
	"testing"

	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site/creator"
)

func TestANewRevisionKeepsTheOptionsOfTheJobThatItReplaces(t *testing.T) {
	publish := func(visibility post.Visibility, overrides ...string) postJob {
		note := creator.FormContent{Post: post.Post{Visibility: visibility}}
		return postJob{publication: publication{DraftID: "draft-1", Note: note, Overrides: overrides}}
	}
	for name, test := range map[string]struct {
		earlier, next postJob
		isRefused     bool
	}{
		"left out":            {publish("private", "visibility"), publish("public"), true},
		"given again":         {publish("private", "visibility"), publish("private", "visibility"), false},
		"changed on purpose":  {publish("private", "visibility"), publish("public", "visibility"), false},
		"stored in the draft": {publish("private", "visibility"), publish("private"), false},
		"changed in a draft":  {publish("private"), publish("public"), false},
	} {
		if err := test.next.checkKeepsOverrides(test.earlier); (err != nil) != test.isRefused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
