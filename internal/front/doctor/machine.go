package doctor

import (
	"cmp"
	"context"
	"maps"
	"net"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/link"
)

const proxyTimeout = 3 * time.Second

// OverridesFunc validates the site.toml at path, and returns the names of the entries that the file overrides.
type OverridesFunc func(path string) ([]string, error)

// Examine checks this machine. It does not start a daemon or contact the site.
func Examine(ctx context.Context, c *config.Config, l *link.Link, readOverrides OverridesFunc) *Diagnosis {
	folderCheck := checkFolder(c)
	d := newDiagnosis(checkSettings(c), checkSiteTable(c, readOverrides), folderCheck)
	if folderCheck.Status == Failure {
		d.Checks = append(d.Checks, Check{Name: "browser", Status: Skipped, Summary: messages.New("not checked, because the browser " +
			"needs the data folder")})
	} else {
		d.Checks = append(d.Checks, checkBrowser(ctx, c)...)
	}
	d.Checks = append(d.Checks, checkProxy(ctx, c.Daemon.Proxy), checkDaemon(ctx, l))
	// A history gap means that the database may lack the record of something that was sent, as after a restore from a backup.
	if gapCause := store.HistoryGapOf(c.DatabaseFile()); !gapCause.IsZero() {
		d.Checks = append(d.Checks, Check{
			Name: "database", Status: Warning,
			Summary: messages.New("the history may be missing a post or comment, so nothing new is sent"), Detail: gapCause,
			Next: messages.New("Check in the app what has been posted, and then run %v.", messages.Resume),
		})
	}
	return d
}

func checkSettings(c *config.Config) Check {
	settings := c.Daemon.RawSettings()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(settings)), func(name string) bool { return settings[name] == "" })
	if c.Sandbox {
		names = append(names, "XHS_SANDBOX")
	}
	check := Check{Name: "settings", Status: OK, Summary: messages.New("valid")}
	if len(names) > 0 {
		check.Summary = messages.New("valid, with %s", strings.Join(names, ", "))
	}
	return check
}

func checkSiteTable(c *config.Config, readOverrides OverridesFunc) Check {
	const name = "site table"
	overridden, err := readOverrides(c.SiteTableFile())
	if err != nil {
		return failedCheck(name, err)
	}
	if len(overridden) == 0 {
		return Check{Name: name, Status: OK, Summary: messages.New("built-in version, unchanged")}
	}
	return Check{Name: name, Status: OK, Summary: messages.New("site.toml changes %s", strings.Join(overridden, ", "))}
}

func checkFolder(c *config.Config) Check {
	const name = "data folder"
	if err := c.CreateAccountDir(); err != nil {
		return failedCheck(name, err)
	}
	const groupAndOtherBits = 0o077
	hasPermissionBits := runtime.GOOS != "windows" // On Windows, CreateAccountDir has set an access list instead.
	if info, err := os.Stat(c.Home); err == nil && hasPermissionBits && info.Mode().Perm()&groupAndOtherBits != 0 {
		return Check{
			Name: name, Status: Warning,
			Summary: messages.New("open to other users, though the account's own folder is private"), Detail: messages.Untranslated(c.Home),
			Next: messages.New("Run `chmod 700` on the data folder, since a config.toml or cookies.json there can hold secrets."),
		}
	}
	return Check{Name: name, Status: OK, Summary: messages.New("private to you"), Detail: messages.Untranslated(c.Home)}
}

// checkProxy only connects to the proxy. [Diagnosis.CheckSite] tests whether the site can be reached through it.
func checkProxy(ctx context.Context, proxy string) Check {
	const name = "proxy"
	if proxy == "" {
		return Check{Name: name, Status: OK, Summary: messages.New("none set")}
	}
	address, err := url.Parse(proxy)
	if err == nil {
		const socksPort = "1080"
		defaultPorts := map[string]string{"http": "80", "https": "443"}
		port := cmp.Or(address.Port(), defaultPorts[address.Scheme], socksPort)
		var connection net.Conn
		connection, err = (&net.Dialer{Timeout: proxyTimeout}).DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), port))
		if err == nil {
			connection.Close()
			return Check{Name: name, Status: OK, Summary: messages.New("accepts connections"), Detail: messages.Untranslated(proxy)}
		}
	}
	return failedCheck(name, xhs.Errorf(xhs.Unavailable, "cannot reach the proxy: %v", err).Because(xhs.ReasonNetwork).
		Then("Start the proxy, or correct or unset XHS_PROXY; then run %v.", messages.Stop))
}

func checkDaemon(ctx context.Context, l *link.Link) Check {
	const name = "daemon"
	running, err := l.Status(ctx)
	if err != nil {
		return failedCheck(name, err)
	}
	if running == nil {
		return Check{Name: name, Status: OK, Summary: messages.New("not running; it starts when needed")}
	}
	check := Check{Name: name, Status: OK, Summary: messages.New("running version %s", running.Build.Version)}
	check.Detail = messages.New("process %d", running.PID)
	if !running.SettingsWarning.IsZero() {
		check.Status, check.Next = Warning, running.SettingsWarning
		check.Summary = messages.New("%s, but it was started with different settings", check.Summary)
	}
	return check
}
