package draft

import (
	"os"
	"testing"
	"time"

	"xhs-mcp/internal/content/cards"
)

func TestAStoredDraftsOldCardsArePrunedWithTheirFolder(t *testing.T) {
	d := newService(t)
	for _, id := range []string{"", "draft-1"} {
		if _, err := d.SaveDeck(d.cardsFolder(id), cards.Deck{SourceHash: "source", Cards: [][]byte{[]byte("card")}}); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		before time.Duration
		left   int
	}{{-time.Hour, 2}, {time.Hour, 0}} {
		err := d.pruneCards(time.Now().Add(test.before))
		if left, _ := os.ReadDir(d.config.CardsDir()); err != nil || len(left) != test.left {
			t.Errorf("pruning before %v left %v: %v", test.before, left, err)
		}
	}
}
