package guard

import (
	"context"
	"math"
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

const (
	// ShortWait is the longest that a call waits for a budget.
	ShortWait = 15 * time.Second
	// workTime is how much of a call's time must remain after that wait.
	workTime = 8 * time.Second
)

type Balance struct {
	Name      xhs.Activity `json:"name"`
	Limit     int          `json:"limit"`
	Per       string       `json:"per"`
	Remaining int          `json:"remaining"`
	// RetryAt is set if the budget is exhausted. It is the time when the budget has room again.
	RetryAt time.Time `json:"retryAt,omitzero"`

	period time.Duration
}

func (g *Guard) Balances(ctx context.Context) ([]Balance, error) {
	budgets := g.budgetsFor(ctx)
	balances := make([]Balance, len(budgets))
	for i, b := range budgets {
		used, oldest, err := g.store.CountUses(ctx, b, time.Now())
		if err != nil {
			return nil, err
		}
		balances[i] = Balance{Name: b.Activity, Limit: b.Limit, Per: b.Per(), Remaining: b.Limit - used, period: b.Period}
		if used == b.Limit && used > 0 {
			balances[i].RetryAt = oldest.Add(b.Period)
		}
	}
	return balances, nil
}

// Admit charges one unit of each activity, or returns an error that says why the site may not be used.
func (g *Guard) Admit(ctx context.Context, cost ...xhs.Activity) error {
	if IsExempt(ctx) {
		return nil
	}
	if r, ok := ctx.Value(reservationKey{}).(*Reservation); ok {
		return r.use(ctx, cost)
	}
	_, err := g.take(ctx, ShortWait, cost)
	return err
}

type receipts map[xhs.Activity]store.Receipt

// take charges all of the cost or none of it. It waits up to maxWait for an exhausted budget.
func (g *Guard) take(ctx context.Context, maxWait time.Duration, cost []xhs.Activity) (receipts, error) {
	latest := time.Now().Add(maxWait)
	if deadline, ok := ctx.Deadline(); ok && deadline.Add(-workTime).Before(latest) {
		latest = deadline.Add(-workTime)
	}
	for {
		paid, exhausted, err := g.tryTake(ctx, cost)
		if exhausted == nil {
			return paid, err
		}
		if exhausted.Limit == 0 || exhausted.RetryAt.After(latest) {
			return nil, exhausted.refusal()
		}
		if err := xhs.Sleep(ctx, time.Until(exhausted.RetryAt)+time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// tryTake charges the cost without waiting. If budgets are exhausted, it returns the one that stays exhausted longest.
func (g *Guard) tryTake(ctx context.Context, cost []xhs.Activity) (paid receipts, exhausted *Balance, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.state.Pause.Refusal(); err != nil || len(cost) == 0 {
		return nil, nil, err
	}
	balances, err := g.Balances(ctx)
	for _, s := range balances {
		blocks := s.Remaining == 0 && slices.Contains(cost, s.Name)
		if blocks && (exhausted == nil || s.Limit == 0 || exhausted.Limit > 0 && s.RetryAt.After(exhausted.RetryAt)) {
			exhausted = &s
		}
	}
	if exhausted != nil || err != nil {
		return nil, exhausted, err
	}
	paid, err = g.record(ctx, cost)
	return paid, nil, err
}

func (g *Guard) record(ctx context.Context, cost []xhs.Activity) (paid receipts, err error) {
	paid = receipts{}
	budgeted := len(g.budgetsFor(ctx)) > 0
	for _, activity := range cost {
		// Count a write even if this client has no budget for it, since another client may have one.
		if (budgeted || activity != xhs.Reads && activity != xhs.Notes) && err == nil {
			paid[activity], err = g.store.RecordUse(ctx, activity, time.Now())
		}
	}
	return paid, err
}

func (s Balance) refusal() error {
	e := xhs.Errorf(xhs.RateLimited, "the budget of %d %s per %s is used up, so nothing was sent", s.Limit, s.Name, messages.Term(s.Per)).
		Because(xhs.ReasonBudget)
	if s.Limit == 0 {
		return e.Then("Only the user can change that, with XHS_BUDGETS.")
	}
	e.Context.RetryAt = s.RetryAt.Add(time.Second).Truncate(time.Second)
	// This budget stays exhausted longer than any other that blocks the call, so a short wait clears them all.
	if s.period <= time.Minute {
		return e.Then("Only this short-term budget is in the way, so waiting is right: repeat the call in %d seconds, at %s.",
			int(math.Ceil(time.Until(e.Context.RetryAt).Seconds())), e.Context.RetryAt.Format(time.RFC3339))
	}
	return e.Then("Work with what you have, or try again after %s. Do not loop until then.", e.Context.RetryAt.Format(time.RFC3339))
}
