// Package config reads the settings and lays out the data folder.
//
// A setting comes from a flag, then a variable, then the account's table in config.toml, then that file's top level,
// and last from its default.
package config

import (
	"cmp"
	"log/slog"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

type Config struct {
	Paths
	Account    string
	Sandbox    bool
	ServerName string
	// Lang is the user's language.
	Lang      messages.Language
	Logging   bool
	LogLevel  slog.Level
	HTTP      HTTP
	Compat    Compat
	Daemon    Daemon
	Policy    Policy
	CardStyle CardStyle
	// Toolsets are the groups of tools to offer; none means all.
	Toolsets  []string
	PhoneLink PhoneLink
	// LoginTimeout is how long a started login waits for the user.
	LoginTimeout time.Duration
	// BrowserMirror, if set, is where a browser is downloaded from instead of Google.
	BrowserMirror string

	// Audience formats hints for this account. The front end fills in the reader's details.
	Audience messages.Audience

	// configured names the default account, and then each account that has a table in config.toml.
	configured []string
	// tables holds those tables, by account.
	tables map[string]table
	reload func() (*Config, error)
}

type HTTP struct {
	Host         string
	Port         int
	Token        string
	AllowHosts   []string
	AllowOrigins []string
	Stateless    bool
	PublicURL    string
}

// Daemon holds the settings that the daemon inherits from the process that starts it.
type Daemon struct {
	BrowserPath string
	CDPURL      string
	Proxy       string
	Headless    bool
	// Site is empty when it is left to be detected at login.
	Site xhs.Site
	// StepTimeout bounds each wait for the site.
	StepTimeout time.Duration
	// IdleTimeout is how long an unused browser stays open. The daemon exits after the same time again.
	IdleTimeout time.Duration
	// ApprovalTimeout is how long a write waits for approval, and how long an approval lasts.
	ApprovalTimeout time.Duration
	// Budgets is empty if budgets are turned off.
	Budgets []xhs.Budget
	Console Console
	// Notify holds the URLs that notifications are sent to. They are secrets.
	Notify []string

	given map[string]string
}

// Flags are the settings given on the command line, by their config.toml names.
type Flags map[string]Flag

// Flag is a value and the name of the flag that set it. The flag's name may differ from the setting's name.
type Flag struct{ Name, Value string }

// Load reads the settings. The error lists every bad value.
// If the data folder is known, Load returns the configuration even with an error, so that the caller can use its paths.
func Load(flags Flags, getenv func(string) string) (*Config, error) {
	s := &sources{flags: flags, getenv: getenv, findings: new(findings)}
	home, err := homeDir(s.text("home"))
	if err != nil {
		return nil, err
	}
	file, fileErr := readFile(Paths{Home: home}.SettingsFile())
	s.tables = []table{file.top}
	account, sandbox := s.account(), s.boolean("sandbox", false)
	s.tables = file.tablesFor(account, sandbox)

	c := &Config{
		Account:      account,
		Sandbox:      sandbox,
		ServerName:   cmp.Or(s.text("server_name"), "xhs-mcp"),
		LogLevel:     s.logLevel("log_level"),
		Lang:         s.language("lang"),
		LoginTimeout: s.duration("login_timeout", time.Second, 5*time.Minute),
		Compat:       loadCompat(s),
		Daemon:       loadDaemon(s),
		Policy:       loadPolicy(s),
		Toolsets:     loadAccountToolsets(s),
		PhoneLink:    loadPhoneLink(s),
		CardStyle:    loadCardStyle(s, home),

		configured: file.accountNames(),
		tables:     file.accounts,
	}
	c.HTTP = loadHTTP(s, c.Compat)
	c.Logging = s.boolean("enable_logging", s.text("log_level") != "")
	c.BrowserMirror = s.text("browser_mirror")
	if c.BrowserMirror != "" && !isMirror(c.BrowserMirror) {
		s.rejectSecret("browser_mirror", "give the https:// address of a mirror's chrome-for-testing folder")
	}
	if !isAccountName(c.Account) {
		s.reject("account", "use up to 40 letters, digits, - and _")
	}
	c.Daemon.Budgets = loadBudgets(s, c.Sandbox)
	c.Policy.Budgets = c.Daemon.Budgets
	c.reload = func() (*Config, error) { return Load(flags, getenv) }
	c.Paths = newPaths(home, c.Account, c.Sandbox)
	c.Audience.Flags = c.selectingFlags(tableSources(file.top))
	if c.Sandbox {
		c.Daemon.CDPURL, c.Daemon.Proxy = "", ""
	}
	c.Daemon.given[envName("proxy")], c.Daemon.given[envName("cdp_url")] = c.Daemon.Proxy, c.Daemon.CDPURL
	file.checkConsolePort(s, c)
	file.rejectUnknown(s.asked)
	s.problems = append(s.problems, file.problems...)
	return c, cmp.Or(fileErr, s.err())
}

// selectingFlags returns the flags that select this account in a shell that lacks this process's environment variables.
func (c *Config) selectingFlags(file *sources) (flags []string) {
	if c.Sandbox {
		flags = append(flags, "--sandbox")
	} else if file.boolean("sandbox", false) {
		flags = append(flags, "--sandbox=false")
	}
	if c.Account != DefaultAccount || file.text("account") != "" {
		flags = append(flags, "--account", c.Account)
	}
	if !c.HasDefaultHome() {
		flags = append(flags, "--home", c.Home)
	}
	return flags
}

// Reload reads the settings again, since config.toml may have changed.
func (c *Config) Reload() (*Config, error) {
	if c.reload == nil {
		return c, nil
	}
	return c.reload()
}

// loadAccountToolsets keeps an account that has its own list of toolsets within the top level's list.
func loadAccountToolsets(s *sources) []string {
	names := loadToolsets(s)
	if _, hasOwn := s.tables[0].values["tools"]; !hasOwn || len(s.tables) == 1 {
		return names
	}
	for _, limit := range s.limits() {
		allowed := loadToolsets(limit)
		if len(names) == 0 {
			names = allowed
		} else if len(allowed) > 0 {
			names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(allowed, name) })
			if len(names) == 0 {
				s.reject("tools", "config.toml allows this account only %s", strings.Join(allowed, ", "))
			}
		}
	}
	return names
}

func loadToolsets(s *sources) []string {
	names := s.list("tools")
	for i, name := range names {
		names[i] = strings.ToLower(name)
		if !slices.Contains([]string{"read", "engage", "publish", "insights", "all"}, names[i]) {
			s.reject("tools", "list any of read, engage, publish and insights, or give all")
			return nil
		}
	}
	if slices.Contains(names, "all") {
		return nil
	}
	return names
}

// ParseLimits parses a list of toolsets and a list of media folders, by the same rules as the corresponding settings.
func ParseLimits(flags Flags) (toolsets, mediaDirs []string, err error) {
	s := &sources{flags: flags, getenv: noVariables, findings: new(findings)}
	mediaDirs, _ = s.folders("media_dirs")
	toolsets = loadToolsets(s)
	return toolsets, mediaDirs, s.err()
}

var daemonKeys = []string{
	"browser_path", "cdp_url", "proxy", "headless", "site", "browser_timeout", "idle_timeout", "approval_timeout", "budgets",
	"console_url", "console_port", "notify",
}

func loadDaemon(s *sources) Daemon {
	d := Daemon{
		BrowserPath:     programPath(s.text("browser_path")),
		CDPURL:          cdpURL(s.text("cdp_url")),
		Proxy:           s.text("proxy"),
		Headless:        s.boolean("headless", !hasDisplay(s.getenv)),
		Site:            xhs.Site(s.choice("site", string(xhs.Xiaohongshu), string(xhs.RedNote))),
		StepTimeout:     s.duration("browser_timeout", time.Millisecond, 15*time.Second),
		IdleTimeout:     s.duration("idle_timeout", time.Second, 10*time.Minute),
		ApprovalTimeout: s.duration("approval_timeout", time.Second, time.Hour),
		Console:         loadConsole(s),
		Notify:          loadNotify(s),
		given:           map[string]string{},
	}
	if d.Proxy != "" && !strings.Contains(d.Proxy, "://") {
		d.Proxy = "http://" + d.Proxy
	}
	if d.Proxy != "" && !isProxy(d.Proxy) {
		s.rejectSecret("proxy", "write it as http://host:port or socks5://host:port; Chrome takes no user name or password here")
	}
	for _, key := range daemonKeys {
		d.given[envName(key)] = s.text(key)
	}
	d.given[envName("browser_path")] = d.BrowserPath
	return d
}

// isProxy allows only the proxy schemes that both the browser and the media downloader support.
func isProxy(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && u.User == nil && slices.Contains([]string{"http", "https", "socks5"}, u.Scheme)
}

// isMirror allows plain HTTP only for this machine, since the downloaded browser is then executed.
func isMirror(address string) bool {
	u, err := url.Parse(address)
	return err == nil && isSecure(u)
}

// CurrentRawSettings is like [Daemon.RawSettings], but rereads config.toml first if it can.
func (c *Config) CurrentRawSettings() map[string]string {
	if reloaded, err := c.Reload(); err == nil {
		return reloaded.Daemon.given
	}
	return c.Daemon.given
}

// RawSettings returns the daemon's settings as they were written, keyed by variable name. A setting that has its default value is empty.
func (d Daemon) RawSettings() map[string]string { return d.given }

// DaemonEnv is the environment that makes a new process load this account and
// these daemon settings, whatever its working directory.
func (c *Config) DaemonEnv() []string {
	env := append(os.Environ(), "XHS_HOME="+c.Home, "XHS_ACCOUNT="+c.Account)
	env = append(env, "XHS_SANDBOX="+strconv.FormatBool(c.Sandbox))
	for name, value := range c.CurrentRawSettings() {
		env = append(env, name+"="+value)
	}
	return env
}

func hasDisplay(getenv func(string) string) bool {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return getenv("SSH_CONNECTION") == ""
	}
	return getenv("DISPLAY") != "" || getenv("WAYLAND_DISPLAY") != ""
}

// cdpURL accepts the word auto in any letter case.
func cdpURL(given string) string {
	if strings.EqualFold(strings.TrimSpace(given), "auto") {
		return "auto"
	}
	return given
}
