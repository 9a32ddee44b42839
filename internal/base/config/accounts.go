package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

const DefaultAccount = "default"

// accountsTable starts the header of each account's table in config.toml, as in [accounts.side].
const accountsTable = "accounts"

var (
	// defaultAccountKeys are settings that accounts cannot share. At the top level of config.toml, they apply only to the default account.
	defaultAccountKeys = []string{"cards.author", "cards.cover_image", "console_url", "console_port"}
	// phoneKeys are the settings that reach the user's real phone. The sandbox ignores them, unless config.toml itself has sandbox = true.
	phoneKeys = []string{"console_url", "console_port", "notify"}
)

func isAccountName(name string) bool {
	return accountNamePattern().MatchString(name)
}

var accountNamePattern = xhs.LazyRegexp(`^[\pL\pN_][\pL\pN_-]{0,39}$`)

// account returns the selected account's name. It is in lower case, since folder names ignore case on macOS and Windows.
func (s *sources) account() string {
	return strings.ToLower(cmp.Or(s.text("account"), DefaultAccount))
}

// tablesFor returns the parts of config.toml that apply to an account: its own table, if it has one, and then the top level.
func (f *settingsFile) tablesFor(account string, sandbox bool) []table {
	topSettings := tableSources(f.top)
	top := f.top
	if account != topSettings.account() {
		top = top.without(defaultAccountKeys)
	}
	tables := []table{top}
	if own, exists := f.accounts[account]; exists {
		if own.values["console_url"] != "" {
			// The top level's port belongs to the top level's URL, so an account with its own URL does not inherit it.
			top = top.without([]string{"console_port"})
		}
		tables = []table{own, top}
	}
	if sandbox && !topSettings.boolean("sandbox", false) {
		for i := range tables {
			tables[i] = tables[i].without(phoneKeys)
		}
	}
	return tables
}

// checkConsolePort rejects a console port that config.toml also gives to another account. The default account's port is never rejected.
func (f *settingsFile) checkConsolePort(s *sources, c *Config) {
	if c.Daemon.Console.Port == 0 || c.IsDefaultAccount() {
		return
	}
	for _, other := range c.configuredAccounts {
		if other != c.Account && loadConsole(tableSources(f.tablesFor(other, c.Sandbox)...)).Port == c.Daemon.Console.Port {
			s.reject("console_url", "the console of the account %s also uses port %d; give this account a different console_port",
				other, c.Daemon.Console.Port)
			return
		}
	}
}

// accountNames returns the default account, and then each account that has a table in config.toml.
func (f *settingsFile) accountNames() []string {
	return append([]string{tableSources(f.top).account()}, slices.Sorted(maps.Keys(f.accounts))...)
}

// IsDefaultAccount reports whether this is the account that is used when no flag or variable selects one.
func (c *Config) IsDefaultAccount() bool {
	return len(c.configuredAccounts) == 0 || c.Account == c.configuredAccounts[0]
}

// KnownAccounts returns the names of the accounts that have a folder or that config.toml names. The default account is first.
func (c *Config) KnownAccounts() []string {
	names := slices.Clone(c.configuredAccounts[1:])
	entries, _ := os.ReadDir(filepath.Dir(c.Dir)) // The folder does not exist until an account has been used.
	for _, entry := range entries {
		if !entry.Type().IsRegular() && isAccountName(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	others := slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == c.configuredAccounts[0] })
	return append([]string{c.configuredAccounts[0]}, others...)
}

// UnusedAccountNames returns the accounts that have a table in config.toml but no folder. Such a name may be mistyped.
// The sandbox and the real accounts share config.toml, so in the sandbox a table also counts as used if the real account has a folder.
func (c *Config) UnusedAccountNames() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(c.accountTables)) {
		_, err := os.Stat(c.PathsOf(name).Dir)
		if err != nil && c.Sandbox {
			_, err = os.Stat(newPaths(c.Home, name, false).Dir)
		}
		if err != nil && name != c.Account && name != c.configuredAccounts[0] {
			names = append(names, name)
		}
	}
	return names
}

// CheckMistypedRestrictions fails if a read-only or approval setting seems meant for this account, but is in a table with a mistyped name.
// For example, the account "work" has no table, and [accounts.wrok], an account that was never used, has read_only = true.
func (c *Config) CheckMistypedRestrictions(policy Policy) error {
	if _, hasOwnTable := c.accountTables[c.Account]; hasOwnTable {
		return nil
	}
	for _, name := range c.UnusedAccountNames() {
		if !looksMistyped(name, c.Account) {
			continue
		}
		intended := loadPolicy(tableSources(c.accountTables[name]))
		if (intended.ReadOnly && !policy.ReadOnly) || (intended.Approval && !policy.Approval) {
			return xhs.Errorf(xhs.NotAllowed, "config.toml restricts the account %s, which has never been used and may be a mistyped %s; "+
				"nothing was sent", name, c.Account).Because(xhs.ReasonReadOnly).
				Then("Ask the user to correct the name in [accounts.%s], or to log in to that account if the name is right.", name)
		}
	}
	return nil
}

// looksMistyped reports whether two names differ by a typing error. Names that differ only in a final number are separate accounts.
func looksMistyped(a, b string) bool {
	const numberSuffixChars = "-_0123456789"
	const maxEdits = 2 // Swapping two letters is two edits.
	a, b = strings.TrimRight(a, numberSuffixChars), strings.TrimRight(b, numberSuffixChars)
	edits := levenshtein.ComputeDistance(a, b)
	return edits > 0 && edits <= min(maxEdits, utf8.RuneCountInString(b)/2)
}

// CheckAccountKnown returns an error if the selected account is not a known one, which usually means that its name was mistyped.
func (c *Config) CheckAccountKnown() error {
	known := c.KnownAccounts()
	if slices.Contains(known, c.Account) {
		return nil
	}
	return xhs.Invalid(xhs.Problemf("account", "there is no account %q; the accounts are %s", c.Account, strings.Join(known, ", "))).
		Then("Correct the name, or create the account with %v.", messages.LoginCommand)
}

// PathsOf returns the layout of another account's folder.
func (p Paths) PathsOf(account string) Paths {
	p.Dir = filepath.Join(filepath.Dir(p.Dir), account)
	return p
}
