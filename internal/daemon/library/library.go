// Package library stores the notes, comments, profiles and lists that the user has read, and searches them offline.
package library

import (
	"context"
	"log/slog"
	"strconv"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const maxQueryLength = 200

// Service manages one library for each user who has logged in to the account. It is safe for concurrent use.
type Service struct {
	Libraries *store.Libraries
	Session   interface {
		LastUser() (id string, loggedIn bool)
	}
	Log *slog.Logger
}

type modeKey struct{}

// WithMode returns a context whose reads are saved in the library, as far as mode allows. A context with no mode saves nothing.
func WithMode(ctx context.Context, mode config.LibraryMode) context.Context {
	return context.WithValue(ctx, modeKey{}, mode)
}

// Open returns the library of the user who was last logged in. The library stays available when the login expires, but not after a logout.
func (s *Service) Open() (store.Library, error) {
	userID, _ := s.Session.LastUser()
	if userID == "" {
		return store.Library{}, wire.ErrLoggedOut("")
	}
	return s.Libraries.Of(userID), nil
}

// Search searches the library without contacting the site.
func (s *Service) Search(ctx context.Context, q xhs.LibraryQuery, pageRequest xhs.PageRequest) (page xhs.Page[xhs.LibraryItem], err error) {
	skip, err := strconv.Atoi("0" + pageRequest.Cursor) // The leading 0 allows an empty cursor, and rules out a negative one.
	if err != nil {
		return page, site.ErrNotACursor(pageRequest.Cursor)
	}
	if n := len([]rune(q.Text)); n > maxQueryLength {
		return page, xhs.Invalid(xhs.Problemf("query", "has %d characters; the limit is %d", n, maxQueryLength))
	}
	library, err := s.Open()
	if err != nil {
		return page, err
	}
	found, err := library.Search(ctx, q, skip, pageRequest.Limit+1) // One extra item shows whether there is another page.
	page = xhs.FirstPage(found, pageRequest)
	if page.HasMore {
		page.NextCursor = strconv.Itoa(skip + len(page.Items))
	}
	return page, err
}

// AuthorByNumber returns the id of the user whose saved profile has this Xiaohongshu number ([xhs.Profile.RedID]), or "" if none has.
func (s *Service) AuthorByNumber(ctx context.Context, number string) (id string) {
	if library, err := s.Open(); err == nil {
		id, _ = library.AuthorByNumber(ctx, number)
	}
	return id
}
