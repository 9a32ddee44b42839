// Package draft turns what a caller wrote into checked text and files. It needs neither a login nor the site.
package draft

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/media"
)

// rendererIdleTimeout is how long the card renderer's browser stays open while idle.
const rendererIdleTimeout = 2 * time.Minute

type Service struct {
	config   *config.Config
	renderer *cards.Renderer
	decks    deckCache
	// hasWindow reports whether the account's browser is visible, which the [HandOver] mode needs.
	hasWindow func() bool
	log       *slog.Logger
}

// New returns a service. The browser that draws cards starts when it is first needed.
func New(c *config.Config, hasWindow func() bool, log *slog.Logger) *Service {
	return &Service{config: c, hasWindow: hasWindow, log: log, renderer: newRenderer(c, c.CardsProfileDir(), log)}
}

func newRenderer(c *config.Config, browserProfileDir string, log *slog.Logger) *cards.Renderer {
	return cards.New(cards.Options{
		Path: c.Daemon.BrowserPath, InstallDir: c.BrowserDir(), Profile: browserProfileDir,
		IdleTimeout: min(rendererIdleTimeout, c.Daemon.IdleTimeout), Log: log.With("for", "cards"),
	})
}

// ContactSheet draws every theme and cover layout as one PNG. It needs no daemon.
func ContactSheet(ctx context.Context, c *config.Config, log *slog.Logger) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "xhs-themes-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	renderer := newRenderer(c, filepath.Join(scratch, "profile"), log)
	defer renderer.Close()
	return renderer.ContactSheet(ctx, cards.Style(c.CardStyle), MediaRules(c, c.Policy))
}

func (s *Service) Close() error { return s.renderer.Close() }

// RemoveJobMedia removes a folder that [Service.CheckAndCopyMedia] filled.
func (s *Service) RemoveJobMedia(dir string) {
	if dir == "" {
		return
	}
	if err := os.RemoveAll(filepath.Join(s.config.JobMediaDir(), dir)); err != nil {
		s.log.Warn("removing a job's media", "error", err)
	}
}

// RemoveJobMediaExcept removes the jobs' media folders, except those in keep. It also removes old converted photos.
func (s *Service) RemoveJobMediaExcept(keep []string) (err error) {
	media.Cache(s.config.ConvertedPhotosDir()).Prune()
	// The folder does not exist until a post has media.
	entries, _ := os.ReadDir(s.config.JobMediaDir())
	for _, entry := range entries {
		if !slices.Contains(keep, entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.config.JobMediaDir(), entry.Name())))
		}
	}
	return err
}
