package ledger

import (
	"slices"
	"sync"
)

// turnQueue lets one job run at a time, in order of arrival.
type turnQueue struct {
	mu    sync.Mutex
	queue []chan struct{}
}

// join adds the caller to the queue. The returned channel closes at the caller's turn.
func (t *turnQueue) join() (turn <-chan struct{}, leave func()) {
	ticket := make(chan struct{})
	t.mu.Lock()
	defer t.mu.Unlock()
	t.queue = append(t.queue, ticket)
	if len(t.queue) == 1 {
		close(ticket)
	}
	return ticket, sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		i := slices.Index(t.queue, ticket)
		t.queue = slices.Delete(t.queue, i, i+1)
		// If the caller had the turn, pass it to the next in the queue.
		if i == 0 && len(t.queue) > 0 {
			close(t.queue[0])
		}
	})
}
