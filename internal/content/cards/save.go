package cards

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/natefinch/atomic"

	"xhs-mcp/internal/base/xhs"
)

// Save writes the cards as 01.png, 02.png and so on, and returns their paths.
// The folder under root is named by a hash of the cards, so saving the same deck again takes no more space.
func (d Deck) Save(root string) ([]string, error) {
	sum := sha256.Sum256(bytes.Join(d.Cards, nil))
	dir := filepath.Join(root, fmt.Sprintf("%x", sum[:8]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	paths := make([]string, len(d.Cards))
	for i, card := range d.Cards {
		paths[i] = filepath.Join(dir, fmt.Sprintf("%02d.png", i+1))
		if err := atomic.WriteFile(paths[i], bytes.NewReader(card)); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

var (
	deckFolderName = xhs.LazyRegexp(`^[0-9a-f]{16}$`)
	cardFileName   = xhs.LazyRegexp(`^\d\d\.png$`)
)

// Prune removes the decks under root that were last saved before cutoff.
// It does not follow symbolic links. It keeps any folder that holds something other than cards, or a card that changed after cutoff.
func Prune(root string, cutoff time.Time) error {
	entries, err := os.ReadDir(root)
	isOld := func(entry fs.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && info.ModTime().Before(cutoff)
	}
	mustKeep := func(entry fs.DirEntry) bool {
		return !entry.Type().IsRegular() || !cardFileName().MatchString(entry.Name()) || !isOld(entry)
	}
	for _, entry := range entries {
		if !entry.IsDir() || !deckFolderName().MatchString(entry.Name()) || !isOld(entry) {
			continue
		}
		dir := filepath.Join(root, entry.Name())
		cards, readErr := os.ReadDir(dir)
		if readErr == nil && !slices.ContainsFunc(cards, mustKeep) {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}
	return err
}
