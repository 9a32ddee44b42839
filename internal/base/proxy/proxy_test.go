package proxy

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const macOSOutput = `<dictionary> {
  ExceptionsList : <array> {
    0 : *.Direct.example
    1 : 203.0.113.0/24
  }
  HTTPEnable : 0
  HTTPPort : 1
  HTTPProxy : 127.0.0.1
  HTTPSEnable : 1
  HTTPSPort : 7890
  HTTPSProxy : 127.0.0.1
  SOCKSEnable : 1
  SOCKSPort : 7891
  SOCKSProxy : 127.0.0.1
}
`

const gnomeOutput = `org.gnome.system.proxy ignore-hosts ['*.direct.example', '203.0.113.0/24']
org.gnome.system.proxy mode 'manual'
org.gnome.system.proxy.http host ''
org.gnome.system.proxy.http port 8080
org.gnome.system.proxy.https host '127.0.0.1'
org.gnome.system.proxy.https port 7890
org.gnome.system.proxy.socks host '127.0.0.1'
org.gnome.system.proxy.socks port 7891
`

func TestParsesProxySettingsOfEachSystem(t *testing.T) {
	const web, socks, direct = "http://127.0.0.1:7890", "socks5://127.0.0.1:7891", "<nil>"
	const override = "*.direct.example; 203.0.113.*;<local>"
	for name, test := range map[string]struct {
		settings    settings
		http, https string
	}{
		"Windows":           {fromWindows("127.0.0.1:7890", override), web, web},
		"Windows, as a URL": {fromWindows("http://127.0.0.1:7890;", override), web, web},
		"Windows, a list":   {fromWindows("https=127.0.0.1:7890;ftp=a:1;socks=127.0.0.1:7891", override), socks, web},
		"macOS":             {fromMacOS(macOSOutput), socks, web},
		"GNOME":             {fromGNOME(gnomeOutput), socks, web},
		"GNOME, off":        {fromGNOME(strings.Replace(gnomeOutput, "manual", "none", 1)), direct, direct},
		"no output":         {fromMacOS(""), direct, direct},
	} {
		for address, want := range map[string]string{
			"http://cdn.example": test.http, "https://cdn.example": test.https,
			"https://A.direct.example": direct, "https://203.0.113.9": direct, "https://localhost:1": direct, "http://[::1]": direct,
		} {
			target, _ := url.Parse(address)
			if got, err := test.settings.proxyFor(target); fmt.Sprint(got) != want || err != nil {
				t.Errorf("%s: %s goes through %v (%v), want %s", name, address, got, err, want)
			}
		}
	}
}

func TestSystemSettingsApplyWhenNoVariableIsSet(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the system's proxy settings can be faked only on Linux")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "gsettings"), []byte("#!/bin/sh\necho \""+gnomeOutput+"\""), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"} {
		t.Setenv(name, "")
	}
	got, err := ForRequest(&http.Request{URL: &url.URL{Scheme: "https", Host: "cdn.example"}})
	if fmt.Sprint(got) != "http://127.0.0.1:7890" {
		t.Errorf("got %v, %v", got, err)
	}
}
