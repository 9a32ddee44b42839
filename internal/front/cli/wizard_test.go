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
	return filepath.Join(home, map[string]string{
		"linux": "chromium", "darwin": "Library/Application Support/Chromium", "windows": "Chromium/User Data",
	}[runtime.GOOS])
}

func TestSetupUsesTheEverydayBrowserOnlyAfterAYes(t *testing.T) {
	const other = "http://browser.test:9222"
	for name, test := range map[string]struct {
		way                     postingMethod
		typed, setting          string
		hasNoBrowser            bool
		isOffered, isTerminated bool
		want                    string
	}{
		"yes":                  {way: withApproval, typed: "y\n", isOffered: true, want: browser.Auto},
		"a slip, then yes":     {way: withApproval, typed: "嗯？\n好\n", isOffered: true, want: browser.Auto},
		"no":                   {way: withApproval, typed: "n\n", isOffered: true},
		"only Enter":           {way: withApproval, typed: "\n", isOffered: true},
		"the end of input":     {way: withApproval, isOffered: true, isTerminated: true},
		"posting by hand":      {way: byHand, typed: "y\n"},
		"the sandbox":          {way: inSandbox, typed: "y\n"},
		"no everyday browser":  {way: withApproval, typed: "y\n", hasNoBrowser: true},
		"a browser of its own": {way: withApproval, typed: "y\n", setting: other, want: other},
	} {
		t.Run(name, func(t *testing.T) {
			profile := useEmptyHome(t)
			t.Setenv("XHS_CDP_URL", test.setting)
			var said strings.Builder
			w := &wizard{
				app: &app{Streams: Streams{Out: io.Discard, Err: &said}}, flags: new(pflag.FlagSet),
				stdin: bufio.NewReader(strings.NewReader(test.typed)), method: test.way,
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
			if (err != nil) != test.isTerminated || strings.Contains(said.String(), "full control") != test.isOffered {
				t.Errorf("got %v after saying %q", err, said.String())
			}
			isAccepted := test.want == browser.Auto
			saved, _ := os.ReadFile(w.config.SettingsFile())
			if w.config.Daemon.CDPURL != test.want || strings.Contains(string(saved), "cdp_url") != isAccepted ||
				strings.Contains(said.String(), "chrome://inspect") != isAccepted {
				t.Errorf("the setting is %q, config.toml is %q, and it said %q", w.config.Daemon.CDPURL, saved, said.String())
			}
		})
	}
}
