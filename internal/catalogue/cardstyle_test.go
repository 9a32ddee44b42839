package catalogue

import (
	"slices"
	"testing"

	"xhs-mcp/internal/content/cards"
)

func TestEveryThemeAndCoverLayoutIsOffered(t *testing.T) {
	choices := map[string][]string{"theme": cards.Themes, "cover_layout": cards.CoverLayouts, "title_position": cards.TitlePositions}
	for _, p := range Lookup(RenderCards).Params() {
		if want, ok := choices[p.Name]; ok && !slices.Equal(p.Enum, want) {
			t.Errorf("%s offers %q, want %q", p.Name, p.Enum, want)
		}
	}
}
