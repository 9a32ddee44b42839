package config

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

func loadAccount(t *testing.T, file, account string, env map[string]string) *Config {
	t.Helper()
	c, err := load(t, file, Flags{"account": {"account", account}}, env)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAccountSectionCanOnlyTightenPolicy(t *testing.T) {
	const file = `
approval = 'writes'
budgets = 'posts=3/d'
tools = ['read', 'publish']
allow_private_urls = false
media_dirs = '~/photos'
[accounts.strict]
read_only = true
budgets = 'posts=1/d'
library = 'off'
tools = ['read', 'engage']
media_dirs = '~/photos/strict'
[Accounts.Loose]
approval = 'off'
budgets = 'posts=9/d'
allow_private_urls = true
tools = 'all'
media_dirs = '~'
`
	postsPerDay := func(c *Config) int {
		isDailyPosts := func(b xhs.Budget) bool { return b.Activity == "posts" && b.PeriodName() == "day" }
		return c.Policy.Budgets[slices.IndexFunc(c.Policy.Budgets, isDailyPosts)].Limit
	}
	strict := loadAccount(t, file, "STRICT", map[string]string{"XHS_READ_ONLY": "false", "XHS_BUDGETS": "off"})
	if p := strict.Policy; !p.ReadOnly || !p.Approval || p.Library != KeepNothing || postsPerDay(strict) != 1 ||
		!slices.Equal(strict.Toolsets, []string{"read"}) || len(p.MediaDirs) != 1 || filepath.Base(p.MediaDirs[0]) != "strict" {
		t.Errorf("the strict account has %+v and the toolsets %v", p, strict.Toolsets)
	}
	if p, err := FilePolicy(strict.Paths); err != nil || !p.ReadOnly {
		t.Errorf("the daemon reads the strict account's policy as %+v, %v", p, err)
	}
	for _, name := range []string{"loose", "default"} {
		c := loadAccount(t, file, name, nil)
		if p := c.Policy; p.ReadOnly || !p.Approval || p.AllowPrivateURLs || postsPerDay(c) != 3 ||
			!slices.Equal(c.Toolsets, []string{"read", "publish"}) || len(p.MediaDirs) != 1 || filepath.Base(p.MediaDirs[0]) != "photos" {
			t.Errorf("the account %s has %+v and the toolsets %v", name, p, c.Toolsets)
		}
	}
}

func TestAccountSpecificSettingsAreNotShared(t *testing.T) {
	const shared = `
console_url = 'https://main.example.com'
notify = 'ntfy://ntfy.example.com/topic'
[cards]
theme = 'paper'
author = 'Main'
cover_image = 'main.jpg'
[accounts.shop]
console_url = 'http://localhost:8400'
cards.author = 'Shop'
`
	type settings struct {
		author       string
		covers, port int
		notifies     bool
	}
	sandbox := map[string]string{"XHS_SANDBOX": "true"}
	sandboxWithNotify := map[string]string{"XHS_SANDBOX": "true", "XHS_NOTIFY": "ntfy://ntfy.example.com/test"}
	for _, test := range []struct {
		topLines, account string
		env               map[string]string
		want              settings
	}{
		{"", "default", nil, settings{author: "Main", covers: 1, port: 8377, notifies: true}},
		{"", "side", nil, settings{notifies: true}},
		{"", "shop", nil, settings{author: "Shop", port: 8400, notifies: true}},
		{"account = 'main'", "main", nil, settings{author: "Main", covers: 1, port: 8377, notifies: true}},
		{"account = 'main'", "default", nil, settings{notifies: true}},
		{"", "default", sandbox, settings{author: "Main", covers: 1}},
		{"", "shop", sandbox, settings{author: "Shop"}},
		{"sandbox = true", "default", nil, settings{author: "Main", covers: 1, port: 8377, notifies: true}},
		{"", "default", sandboxWithNotify, settings{author: "Main", covers: 1, notifies: true}},
	} {
		c := loadAccount(t, test.topLines+shared, test.account, test.env)
		got := settings{c.CardStyle.Author, len(c.CardStyle.CoverImages), c.Daemon.Console.Port, len(c.Daemon.Notify) > 0}
		if got != test.want || c.CardStyle.Theme != "paper" {
			t.Errorf("%+v: got %+v, with the theme %q", test, got, c.CardStyle.Theme)
		}
	}
}

func TestErrorsNameInvalidAccountSections(t *testing.T) {
	for file, want := range map[string]string{
		"[accounts.other]\nreadonly = true":                  "accounts.other.readonly",
		"[accounts.side]\nread_only = 'perhaps'":             "accounts.side.read_only in the file",
		"[accounts.side.cards]\nread_only = true":            "above the [accounts.side.cards] line",
		"[accounts.side]\nsandbox = true":                    "cannot be set for one account",
		"[accounts]\nread_only = true":                       "[accounts.side]",
		"[accounts.'../up']\nread_only = true":               "not a valid account section",
		"[account.side]\nread_only = true":                   "[accounts.side]",
		"tools = 'read'\n[accounts.side]\ntools = 'publish'": "only read",
		"console_url = 'https://a.example.com'\n[accounts.side]\nconsole_url = 'https://b.example.com'": "a different console_port",
	} {
		if _, err := load(t, file, Flags{"account": {"account", "side"}}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: the error should say %q: %v", file, want, err)
		}
	}
}

func TestChineseAccountNameNeedsNoQuotes(t *testing.T) {
	for _, name := range []string{"小号2", `"小号2"`} {
		c := loadAccount(t, "[accounts."+name+"]\r\nread_only = true\r\n[accounts."+name+".cards]\r\nauthor = '我'", "小号2", nil)
		if !c.Policy.ReadOnly || c.CardStyle.Author != "我" {
			t.Errorf("%s: got %+v and %+v", name, c.Policy, c.CardStyle)
		}
	}
}

func TestKnownAccounts(t *testing.T) {
	c := loadAccount(t, "[accounts.shop]", "sied", nil)
	for _, name := range []string{"side", "shop", ".importing-1"} {
		if err := os.MkdirAll(c.PathsOf(name).Dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := c.CheckAccountKnown(); err == nil || !strings.Contains(err.Error(), "are default, shop, side") {
		t.Errorf("a mistyped name gives %v", err)
	}
}

func TestRestrictionInMistypedSectionStopsWrites(t *testing.T) {
	for name, test := range map[string]struct {
		file, existingDir string
		sandbox           bool
		isRefused         bool
	}{
		"read-only":                  {file: "[accounts.sied]\nread_only = true", isRefused: true},
		"approval":                   {file: "[accounts.sied]\napproval = 'writes'", isRefused: true},
		"used only in the sandbox":   {file: "[accounts.sied]\nread_only = true", existingDir: "sandbox/accounts/sied", isRefused: true},
		"approval is already on":     {file: "approval = 'writes'\n[accounts.sied]\napproval = 'writes'"},
		"another name":               {file: "[accounts.shop]\nread_only = true"},
		"another number":             {file: "[accounts.side2]\nread_only = true"},
		"no restriction":             {file: "[accounts.sied]\nread_only = false"},
		"has its own section":        {file: "[accounts.side]\nlang = 'zh'\n[accounts.sied]\nread_only = true"},
		"an account that exists":     {file: "[accounts.sied]\nread_only = true", existingDir: "accounts/sied"},
		"exists, in sandbox mode":    {file: "[accounts.sied]\nread_only = true", existingDir: "accounts/sied", sandbox: true},
		"the unused default account": {file: "[accounts.default]\nread_only = true"},
	} {
		c := loadAccount(t, test.file, "side", map[string]string{"XHS_SANDBOX": strconv.FormatBool(test.sandbox)})
		if err := os.MkdirAll(filepath.Join(c.Home, test.existingDir), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := c.CheckMistypedRestrictions(c.Policy); (err != nil) != test.isRefused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTypingErrorsAreCountedInCharacters(t *testing.T) {
	if looksMistyped("小号", "工作") || !looksMistyped("工做号", "工作号") {
		t.Error("short Chinese names are compared wrongly")
	}
}
