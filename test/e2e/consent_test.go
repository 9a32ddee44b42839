//go:build scenes

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/front/oauth"
)

func TestSceneTheOAuthPageWaitsWithoutReloading(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	settings, err := config.Load(config.Flags{"home": {Value: r.home}}, func(string) string { return "" })
	check(t, err)
	clients, err := access.Open(t.Context(), settings)
	check(t, err)
	defer clients.Close()
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	defer server.Close()
	routes.Handle("/oauth/", oauth.New(oauth.Options{Clients: clients, PublicURL: server.URL}))
	client, err := clients.RegisterOAuthClient(t.Context(), access.OAuthClient{Name: "助手", RedirectURIs: []string{server.URL + "/back"}})
	check(t, err)

	waiting := r.newViewer()
	waiting.do(chromedp.Navigate(server.URL + "/oauth/authorize?" + url.Values{
		"response_type": {"code"}, "client_id": {client.ID}, "code_challenge": {strings.Repeat("a", 43)}, "code_challenge_method": {"S256"},
	}.Encode()))
	waiting.click("#code")
	waiting.waitUntil(`performance.getEntriesByType("resource").filter(e => e.name.includes("/poll")).length > 1`)
	code := strings.TrimSpace(evaluate[string](waiting.tab, t, `getSelection().toString()`))
	equal(t, "the length of the selected code", len(code), 9)

	// Enter on the console's form allows the request.
	v := r.openConsole()
	v.open("/clients")
	v.click("#code input[name=code]")
	v.do(chromedp.KeyEvent(code + kb.Enter))
	v.click("#consent [value=read-only]")
	v.do(chromedp.KeyEvent(kb.Enter))
	waiting.waitUntil(`location.pathname === "/back" && new URLSearchParams(location.search).has("code")`)
}
