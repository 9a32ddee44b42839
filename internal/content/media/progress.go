package media

import (
	"context"
	"sync"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// progress tracks the pictures of one [Gather] call. Several of them may be decoded at once.
type progress struct {
	mu             sync.Mutex
	started, total int
	// done is the sum of each picture's finished fraction, so it runs from 0 to total.
	done float64
}

// startPicture adds a picture to those in progress. report takes that picture's progress, from 0 to 1.
// finish counts the picture as done, even if it needed no conversion.
func (p *progress) startPicture(ctx context.Context) (report func(fraction float64), finish func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started++
	reportBatch := xhs.ProgressOf(ctx)
	var reported float64
	finish = func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.done += 1 - reported
	}
	report = func(fraction float64) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.done += fraction - reported
		reported = fraction
		reportBatch(messages.New("converting photo %d of %d", p.started, p.total), min(1, p.done/float64(p.total)))
	}
	return report, finish
}
