package guard

import (
	"context"
	"maps"
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// Reservation lets an operation finish once it has begun. The operation's requests count towards the budgets,
// but only a pause can refuse those requests. A Reservation is not safe for concurrent use.
type Reservation struct {
	guard *Guard
	// unused holds the part of paid that Close will refund.
	unused receipts
	// paid holds everything that was charged in advance, whether it has been used or not.
	paid receipts
	// mayRefuseNext is set while a budget may still refuse a request: from [Guard.AsOneOperation] until the first charge.
	mayRefuseNext bool
}

type reservationKey struct{}

// Reserve charges an operation's cost in advance, waiting up to maxWait for the budgets. Run the operation under the returned context.
func (g *Guard) Reserve(ctx context.Context, maxWait time.Duration, cost ...xhs.Activity) (context.Context, *Reservation, error) {
	paid, err := g.charge(ctx, maxWait, cost)
	r := &Reservation{guard: g, paid: paid, unused: maps.Clone(paid)}
	return context.WithValue(ctx, reservationKey{}, r), r, err
}

// AsOneOperation is like [Guard.Reserve], but charges nothing in advance, since the operation may not need the site.
// A budget can refuse only the operation's first request.
func (g *Guard) AsOneOperation(ctx context.Context) context.Context {
	return context.WithValue(ctx, reservationKey{}, &Reservation{guard: g, mayRefuseNext: true})
}

func (r *Reservation) use(ctx context.Context, cost []xhs.Activity) error {
	if r.mayRefuseNext && len(cost) > 0 {
		_, err := r.guard.charge(ctx, ShortWait, cost)
		r.mayRefuseNext = err != nil
		return err
	}
	if err := r.guard.CurrentPause().Refusal(); err != nil {
		return err
	}
	unreserved := slices.DeleteFunc(slices.Clone(cost), func(activity xhs.Activity) bool {
		_, reserved := r.unused[activity]
		delete(r.unused, activity)
		return reserved
	})
	_, err := r.guard.recordUses(ctx, unreserved)
	return err
}

// MarkUnused makes [Reservation.Close] refund an activity that was admitted, but did not happen after all.
func (r *Reservation) MarkUnused(activity xhs.Activity) {
	if receipt, wasPaid := r.paid[activity]; wasPaid {
		r.unused[activity] = receipt
	}
}

// Close refunds the unused cost.
func (r *Reservation) Close() {
	for _, receipt := range r.unused {
		if err := r.guard.store.Refund(context.Background(), receipt); err != nil {
			r.guard.log.Error("giving back an unused budget", "error", err)
		}
	}
}
