package cli

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"xhs-mcp/internal/base/browser"
)

// useEmptyHome gives the test a home folder of its own, and returns the folder in which Chromium would keep its profile there.
func useEmptyHome(t *testing.T) (profile string) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "LocalAppData", "XHS_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("XHS_LANG", "en")
	t.Setenv("XHS_SANDBOX", "")
	return filepath.Join(home, map[string]string{
		"linux": "chromium", "darwin": "Library/Application Support/Chromium", "windows": "Chromium/User Data",
	}[runtime.GOOS])
}

func TestSetupUsesEverydayBrowserOnlyIfUserAgrees(t *testing.T) {
	const otherBrowser = "http://browser.test:9222"
	for name, test := range map[string]struct {
		method             postingMethod
		typed, cdpURL      string
		hasNoBrowser       bool
		isOffered, wantErr bool
		wantCDPURL         string
	}{
		"yes":                         {method: withApproval, typed: "y\n", isOffered: true, wantCDPURL: browser.Auto},
		"an invalid answer, then yes": {method: withApproval, typed: "嗯？\n好\n", isOffered: true, wantCDPURL: browser.Auto},
		"no":                          {method: withApproval, typed: "n\n", isOffered: true},
		"only Enter":                  {method: withApproval, typed: "\n", isOffered: true},
		"the end of input":            {method: withApproval, isOffered: true, wantErr: true},
		"posting by hand":             {method: byHand, typed: "y\n"},
		"the sandbox":                 {method: inSandbox, typed: "y\n"},
		"no everyday browser":         {method: withApproval, typed: "y\n", hasNoBrowser: true},
		"a browser is already set":    {method: withApproval, typed: "y\n", cdpURL: otherBrowser, wantCDPURL: otherBrowser},
	} {
		t.Run(name, func(t *testing.T) {
			profile := useEmptyHome(t)
			t.Setenv("XHS_CDP_URL", test.cdpURL)
			var stderr strings.Builder
			w := &wizard{
				app: &app{Streams: Streams{Out: io.Discard, Err: &stderr}}, flags: new(pflag.FlagSet),
				stdin: bufio.NewReader(strings.NewReader(test.typed)), method: test.method,
			}
			err := errors.Join(w.loadSettings(w.flags), os.MkdirAll(profile, 0o700))
			if err == nil && !test.hasNoBrowser {
				err = os.WriteFile(filepath.Join(profile, "Local State"), nil, 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}

			err = w.offerEverydayBrowser(t.Context())
			w.daemonClient.Close()
			if (err != nil) != test.wantErr || strings.Contains(stderr.String(), "full control") != test.isOffered {
				t.Errorf("got %v, with the output %q", err, stderr.String())
			}
			isAccepted := test.wantCDPURL == browser.Auto
			saved, _ := os.ReadFile(w.config.SettingsFile())
			if w.config.Daemon.CDPURL != test.wantCDPURL || strings.Contains(string(saved), "cdp_url") != isAccepted ||
				strings.Contains(stderr.String(), "chrome://inspect") != isAccepted {
				t.Errorf("the setting is %q, config.toml is %q, and the output is %q", w.config.Daemon.CDPURL, saved, stderr.String())
			}
		})
	}
}
