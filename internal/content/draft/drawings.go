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
		first = i.firstHashes(hashes)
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

// firstHashes maps a deck's card hashes to those of its first rendering. A list that is not recorded is returned unchanged.
func (i cardIndex) firstHashes(hashes []string) []string {
	if first, known := i.read(indexKey(hashes)); known {
		return first
	}
	return hashes
}

func (i cardIndex) read(name string) (hashes []string, known bool) {
	data, err := os.ReadFile(filepath.Join(string(i), name))
	known = err == nil && json.Unmarshal(data, &hashes) == nil
	return hashes, known
}

func indexKey(hashes []string) string {
	return xhs.Hash(strings.Join(hashes, " "))
}
