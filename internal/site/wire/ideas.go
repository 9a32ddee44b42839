package wire

import (
	"cmp"
	"encoding/json"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// ReadSuggestions decodes the search box's suggestions, whether or not a keyword has been typed.
func ReadSuggestions(data json.RawMessage) ([]string, error) {
	response, _ := decode[struct{ SugItems, Queries []json.RawMessage }](data)
	list := slices.Concat(response.SugItems, response.Queries)
	what := messages.New("the list of suggestions")
	if response.SugItems == nil && response.Queries == nil && hasAnyList(data) {
		return nil, errUnreadable(what) // The suggestions have moved to a member with another name.
	}
	const hasMore = false
	batch, err := batchOf(what, list, hasMore, func(raw json.RawMessage) (string, bool) {
		item, _ := decode[struct{ Text, SearchWord string }](raw)
		text := cmp.Or(item.Text, item.SearchWord)
		return text, text != ""
	})
	return batch.Items, err
}

// hasAnyList reports whether any member of a JSON object is a non-empty list.
func hasAnyList(data json.RawMessage) bool {
	members, _ := decode[map[string]json.RawMessage](data)
	for _, member := range members {
		if list, _ := decode[[]json.RawMessage](member); len(list) > 0 {
			return true
		}
	}
	return false
}

// ReadTopicIdeas decodes the topics that the creator site suggests writing about.
func ReadTopicIdeas(data json.RawMessage) ([]xhs.TopicIdea, error) {
	categories, _ := decode[[]struct {
		LabelName    string
		SelectTopics []looseObject
	}](data)
	ideas := []xhs.TopicIdea{}
	for _, category := range categories {
		for _, topic := range category.SelectTopics {
			if title := topic.text("title"); title != "" {
				ideas = append(ideas, xhs.TopicIdea{Title: title, Category: category.LabelName, Views: topic.count("viewNum")})
			}
		}
	}
	if len(ideas) == 0 && string(data) != "[]" {
		return nil, errUnreadable(messages.New("the list of inspiration"))
	}
	return ideas, nil
}
