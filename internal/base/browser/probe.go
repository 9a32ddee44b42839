package browser

import (
	"context"
	_ "embed"
	"log/slog"
	"os"
)

//go:embed scripts/probe.js
var probeScript Script

type Capabilities struct {
	// Version is Chromium's major version.
	Version string
	// Chinese and Emoji report whether the browser has a font for Chinese text and for emoji.
	Chinese, Emoji bool
}

// Probe starts the browser, reads its capabilities and closes it. Unless it is an attached browser,
// it gets no network, and a temporary profile inside dir.
func Probe(ctx context.Context, o Options, dir string) (Capabilities, error) {
	profile, err := os.MkdirTemp(dir, "probe-")
	if err != nil {
		return Capabilities{}, err
	}
	b := New(Options{
		Path: o.Path, InstallDir: o.InstallDir, CDPURL: o.CDPURL, Headless: o.Headless, Profile: profile,
		Flags: []string{"--host-resolver-rules=MAP * ~NOTFOUND"}, IdleTimeout: startTimeout, Log: slog.New(slog.DiscardHandler),
	})
	defer b.Erase() //nolint:errcheck // Leftovers of an empty profile are harmless.
	defer b.Close()
	tab, closeTab, err := b.Open(ctx)
	if err != nil {
		return Capabilities{}, err
	}
	defer closeTab()
	return Run[Capabilities](ctx, tab, probeScript, nil)
}
