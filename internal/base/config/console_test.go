package config

import (
	"strings"
	"testing"
)

func TestConsoleAndNoticeSettings(t *testing.T) {
	read := func(settings ...string) (*Config, error) {
		env := map[string]string{"XHS_HOME": t.TempDir()}
		for _, setting := range settings {
			name, value, _ := strings.Cut(setting, "=")
			env["XHS_"+name] = value
		}
		return Load(nil, func(name string) string { return env[name] })
	}
	for address, want := range map[string]Console{
		"":                               {},
		"https://Me.Example:443/xhs/me/": {"https://me.example", "/xhs/me", 8377},
		"https://me.example:8443":        {"https://me.example:8443", "", 8377},
		"http://localhost:9000/":         {"http://localhost:9000", "", 9000},
	} {
		if c, err := read("CONSOLE_URL=" + address); err != nil || c.Daemon.Console != want {
			t.Errorf("%s gave %+v, %v", address, c.Daemon.Console, err)
		}
	}
	for _, bad := range [][]string{
		{"CONSOLE_URL=http://me.example"}, {"CONSOLE_URL=me.example"},
		{"CONSOLE_URL=https://a:s3cret@me.example"}, {"CONSOLE_URL=https://me.example/a/../b"},
		{"CONSOLE_PORT=9000"},
		{"CONSOLE_URL=https://me.example/console", "PUBLIC_URL=https://me.example:443/mcp"},
		{"NOTIFY=https://me.example/s3cret"}, {"NOTIFY=bark://s3cret@b.example"}, {"NOTIFY=bark://b.example/s3cret"},
	} {
		if _, err := read(bad...); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s gave %v", bad, err)
		}
	}
	c, err := read("NOTIFY=ntfy://n.example/t?tags=a,b, wecom://key;bark://:key@b.example,\n")
	if got := strings.Join(c.Daemon.Notify, " "); err != nil || got != "ntfy://n.example/t?tags=a,b wecom://key bark://:key@b.example" {
		t.Errorf("got %s, %v", got, err)
	}
}
