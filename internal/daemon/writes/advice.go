package writes

import (
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/content/post"
)

// withAdvice adds the advice on a write's wording to what its approval shows.
func withAdvice(p Proposal, advice []post.Advice) Proposal {
	var values []messages.Text
	for _, a := range advice {
		values = append(values, messages.New("“%s”: %v", a.Quote, a.Why))
	}
	if len(values) > 0 {
		p.Facts = append(p.Facts, Fact{Label: messages.New("Advice"), Values: values})
	}
	return p
}
