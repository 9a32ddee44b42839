package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"xhs-mcp/internal/base/xhs"
)

// inTemporaryStore runs fn with a temporary in-memory cookie store (a browser context), and then discards the store.
func (b *Browser) inTemporaryStore(ctx context.Context, fn func(*process, cdp.BrowserContextID) error) error {
	return b.withProcess(ctx, func(p *process) error {
		uncancelled := context.WithoutCancel(ctx)
		made, err := callBrowser(uncancelled, p, target.CreateBrowserContext, target.CreateBrowserContextParams{DisposeOnDetach: new(true)})
		if err != nil {
			return err
		}
		defer func() {
			// If this fails, the store is discarded when the browser exits.
			_, _ = callBrowser(uncancelled, p, target.DisposeBrowserContext, target.DisposeBrowserContextParams(made))
		}()
		return fn(p, made.BrowserContextID)
	})
}

// CheckCookies returns the cookies that the browser accepts, and the names of those that it refuses. Nothing is stored.
func (b *Browser) CheckCookies(ctx context.Context, cookies []xhs.Cookie) (accepted []xhs.Cookie, refused []string, err error) {
	err = b.inTemporaryStore(ctx, func(p *process, store cdp.BrowserContextID) (err error) {
		accepted, refused, err = p.setEachCookie(ctx, store, cookies)
		return err
	})
	return accepted, refused, err
}

// InIsolatedTab runs fn on a tab that has only the given cookies, and returns the tab's final cookies. Nothing is saved in the profile.
func (b *Browser) InIsolatedTab(ctx context.Context, cookies []xhs.Cookie, fn func(*Tab) error) (after []xhs.Cookie, err error) {
	err = b.inTemporaryStore(ctx, func(p *process, store cdp.BrowserContextID) error {
		if err := p.setCookies(ctx, store, cookies); err != nil {
			return err
		}
		tab, err := p.openTab(store)
		if err != nil {
			return err
		}
		defer tab.Close()
		if err := fn(tab); err != nil {
			return err
		}
		after, err = p.cookies(ctx, store)
		return err
	})
	return after, err
}
