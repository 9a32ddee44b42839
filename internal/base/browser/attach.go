package browser

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Auto is the [Options].CDPURL that stands for the user's everyday browser: the Chrome or Edge that they use for their own browsing.
const Auto = "auto"

const (
	// consentTimeout is how long the user has to answer the browser's prompt about remote debugging.
	consentTimeout = 5 * time.Minute
	// consentWaitPerCall is how long one call of [Browser.attach] waits for the answer. The prompt stays open for the next call.
	consentWaitPerCall = 30 * time.Second
	// lookupTimeout limits the search for a browser's address.
	lookupTimeout = 5 * time.Second
)

// everydayProfiles returns the usual data folders of the user's browsers, most preferred first. A folder may not exist.
func everydayProfiles() (folders []string) {
	base, err := os.UserConfigDir()
	if runtime.GOOS == "windows" {
		base, err = os.UserCacheDir() // On Windows, this is %LocalAppData%.
	}
	if err != nil {
		return nil
	}
	for _, name := range knownPaths().Profiles[runtime.GOOS] {
		folders = append(folders, filepath.Join(base, name))
	}
	return folders
}

// HasEverydayBrowser reports whether the user has ever run a browser that [Auto] could attach to.
func HasEverydayBrowser() bool {
	for _, folder := range everydayProfiles() {
		if _, err := os.Stat(filepath.Join(folder, "Local State")); err == nil {
			return true
		}
	}
	return false
}

// FindEverydayBrowser returns the address of the user's everyday browser, if that browser is running and allows remote debugging.
// The search does not make the browser ask the user for consent.
func FindEverydayBrowser(ctx context.Context) (string, error) {
	for _, folder := range everydayProfiles() {
		// The file holds a port and a path. The file stays after the browser exits, so also check that the port is open.
		data, _ := os.ReadFile(filepath.Join(folder, "DevToolsActivePort"))
		fields := strings.Fields(string(data))
		if len(fields) != 2 {
			continue
		}
		port, path := fields[0], fields[1]
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			continue
		}
		address := url.URL{Scheme: "ws", Host: net.JoinHostPort("127.0.0.1", port), Path: path}
		if conn, err := (&net.Dialer{Timeout: lookupTimeout}).DialContext(ctx, "tcp", address.Host); err == nil {
			conn.Close()
			return address.String(), nil
		}
	}
	return "", xhs.Errorf(xhs.Unavailable, "no running Chrome or Edge allows remote debugging").Because(xhs.ReasonNoBrowser).
		Then("Have the user open chrome://inspect/#remote-debugging in Chrome 144 or later (edge://inspect in Edge), " +
			"allow remote debugging there, and leave the browser open. Then make the same call again.")
}

// endpoint is the address of a browser to attach to.
type endpoint struct {
	address string
	// asksConsent is set for an everyday browser, which prompts the user at each connection.
	asksConsent bool
}

func findEndpoint(ctx context.Context, given string) (endpoint, error) {
	if given == Auto {
		address, err := FindEverydayBrowser(ctx)
		return endpoint{address: address, asksConsent: true}, err
	}
	parsed, err := url.Parse(given)
	isBareHTTPHost := err == nil && parsed.Scheme == "http" && strings.Trim(parsed.Path, "/") == "" && parsed.RawQuery == ""
	if !isBareHTTPHost {
		return endpoint{address: given}, nil // If the address is malformed, connecting will report that.
	}
	// A browser that asks for consent can be recognised by its answer to /json/version, which is 404.
	client := http.Client{Timeout: lookupTimeout, Transport: &http.Transport{DisableKeepAlives: true}}
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, parsed.JoinPath("json/version").String(), nil) // The address is valid.
	if response, err := client.Do(request); err == nil {
		response.Body.Close()
		if response.StatusCode == http.StatusNotFound {
			return endpoint{address: "ws://" + parsed.Host + "/devtools/browser/", asksConsent: true}, nil
		}
	}
	return endpoint{address: given}, nil
}

// attachAttempt is a connection in progress. A later call reuses the attempt, so that the user is not prompted twice.
type attachAttempt struct {
	cancel context.CancelFunc
	done   chan struct{}
	// process and err are set once done is closed.
	process *process
	err     error
}

// attach returns the connection to the user's browser, once the user has consented. The caller holds b.launchLock.
func (b *Browser) attach(ctx context.Context) (*process, error) {
	if b.attaching == nil {
		lifetime, cancel := context.WithCancel(context.Background())
		a := &attachAttempt{cancel: cancel, done: make(chan struct{})}
		b.attaching = a
		go func() {
			defer close(a.done)
			a.process, a.err = connect(lifetime, b.options)
		}()
	}
	select {
	case <-b.attaching.done:
		a := b.attaching
		b.attaching = nil
		a.cancel()
		return a.process, a.err
	case <-time.After(consentWaitPerCall):
		return nil, xhs.Errorf(xhs.Unavailable, "the browser has not allowed the connection yet").Because(xhs.ReasonNoBrowser).
			Then("Have the user press Allow in the browser's prompt about remote debugging. Then make the same call again.")
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// abandonAttaching cancels or closes a connection that attach has not returned yet. The caller holds b.launchLock.
func (b *Browser) abandonAttaching() {
	if a := b.attaching; a != nil {
		b.attaching = nil
		a.cancel()
		<-a.done
		if a.process != nil {
			a.process.close()
		}
	}
}

// connect attaches to the user's browser. It opens no tab, and reads none of the user's tabs.
func connect(ctx context.Context, o Options) (*process, error) {
	found, err := findEndpoint(ctx, o.CDPURL)
	if err != nil {
		return nil, err
	}
	timeout := startTimeout
	if found.asksConsent {
		timeout = consentTimeout
	}
	allocator, release := remote.NewAllocator(context.Background(), found.address, remote.WithDialTimeout(timeout))
	p := newProcess(allocator, release, o)
	p.asksConsent = found.asksConsent
	stopWatching := context.AfterFunc(ctx, release)
	version, err := chromedp.CallBrowser(p.ctx, cdpbrowser.GetVersion, cdp.Empty{})
	wasCancelled := !stopWatching()
	if err != nil || wasCancelled {
		release()
		return nil, attachFailure(found, errors.Join(err, ctx.Err()))
	}
	p.isHeadless = strings.Contains(version.UserAgent, "Headless")
	o.Log.Info("browser started", "headless", p.isHeadless, "attached", true)
	return p, nil
}

func attachFailure(e endpoint, err error) error {
	switch {
	case e.asksConsent && strings.Contains(err.Error(), "403"): // HTTP 403 Forbidden
		return xhs.Errorf(xhs.Unavailable, "the user did not allow remote debugging in the browser's prompt").Because(xhs.ReasonNoBrowser).
			Then("Ask the user first, since the same call shows the prompt again. To use a separate browser, unset XHS_CDP_URL and run %v.",
				messages.Stop)
	case e.asksConsent:
		return xhs.Errorf(xhs.Unavailable, "cannot attach to the browser at XHS_CDP_URL: %v", err).Because(xhs.ReasonNoBrowser).
			Then("Make the same call again, and have the user press Allow in the browser's prompt about remote debugging.")
	}
	return xhs.Errorf(xhs.Unavailable, "cannot attach to the browser at XHS_CDP_URL: %v", err).Because(xhs.ReasonNoBrowser).
		Then("Start that browser with --remote-debugging-port and its own --user-data-dir, or unset XHS_CDP_URL and run %v.",
			messages.Stop)
}
