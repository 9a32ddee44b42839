package wire

import (
	"cmp"
	"encoding/json"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Suggestions decodes the search box's suggestions, either for a keyword or for an empty box.
func Suggestions(data json.RawMessage) ([]string, error) {
	response, _ := decode[struct{ SugItems, Queries []json.RawMessage }](data)
	list := slices.Concat(response.SugItems, response.Queries)
	batch, err := batchOf(messages.New("the list of suggestions"), list, false, func(raw json.RawMessage) (string, bool) {
		item, _ := decode[struct{ Text, SearchWord string }](raw)
		text := cmp.Or(item.Text, item.SearchWord)
		return text, text != ""
	})
	return batch.Items, err
}

func Inspiration(data json.RawMessage) ([]xhs.Idea, error) {
	categories, _ := decode[[]struct {
		LabelName    string
		SelectTopics []looseObject
	}](data)
	ideas := []xhs.Idea{}
	for _, category := range categories {
		for _, topic := range category.SelectTopics {
			if title := topic.text("title"); title != "" {
				ideas = append(ideas, xhs.Idea{Title: title, Category: category.LabelName, Views: topic.count("viewNum")})
			}
		}
	}
	if len(ideas) == 0 && string(data) != "[]" {
		return nil, errUnreadable(messages.New("the list of inspiration"))
	}
	return ideas, nil
}
