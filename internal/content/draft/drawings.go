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

// cardIndex is a folder that records the hashes of each deck (the cards of one post) as first rendered.
// A new browser or font changes the cards' bytes, but a repeated post must still be recognised.
type cardIndex string

func (s *Service) cardIndex() cardIndex { return cardIndex(s.config.CardIndexDir()) }

// record writes two files, so that a deck can be looked up by the hash of its source or by the [indexKey] of its cards.
// Both files hold the hashes that the cards had when the deck was first rendered. An existing file is never changed.
func (x cardIndex) record(deck cards.Deck) error {
	var hashes []string
	for _, card := range deck.Cards {
		hashes = append(hashes, xhs.SHA256(card))
	}
	original, known := x.read(deck.SourceHash)
	if !known {
		original, known = x.read(indexKey(hashes))
	}
	if !known {
		original = hashes
	}
	data, _ := json.Marshal(original) // Strings always encode.
	if err := os.MkdirAll(string(x), 0o700); err != nil {
		return err
	}
	for _, name := range []string{deck.SourceHash, indexKey(hashes)} {
		if _, known := x.read(name); !known {
			if err := atomic.WriteFile(filepath.Join(string(x), name), bytes.NewReader(data)); err != nil {
				return err
			}
		}
	}
	return nil
}

// originalHashes replaces the hashes of each recorded deck with those of the deck's first rendering.
// The other hashes, such as those of photos that follow the cards, are unchanged.
func (x cardIndex) originalHashes(hashes []string) (result []string) {
	for len(hashes) > 0 {
		original, count := x.leadingDeck(hashes)
		result, hashes = append(result, original...), hashes[count:]
	}
	return result
}

// leadingDeck finds the longest recorded deck at the start of the list. It returns the hashes of the deck's first rendering, and the
// number of cards that matched. If there is no such deck, it returns the first hash alone.
func (x cardIndex) leadingDeck(hashes []string) (original []string, count int) {
	for count := len(hashes); count > 0; count-- {
		if original, known := x.read(indexKey(hashes[:count])); known {
			return original, count
		}
	}
	return hashes[:1], 1
}

func (x cardIndex) read(name string) (hashes []string, known bool) {
	data, err := os.ReadFile(filepath.Join(string(x), name))
	known = err == nil && json.Unmarshal(data, &hashes) == nil
	return hashes, known
}

func indexKey(hashes []string) string {
	return xhs.SHA256(strings.Join(hashes, " "))
}
