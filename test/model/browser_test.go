package model

import (
	"context"
	"errors"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/writes"
)

// latency is how long each page, upload, request and reply takes.
const latency = 200 * time.Millisecond

// fault is what goes wrong with a write's request.
type fault string

const (
	noFault fault = ""
	// neverSent is a request that the driver stops inside the browser, after the job has saved its intent.
	neverSent   fault = "never sent"
	lostRequest fault = "lost request"
	lostReply   fault = "lost reply"
	// lostReplyThenOffline is a lost reply, after which the site cannot be reached for some time.
	lostReplyThenOffline fault = "lost reply and network"
	refusal              fault = "refusal"
	warning              fault = "warning"
)

// browser is the fake connection to the site that one daemon's drivers share.
type browser struct {
	*world
	guard *guard.Guard
	// crashed is set once the daemon has crashed. After that, none of its requests reach the site.
	crashed bool
}

var errNetwork = xhs.Errorf(xhs.Unavailable, "the network is down")

// waitLatency waits as long as one exchange with the site takes. Callers of all browser methods hold the world's lock.
func (b *browser) waitLatency(ctx context.Context) error {
	b.exchangesInFlight++
	b.mu.Unlock()
	select {
	case <-time.After(latency):
	case <-ctx.Done():
	}
	b.mu.Lock()
	b.exchangesInFlight--
	if b.crashed || time.Now().Before(b.offlineUntil) {
		return errNetwork
	}
	return context.Cause(ctx)
}

// runUnlocked releases the lock while it runs product code, which may block.
func (b *browser) runUnlocked(run func() error) error {
	b.exchangesInFlight++
	b.mu.Unlock()
	err := run()
	b.mu.Lock()
	b.exchangesInFlight--
	return err
}

// loadPages loads pages, asking the guard before each as a real driver does.
func (b *browser) loadPages(ctx context.Context, pages int, cost ...xhs.Activity) error {
	c := callOf(ctx)
	for range pages {
		err := b.runUnlocked(func() error { return b.guard.Admit(ctx, append(cost, xhs.Reads)...) })
		if c != nil && c.isWrite() && c.pagesLoaded > 0 && xhs.ReasonOf(err) == xhs.ReasonBudget {
			b.addViolation("%v was stopped by a budget after %d pages, as it would be at every try", c, c.pagesLoaded)
		}
		if err != nil {
			return err
		} else if c != nil {
			c.pagesLoaded++
		}
		if err := b.waitLatency(ctx); err != nil {
			return err
		}
	}
	return nil
}

func errNoSuch(what string) error { return xhs.Errorf(xhs.NotFound, "there is no such %s", what) }

// send commits the attempt and sends the request. If the request reaches the site, send calls receive with the originating call.
func (b *browser) send(ctx context.Context, attempt xhs.Attempt, intent xhs.Intent, receive func(*call)) error {
	if err := b.waitLatency(ctx); err != nil {
		return err
	}
	intent.SiteTime = time.Now().Truncate(time.Second)
	if err := b.runUnlocked(func() error { return attempt.Commit(ctx, intent) }); err != nil {
		return err
	}
	c := b.callByID[attempt.(writes.Run).Job.CallID]
	if c.fault == neverSent {
		return xhs.WithDelivery(xhs.NeverSent, xhs.Errorf(xhs.SiteChanged, "the page made the wrong request"))
	}
	b.checkAllowed(c)

	// Once the request is on its way, only the network can stop it.
	ctx = context.WithoutCancel(ctx)
	switch err := b.waitLatency(ctx); {
	case err != nil || c.fault == lostRequest:
		return errNetwork
	case c.fault == refusal:
		return xhs.WithDelivery(xhs.RefusedBySite, xhs.Errorf(xhs.Refused, "the site said no"))
	case c.fault == warning:
		return xhs.WithDelivery(xhs.RefusedBySite, b.guard.PauseIfWarning(ctx, errWarning()))
	}
	c.received = true
	receive(c)
	if c.fault == lostReplyThenOffline {
		b.offlineUntil = time.Now().Add(time.Minute)
	}
	if err := b.waitLatency(ctx); err != nil || c.fault == lostReply {
		return errors.Join(errNetwork, err)
	}
	return nil
}

func errWarning() error {
	return xhs.Errorf(xhs.RateLimited, "too frequent").Because(xhs.ReasonTooFrequent)
}

// lock is deferred by each driver method as `defer b.lock()()`.
func (w *world) lock() (unlock func()) {
	w.mu.Lock()
	return w.mu.Unlock
}
