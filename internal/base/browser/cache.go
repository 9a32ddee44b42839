package browser

import (
	"context"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
)

// ClearCache erases the profile's HTTP cache, and the files from which the browser could restore its tabs.
// The login stays. ClearCache does not start the browser, and never clears the cache of a browser that the user runs.
func (b *Browser) ClearCache(ctx context.Context) error {
	removeTabRecords(b.options.Profile)
	if b.IsAttached() {
		return removeCache(b.options.Profile) // This program's own profile may hold a cache from before the user chose to attach.
	}
	if err := b.launchLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer b.launchLock.Release(1)
	if b.process == nil || !b.process.isAlive() {
		return removeCache(b.options.Profile)
	}
	// A running browser has the cache's files open, so the browser must erase them.
	tab, err := b.process.openTab(profileStore)
	if err != nil {
		return err
	}
	defer tab.Close()
	return send(ctx, tab, network.ClearBrowserCache, cdp.Empty{})
}

func removeCache(profile string) error {
	return os.RemoveAll(filepath.Join(profile, "Default", "Cache"))
}
