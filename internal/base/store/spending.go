package store

import (
	"context"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// Receipt identifies one recorded use of an [xhs.Budget], so that [Store.Refund] can remove it.
type Receipt int64

func (s *Store) RecordUse(ctx context.Context, activity xhs.Activity, at time.Time) (Receipt, error) {
	result, err := s.db.ExecContext(ctx, query("recordUse"), activity, at.UnixMilli())
	if err != nil {
		return 0, s.explain(err)
	}
	id, err := result.LastInsertId()
	return Receipt(id), err
}

// Refund removes a use that did not happen after all.
func (s *Store) Refund(ctx context.Context, receipt Receipt) error {
	return s.exec(ctx, "deleteUse", receipt)
}

// CountUses counts the uses in the last b.Period, but only the newest b.Limit of them. oldest is the time of the oldest counted use.
func (s *Store) CountUses(ctx context.Context, b xhs.Budget, now time.Time) (count int, oldest time.Time, err error) {
	var at int64
	err = s.db.QueryRowContext(ctx, query("countUses"), b.Activity, now.Add(-b.Period).UnixMilli(), b.Limit).Scan(&count, &at)
	return count, time.UnixMilli(at), s.explain(err)
}
