// Package browser supervises one Chromium and drives its tabs. It knows
// nothing of the site's pages, and is the only importer of chromedp.
package browser

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

type Options struct {
	// Path is the configured browser executable. If it is empty, an installed browser is used.
	Path string
	// InstallDir is where [Install] puts a browser.
	InstallDir string
	// CDPURL attaches to a browser that the user runs, instead of starting one. It is an address, or [Auto].
	CDPURL   string
	Proxy    string
	Headless bool
	Profile  string // the folder in which the browser keeps its data (Chrome's --user-data-dir)
	// CookieJar is the file that preserves session cookies across restarts. Empty turns saving off.
	CookieJar string
	// Flags are further command-line arguments, each as --name or --name=value.
	Flags []string
	// IdleTimeout is how long the browser may be unused before it is closed.
	IdleTimeout time.Duration
	// IsAllowedURL reports whether a tab may navigate to the URL. If it is nil, every URL is allowed.
	IsAllowedURL func(*url.URL) bool
	// RecordedURLPatterns selects the requests that tabs record, with their responses and bodies. * is the wildcard.
	RecordedURLPatterns []string
	Log                 *slog.Logger
}

// Browser starts Chromium on demand, restarts it after a crash, and closes it when idle.
type Browser struct {
	options Options

	// launchLock is held while the process is being started or closed.
	launchLock *semaphore.Weighted
	process    *process
	attaching  *attachAttempt
	shown      shownTabs

	mu            sync.Mutex
	namedTabs     map[string]*namedTab
	keepOpenCount int
	idleTimer     *time.Timer
	running       bool
	// For an attached browser, isHeadless is known only after connecting.
	isHeadless bool
	closed     bool
}

// namedTab keeps its page between uses, and serves one caller at a time.
type namedTab struct {
	lock *semaphore.Weighted
	tab  *Tab
}

func New(options Options) *Browser {
	return &Browser{
		options:    options,
		launchLock: semaphore.NewWeighted(1),
		namedTabs:  map[string]*namedTab{},
		isHeadless: options.Headless && options.CDPURL == "",
	}
}

// HasWindow reports whether the user can see the browser.
func (b *Browser) HasWindow() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.isHeadless
}

// IsAttached reports whether the browser is one that the user runs.
func (b *Browser) IsAttached() bool { return b.options.CDPURL != "" }

func (b *Browser) IsRunning() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.running
}

// Use runs fn with exclusive use of the named tab, which keeps its page between uses.
func (b *Browser) Use(ctx context.Context, name string, fn func(*Tab) error) error {
	release := b.KeepOpen()
	defer release()
	named := b.namedTab(name)
	if err := named.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer named.lock.Release(1)

	if named.tab != nil && named.tab.Err() != nil {
		named.tab.Close()
		named.tab = nil
	}
	if named.tab == nil {
		tab, err := b.openTab(ctx)
		if err != nil {
			return err
		}
		named.tab = tab
	} else {
		named.tab.checkHealth()
	}
	defer named.tab.process.saveCookies()
	return fn(named.tab)
}

// Open returns a new tab that belongs to the caller. The browser stays open until the caller calls closeTab.
func (b *Browser) Open(ctx context.Context) (tab *Tab, closeTab func(), err error) {
	release := b.KeepOpen()
	tab, err = b.openTab(ctx)
	if err != nil {
		release()
		return nil, nil, err
	}
	return tab, func() {
		tab.Unload()
		tab.process.saveCookies()
		// Closing is slow, so only stop the tab here. The goroutine that [process.openTab] started then closes it.
		tab.stop(errWorkDone)
		release()
	}, nil
}

func (b *Browser) namedTab(name string) *namedTab {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.namedTabs[name] == nil {
		b.namedTabs[name] = &namedTab{lock: semaphore.NewWeighted(1)}
	}
	return b.namedTabs[name]
}

func (b *Browser) openTab(ctx context.Context) (*Tab, error) {
	p, err := b.ensureProcess(ctx)
	if err != nil {
		return nil, err
	}
	if p.isResponsive() {
		tab := p.spare.Swap(nil)
		if tab != nil && tab.Err() == nil {
			tab.checkHealth()
			return tab, nil
		}
		tab, err = p.openTab(profileStore)
		if err == nil {
			return tab, nil
		}
	}
	// The browser died unnoticed or no longer responds. Restart it, and try once more.
	b.closeIf(func() bool { return b.process == p })
	p, err = b.ensureProcess(ctx)
	if err != nil {
		return nil, err
	}
	return p.openTab(profileStore)
}

// KeepOpen keeps the browser from closing as idle until the returned function is called.
func (b *Browser) KeepOpen() (release func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.keepOpenCount++
	if b.idleTimer != nil {
		b.idleTimer.Stop()
	}
	return sync.OnceFunc(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.keepOpenCount--
		if b.keepOpenCount == 0 && !b.closed {
			b.idleTimer = time.AfterFunc(b.options.IdleTimeout, b.closeIdle)
		}
	})
}

// closeIdle closes an unused browser. If connecting again would prompt the user, only the tabs are closed.
func (b *Browser) closeIdle() {
	b.closeIf(func() bool {
		if !b.isUnused() {
			return false
		}
		if p := b.process; p != nil && p.asksConsent && p.isAlive() {
			p.closeTabs()
			return false
		}
		return true
	})
}

func (b *Browser) isUnused() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.keepOpenCount == 0
}

func (b *Browser) ensureProcess(ctx context.Context) (p *process, err error) {
	if err := b.launchLock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer b.launchLock.Release(1)
	if b.process != nil && b.process.isAlive() {
		return b.process, nil
	}
	b.closeProcess()

	b.mu.Lock()
	closed := b.closed
	b.mu.Unlock()
	if closed {
		return nil, xhs.Errorf(xhs.Unavailable, "the daemon is stopping").Then("Try again; a new daemon will start.")
	}
	if b.IsAttached() {
		p, err = b.attach(ctx)
	} else {
		p, err = startProcess(ctx, b.options)
	}
	if err != nil {
		return nil, err
	}
	p.shown = &b.shown
	b.setProcess(p)
	return p, nil
}

// closeIf waits for any start in progress, and then closes the process if the condition holds.
func (b *Browser) closeIf(condition func() bool) {
	_ = b.launchLock.Acquire(context.Background(), 1) // It fails only when its context ends.
	defer b.launchLock.Release(1)
	if condition() {
		b.closeProcess()
	}
}

func (b *Browser) closeProcess() {
	if b.process != nil {
		b.process.close()
		b.setProcess(nil)
	}
}

func (b *Browser) setProcess(p *process) {
	b.process = p
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running = p != nil
	if p != nil && p.isAttached() {
		b.isHeadless = p.isHeadless
	}
}

// Erase closes the browser and removes its profile and saved cookies. The next use starts with a new profile.
func (b *Browser) Erase() error {
	_ = b.launchLock.Acquire(context.Background(), 1) // It fails only when its context ends.
	defer b.launchLock.Release(1)
	b.abandonAttaching()
	b.closeProcess()
	// The browser's helper processes may write to the profile for a moment longer, so retry until the deadline.
	for deadline := time.Now().Add(closeTimeout); ; time.Sleep(50 * time.Millisecond) {
		err := errors.Join(os.RemoveAll(b.options.CookieJar), os.RemoveAll(b.options.Profile))
		if err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

func (b *Browser) Close() {
	b.mu.Lock()
	b.closed = true
	if b.idleTimer != nil {
		b.idleTimer.Stop()
	}
	b.mu.Unlock()
	b.closeIf(func() bool {
		b.abandonAttaching()
		return true
	})
}

// errLost returns the error for a tab or browser that can no longer be used.
func errLost(why messages.Text) error {
	return xhs.Errorf(xhs.Unavailable, "%v", why).Because(xhs.ReasonBrowserLost).Then("Try again; the browser restarts by itself.")
}
