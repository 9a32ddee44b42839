// Package config reads the settings and lays out the data folder.
//
// A setting takes its value from the first of these that has one: a flag, an environment variable, the account's table in config.toml,
// that file's top level, and the setting's default.
//
// Each account has one daemon, the process that runs its browser. Every other process is a front end, which forwards calls to the daemon.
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

	"golang.org/x/text/width"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/netguard"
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
	// Toolsets are the groups of tools to offer. An empty list means all of them.
	Toolsets  []string
	PhoneLink PhoneLink
	// LoginTimeout is how long a started login waits for the user.
	LoginTimeout time.Duration
	// BrowserMirror, if set, is the URL that replaces Google's server for downloading a browser.
	BrowserMirror string

	// Audience describes who reads the messages. Load fills in only its Flags, such as --account,
	// which are added to any command that a message suggests. The command line fills in the rest.
	Audience messages.Audience

	// configuredAccounts names the default account, and then each account that has a table in config.toml.
	configuredAccounts []string
	// accountTables holds the accounts' tables from config.toml, by account name.
	accountTables map[string]table
	reload        func() (*Config, error)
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
	// Site is xiaohongshu or rednote. If it is empty, the site is detected at login.
	Site xhs.Site
	// StepTimeout bounds each wait for the site.
	StepTimeout time.Duration
	// IdleTimeout is how long an unused browser stays open. After the browser closes, the daemon waits this long again and then exits.
	IdleTimeout time.Duration
	// ApprovalTimeout is how long a write to the site waits for the user's approval, and how long an approval lasts.
	ApprovalTimeout time.Duration
	// Budgets is empty if budgets are turned off.
	Budgets []xhs.Budget
	Console Console
	// Notify holds the URLs that notifications are sent to. They are secrets.
	Notify []string

	rawSettings map[string]string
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
	// Read the account and the sandbox setting first, since they decide which tables apply to the other settings.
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

		configuredAccounts: file.accountNames(),
		accountTables:      file.accounts,
	}
	c.HTTP = loadHTTP(s, c.Compat)
	c.Logging = s.boolean("enable_logging", s.text("log_level") != "")
	c.BrowserMirror = s.text("browser_mirror")
	if c.BrowserMirror != "" && !isValidMirror(c.BrowserMirror) {
		s.rejectSecret("browser_mirror", "give the https:// address of a mirror's chrome-for-testing folder")
	}
	if !isAccountName(c.Account) {
		s.reject("account", "use up to 40 letters, digits, - and _")
	}
	c.Daemon.Budgets = loadBudgets(s, c.Sandbox)
	c.Policy.Budgets = c.Daemon.Budgets
	c.reload = func() (*Config, error) { return Load(flags, getenv) }
	c.Paths = newPaths(home, c.Account, c.Sandbox)
	c.Audience.Flags = c.flagsToSelectAccount(tableSources(file.top))
	if c.Sandbox {
		c.Daemon.CDPURL, c.Daemon.Proxy = "", ""
	}
	c.Daemon.rawSettings[envName("proxy")] = c.Daemon.Proxy
	c.Daemon.rawSettings[envName("cdp_url")] = c.Daemon.CDPURL
	file.checkConsolePort(s, c)
	file.rejectUnknown(s.knownKeys)
	s.problems = append(s.problems, file.problems...)
	return c, cmp.Or(fileErr, s.err())
}

// flagsToSelectAccount returns the flags that select this account in a shell that lacks this process's environment variables.
func (c *Config) flagsToSelectAccount(file *sources) (flags []string) {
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

// loadAccountToolsets reads the toolsets. If the account's table has its own list, the result has only the toolsets that
// both that list and the top level of config.toml allow.
func loadAccountToolsets(s *sources) []string {
	names := loadToolsets(s)
	hasAccountTable := len(s.tables) > 1 // s.tables holds the account's table, if any, and then the top level.
	_, accountListsTools := s.tables[0].values["tools"]
	if !hasAccountTable || !accountListsTools {
		return names
	}
	for _, table := range s.eachTable() {
		allowed := loadToolsets(table)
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

// loadToolsets returns an empty list if every toolset is allowed.
func loadToolsets(s *sources) []string {
	names := s.list("tools")
	for i, name := range names {
		names[i] = strings.ToLower(name)
		if !slices.Contains([]string{"read", "engage", "publish", "insights", "all"}, names[i]) {
			s.reject("tools", "list any of read, engage, publish and insights, or use the word all")
			return nil
		}
	}
	if slices.Contains(names, "all") {
		return nil
	}
	return names
}

// ParseToolsetsAndMediaDirs parses a list of toolsets and a list of media folders, by the same rules as the corresponding settings.
func ParseToolsetsAndMediaDirs(flags Flags) (toolsets, mediaDirs []string, err error) {
	s := &sources{flags: flags, getenv: noVariables, findings: new(findings)}
	mediaDirs, _ = s.folders("media_dirs")
	toolsets = loadToolsets(s)
	return toolsets, mediaDirs, s.err()
}

// daemonKeys are the settings that a front end passes to the daemon that it starts.
var daemonKeys = []string{
	"browser_path", "cdp_url", "proxy", "headless", "site", "browser_timeout", "idle_timeout", "approval_timeout", "budgets",
	"console_url", "console_port", "notify",
}

func loadDaemon(s *sources) Daemon {
	d := Daemon{
		BrowserPath:     programPath(s.text("browser_path")),
		CDPURL:          normalizeCDPURL(s.text("cdp_url")),
		Proxy:           loadProxy(s),
		Headless:        s.boolean("headless", !hasDisplay(s.getenv)),
		Site:            xhs.Site(s.choice("site", string(xhs.Xiaohongshu), string(xhs.RedNote))),
		StepTimeout:     s.duration("browser_timeout", time.Millisecond, 15*time.Second),
		IdleTimeout:     s.duration("idle_timeout", time.Second, 10*time.Minute),
		ApprovalTimeout: s.duration("approval_timeout", time.Second, time.Hour),
		Console:         loadConsole(s),
		Notify:          loadNotify(s),
		rawSettings:     map[string]string{},
	}
	for _, key := range daemonKeys {
		d.rawSettings[envName(key)] = s.text(key)
	}
	d.rawSettings[envName("browser_path")] = d.BrowserPath
	return d
}

// proxyPattern allows only the proxy schemes that both the browser and the media downloader support.
// Its groups are the scheme, the host and the port with its colon.
var proxyPattern = xhs.LazyRegexp(`^(?:(https?|socks5)://)?([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?/?$`)

// loadProxy returns the proxy as SCHEME://HOST:PORT.
// It rejects a malformed proxy, since Chrome would ignore that proxy and connect directly.
func loadProxy(s *sources) string {
	text := strings.ToLower(width.Fold.String(s.text("proxy")))
	if text == "" {
		return ""
	}
	if match := proxyPattern().FindStringSubmatch(text); match != nil {
		scheme, host, port := match[1], match[2], match[3]
		isBareWord := scheme == "" && port == "" // Such as "off", or a port number alone.
		_, portErr := strconv.ParseUint(cmp.Or(strings.TrimPrefix(port, ":"), "0"), 10, 16)
		if !isBareWord && portErr == nil {
			return cmp.Or(scheme, "http") + "://" + host + port
		}
	}
	s.rejectSecret("proxy", "write it as http://host:port or socks5://host:port; Chrome does not accept a user name or password in "+
		"a proxy URL")
	return ""
}

// isValidMirror allows plain HTTP only for this machine, since the downloaded browser is then executed.
func isValidMirror(address string) bool {
	u, err := url.Parse(address)
	return err == nil && netguard.IsSecure(u)
}

// CurrentRawSettings is like [Daemon.RawSettings], but rereads config.toml first. If that fails, it returns the loaded settings.
func (c *Config) CurrentRawSettings() map[string]string {
	if reloaded, err := c.Reload(); err == nil {
		return reloaded.Daemon.rawSettings
	}
	return c.Daemon.rawSettings
}

// RawSettings returns the daemon's settings as text, keyed by variable name. A setting that was not given is empty.
func (d Daemon) RawSettings() map[string]string { return d.rawSettings }

// DaemonEnv returns the environment for a new daemon, so that it uses this account and these settings.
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
		return getenv("SSH_CONNECTION") == "" // These systems always have a desktop, but an SSH session cannot use it.
	}
	return getenv("DISPLAY") != "" || getenv("WAYLAND_DISPLAY") != ""
}

// normalizeCDPURL returns the setting unchanged, except that it turns the word "auto" into lower case.
func normalizeCDPURL(given string) string {
	if strings.EqualFold(given, "auto") {
		return "auto"
	}
	return given
}
