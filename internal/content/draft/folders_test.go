package draft

import (
	"os"
	"testing"
	"time"

	"xhs-mcp/internal/content/cards"
)

func TestPruneCardsRemovesOldCardsAndTheirFolders(t *testing.T) {
	service := newService(t)
	for _, id := range []string{"", "draft-1"} {
		deck := cards.Deck{SourceHash: "source", Cards: [][]byte{[]byte("card")}}
		if _, err := service.SaveDeck(service.cardsFolder(id), deck); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		cutoffFromNow time.Duration
		wantLeft      int
	}{{-time.Hour, 2}, {time.Hour, 0}} {
		err := service.pruneCards(time.Now().Add(test.cutoffFromNow))
		if left, _ := os.ReadDir(service.config.CardsDir()); err != nil || len(left) != test.wantLeft {
			t.Errorf("pruning before %v left %v: %v", test.cutoffFromNow, left, err)
		}
	}
}
