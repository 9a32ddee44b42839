// Package reads says what each read of the site means: what is checked first,
// what is asked of a driver, and what is remembered afterwards.
package reads

import (
	"log/slog"
	"sync/atomic"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/daemon/guard"
)

// Parts are what a reader works with.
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

// Reader reads for one account. It is safe for concurrent use.
type Reader struct {
	config    *config.Config
	store     *store.Store
	libraries *store.Libraries
	guard     *guard.Guard
	session   Session
	main      MainSite
	creator   CreatorSite
	log       *slog.Logger

	names   names
	backlog atomic.Pointer[backlog]
}

// New returns a reader.
func New(p Parts) *Reader {
	return &Reader{
		config: p.Config, store: p.Store, libraries: p.Libraries, guard: p.Guard,
		session: p.Session, main: p.Main, creator: p.Creator, log: p.Log,
	}
}
