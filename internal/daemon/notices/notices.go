// Package notices sends the user a notification when the account needs their attention.
//
// It polls the account's state in the background, so a slow notification service delays nothing else.
package notices

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"xhs-mcp/internal/base/notify"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

const (
	pollInterval = time.Second
	// batchDelay is how long the notice of a new event is delayed, in case more events arrive or the event ends.
	batchDelay = 3 * time.Second
	// minInterval is the minimum time between two notices.
	minInterval = 30 * time.Second
	// maxTries limits the attempts to send a notice that no service accepts.
	maxTries = 3
)

// notifiedKey is where the store lists the events already reported, so that no notice is repeated after a restart.
const notifiedKey store.Key[[]string] = "told"

// Sender is a notification service.
type Sender interface {
	Send(context.Context, notify.Message) error
}

// Watcher sends one notice for each new event or burst of events.
type Watcher struct {
	// Events returns the events that need the user's attention now.
	Events   func(context.Context) ([]Event, error)
	Format   func([]Event) notify.Message
	Services []Sender
	Store    *store.Store
	Log      *slog.Logger
}

// Run polls for events and sends notices until ctx ends.
func (w Watcher) Run(ctx context.Context) {
	notified, _ := notifiedKey.Get(ctx, w.Store) // If this fails, a notice may be repeated.

	var batchStart, sentAt time.Time
	for tries := 0; ; {
		events, err := w.Events(ctx) // After an error, nothing is sent or stored until the next poll.
		unsent := slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return slices.Contains(notified, e.key()) })
		if batchStart.IsZero() || len(unsent) == 0 {
			batchStart, tries = time.Now(), 0 // batchDelay counts only the time during which an event is unsent.
		}
		isDue := time.Since(batchStart) >= batchDelay && time.Since(sentAt) >= minInterval
		if err == nil && isDue {
			accepted := w.send(ctx, w.Format(unsent))
			sentAt, tries = time.Now(), tries+1
			if accepted || tries == maxTries {
				unsent, batchStart = nil, time.Time{}
			}
		}
		// Keep only current events in notified, so that an event that ends and happens again gets a new notice.
		sent := keysExcept(events, unsent)
		if err == nil && !slices.Equal(sent, notified) {
			notified = sent
			_ = notifiedKey.Set(context.WithoutCancel(ctx), w.Store, notified)
		}
		if xhs.Sleep(ctx, pollInterval) != nil {
			return
		}
	}
}

func keysExcept(events, leftOut []Event) (keys []string) {
	for _, e := range events {
		if !slices.Contains(leftOut, e) {
			keys = append(keys, e.key())
		}
	}
	return keys
}

// send reports whether any of the services accepted the message.
func (w Watcher) send(ctx context.Context, m notify.Message) bool {
	var (
		sending  sync.WaitGroup
		accepted atomic.Bool
	)
	for _, service := range w.Services {
		sending.Go(func() {
			err := service.Send(ctx, m)
			if err == nil {
				accepted.Store(true)
			} else if ctx.Err() == nil {
				w.Log.Warn("sending a notice", "error", err)
			}
		})
	}
	sending.Wait()
	return accepted.Load()
}
