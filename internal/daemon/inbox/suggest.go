package inbox

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"xhs-mcp/internal/base/xhs"
)

const maxSuggestions = 50

// Suggestion is a reply for the user to review. It is never sent automatically.
type Suggestion struct {
	CommentID string `json:"comment_id"`
	Text      string `json:"text"`
}

// SaveSuggestions stores each suggestion with its comment, replacing any earlier suggestion. An empty text removes the suggestion.
// It saves suggestions only for unanswered comments, and returns the other comment ids as skippedIDs.
func (s *Service) SaveSuggestions(ctx context.Context, suggestions []Suggestion) (saved []Suggestion, skippedIDs []string, _ error) {
	if len(suggestions) > maxSuggestions {
		return nil, nil, xhs.Invalid(xhs.Problemf("replies", "has %d items, and the limit is %d; give the rest in another call",
			len(suggestions), maxSuggestions))
	}
	waiting, err := s.SavedComments(ctx)
	if err != nil {
		return nil, nil, err
	}
	var problems []xhs.Problem
	texts := map[string]string{}
	for _, given := range suggestions {
		id, text := strings.ToLower(strings.TrimSpace(given.CommentID)), strings.TrimSpace(strings.ReplaceAll(given.Text, "\r\n", "\n"))
		_, isRepeated := texts[id]
		switch length := utf8.RuneCountInString(text); {
		case isRepeated:
			problems = append(problems, xhs.Problemf("replies", "has two replies to %.40q; give one", id))
		case length > xhs.MaxCommentLength:
			problems = append(problems, xhs.Problemf("replies", "the reply to %.40q has %d characters; the limit is %d",
				id, length, xhs.MaxCommentLength))
		case slices.ContainsFunc(waiting, func(c xhs.InboxComment) bool { return c.ID == id }):
			texts[id] = text
			saved = append(saved, Suggestion{CommentID: id, Text: text})
		default:
			skippedIDs = append(skippedIDs, id)
		}
	}
	if len(problems) > 0 {
		return nil, nil, xhs.Invalid(problems...)
	}
	userID, _ := s.Session.LastUser()
	return saved, skippedIDs, s.Store.InboxOf(userID).SaveSuggestions(ctx, texts)
}

// SavedComments returns the comments that were unanswered at the last read, newest first. It does not contact the site.
// The result still includes a comment that a job has answered since then.
func (s *Service) SavedComments(ctx context.Context) ([]xhs.InboxComment, error) {
	userID, _ := s.Session.LastUser()
	return s.answerableComments(ctx, userID, nil)
}
