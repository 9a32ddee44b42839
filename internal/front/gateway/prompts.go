package gateway

import (
	"context"
	"embed"
	"slices"
	"strings"
	"text/template"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/catalogue"
)

// prompt is a task that the user can start from their client's menu. Its text is prompts/<name>.tmpl.
type prompt struct {
	mcp.Prompt
	// The prompt is hidden from a client that lacks any of requiredTools.
	requiredTools []string
}

var prompts = []prompt{
	{mcp.Prompt{
		Name: "write_post", Title: "Write a post",
		Description: "Turn an idea into a stored draft, and show it. Nothing is published.",
		Arguments:   []*mcp.PromptArgument{{Name: "idea", Description: "What the post is about.", Required: true}},
	}, []string{"xhs_save_draft", "xhs_get_drafts"}},
	{mcp.Prompt{
		Name: "plan_week", Title: "Plan the week",
		Description: "See what is planned, and store drafts for the free days. Nothing is published.",
		Arguments:   []*mcp.PromptArgument{{Name: "theme", Description: "What the week should be about."}},
	}, []string{"xhs_save_draft", "xhs_get_drafts", "xhs_get_calendar"}},
	{mcp.Prompt{
		Name: "research_topic", Title: "Research a topic",
		Description: "Start from a topic or a shared link, and report what the best notes and their comments say.",
		Arguments:   []*mcp.PromptArgument{{Name: "topic", Description: "A topic, a link or pasted share text.", Required: true}},
	}, []string{"xhs_search_note", "xhs_get_note_detail", "xhs_get_comments"}},
	{mcp.Prompt{
		Name: "clear_inbox", Title: "Answer comments",
		Description: "Go through unanswered comments, and suggest replies for the user to send.",
		Arguments:   []*mcp.PromptArgument{{Name: "tone", Description: "How the replies should sound."}},
	}, []string{"xhs_get_inbox", "xhs_get_comments", "xhs_draft_replies"}},
	{mcp.Prompt{
		Name: "weekly_review", Title: "Review the week",
		Description: "See how the account and each note moved since last week, and what to try next.",
	}, []string{"xhs_get_analytics", "xhs_get_user_notes"}},
}

//go:embed prompts
var promptFiles embed.FS

var promptTexts = template.Must(template.New("").Option("missingkey=zero").ParseFS(promptFiles, "prompts/*.tmpl"))

func (g *Gateway) offeredPrompts() []prompt {
	return slices.DeleteFunc(slices.Clone(prompts), func(p prompt) bool {
		return slices.ContainsFunc(p.requiredTools, func(tool string) bool { return !g.offers(tool) })
	})
}

func (g *Gateway) registerPrompts(server *mcp.Server) {
	for _, p := range g.offeredPrompts() {
		server.AddPrompt(&p.Prompt, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return p.get(request.Params.Arguments, g.offers)
		})
	}
}

func (p prompt) get(arguments map[string]string, offers func(tool string) bool) (*mcp.GetPromptResult, error) {
	var text strings.Builder
	err := promptTexts.ExecuteTemplate(&text, p.Name+".tmpl", arguments)
	message := &mcp.PromptMessage{Role: "user", Content: &mcp.TextContent{Text: catalogue.RemoveUnofferedTools(text.String(), offers)}}
	return &mcp.GetPromptResult{Description: p.Description, Messages: []*mcp.PromptMessage{message}}, err
}
