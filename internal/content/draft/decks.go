package draft

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/media"
)

const (
	// cardsRetention is how long cards are kept after they were last rendered. A job has its own copy of the cards that it posts.
	cardsRetention = 30 * 24 * time.Hour
	// maxCachedDecks is the number of entries at which the deck cache is emptied.
	maxCachedDecks = 1000
)

// RenderCards draws and saves the content's deck (the cards of one post). It also returns the cards' paths.
func (s *Service) RenderCards(ctx context.Context, policy config.Policy, c Content) (cards.Deck, []string, error) {
	draft, err := s.withDefaults(cards.Draft{Markdown: c.Markdown, Title: c.coverTitle(), Subtitle: c.Subtitle, Style: c.Style, Dir: c.Dir})
	if err != nil {
		return cards.Deck{}, nil, err
	}
	return s.render(ctx, s.config.CardsDir(), draft, MediaRules(s.config, policy))
}

// withDefaults adds the default style. It rereads config.toml, so that changes apply without a restart.
func (s *Service) withDefaults(draft cards.Draft) (cards.Draft, error) {
	reloaded, err := s.config.Reload()
	if err == nil {
		draft.Defaults = cards.Style(reloaded.CardStyle)
	}
	return draft, err
}

func (s *Service) render(ctx context.Context, folder string, draft cards.Draft, rules media.Rules) (cards.Deck, []string, error) {
	deck, err := s.renderer.Render(ctx, draft, rules)
	if err != nil {
		return deck, nil, err
	}
	paths, err := s.SaveDeck(folder, deck)
	if err != nil {
		return deck, nil, err
	}
	if err := s.pruneCards(time.Now().Add(-cardsRetention)); err != nil {
		s.log.Warn("removing old cards", "error", err)
	}
	return deck, paths, nil
}

// SaveDeck saves a deck in a folder, and records the deck in the [cardIndex].
func (s *Service) SaveDeck(folder string, deck cards.Deck) (paths []string, err error) {
	if err := s.cardIndex().record(deck); err != nil {
		return nil, err
	}
	return deck.Save(folder)
}

// cardFiles draws or counts a post's cards. copies is nil unless the post is a stored draft, and other posts' cards are always drawn.
func (s *Service) cardFiles(
	ctx context.Context, policy config.Policy, folder string, draft cards.Draft, copies map[string]media.File, cardMode CardMode,
) ([]media.File, []messages.Text, error) {
	draft, err := s.withDefaults(draft)
	if err != nil {
		return nil, nil, err
	}
	rules := MediaRules(s.config, policy)
	if copies == nil {
		drawn, err := s.drawDeck(ctx, folder, draft, rules)
		return drawn.files, drawn.warnings, err
	}

	// A stored draft may read only its own copies.
	rules.Restricted, rules.Dirs, rules.Uploads = true, nil, ""
	for _, source := range slices.Concat(imagesIn(draft.Markdown), draft.Style.CoverImages, []string{draft.Style.CSS}) {
		if file, isCopied := copies[source]; isCopied {
			draft.Copies[source] = file.Path
		}
	}
	// The draft holds the copies' paths, and a copy is named by its hash. So the cache key changes whenever a picture changes.
	encoded, _ := json.Marshal(draft) // Strings always encode.
	key := folder + xhs.SHA256(encoded)
	deck, isCached := s.decks.get(key)
	switch {
	case cardMode == DrawCards && !deck.isOnDisk():
		deck, err = s.drawDeck(ctx, folder, draft, rules)
	case !isCached:
		deck, err = s.countDeck(ctx, draft, rules)
	}
	if err == nil {
		s.decks.put(key, deck)
	}
	return deck.files, deck.warnings, err
}

func (s *Service) drawDeck(ctx context.Context, folder string, draft cards.Draft, rules media.Rules) (deckFiles, error) {
	deck, paths, err := s.render(ctx, folder, draft, rules)
	drawn := deckFiles{warnings: deck.Warnings}
	for i, path := range paths {
		file := cardFile(path)
		file.Size, file.SHA256 = int64(len(deck.Cards[i])), xhs.SHA256(deck.Cards[i])
		drawn.files = append(drawn.files, file)
	}
	return drawn, err
}

func (s *Service) countDeck(ctx context.Context, draft cards.Draft, rules media.Rules) (deckFiles, error) {
	count, warnings, err := s.renderer.Count(ctx, draft, rules)
	counted := deckFiles{warnings: warnings}
	for i := range count {
		counted.files = append(counted.files, cardFile(fmt.Sprint("card ", i+1)))
	}
	return counted, err
}

func cardFile(path string) media.File {
	return media.File{Source: path, Path: path, Kind: media.Image, MIME: "image/png", Width: cards.Width, Height: cards.Height}
}

// deckFiles describes a post's cards. Cards that were only counted have no hash, and no file on disk.
type deckFiles struct {
	files    []media.File
	warnings []messages.Text
}

// isOnDisk reports whether the cards have been drawn, and are still as they were saved.
func (d deckFiles) isOnDisk() bool {
	return len(d.files) > 0 && !slices.ContainsFunc(d.files, func(file media.File) bool {
		return file.SHA256 == "" || file.SHA256 != xhs.HashFile(os.Open, file.Path)
	})
}

// deckCache avoids drawing the same deck again when a draft is shown or saved.
type deckCache struct {
	mu    sync.Mutex
	decks map[string]deckFiles
}

func (c *deckCache) get(key string) (deckFiles, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	deck, found := c.decks[key]
	return deck, found
}

func (c *deckCache) put(key string, deck deckFiles) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.decks == nil || len(c.decks) >= maxCachedDecks {
		c.decks = map[string]deckFiles{}
	}
	c.decks[key] = deck
}
