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

// cardIndex is a folder that records the hashes of each draft's cards from their first rendering. A new browser or font changes the
// cards' bytes, but publishing them again must still be recognised as a repeat.
type cardIndex string

func (s *Service) cardIndex() cardIndex { return cardIndex(s.config.CardIndexDir()) }

// record writes two files. One is named after the hash of the deck's source, and the other after the hash of its cards. Both hold the
// card hashes from that source's first rendering. An existing file is never changed.
func (i cardIndex) record(deck cards.Deck) error {
	var hashes []string
	for _, card := range deck.Cards {
		hashes = append(hashes, xhs.Hash(card))
	}
	first, known := i.read(deck.SourceHash)
	if !known {
		first, known = i.read(indexKey(hashes))
	}
	if !known {
		first = hashes
	}
	data, _ := json.Marshal(first) // Strings always encode.
	if err := os.MkdirAll(string(i), 0o700); err != nil {
		return err
	}
	for _, name := range []string{deck.SourceHash, indexKey(hashes)} {
		if _, known := i.read(name); !known {
			if err := atomic.WriteFile(filepath.Join(string(i), name), bytes.NewReader(data)); err != nil {
				return err
			}
		}
	}
	return nil
}

// firstHashes replaces each recorded deck in a list of hashes with the hashes of its first rendering.
// The other hashes, such as those of photos that follow the cards, are unchanged.
func (i cardIndex) firstHashes(hashes []string) (result []string) {
	for len(hashes) > 0 {
		first, count := i.leadingDeck(hashes)
		result, hashes = append(result, first...), hashes[count:]
	}
	return result
}

// leadingDeck finds the longest recorded deck that hashes starts with. It returns the hashes of the deck's first rendering, and the
// number of cards that matched. If there is no such deck, it returns the first hash alone.
func (i cardIndex) leadingDeck(hashes []string) (first []string, count int) {
	for count := len(hashes); count > 0; count-- {
		if first, known := i.read(indexKey(hashes[:count])); known {
			return first, count
		}
	}
	return hashes[:1], 1
}

func (i cardIndex) read(name string) (hashes []string, known bool) {
	data, err := os.ReadFile(filepath.Join(string(i), name))
	known = err == nil && json.Unmarshal(data, &hashes) == nil
	return hashes, known
}

func indexKey(hashes []string) string {
	return xhs.Hash(strings.Join(hashes, " "))
}
