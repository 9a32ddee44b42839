package catalogue

import (
	"context"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

type ideasInput struct {
	Keyword string `json:"keyword" short:"k" arg:"positional" about:"A subject. Leave it out for general suggestions and the creator site's topics." hint:"A subject."`
}

type ideasResult struct {
	Suggestions []string        `json:"suggestions" about:"searches that the site suggests to the user; not a ranking of popular searches"`
	Topics      []xhs.TopicIdea `json:"topics,omitzero" about:"chosen by the site's editors"`
}

var _ = define(Tool{
	Name: "xhs_get_ideas", Title: "Get ideas for a post", Command: "ideas", Toolset: toolsetRead, Effect: readsSite,
	About: "Find what to write about: suggested searches and topics." + untrustedNotice,
}, func(ctx context.Context, call *Call, in ideasInput) (ideasResult, error) {
	ideas, err := call.Reads.Ideas(ctx, strings.TrimSpace(in.Keyword))
	if ideas.Suggestions == nil && err == nil {
		call.warn("The site's page loaded no suggested searches. Give a keyword to get some.")
	}
	if ideas.TopicsErr != nil {
		call.warn("The creator site's topics did not load: %v.", xhs.AsError(ideas.TopicsErr))
	}
	return ideasResult{append([]string{}, ideas.Suggestions...), ideas.Topics}, err
})
