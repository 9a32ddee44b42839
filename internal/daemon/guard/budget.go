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
	// ShortWait is the longest that an ordinary call waits for a budget.
	ShortWait = 15 * time.Second
	// minWorkTime is the time kept for a call's own work. The wait for a budget ends at least this long before the call's deadline.
	minWorkTime = 8 * time.Second
)

// Balance is what remains of one budget.
type Balance struct {
	Name      xhs.Activity `json:"name"`
	Limit     int          `json:"limit"`
	Per       string       `json:"per"`
	Remaining int          `json:"remaining"`
	// RetryAt is when an exhausted budget has room again.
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
		balances[i] = Balance{Name: b.Activity, Limit: b.Limit, Per: b.PeriodName(), Remaining: b.Limit - used, period: b.Period}
		if b.Limit > 0 && used == b.Limit { // CountUses stops at the limit.
			balances[i].RetryAt = oldest.Add(b.Period)
		}
	}
	return balances, nil
}

// Admit charges one unit of each activity in cost, or fails if a budget or a pause forbids the work.
func (g *Guard) Admit(ctx context.Context, cost ...xhs.Activity) error {
	if IsExempt(ctx) {
		return nil
	}
	if r, ok := ctx.Value(reservationKey{}).(*Reservation); ok {
		return r.use(ctx, cost)
	}
	_, err := g.charge(ctx, ShortWait, cost)
	return err
}

// receipts holds what is needed to refund each activity.
type receipts map[xhs.Activity]store.Receipt

// charge charges all the activities or none. It waits up to maxWait for an exhausted budget to have room.
func (g *Guard) charge(ctx context.Context, maxWait time.Duration, cost []xhs.Activity) (receipts, error) {
	waitUntil := time.Now().Add(maxWait)
	if deadline, ok := ctx.Deadline(); ok && deadline.Add(-minWorkTime).Before(waitUntil) {
		waitUntil = deadline.Add(-minWorkTime)
	}
	for {
		paid, exhausted, err := g.tryCharge(ctx, cost)
		if exhausted == nil {
			return paid, err
		}
		if exhausted.Limit == 0 || exhausted.RetryAt.After(waitUntil) {
			return nil, exhausted.refusal()
		}
		// Wake just after RetryAt, since uses are stored in whole milliseconds.
		if err := xhs.Sleep(ctx, time.Until(exhausted.RetryAt)+time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// tryCharge is like charge, but does not wait. If budgets are exhausted, it returns the budget that stays exhausted longest.
func (g *Guard) tryCharge(ctx context.Context, cost []xhs.Activity) (paid receipts, exhausted *Balance, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.state.Pause.Refusal(); err != nil || len(cost) == 0 {
		return nil, nil, err
	}
	balances, err := g.Balances(ctx)
	for _, b := range balances {
		blocksCall := b.Remaining == 0 && slices.Contains(cost, b.Name)
		if blocksCall && (exhausted == nil || b.staysExhaustedLongerThan(*exhausted)) {
			exhausted = &b
		}
	}
	if exhausted != nil || err != nil {
		return nil, exhausted, err
	}
	paid, err = g.recordUses(ctx, cost)
	return paid, nil, err
}

func (g *Guard) recordUses(ctx context.Context, cost []xhs.Activity) (paid receipts, err error) {
	paid = receipts{}
	hasBudgets := len(g.budgetsFor(ctx)) > 0
	for _, activity := range cost {
		// Count a write to the site even if this client has no budgets, since another client may have a budget for it.
		isWrite := activity != xhs.Reads && activity != xhs.NoteOpens
		if (hasBudgets || isWrite) && err == nil {
			paid[activity], err = g.store.RecordUse(ctx, activity, time.Now())
		}
	}
	return paid, err
}

func (b Balance) staysExhaustedLongerThan(other Balance) bool {
	// A budget with a limit of zero stays exhausted for ever.
	return b.Limit == 0 || (other.Limit > 0 && b.RetryAt.After(other.RetryAt))
}

func (b Balance) refusal() error {
	e := xhs.Errorf(xhs.RateLimited, "the budget of %d %s per %s is used up, so nothing was sent", b.Limit, b.Name, messages.Term(b.Per)).
		Because(xhs.ReasonBudget)
	if b.Limit == 0 {
		return e.Then("Only the user can change that, with XHS_BUDGETS.")
	}
	e.Context.RetryAt = b.RetryAt.Add(time.Second).Truncate(time.Second) // Round up.
	// tryCharge chose b as the budget that stays exhausted longest, so the call's other budgets also have room at RetryAt.
	if b.period <= time.Minute {
		return e.Then("Only this short-term budget is used up, so waiting is right. Repeat the call in %d seconds, at %s.",
			int(math.Ceil(time.Until(e.Context.RetryAt).Seconds())), e.Context.RetryAt.Format(time.RFC3339))
	}
	return e.Then("Work with what you have, or try again after %s. "+
		"Do not keep retrying before then.", e.Context.RetryAt.Format(time.RFC3339))
}
