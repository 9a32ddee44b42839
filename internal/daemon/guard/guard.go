// Package guard protects the account: it enforces the budgets, which limit how often each activity may happen,
// and pauses all use of the site at the site's first warning.
package guard

import (
	"context"
	"log/slog"
	"sync"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// Guard holds one account's budgets and pause. The pause and each charge to a budget are stored, so they survive a restart.
type Guard struct {
	store   *store.Store
	budgets []xhs.Budget
	log     *slog.Logger

	// mu protects the fields below. It also keeps two calls from both taking a budget's last unit.
	mu    sync.Mutex
	state pauseState
	// resumed is closed when the current pause ends.
	resumed chan struct{}
}

// Open returns the guard as the last daemon left it.
func Open(ctx context.Context, db *store.Store, budgets []xhs.Budget, log *slog.Logger) (g *Guard, err error) {
	g = &Guard{store: db, budgets: budgets, log: log, resumed: make(chan struct{})}
	g.state, err = pauseKey.Get(ctx, db)
	return g, err
}

type budgetsKey struct{}

// WithBudgets returns a context under which a client's budgets apply in addition to the guard's budgets.
func WithBudgets(ctx context.Context, budgets []xhs.Budget) context.Context {
	return context.WithValue(ctx, budgetsKey{}, budgets)
}

func (g *Guard) budgetsFor(ctx context.Context) []xhs.Budget {
	extra, _ := ctx.Value(budgetsKey{}).([]xhs.Budget)
	return xhs.MergeBudgets(g.budgets, extra)
}

type exemptKey struct{}

// Exempt returns a context for logging in or out.
// No budget or pause refuses work under that context, and no warning from the site pauses the account.
func Exempt(ctx context.Context) context.Context { return context.WithValue(ctx, exemptKey{}, true) }

func IsExempt(ctx context.Context) bool { return ctx.Value(exemptKey{}) != nil }
