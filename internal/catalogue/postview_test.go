package catalogue

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
)

func renderPreview(t *testing.T, p post.Post, mode string) string {
	t.Helper()
	result, _ := json.Marshal(draft.Checked{Report: post.Report{Post: p}}.Interpretation(draft.Request{Mode: mode}))
	shown, err := Render("post", result, messages.Audience{})
	if err != nil {
		t.Fatal(err)
	}
	return shown
}

func TestPreviewShowsEveryPostOption(t *testing.T) {
	examples := map[string]struct {
		post post.Post
		want string
	}{
		"visibility":        {post.Post{Visibility: post.Private}, "private"},
		"schedule_at":       {post.Post{ScheduledAt: time.Date(2027, 1, 31, 11, 0, 0, 0, time.UTC)}, "2027-01-31 19:00"},
		"declaration":       {post.Post{Declaration: post.Fiction}, "fiction"},
		"original":          {post.Post{Original: true}, "your own work"},
		"collection":        {post.Post{Collection: "系列"}, "系列"},
		"create_collection": {post.Post{CreateCollection: true}, "New collection"},
		"products":          {post.Post{Products: []string{"滤杯", "咖啡豆"}}, "滤杯, 咖啡豆"},
		"location":          {post.Post{Location: "人民公园"}, "人民公园"},
		"mentions":          {post.Post{Mentions: []post.Mention{{User: "12345"}}}, "12345"},
		"template":          {post.Post{Article: new(post.LongArticle), Template: "清晰明朗"}, "清晰明朗"},
	}
	for _, option := range post.Options {
		example, hasExample := examples[option.Name]
		if !hasExample {
			t.Errorf("add an example of %s to this test", option.Name)
		} else if shown := renderPreview(t, example.post, ""); !strings.Contains(shown, example.want) {
			t.Errorf("the preview does not show %s:\n%s", option.Name, shown)
		}
	}
}

func TestPreviewShowsModeUnlessItIsPublish(t *testing.T) {
	for mode, isShown := range map[string]bool{"dry_run": true, "hand_over": true, "publish": false} {
		if shown := renderPreview(t, post.Post{}, mode); strings.Contains(shown, mode) != isShown {
			t.Errorf("the preview with mode %s is:\n%s", mode, shown)
		}
	}
}
