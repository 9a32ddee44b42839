package browser

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
	"github.com/natefinch/atomic"

	"xhs-mcp/internal/base/xhs"
)

// Cookies returns Xiaohongshu's cookies, for both the mainland and the international site.
func (b *Browser) Cookies(ctx context.Context) (cookies []xhs.Cookie, err error) {
	err = b.withProcess(ctx, func(p *process) error {
		cookies, err = p.cookies(ctx, profileStore)
		return err
	})
	return cookies, err
}

// ReplaceCookies replaces all of the site's cookies.
// The saved copy in [Options].CookieJar always holds either the complete old set or the complete new set.
func (b *Browser) ReplaceCookies(ctx context.Context, cookies []xhs.Cookie) error {
	ctx = context.WithoutCancel(ctx)
	if err := b.CheckCookieChangesAllowed(ctx); err != nil {
		return err
	}
	return b.withProcess(ctx, func(p *process) error {
		p.jarMu.Lock()
		defer p.jarMu.Unlock()
		old, err := p.cookies(ctx, profileStore)
		if err != nil {
			return err
		}
		// A single command applies the cookies in order, so an old cookie is removed before a new cookie with the same name is set.
		return p.setCookies(ctx, profileStore, slices.Concat(expiredCopies(old), cookies))
	})
}

// CheckCookieChangesAllowed returns an error if this is the user's everyday browser (see [Auto]), whose cookies must not be changed.
func (b *Browser) CheckCookieChangesAllowed(ctx context.Context) error {
	if b.options.CDPURL == Auto {
		return errEverydayBrowserCookies() // Do not connect to check: that would prompt the user.
	}
	return b.withProcess(ctx, func(p *process) error {
		if p.asksConsent { // Only an everyday browser asks for consent.
			return errEverydayBrowserCookies()
		}
		return nil
	})
}

func errEverydayBrowserCookies() error {
	return xhs.Errorf(xhs.NotAllowed, "that would change the cookies of the user's everyday browser, which this program never does").
		Then("Have the user log in or out in that browser itself, on both the main site and the creator site.")
}

// expiredCopies returns copies of the cookies with an expiry in the past. Setting such a copy deletes the cookie.
func expiredCopies(cookies []xhs.Cookie) []xhs.Cookie {
	cookies = slices.Clone(cookies)
	for i := range cookies {
		cookies[i].Expires = 1 // One second into 1970. Zero would mean a session cookie.
	}
	return cookies
}

func (b *Browser) DeleteCookies(ctx context.Context, match func(xhs.Cookie) bool) error {
	if err := b.CheckCookieChangesAllowed(ctx); err != nil {
		return err
	}
	return b.withProcess(ctx, func(p *process) error {
		cookies, err := p.cookies(ctx, profileStore)
		if err != nil {
			return err
		}
		matching := slices.DeleteFunc(cookies, func(c xhs.Cookie) bool { return !match(c) })
		return p.setCookies(ctx, profileStore, expiredCopies(matching))
	})
}

func (b *Browser) withProcess(ctx context.Context, fn func(*process) error) error {
	release := b.KeepOpen()
	defer release()
	p, err := b.ensureProcess(ctx)
	if err != nil {
		return err
	}
	defer p.saveCookies()
	return fn(p)
}

func callBrowser[P, R any](ctx context.Context, p *process, command cdp.Command[P, R], params P) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	stopWatching := context.AfterFunc(p.ctx, cancel)
	defer stopWatching()
	result, err := cdp.Call(ctx, chromedp.FromContext(p.ctx).Browser, command, params)
	if err != nil && !p.isAlive() {
		err = errBrowserExited
	}
	return result, err
}

// profileStore identifies the browser profile's own cookie store, as opposed to one made by [Browser.inTemporaryStore].
const profileStore cdp.BrowserContextID = ""

func (p *process) cookies(ctx context.Context, store cdp.BrowserContextID) ([]xhs.Cookie, error) {
	all, err := p.readCookies(ctx, store)
	if err != nil {
		return nil, err
	}
	cookies := []xhs.Cookie{}
	for _, c := range all {
		if _, isSiteHost := xhs.SiteOf(c.Domain); isSiteHost {
			cookies = append(cookies, xhs.Cookie{
				Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path,
				Expires: c.Expires, HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: string(c.SameSite),
			})
		}
	}
	slices.SortFunc(cookies, func(a, b xhs.Cookie) int {
		return cmp.Or(strings.Compare(a.Domain, b.Domain), strings.Compare(a.Name, b.Name), strings.Compare(a.Path, b.Path))
	})
	return cookies, nil
}

// readCookies returns a store's cookies. From the profile of an attached browser it reads only the cookies of the site's addresses,
// so that no other site's cookie reaches this program.
func (p *process) readCookies(ctx context.Context, store cdp.BrowserContextID) ([]*network.Cookie, error) {
	if !p.isAttached() || store != profileStore {
		all, err := callBrowser(ctx, p, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: store})
		return all.Cookies, err
	}
	var addresses []string
	for _, site := range []xhs.Site{xhs.Xiaohongshu, xhs.RedNote} {
		addresses = append(addresses, "https://www."+site.Domain(), "https://creator."+site.Domain())
	}
	tab, err := p.openTab(store)
	if err != nil {
		return nil, err
	}
	defer tab.Close()
	found, err := call(ctx, tab, network.GetCookies, network.GetCookiesParams{URLs: addresses})
	return found.Cookies, err
}

func (p *process) setCookies(ctx context.Context, store cdp.BrowserContextID, cookies []xhs.Cookie) error {
	if len(cookies) == 0 {
		return nil
	}
	params := make([]*network.CookieParam, len(cookies))
	for i, c := range cookies {
		params[i] = &network.CookieParam{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path,
			Expires: cdp.TimeSinceEpoch(max(c.Expires, 0)), HTTPOnly: c.HTTPOnly, Secure: c.Secure,
			SameSite: network.CookieSameSite(c.SameSite),
		}
	}
	_, err := callBrowser(ctx, p, storage.SetCookies, storage.SetCookiesParams{Cookies: params, BrowserContextID: store})
	return err
}

func (p *process) savesCookies() bool { return p.options.CookieJar != "" && !p.isAttached() }

// saveCookies writes the cookies to the jar (the file [Options].CookieJar) if they changed. The jar keeps a login across a restart
// or a crash: Chrome drops session cookies when it exits, and writes other cookies to disk only after a delay.
func (p *process) saveCookies() {
	if !p.savesCookies() || !p.isAlive() {
		return
	}
	p.jarMu.Lock()
	defer p.jarMu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	cookies, err := p.cookies(ctx, profileStore)
	if err != nil {
		return
	}
	data, err := json.Marshal(cookies)
	if err == nil && !bytes.Equal(data, p.savedJar) {
		err = atomic.WriteFile(p.options.CookieJar, bytes.NewReader(data))
	}
	if err != nil {
		p.options.Log.Error("saving cookies", "error", err)
		return
	}
	p.savedJar = data
}

func (p *process) restoreCookies(ctx context.Context) error {
	if !p.savesCookies() {
		return nil
	}
	cookies, err := ReadJar(p.options.CookieJar)
	if err != nil {
		// The profile may still hold the login, and the next save fixes the jar.
		p.options.Log.Error("reading saved cookies", "error", err)
	}
	_, _, err = p.setEachCookie(ctx, profileStore, cookies)
	return err
}

// setEachCookie sets the cookies. It returns those that the browser accepted, and the names of those that it refused.
// The browser refuses a whole list if one cookie is bad. In that case the cookies are set one at a time.
func (p *process) setEachCookie(
	ctx context.Context, store cdp.BrowserContextID, cookies []xhs.Cookie,
) (accepted []xhs.Cookie, refused []string, err error) {
	if err := p.setCookies(ctx, store, cookies); !isProtocolError(err) {
		return cookies, nil, err
	}
	for _, c := range cookies {
		switch err := p.setCookies(ctx, store, []xhs.Cookie{c}); {
		case err == nil:
			accepted = append(accepted, c)
		case isProtocolError(err):
			refused = append(refused, c.Name)
		default:
			return nil, nil, err
		}
	}
	return accepted, refused, nil
}

// ReadJar returns the cookies last saved. It does not start the browser.
func ReadJar(path string) ([]xhs.Cookie, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var cookies []xhs.Cookie
	err = json.Unmarshal(data, &cookies)
	return cookies, err
}
