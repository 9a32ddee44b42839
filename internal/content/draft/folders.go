package draft

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"xhs-mcp/internal/content/cards"
)

// draftFolderPrefix starts the name of each stored draft's folder of cards.
const draftFolderPrefix = "draft-"

// cardsFolder returns the folder for a post's cards. A stored draft has its own folder, which is erased with the draft.
func (s *Service) cardsFolder(draftID string) string {
	if draftID == "" {
		return s.config.CardsDir()
	}
	return filepath.Join(s.config.CardsDir(), draftFolderPrefix+strings.TrimPrefix(filepath.Base(draftID), draftFolderPrefix))
}

// PreparedFolder returns the folder where [Prepare] puts a stored draft's files, for the user to post by hand.
func (s *Service) PreparedFolder(draftID string) string {
	return filepath.Join(s.config.PreparedDir(), filepath.Base(draftID))
}

// pruneCards removes the cards that were last saved before the given time.
func (s *Service) pruneCards(before time.Time) error {
	err := cards.Prune(s.config.CardsDir(), before)
	entries, _ := os.ReadDir(s.config.CardsDir()) // Prune has reported any error.
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), draftFolderPrefix) {
			continue
		}
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(before) {
			folder := filepath.Join(s.config.CardsDir(), entry.Name())
			err = errors.Join(err, cards.Prune(folder, before))
			_ = os.Remove(folder) // This fails, as intended, if the folder still has cards.
		}
	}
	return err
}

// RemoveOutput removes a stored draft's cards and prepared folder. Files that the user added to the prepared folder stay.
// If the user changed a prepared file, that whole folder stays.
func (s *Service) RemoveOutput(draftID string) error {
	err := os.RemoveAll(s.cardsFolder(draftID))
	folder := s.PreparedFolder(draftID)
	written, _ := earlierPreparedFiles(folder) // An error means that the folder must stay.
	if len(written) == 0 {
		return err
	}
	for _, path := range append(written, filepath.Join(folder, manifestFile)) {
		err = errors.Join(err, os.Remove(path))
	}
	_ = os.Remove(folder) // This fails, as intended, if the folder has other files.
	return err
}
