package account

import (
	"context"
	"log/slog"
	"time"

	"xhs-mcp/internal/base/notify"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/notices"
)

// ConsoleURL returns the console's fixed URL, or "" if the console is not listening there.
func (a *Account) ConsoleURL() string {
	if !a.ConsoleListening.Load() {
		return ""
	}
	return a.Config.Daemon.Console.URL()
}

// SendNotices sends notices to the user's notification services until ctx ends. It returns at once if none is configured.
func (a *Account) SendNotices(ctx context.Context, log *slog.Logger) {
	w := notices.Watcher{Events: a.currentEvents, Format: a.formatNotice, Store: a.store, Log: log}
	for _, address := range a.Config.Daemon.Notify {
		if service, err := notify.ParseAddress(address); err == nil { // A bad address was already refused when the settings were loaded.
			w.Services = append(w.Services, service)
		}
	}
	if len(w.Services) > 0 {
		w.Run(ctx)
	}
}

func (a *Account) formatNotice(events []notices.Event) notify.Message {
	sender := "xhs-mcp · " + xhs.StripControlChars(a.Name().String())
	if a.Config.Sandbox {
		sender += " (sandbox)"
	}
	return notices.Format(events, sender, a.ConsoleURL())
}

func (a *Account) currentEvents(ctx context.Context) (events []notices.Event, err error) {
	if pause := a.guard.CurrentPause(); pause != nil {
		events = append(events, notices.Event{Kind: notices.Paused, ID: pause.Since.UTC().Format(time.RFC3339)})
	}
	if a.Session.HasExpired() {
		events = append(events, notices.Event{Kind: notices.LoggedOut})
	}
	writeEvents, err := notices.EventsForWrites(ctx, a.store)
	return append(events, writeEvents...), err
}
