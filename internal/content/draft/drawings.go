package draft

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
)

// drawings is a folder that records the hashes of each draft's cards from their first rendering.
// A new browser or font changes the bytes, but the cards must still count as the same post.
type drawings string

func (d *Service) drawings() drawings { return drawings(d.config.CardIndex()) }

// remember makes two entries, one named after the deck's source and one after its cards.
// Both hold the hashes of the draft's first rendering. An entry that exists is never changed.
func (d drawings) remember(deck cards.Deck) error {
	var hashes []string
	for _, card := range deck.Cards {
		hashes = append(hashes, xhs.Hash(card))
	}
	first, known := d.read(deck.Source)
	if !known {
		first = d.first(hashes)
	}
	data, _ := json.Marshal(first) // Strings always encode.
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	for _, name := range []string{deck.Source, nameOfDrawing(hashes)} {
		if _, known := d.read(name); !known {
			if err := atomic.WriteFile(filepath.Join(string(d), name), bytes.NewReader(data)); err != nil {
				return err
			}
		}
	}
	return nil
}

// first returns the hashes of the first rendering of the same draft. If the hashes are not a draft's cards, it returns them unchanged.
func (d drawings) first(hashes []string) []string {
	if first, known := d.read(nameOfDrawing(hashes)); known {
		return first
	}
	return hashes
}

func (d drawings) read(name string) (hashes []string, known bool) {
	data, err := os.ReadFile(filepath.Join(string(d), name))
	known = err == nil && json.Unmarshal(data, &hashes) == nil
	return hashes, known
}

func nameOfDrawing(hashes []string) string {
	return xhs.Hash(strings.Join(hashes, " "))
}
