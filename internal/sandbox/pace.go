package sandbox

import (
	"net/http"
	"time"
)

// These delays are shorter than the real site's, but long enough to catch a client that does not wait.
const (
	usualJitter = 25 * time.Millisecond
	// One response in every slowOneIn takes up to slowJitter, so that later responses overtake it.
	slowOneIn  = 8
	slowJitter = 250 * time.Millisecond

	usualListingDelay = 1500 * time.Millisecond
	reviewDuration    = 8 * time.Second
	// coverDelay is how long the dialog for a video's cover takes to load a picture.
	coverDelay = 300 * time.Millisecond
)

func (s *Site) unlessRegularTiming(d time.Duration) time.Duration {
	if s.opts.RegularTiming {
		return 0
	}
	return d
}

// jitter returns a request's extra delay. It depends only on the seed, the path and the path's request count,
// so requests for other paths do not change it, unless their paths hash to the same counter.
func (s *Site) jitter(r *http.Request) time.Duration {
	if s.opts.RegularTiming || r.Method == http.MethodOptions {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	requestCount := &s.requestCounts[hashMod(len(s.requestCounts), r.URL.Path)]
	*requestCount++
	maxJitter := usualJitter
	if hashMod(slowOneIn, s.opts.Seed, r.URL.Path, *requestCount, "slow") == 0 {
		maxJitter = slowJitter
	}
	return time.Duration(hashMod(int(maxJitter), s.opts.Seed, r.URL.Path, *requestCount))
}

// finishReviews approves the notes whose ReviewedAt has passed. The caller holds s.mu.
func (s *Site) finishReviews() {
	for _, n := range s.state.Own {
		if n.ReviewedAt.IsZero() || n.ReviewedAt.After(time.Now()) {
			continue
		}
		n.Status, n.ReviewedAt = Published, time.Time{}
		if !n.PostTime.IsZero() {
			n.Status = Scheduled
		}
	}
}
