// Package reads implements each read of the site: it validates the input, calls a driver, and saves what it learned.
package reads

import (
	"log/slog"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/daemon/analytics"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/library"
	"xhs-mcp/internal/daemon/names"
)

// Parts holds the dependencies of a [Reader].
type Parts struct {
	Config    *config.Config
	Store     *store.Store
	Libraries *store.Libraries
	Guard     *guard.Guard
	Session   Session
	Main      MainSite
	Creator   CreatorSite
	Log       *slog.Logger
}

// Reader reads the site for one account. It is safe for concurrent use.
type Reader struct {
	// Each read saves its results in Names, Library and Analytics.
	Names     *names.Cache
	Library   *library.Service
	Analytics *analytics.Service

	config      *config.Config
	store       *store.Store
	guard       *guard.Guard
	session     Session
	mainSite    MainSite
	creatorSite CreatorSite
	log         *slog.Logger
}

func New(p Parts) *Reader {
	cache := new(names.Cache)
	r := &Reader{
		Names:     cache,
		Library:   &library.Service{Libraries: p.Libraries, Session: p.Session, Log: p.Log},
		Analytics: &analytics.Service{Store: p.Store, Session: p.Session, Site: p.Creator, Names: cache, Log: p.Log},
		config:    p.Config, store: p.Store, guard: p.Guard, session: p.Session, mainSite: p.Main, creatorSite: p.Creator, log: p.Log,
	}
	r.Analytics.Notes = r
	return r
}
