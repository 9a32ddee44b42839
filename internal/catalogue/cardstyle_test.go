package catalogue

import (
	"slices"
	"testing"

	"xhs-mcp/internal/content/cards"
)

func TestEveryThemeAndCoverLayoutIsOffered(t *testing.T) {
	choices := map[string][]string{"theme": cards.Themes, "cover_layout": cards.CoverLayouts, "title_position": cards.TitlePositions}
	offered := map[string][]string{}
	for _, p := range Lookup(RenderCardsTool).Params() {
		offered[p.Name] = p.Enum
	}
	for name, want := range choices {
		if !slices.Equal(offered[name], want) {
			t.Errorf("%s offers %q, want %q", name, offered[name], want)
		}
	}
}
