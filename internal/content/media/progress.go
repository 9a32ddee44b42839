package media

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// progress counts the pictures of one batch as they start decoding. It is guarded by [decoding].
type progress struct{ begun, total int }

// next returns the function that reports the next picture's progress, from 0 to 1.
func (p *progress) next(ctx context.Context) (report func(done float64)) {
	before, reportBatch := p.begun, xhs.ProgressOf(ctx)
	p.begun++
	step := messages.New("converting photo %d of %d", p.begun, p.total)
	return func(done float64) { reportBatch(step, (float64(before)+done)/float64(p.total)) }
}
