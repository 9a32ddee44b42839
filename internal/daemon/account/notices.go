package account

import (
	"context"
	"log/slog"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/notify"
	"xhs-mcp/internal/daemon/notices"
)

// ConsoleURL returns the address of the standing console, or nothing if none is listening.
func (a *Account) ConsoleURL() string {
	if !a.ConsoleStands.Load() {
		return ""
	}
	return a.Config.Daemon.Console.URL()
}

// SendNotices tells the person's services of what needs them, until ctx ends. Without any it returns at once.
func (a *Account) SendNotices(ctx context.Context, log *slog.Logger) {
	w := notices.Watcher{Matters: a.matters, Message: a.notice, Store: a.store, Log: log}
	for _, address := range a.Config.Daemon.Notify {
		if service, err := notify.Open(address); err == nil { // The settings have refused a bad one.
			w.Services = append(w.Services, service)
		}
	}
	if len(w.Services) > 0 {
		w.Run(ctx)
	}
}

func (a *Account) notice(matters []notices.Matter) notify.Message {
	sender := "xhs-mcp"
	if a.Config.Account != config.DefaultAccount {
		sender += " · " + a.Config.Account
	}
	if a.Config.Sandbox {
		sender += " (sandbox)"
	}
	return notices.Format(matters, sender, a.ConsoleURL())
}

func (a *Account) matters(ctx context.Context) (matters []notices.Matter, err error) {
	if pause := a.guard.Paused(); pause != nil {
		matters = append(matters, notices.Matter{Kind: notices.Paused, ID: pause.Since.UTC().Format(time.RFC3339)})
	}
	// A logout forgets the user, and an expiry does not.
	if userID, loggedIn := a.Session.LastUser(); userID != "" && !loggedIn {
		matters = append(matters, notices.Matter{Kind: notices.LoggedOut})
	}
	writes, err := notices.OfWrites(ctx, a.store)
	return append(matters, writes...), err
}
