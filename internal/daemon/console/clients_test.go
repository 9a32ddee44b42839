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

// browsing signs in to the console of a new account in the given state.
// Its function posts a form, if one is given, and returns the page that comes of it.
func browsing(t *testing.T, state ...func(stored)) (c *Console, browse func(path, form string) string) {
	settings := must(config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" }))
	if err := settings.CreateAccountDir(); err != nil {
		t.Fatal(err)
	}
	data := stored{t, must(store.Open(t.Context(), settings.DatabaseFile(), quiet)), settings}
	for _, fill := range state {
		fill(data)
	}
	data.check(data.Close())
	a := must(account.Open(t.Context(), settings, nil, quiet))
	c = New(a, quiet)
	t.Cleanup(func() { c.Close(); a.Close() })
	d := &authMiddleware{devices: c.devices}
	pages, cookie := signedIn(t, d, "Accept-Language", "zh-CN")
	token, handler := ask(d, "GET", home+pages, "Cookie", cookie).Body.String(), d.guard(c.routes())
	request := func(method, path, form string) *httptest.ResponseRecorder {
		return send(handler, method, home+path, form, "Cookie", cookie, csrfHeader, token)
	}
	return c, func(path, form string) string {
		path = pages + path
		if form != "" {
			path = request("POST", path, form).Header().Get("Location")
		}
		return request("GET", path, "").Body.String()
	}
}

func shows(t *testing.T, page string, want bool, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(page, text) != want {
			t.Errorf("showing %q is not %v of:\n%s", text, want, page)
		}
	}
}

func TestATokenIsShownOnceAndCanBeRevoked(t *testing.T) {
	c, browse := browsing(t)
	token := regexp.MustCompile(access.TokenPrefix + `\w+`).FindString(browse("clients/add", "name=n8n&level=read-only"))
	if a, good, _ := c.clients.store.Authenticate(t.Context(), token, ""); !good || !a.ReadOnly {
		t.Fatalf("%q stands for %+v", token, a)
	}
	shows(t, browse("clients", ""), false, token)
	shows(t, browse("clients/add", "name=n8n"), true, "已经有名为")
	shows(t, browse("clients/revoke", "name=n8n"), true, "已撤销")
	if _, good, _ := c.clients.store.Authenticate(t.Context(), token, ""); good {
		t.Error("the token still works")
	}
}

func TestConsentNeedsTheTypedCode(t *testing.T) {
	c, browse := browsing(t)
	clientStore := must(c.clients.open(t.Context()))
	for form, level := range map[string]string{"answer=allow&level=full": "full", "answer=allow": "approval", "answer=refuse&level=full": ""} {
		asked, secret, _ := clientStore.AddRequest(
			t.Context(),
			access.Request{Client: access.OAuthClient{Name: "<b>助手"}, RedirectURI: "https://assistant.example/back"},
		)
		shows(t, browse("clients", ""), false, asked.Code)
		shows(t, browse("clients?code="+asked.Code, ""), false, "assistant.example")
		shows(t, browse("clients/find", "code=nonsense"), true, "没有客户端在用授权码")
		shows(
			t,
			browse("clients/find", "code="+strings.ToLower(asked.Code)),
			true,
			"&lt;b&gt;助手",
			"assistant.example",
			`value="approval" checked`,
		)
		browse("clients/answer", form+"&code="+asked.Code)
		if got, _, _ := clientStore.CollectAnswer(
			t.Context(),
			secret,
		); !got.Answered || (got.GrantedPermissions == nil) != (level == "") ||
			level != "" && got.GrantedPermissions.Level() != level {
			t.Errorf("%s gave %+v", form, got)
		}
	}
}

func TestAChangeOfLanguageKeepsThePageAndStaysInside(t *testing.T) {
	_, browse := browsing(t)
	shows(t, browse("language", "to=en&back=/insights%3Fdays%3D90"), true, `value="/insights?days=90"`, "No statistics")
	shows(t, browse("language", "to=zh&back=//elsewhere.example/"), true, "<h1>概览")
}

func TestANewClientNeedsApprovalUnlessTheUserChoosesOtherwise(t *testing.T) {
	c, browse := browsing(t)
	shows(t, browse("clients/add", "name=a b&level=read-only"), true, `value="read-only" checked`, `value="a b"`)
	shows(t, browse("clients/add", "name=n8n"), true, `data-copy="secret"`, "还能退出你的登录")
	added := must(c.clients.store.List(t.Context()))[0]
	if added.Level() != "approval" {
		t.Errorf("the client has %s access", added.Level())
	}
	shows(t, browse("clients", ""), false, `action="clients/revoke"`)
	shows(t, browse("clients?revoke="+added.ID, ""), true, `action="clients/revoke"`, "撤销 n8n")

	if err := os.WriteFile(c.account.Config.SettingsFile(), []byte(`approval = "writes"`), 0o600); err != nil {
		t.Fatal(err)
	}
	shows(t, browse("clients", ""), true, "服务器已统一开启审批")
}
