package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestCommandLine(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	r.step("tools", func(t *testing.T) {
		contains(t, "the list", r.run("tools").stdout, " 1. xhs_auth_login")
		contains(t, "the detailed list", r.run("tools", "-d").stdout, "keyword (string)")
		r.run("tools", "-j").is("0.name", "xhs_auth_login", "0.inputSchema", absent).has("0.description")
		r.run("tools", "--json", "--detailed").is("4.inputSchema.required.0", "keyword")
	})

	r.step("the Node program's tools keep their required arguments", func(t *testing.T) {
		want := map[string]string{
			"xhs_auth_login": absent, "xhs_auth_logout": absent, "xhs_auth_status": absent, "xhs_discover_feeds": absent,
			"xhs_search_note": "[keyword]", "xhs_get_note_detail": "[feed_id]", "xhs_comment_on_note": "[feed_id note]",
			// A post file can replace the arguments of the publish tool, so that tool's schema requires none.
			"xhs_publish_content": absent, "xhs_get_user_notes": absent, "xhs_delete_note": absent,
		}
		listed := parseResult(t, `{"tools":`+r.run("tools", "-j", "-d").stdout+`}`)
		for i, name := range listed.column("tools", "name") {
			if required, ok := want[name]; ok {
				schema := fmt.Sprintf("tools.%d.inputSchema.", i)
				listed.is(schema+"required", required)
				delete(want, name)
			}
		}
		equal(t, "missing tools", fmt.Sprint(want), "map[]")
	})

	r.step("the resources keep their names, and show the Node program's variables", func(t *testing.T) {
		c := r.withEnv("XHS_HOST=localhost", "XHS_PORT=8000", "XHS_LOGIN_TIMEOUT=60", "XHS_BROWSER_TIMEOUT=30000", "XHS_LOG_LEVEL=warning",
			"XHS_HEADLESS=FALSE", "XHS_VERSION=0.1.0", "XHS_LOG_FILE=true").connect()
		listed, err := c.session.ListResources(t.Context(), nil)
		check(t, err)
		var names []string
		for _, resource := range listed.Resources {
			names = append(names, resource.Name)
		}
		equal(t, "names", strings.Join(names, ", "), "XHS Server Configuration, XHS Authentication Cookies, XHS Server Status")
		c.resource("xhs://config").is("server.defaultHost", "localhost", "server.defaultPort", 8000, "server.defaultTransport", "stdio",
			"browser.loginTimeout", 60, "browser.defaultTimeout", 30000, "browser.headlessDefault", false, "logging.level", "WARN")
		if _, err := c.session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "xhs://nothing"}); err == nil {
			t.Error("an unknown resource was read")
		}
	})

	r.step("usage errors exit 2 and say what to do", func(t *testing.T) {
		for line, words := range map[string]string{
			"serach 咖啡":              "search",
			"search --colour red":    "--help",
			"search":                 "keyword",
			"mcp -m carrier":         "--mode",
			"mcp -m http -p many":    "--port",
			"--account ../x feeds":   "--account",
			"call xhs_auth_status [": "JSON object",
		} {
			out := r.run(strings.Fields(line)...)
			equal(t, "exit code of "+line, out.exit, 2)
			contains(t, "the output of "+line, out.stdout+out.stderr, words)
		}
		equal(t, "a daemon was started", r.isDaemonRunning(), false)
	})

	r.step("a browser is downloaded from the mirror, through XHS_PROXY", func(t *testing.T) {
		var requestedHost atomic.Value
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			requestedHost.Store(request.Host)
			w.WriteHeader(http.StatusForbidden)
		}))
		defer proxy.Close()
		proxied := r.withEnv("XHS_PROXY=" + proxy.URL)
		proxied.withEnv("XHS_BROWSER_MIRROR=https://mirror.invalid/chrome").
			run("browser", "--install").
			fails("unavailable", "cannot install")
		equal(t, "the host that the proxy was asked for", requestedHost.Load(), any("mirror.invalid:443"))
		equal(t, "exit code for a mirror without TLS", proxied.withEnv("XHS_BROWSER_MIRROR=http://mirror.invalid").run("browser").exit, 2)
	})

	r.step("version and completion", func(t *testing.T) {
		contains(t, "--version", r.run("--version").stdout, "xhs-mcp version ")
		contains(t, "completion", r.run("completion", "bash").stdout, "__start_xhs-mcp")
	})

	r.step("the server's name is a setting", func(t *testing.T) {
		equal(t, "name", r.withEnv("XHS_SERVER_NAME=mine").connect().session.InitializeResult().ServerInfo.Name, "mine")
	})
}

// newSandboxRig uses the real browser without the wrapper script, because sandbox mode starts its own mock site.
func newSandboxRig(t *testing.T) *rig {
	chromium, err := installedBrowser()
	check(t, err)
	return newLoggedInRig(t, "XHS_SANDBOX=true", "XHS_BROWSER_PATH="+chromium, "XHS_PROXY=127.0.0.1:9", "XHS_CDP_URL=http://127.0.0.1:9")
}

func TestSandbox(t *testing.T) {
	t.Parallel()
	r := newSandboxRig(t)
	r.run("status").ok("loggedIn", false, "sandbox", true)
	r.run("search").fails("invalid_input").is("sandbox", true)
	r.run("login").ok("status", "logged_in", "action", "logged_in").has("profile.userId", "profile.profileUrl")
	r.run("stop").ok()
	r.run("search", "咖啡").ok("count", 20, "sandbox", true)
	r.run("logout").ok()
	r.withEnv("XHS_SANDBOX=false").connect().resource("xhs://cookies").is("fileExists", true)
}
