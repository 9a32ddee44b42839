package doctor

import (
	"context"
	"os"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

const probeTimeout = time.Minute

// checkBrowser starts the browser, since that is the only way to detect a missing library, sandbox, display or font.
func checkBrowser(ctx context.Context, c *config.Config) []Check {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	o := browser.Options{Path: c.Daemon.BrowserPath, InstallDir: c.BrowserDir(), CDPURL: c.Daemon.CDPURL, Headless: c.Daemon.Headless}
	if o.CDPURL == browser.Auto {
		return []Check{checkEverydayBrowser(ctx)}
	}
	isAttached := o.CDPURL != "" // The user runs the browser, and the program only connects to it.

	displayCheck := Check{Name: "display", Status: OK, Summary: messages.New("the browser has a window")}
	capabilities, err := browser.Probe(ctx, o, c.Dir)
	switch {
	case isAttached:
		displayCheck.Summary = messages.New("the browser is your own")
	case o.Headless:
		displayCheck.Status = Warning
		displayCheck.Summary = messages.New("the browser has no window, and the site is reported to refuse such a browser (error 300012)")
		displayCheck.Next = messages.New("Use a desktop with XHS_HEADLESS=false, or set XHS_CDP_URL to a browser of your own that has a "+
			"window; then run %v. Until then, complete any verification that the site asks for in %v.", messages.Stop, messages.Console)
	case err != nil:
		// Try again without a window. If that works, the display was the problem.
		displayCheck = failedCheck("display", xhs.Errorf(xhs.Unavailable, "the browser starts only without a window").
			Because(xhs.ReasonNoDisplay).
			Then("Point DISPLAY at a running display, or set XHS_HEADLESS=true; then run %v.", messages.Stop))
		o.Headless = true
		capabilities, err = browser.Probe(ctx, o, c.Dir)
	}
	if err != nil {
		return []Check{failedCheck("browser", err)}
	}

	browserCheck := Check{Name: "browser", Status: OK, Summary: messages.New("attached to Chromium %s", capabilities.Version)}
	if !isAttached {
		browserCheck.Summary = messages.New("Chromium %s starts", capabilities.Version)
		path, _ := browser.FindExecutable(o.Path, o.InstallDir)
		browserCheck.Detail = messages.Untranslated(path)
		if os.Geteuid() == 0 {
			browserCheck.Status = Warning
			browserCheck.Summary = messages.New("%s, but it runs as root, so its security sandbox is off", browserCheck.Summary)
			browserCheck.Next = messages.New("Run the program as an ordinary user.")
		}
	}
	return []Check{browserCheck, displayCheck, checkFonts(capabilities)}
}

// checkEverydayBrowser looks for the Chrome that the user normally uses. It does not connect, since Chrome would then prompt the user.
func checkEverydayBrowser(ctx context.Context) Check {
	if _, err := browser.FindEverydayBrowser(ctx); err != nil {
		return failedCheck("browser", err)
	}
	return Check{Name: "browser", Status: OK, Summary: messages.New("your everyday browser allows remote debugging")}
}

func checkFonts(capabilities browser.Capabilities) Check {
	check := Check{Name: "fonts", Status: Warning}
	switch {
	case !capabilities.Chinese:
		check.Summary = messages.New("no Chinese font, so pages and pictures show empty boxes")
	case !capabilities.Emoji:
		check.Summary = messages.New("no emoji font")
	default:
		return Check{Name: "fonts", Status: OK, Summary: messages.New("Chinese and emoji")}
	}
	check.Next = messages.New("Install the Noto fonts (on Debian: sudo apt-get install fonts-noto-cjk fonts-noto-color-emoji); "+
		"then run %v.",
		messages.Stop)
	return check
}
