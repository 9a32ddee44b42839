package console

import (
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/daemon/account"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// signInToConsole creates an account, applies each state function to its data, and signs in to its console.
// browse returns the page at path. If form is not empty, browse posts the form and returns the page that it redirects to.
func signInToConsole(t *testing.T, state ...func(accountData)) (c *Console, browse func(path, form string) string) {
	settings := must(config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" }))
	if err := settings.CreateAccountDir(); err != nil {
		t.Fatal(err)
	}
	data := accountData{t, must(store.Open(t.Context(), settings.DatabaseFile(), discardLog)), settings}
	for _, fill := range state {
		fill(data)
	}
	data.check(data.Close())
	a := must(account.Open(t.Context(), settings, nil, discardLog))
	c = New(a, discardLog)
	t.Cleanup(func() { c.Close(); a.Close() })
	auth := &authMiddleware{devices: c.devices}
	pages, cookie := signInVisitor(t, auth, "Accept-Language", "zh-CN")
	token, handler := sendToAuth(auth, "GET", localURL+pages, "Cookie", cookie).Body.String(), auth.guard(c.routes())
	request := func(method, path, form string) *httptest.ResponseRecorder {
		return send(handler, method, localURL+path, form, "Cookie", cookie, csrfHeader, token)
	}
	return c, func(path, form string) string {
		path = pages + path
		if form != "" {
			path = request("POST", path, form).Header().Get("Location")
		}
		return request("GET", path, "").Body.String()
	}
}

func expectText(t *testing.T, page string, texts ...string) {
	t.Helper()
	expectTextIf(t, page, true, texts...)
}

func expectNoText(t *testing.T, page string, texts ...string) {
	t.Helper()
	expectTextIf(t, page, false, texts...)
}

// expectTextIf checks that page contains all the texts if want is true, and none of them otherwise.
func expectTextIf(t *testing.T, page string, want bool, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(page, text) != want {
			t.Errorf("page contains %q: got %v, want %v:\n%s", text, !want, want, page)
		}
	}
}

func TestTokenIsShownOnceAndCanBeRevoked(t *testing.T) {
	c, browse := signInToConsole(t)
	token := regexp.MustCompile(access.TokenPrefix + `\w+`).FindString(browse("clients/add", "name=n8n&level=read-only"))
	if a, isValid, _ := c.account.Clients.Authenticate(t.Context(), token, ""); !isValid || !a.ReadOnly {
		t.Fatalf("the token %q belongs to %+v", token, a)
	}
	expectNoText(t, browse("clients", ""), token)
	expectText(t, browse("clients/add", "name=n8n"), "已经有名为")
	expectText(t, browse("clients/revoke", "name=n8n"), "已撤销")
	if _, isValid, _ := c.account.Clients.Authenticate(t.Context(), token, ""); isValid {
		t.Error("the token still works")
	}
}

func TestConsentNeedsTheTypedCode(t *testing.T) {
	c, browse := signInToConsole(t)
	clientStore := c.account.Clients
	for form, level := range map[string]string{
		"answer=allow&level=full": "full", "answer=allow": "approval", "answer=refuse&level=full": "",
	} {
		request, secret, _ := clientStore.AddRequest(
			t.Context(),
			access.Request{Client: access.OAuthClient{Name: "<b>助手"}, RedirectURI: "https://assistant.example/back"},
		)
		expectNoText(t, browse("clients", ""), request.Code)
		expectNoText(t, browse("clients?code="+request.Code, ""), "assistant.example")
		expectText(t, browse("clients/find", "code=nonsense"), "没有客户端在用授权码")
		page := browse("clients/find", "code="+strings.ToLower(request.Code))
		expectText(t, page, "&lt;b&gt;助手", "assistant.example", `value="approval" checked`)
		browse("clients/answer", form+"&code="+request.Code)
		got, _, _ := clientStore.CollectAnswer(t.Context(), secret)
		if !got.Answered || (got.GrantedPermissions == nil) != (level == "") || level != "" && got.GrantedPermissions.Level() != level {
			t.Errorf("%s gave %+v", form, got)
		}
	}
}

func TestLanguageSwitchRedirectsOnlyWithinConsole(t *testing.T) {
	_, browse := signInToConsole(t)
	expectText(t, browse("language", "to=en&back=/insights%3Fdays%3D90"), `value="/insights?days=90"`, "No statistics")
	expectText(t, browse("language", "to=zh&back=//elsewhere.example/"), "<h1>概览")
}

func TestNewClientNeedsApprovalByDefault(t *testing.T) {
	c, browse := signInToConsole(t)
	expectText(t, browse("clients/add", "name=a b&level=read-only"), `value="read-only" checked`, `value="a b"`)
	expectText(t, browse("clients/add", "name=n8n"), `data-copy="secret"`, "还能退出你的登录")
	added := must(c.account.Clients.List(t.Context()))[0]
	if added.Level() != "approval" {
		t.Errorf("the client has %s access", added.Level())
	}
	expectNoText(t, browse("clients", ""), `action="clients/revoke"`)
	expectText(t, browse("clients?revoke="+added.ID, ""), `action="clients/revoke"`, "撤销 n8n")

	if err := os.WriteFile(c.account.Config.SettingsFile(), []byte(`approval = "writes"`), 0o600); err != nil {
		t.Fatal(err)
	}
	expectText(t, browse("clients", ""), "服务器已统一开启审批")
}
