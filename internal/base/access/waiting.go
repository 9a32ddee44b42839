package access

import (
	"context"

	"xhs-mcp/internal/base/xhs"
)

// PeekAnswer is like [ClientStore.CollectAnswer], but leaves the answer to be collected.
func (s *ClientStore) PeekAnswer(ctx context.Context, secret string) (o Outcome, found bool, err error) {
	return queryJSON[Outcome](ctx, s.db, "requestOutcome", xhs.Hash(secret), nowUnix())
}
