package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
)

func load(t *testing.T, file string, flags Flags, env map[string]string) (*Config, error) {
	t.Helper()
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(flags, func(name string) string {
		if name == "XHS_HOME" {
			return home
		}
		return env[name]
	})
}

func TestPrecedence(t *testing.T) {
	for _, test := range []struct {
		file  string
		flags Flags
		env   map[string]string
		want  int
	}{
		{"", nil, nil, 3000},
		{"port = 1", nil, nil, 1},
		{"port = 1", nil, map[string]string{"XHS_PORT": "2"}, 2},
		{"port = 1", nil, map[string]string{"XHS_PORT": "2", "PORT": "3"}, 3},
		{"port = 1", Flags{"port": {"port", "4"}}, map[string]string{"PORT": "3"}, 4},
	} {
		if c, err := load(t, test.file, test.flags, test.env); err != nil || c.HTTP.Port != test.want {
			t.Errorf("%+v: got %+v, %v", test, c, err)
		}
	}
}

func TestFileAcceptsCommonSpellingsAndEncodings(t *testing.T) {
	for _, file := range []string{
		"headless = false\nallow_host = ['a', 'b']\nbrowser_timeout = 2000\n",
		"\ufeff# mine\r\n\r\nHeadless = 'No'\r\nALLOW-HOST = 'a, b'\r\nXHS_BROWSER_TIMEOUT = '2s'\r\n",
	} {
		c, err := load(t, file, nil, nil)
		if err != nil || c.Daemon.Headless || !slices.Equal(c.HTTP.AllowHosts, []string{"a", "b"}) ||
			c.Daemon.StepTimeout != 2*time.Second {
			t.Errorf("%q: got %+v, %v", file, c, err)
		}
	}
}

func TestErrorNamesEveryInvalidSetting(t *testing.T) {
	_, err := load(
		t,
		"hedless = true\nsite = 'weibo'",
		Flags{"port": {"port", "http"}, "login_timeout": {"timeout", "abc"}},
		map[string]string{"XHS_SANDBOX": "perhaps", "XHS_PROXY": "http://me:secret@proxy"},
	)
	for _, want := range []string{"hedless", "site in ", "--port", "--timeout", "XHS_SANDBOX", "XHS_PROXY"} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("the error should name %s and no secret: %v", want, err)
		}
	}
	if _, err := load(t, "\nport 3000", nil, nil); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("a syntax error gave %v", err)
	}
	for _, file := range []string{"approval = writes", "headless = no", "read_only = True\r\n", "idle_timeout = 90s", "site = “rednote”"} {
		if _, err := load(t, file, nil, nil); err == nil || !strings.Contains(err.Error(), "line 1: the value needs straight quotes") {
			t.Errorf("%q gave %v", file, err)
		}
	}
}

func TestProxyIsNormalizedOrRejected(t *testing.T) {
	const rejected = ""
	for given, want := range map[string]string{
		"127.0.0.1:1": "http://127.0.0.1:1", "127.0.0.1：1": "http://127.0.0.1:1", "http://127.0.0.1:1/": "http://127.0.0.1:1",
		"SOCKS5://[::1]:1": "socks5://[::1]:1", "https://proxy.test": "https://proxy.test",
		"socks5h://127.0.0.1:1": rejected, "htp://127.0.0.1:1": rejected, "off": rejected, "7890": rejected, "a:70000": rejected,
		"http://user:password@a:1": rejected, "http://a:1/proxy.pac": rejected, "127。0。0。1:1": rejected,
	} {
		c, err := load(t, "", nil, map[string]string{"XHS_PROXY": given})
		if c.Daemon.Proxy != want || (err != nil) != (want == rejected) {
			t.Errorf("%s gave %q, %v", given, c.Daemon.Proxy, err)
		}
	}
}

func TestValueInAnotherEncodingIsRejected(t *testing.T) {
	const gbk = "\xd0\xa1\xc1\xd6\xb5\xc4"
	if _, err := load(t, "[cards]\nauthor = '"+gbk+"'", nil, nil); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("a value gave %v", err)
	}
	if _, err := load(t, "# "+gbk+"\nheadless = true", nil, nil); err != nil {
		t.Errorf("a comment gave %v", err)
	}
}

func TestFilePolicyAcceptsConsolePortWhoseURLIsInVariable(t *testing.T) {
	c, err := load(t, "console_port = 9000", nil, map[string]string{"XHS_CONSOLE_URL": "https://me.example"})
	if err == nil {
		_, err = FilePolicy(c.Paths)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestMediaFolderMayHaveCommaInItsName(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Trips, 2026")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	c, err := load(t, "media_dirs = ['"+dir+"']", nil, nil)
	if err != nil || len(c.Policy.MediaDirs) != 1 || filepath.Base(c.Policy.MediaDirs[0]) != "Trips, 2026" {
		t.Errorf("got %q, %v", c.Policy.MediaDirs, err)
	}
}

func TestVariableCannotTurnOffBudgetsThatFileTurnsOn(t *testing.T) {
	c, err := load(t, "budgets = 'on'", nil, map[string]string{"XHS_BUDGETS": "off"})
	if err != nil || len(c.Daemon.Budgets) != len(defaultBudgets()) {
		t.Errorf("got %v, %v", c.Daemon.Budgets, err)
	}
}

func TestFrontEndCanOnlyTightenPolicy(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	underRoot := func(name string) string { return filepath.Join(root, name) }
	for _, test := range []struct {
		file string
		env  map[string]string
		want Policy
	}{
		{"", map[string]string{"XHS_ALLOW_PRIVATE_URLS": "1", "XHS_APPROVAL": "Writes"}, Policy{AllowPrivateURLs: true, Approval: true}},
		{
			"read_only = true\napproval = 'writes'\nallow_private_urls = false",
			map[string]string{"XHS_READ_ONLY": "false", "XHS_APPROVAL": "off", "XHS_ALLOW_PRIVATE_URLS": "true"},
			Policy{ReadOnly: true, Approval: true},
		},
		{
			"allow_private_urls = true",
			map[string]string{"XHS_ALLOW_PRIVATE_URLS": "no", "XHS_MEDIA_DIRS": "None"},
			Policy{MediaRestricted: true},
		},
		{"media_dirs = []", map[string]string{"XHS_MEDIA_DIRS": root}, Policy{MediaRestricted: true}},
		{
			"media_dirs = ['" + underRoot("a") + "', '" + underRoot("b/inner") + "']",
			map[string]string{"XHS_MEDIA_DIRS": underRoot("a/inner") + ", " + underRoot("b") + "," + underRoot("ab")},
			Policy{MediaRestricted: true, MediaDirs: []string{underRoot("a/inner"), underRoot("b/inner")}},
		},
	} {
		c, err := load(t, test.file, nil, test.env)
		test.want.Budgets = c.Daemon.Budgets
		if err != nil || !reflect.DeepEqual(c.Policy, test.want) {
			t.Errorf("%q with %v: got %+v, %v", test.file, test.env, c.Policy, err)
		}
	}
	if _, err := load(t, "approval = 'write'", nil, map[string]string{"XHS_APPROVAL": "off"}); err == nil {
		t.Error("a misspelt restriction was ignored")
	}
	if _, err := load(t, "tools = []", nil, nil); err == nil {
		t.Error("an empty list of toolsets was accepted")
	}
}

func TestBudgets(t *testing.T) {
	budgets := func(sandbox, given string) []xhs.Budget {
		c, err := load(t, "", nil, map[string]string{"XHS_SANDBOX": sandbox, "XHS_BUDGETS": given})
		if err != nil {
			t.Fatal(err)
		}
		return c.Daemon.Budgets
	}
	if n := len(budgets("1", "")) + len(budgets("0", "Off")); n != 0 {
		t.Errorf("got %d budgets although budgets are off", n)
	}
	want := append(budgets("0", ""), xhs.Budget{Activity: xhs.Posts, Limit: 1, Period: time.Hour})
	want[0].Limit = 3
	if got := budgets("1", "Reads = 3/min； post=1/h,"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, bad := range []string{"reads=3", "likes=3/m", "reads=-1/m", "reads=3/month", "reads=3/48h"} {
		if _, err := load(t, "", nil, map[string]string{"XHS_BUDGETS": bad}); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func TestFileBudgetsAlwaysApplyAndNewDaemonRereadsFile(t *testing.T) {
	home := t.TempDir()
	save := func(text string) {
		if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, envBudgets := range []string{"reads=6/m", "comments=9/d", "off"} {
		save("budgets\u00a0= 'comments=1/d'\rproxy = 'a:1'")
		c, err := Load(nil, func(name string) string { return map[string]string{"XHS_HOME": home, "XHS_BUDGETS": envBudgets}[name] })
		if err != nil || !slices.Contains(c.Policy.Budgets, xhs.Budget{Activity: xhs.Comments, Limit: 1, Period: 24 * time.Hour}) {
			t.Fatalf("with %s: got %v, %v", envBudgets, c.Policy.Budgets, err)
		}
		save("proxy = 'b:1'")
		if !slices.Contains(c.DaemonEnv(), "XHS_PROXY=http://b:1") {
			t.Error("a new daemon would get the old proxy")
		}
	}
}

func TestCardDefaults(t *testing.T) {
	photo := filepath.Join(t.TempDir(), "a, b.jpg")
	c, err := load(
		t,
		"[Cards]\r\nTheme = 'ink'\r\ncover-image = ['"+photo+"', 'me.jpg']\r\naccent = '#08f'\r\ncss = 'own.css'\r\n",
		nil,
		nil,
	)
	if err != nil {
		t.Fatal(err)
	}
	want := CardStyle{
		Theme: "ink", CoverImages: []string{photo, filepath.Join(c.Home, "me.jpg")}, Accent: "#08f", CSS: filepath.Join(c.Home, "own.css"),
	}
	if !reflect.DeepEqual(c.CardStyle, want) {
		t.Errorf("got %+v", c.CardStyle)
	}
	for line, want := range map[string]string{"colour = 'red'": `"cards.colour" is not a setting`, "read_only = true": "move it above"} {
		if _, err := load(t, "[cards]\n"+line, nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
