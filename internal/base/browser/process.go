package browser

import (
	"context"
	_ "embed"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

const (
	startTimeout = 30 * time.Second
	closeTimeout = 5 * time.Second
)

// process is one run of the browser, or one connection to a browser that the user runs.
type process struct {
	options Options
	// ctx ends when the browser does.
	ctx           context.Context
	release       context.CancelFunc
	tabGoroutines sync.WaitGroup
	shown         *shownTabs
	// openTabs maps each open *Tab to a channel that is closed when the tab has ended.
	openTabs sync.Map
	// spare is a blank tab that nothing has used, if there is one.
	spare atomic.Pointer[Tab]

	// asksConsent and isHeadless describe an attached browser.
	asksConsent, isHeadless bool

	jarMu sync.Mutex
	// savedJar is what was last written to the cookie jar.
	savedJar []byte
}

// startProcess starts the browser, and retries while the profile is locked.
// The browser of a killed daemon holds the lock briefly while it saves the profile.
func startProcess(ctx context.Context, o Options) (*process, error) {
	for deadline := time.Now().Add(closeTimeout); ; {
		wasLocked := isProfileLocked(o.Profile)
		p, err := launch(ctx, o)
		if err == nil || !wasLocked || time.Now().After(deadline) {
			return p, err
		}
		if xhs.Sleep(ctx, 200*time.Millisecond) != nil {
			return nil, err
		}
	}
}

func newProcess(allocator context.Context, release context.CancelFunc, o Options) *process {
	// Log only the format string of chromedp's messages, since their arguments can contain cookies.
	debug := func(format string, _ ...any) { o.Log.Debug("chromedp", "event", format) }
	root, _ := chromedp.NewContext(allocator, chromedp.WithNewWindow(false), chromedp.WithErrorf(debug), chromedp.WithLogf(debug))
	return &process{options: o, ctx: root, release: release}
}

func launch(ctx context.Context, o Options) (*process, error) {
	allocator, release, err := newAllocator(o)
	if err != nil {
		return nil, err
	}
	p := newProcess(allocator, release, o)

	// The browser lives only as long as the context of the first chromedp call, so that context cannot have a deadline.
	// Instead, a separate context stops the browser if the start takes too long.
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	stopWatching := context.AfterFunc(ctx, release)
	err = chromedp.Do(p.ctx)
	wasCancelled := !stopWatching()
	if wasCancelled {
		err = context.Cause(ctx)
	}
	if err == nil {
		err = p.restoreCookies(ctx)
	}
	if err != nil {
		release()
		return nil, startFailure(o, err)
	}
	o.Log.Info("browser started", "headless", o.Headless, "attached", false)
	return p, nil
}

func newAllocator(o Options) (context.Context, context.CancelFunc, error) {
	path, err := FindExecutable(o.Path, o.InstallDir)
	if err != nil {
		return nil, nil, err
	}
	if err := claimProfile(o.Profile); err != nil {
		return nil, nil, err
	}
	if err := disableHistory(o.Profile); err != nil {
		return nil, nil, err
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path),
		chromedp.UserDataDir(o.Profile),
		// Keep the cache inside the profile. By default, Chrome puts it elsewhere if the profile is in the system's settings folder.
		chromedp.Flag("disk-cache-dir", o.Profile),
		chromedp.WindowSize(1440, 1000),
		// By default, chromedp has the browser killed with SIGKILL when the daemon dies. This empty function turns that off.
		// The browser then sees its DevTools pipe close, saves its profile and exits.
		chromedp.ModifyCmdFunc(func(*exec.Cmd) {}),
	}
	if o.Headless {
		options = append(options, chromedp.Headless, chromedp.DisableGPU)
	}
	if o.Proxy != "" {
		options = append(options, chromedp.ProxyServer(o.Proxy))
	}
	for _, flag := range append(standardFlags(), o.Flags...) {
		if name, value, hasValue := strings.Cut(strings.TrimPrefix(flag, "--"), "="); hasValue {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	return ctx, cancel, nil
}

//go:embed flags.txt
var flagList string

var flagPattern = xhs.LazyRegexp(`(?m)^--\S+`)

func standardFlags() []string {
	return append(flagPattern().FindAllString(flagList, -1), "--disable-features="+DisabledFeatures)
}

// DisabledFeatures lists the browser features that are turned off.
// The features on the second line would preload parts of the browser's toolbar in a renderer process that takes 160 MB.
const DisabledFeatures = "Translate,BackForwardCache,MediaRouter,OptimizationHints," +
	"WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI"

// noSandboxPattern matches Chromium's error on a system where it cannot build its sandbox.
var noSandboxPattern = xhs.LazyRegexp(`No usable sandbox|SUID sandbox|move to new namespace`)

func startFailure(o Options, err error) error {
	advice := messages.New("Run %v to see which browser is used. To use another browser, set XHS_BROWSER_PATH.", messages.Browser)
	switch path, _ := FindExecutable(o.Path, o.InstallDir); {
	case isSnap(path):
		advice = messages.New("%s is a Snap, so it cannot use hidden folders or folders outside your home folder. "+
			"Install Google Chrome's .deb, or set XHS_HOME to a folder such as ~/xhs-mcp.", path)
	case noSandboxPattern().MatchString(err.Error()):
		advice = messages.New("This system does not let the browser start its sandbox. On Debian, install chromium-sandbox. " +
			"On Ubuntu, install Google Chrome's .deb. A container must allow user namespaces.")
	case !o.Headless:
		advice = messages.New("%v If there is no display, set XHS_HEADLESS=true.", advice)
	}
	return xhs.Errorf(xhs.Unavailable, "the browser did not start: %.600v", err).Because(xhs.ReasonNoBrowser).
		Then("%v Then run %v so that the change applies.", advice, messages.Stop)
}

// isResponsive reports whether the browser answers a command. A frozen browser is alive, but does not answer.
func (p *process) isResponsive() bool {
	ctx, cancel := context.WithTimeout(context.Background(), healthTimeout)
	defer cancel()
	_, err := callBrowser(ctx, p, cdpbrowser.GetVersion, cdp.Empty{})
	return err == nil
}

func (p *process) isAlive() bool { return p.ctx.Err() == nil }

func (p *process) isAttached() bool { return p.options.CDPURL != "" }

func (p *process) unloadTabs() {
	var unloading sync.WaitGroup
	for tab := range p.openTabs.Range {
		unloading.Go(tab.(*Tab).Unload)
	}
	unloading.Wait()
}

// closeTabs closes every tab that this program opened, and waits until they are gone.
func (p *process) closeTabs() {
	p.unloadTabs()
	// A tab may open a spare tab before it ends, so this repeats until no tab is left.
	for {
		var closing []chan struct{}
		for tab, ended := range p.openTabs.Range {
			tab.(*Tab).Close()
			closing = append(closing, ended.(chan struct{}))
		}
		if len(closing) == 0 {
			break
		}
		for _, ended := range closing {
			<-ended
		}
	}
	p.spare.Store(nil)
}

// close asks the browser to exit, since a killed browser does not save its profile.
// An attached browser keeps running, and only our tabs are closed.
func (p *process) close() {
	if p.isAlive() && p.isAttached() {
		p.closeTabs()
	} else if p.isAlive() {
		p.unloadTabs()
		p.saveCookies()
		ctx, cancel := context.WithTimeout(p.ctx, closeTimeout)
		defer cancel()
		if err := chromedp.Cancel(ctx); err != nil {
			p.options.Log.Debug("closing the browser", "error", err)
		}
	}
	p.release()
	p.tabGoroutines.Wait()
	if !p.isAttached() {
		removeTabRecords(p.options.Profile)
	}
	p.options.Log.Info("browser closed")
}
