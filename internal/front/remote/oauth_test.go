package remote

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/test/english"
)

const (
	callback = "https://assistant.test/back?kept=1"
	verifier = "a-verifier-of-at-least-forty-three-characters"
)

var codeOnPage, linkOnPage = regexp.MustCompile(`id="code">(.*?)<`), regexp.MustCompile(`href="(.*?)"`)

// flow is one client's way to a token.
type flow struct {
	*front
	clientID string
}

func (f *front) register() flow {
	return flow{
		f,
		f.send("", "POST", public+"/oauth/register", `{"client_name":"<b>My\nBot","redirect_uris":["`+callback+`","http://127.0.0.1:1/cb"]}`).
			is(201).
			text("client_id"),
	}
}

func with(values url.Values, pairs []string) string {
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values.Encode()
}

func (f flow) authorize(pairs ...string) reply {
	return f.send("", "GET", public+"/oauth/authorize?"+with(url.Values{
		"response_type": {"code"}, "client_id": {f.clientID}, "redirect_uri": {callback}, "state": {"a b"}, "resource": {public + "/mcp"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}, pairs), "")
}

// consent answers as the user, and returns what the browser takes back to the client.
func (f flow) consent(terms *access.Permissions) url.Values {
	page := f.authorize().is(200, "assistant.test").body
	code, next := codeOnPage.FindStringSubmatch(page)[1], linkOnPage.FindStringSubmatch(page)[1]
	f.send("", "GET", next, "").is(200, code)
	poll := strings.Replace(next, "/wait", "/poll", 1)
	f.send("", "GET", poll, "").is(204)
	f.trade("code", code).is(400, "invalid_grant")
	if err := f.clientStore.AnswerRequest(
		f.t.Context(),
		strings.ToLower(strings.ReplaceAll(code, "-", " ")),
		terms,
	); err != nil ||
		strings.Contains(page, "<b>My") {
		f.t.Fatal(err, page)
	}
	f.send("", "GET", poll, "").is(200)
	back := must(url.Parse(f.send("", "GET", next, "").is(302).header.Get("Location"))).Query()
	f.send("", "GET", next, "").is(400)
	if back.Get("state") != "a b" || back.Get("iss") != public || back.Get("kept") != "1" {
		f.t.Errorf("the client was told %v", back)
	}
	return back
}

func (f flow) trade(pairs ...string) reply {
	return f.send("", "POST", "/oauth/token", with(url.Values{
		"grant_type": {
			"authorization_code",
		},
		"client_id":     {f.clientID},
		"redirect_uri":  {callback},
		"code_verifier": {verifier},
		"resource":      {public + "/mcp"},
	}, pairs), "Content-Type", "application/x-www-form-urlencoded")
}

func (f flow) refresh(tokens reply) reply {
	return f.trade("grant_type", "refresh_token", "refresh_token", tokens.text("refresh_token"))
}

func (f flow) tokens() reply {
	return f.trade("code", f.consent(new(access.PermissionsOf(""))).Get("code")).is(200)
}

func TestDiscovery(t *testing.T) {
	f := newFront(t, public)
	for _, route := range []string{"/mcp", "/sse"} {
		address := strings.Split(f.send("", "GET", route, "").is(401).header.Get("WWW-Authenticate"), `"`)[1]
		for _, at := range []string{address, "/.well-known/oauth-protected-resource/xhs" + route} {
			f.send("", "GET", at, "").is(200, `"resource":"`+public+route+`"`, `["`+public+`"]`)
		}
	}
	f.send("", "GET", "/.well-known/oauth-authorization-server/xhs", "").is(200, `"issuer":"`+public+`"`, "S256")
}

func TestOnlyConsentGivesAToken(t *testing.T) {
	f := newFront(t, public).register()
	if back := f.consent(nil); back.Get("error") != "access_denied" || back.Has("code") {
		t.Errorf("a refusal gave %v", back)
	}
	code := f.consent(new(access.PermissionsOf(""))).Get("code")
	for _, wrong := range [][]string{
		{"code_verifier", verifier + "!"}, {"code_verifier", ""}, {"redirect_uri", "http://127.0.0.1:1/cb"},
		{"resource", "https://other.test/mcp"}, {"client_id", f.register().clientID}, {"grant_type", "client_credentials"},
	} {
		f.trade(append(wrong, "code", code)...).is(400)
	}
	f.send(code, "POST", "/mcp", ping).is(401)
	tokens := f.trade("code", code).is(200)
	f.send(tokens.text("refresh_token"), "POST", "/mcp", ping).is(401)
	f.send(tokens.text("access_token"), "POST", "/mcp", callStatus).is(200)
	if caller := f.last.Load().Caller; caller.Client != "b-My-Bot" || !caller.Policy.Approval {
		t.Errorf("the daemon was told %+v", caller)
	}
	f.trade("code", code).is(400, "used before")
	f.send(tokens.text("access_token"), "POST", "/mcp", ping).is(401)
}

func TestRefreshTokensRotate(t *testing.T) {
	f := newFront(t, public).register()
	first := f.tokens()
	second := f.refresh(first).is(200)
	twin := f.refresh(first).is(200)
	for _, tokens := range []reply{second, twin} {
		if tokens.text("refresh_token") == first.text("refresh_token") {
			t.Error("the refresh token was not replaced")
		}
		f.send(tokens.text("access_token"), "POST", "/mcp", ping).is(200)
		f.refresh(tokens).is(200)
	}
}

func TestATokenIsBoundToItsServer(t *testing.T) {
	f := newFront(t, public).register()
	tokens := f.tokens()
	for _, at := range []struct {
		public string
		status int
	}{{"https://mcp.test/other", 401}, {public, 200}} {
		f.stop()
		f.start(at.public)
		f.send(tokens.text("access_token"), "POST", "/mcp", ping).is(at.status)
	}
}

func TestAFaultyRequestIsSentNowhere(t *testing.T) {
	f := newFront(t, public).register()
	for _, wrong := range [][]string{
		{"redirect_uri", "https://assistant.test/back"}, {"redirect_uri", "http://127.0.0.1:2/other"}, {"client_id", "unknown"},
		{"code_challenge_method", "plain"}, {"code_challenge", ""}, {"resource", "https://other.test"}, {"response_type", "token"},
	} {
		f.authorize(wrong...).is(400)
	}
	f.authorize("redirect_uri", "http://127.0.0.1:2/cb").is(200)
	for _, uri := range []string{"JavaScript:alert(1)", "http://assistant.test/", "https://a.test/#b", "https://good.test@bad.test/", "/back"} {
		f.send("", "POST", "/oauth/register", `{"redirect_uris":["`+uri+`"]}`).is(400, "invalid_redirect_uri")
	}
}

func TestAClientKnownByItsDocument(t *testing.T) {
	f := flow{newFront(t, public), "https://assistant.test/client.json"}
	document := `{"client_id":"` + f.clientID + `","client_name":"Helper","redirect_uris":["` + callback + `"]}`
	f.documents = map[string]string{f.clientID: document, "https://copy.test/client.json": document}
	f.authorize("client_id", "https://copy.test/client.json").is(400, "invalid_client")
	f.refresh(f.tokens()).is(200)
}

func TestAStrangerIsLimitedAndLocksNoClientOut(t *testing.T) {
	f := newFront(t, public).register()
	tokens := f.tokens()
	page := f.authorize().is(200).body
	code, waiting := codeOnPage.FindStringSubmatch(page)[1], linkOnPage.FindStringSubmatch(page)[1]
	for name, try := range map[string]func() reply{
		"polling":             func() reply { return f.send("", "GET", waiting, "") },
		"polling for nothing": func() reply { return f.send("", "GET", "/oauth/wait?request=guess", "") },
		"registering":         func() reply { return f.send("", "POST", "/oauth/register", "{}") },
		"asking":              func() reply { return f.authorize() },
		"guessing":            func() reply { return f.trade("code", "guess") },
	} {
		for n := 0; try().status != http.StatusTooManyRequests; n++ {
			if n == 2000 {
				t.Fatalf("%s has no limit", name)
			}
		}
	}
	if err := f.clientStore.AnswerRequest(t.Context(), code, &access.Permissions{}); err != nil {
		t.Fatal(err)
	}
	f.send("", "GET", waiting, "").is(302)
	f.refresh(tokens).is(200)
	if f.last.Load() != nil {
		t.Error("the daemon was asked")
	}
}

func TestNoEnglishIsLeftOnAChineseOAuthPage(t *testing.T) {
	f := newFront(t, public)
	id := f.send("", "POST", public+"/oauth/register", `{"client_name":"助手","redirect_uris":["`+callback+`"]}`).is(201).text("client_id")
	authorize := func(pairs ...string) string {
		return "/oauth/authorize?" + with(url.Values{
			"response_type": {"code"}, "client_id": {id},
			"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
		}, pairs)
	}
	for path, status := range map[string]int{
		authorize(): 200, "/oauth/wait?request=gone": 400, authorize("client_id", "unknown"): 400, authorize("code_challenge", ""): 400,
		authorize("resource", "https://other.test"): 400, authorize("redirect_uri", "https://other.test"): 400,
	} {
		page := f.send("", "GET", public+path, "", "Accept-Language", "zh-CN,zh;q=0.9").is(status).body
		if words := english.Words(page); len(words) > 0 {
			t.Errorf("%s has English: %q", path, words)
		}
	}
}

func TestTheResourceKeepsTheClientsTrailingSlash(t *testing.T) {
	f := newFront(t, public)
	address := strings.Split(f.send("", "POST", public+"/mcp/", ping).is(401).header.Get("WWW-Authenticate"), `"`)[1]
	for _, at := range []string{address, "/.well-known/oauth-protected-resource/xhs/mcp/"} {
		f.send("", "GET", at, "").is(200, `"resource":"`+public+`/mcp/"`)
	}
}

func TestATokenIsRefreshedAtTheRootToo(t *testing.T) {
	f := newFront(t, public).register()
	form := url.Values{"grant_type": {"refresh_token"}, "client_id": {f.clientID}, "refresh_token": {f.tokens().text("refresh_token")}}
	f.send("", "POST", "/token", form.Encode(), "Content-Type", "application/x-www-form-urlencoded").is(200, "access_token")
}

func TestAWebClientReachesOnlyThePublicRoutes(t *testing.T) {
	f := newFront(t, public)
	for path, status := range map[string]int{
		"/.well-known/oauth-authorization-server/xhs": 204, public + "/.well-known/oauth-protected-resource/mcp": 204,
		public + "/oauth/register": 204, public + "/oauth/token": 204, "/token": 204, public + "/mcp": 403, public + "/oauth/poll": 403,
	} {
		answer := f.send("", "OPTIONS", path, "", "Origin", "https://web.test", "Access-Control-Request-Method", "POST").is(status)
		if allowed := answer.header.Get("Access-Control-Allow-Origin") == "*"; allowed != (status == 204) {
			t.Errorf("%s has the headers %v", path, answer.header)
		}
	}
	f.send("", "GET", "/.well-known/oauth-authorization-server", "", "Origin", "https://web.test").is(200, "issuer")
}

func TestClientsRegisterOnceADocumentCannotBeFetched(t *testing.T) {
	const id, advertised = "https://assistant.test/client.json", `"client_id_metadata_document_supported":true`
	f := flow{newFront(t, public), id}
	f.documents = map[string]string{id: `{"client_id":"` + id + `","redirect_uris":["` + callback + `"]}`}
	f.authorize().is(200)
	f.documents = nil
	f.authorize().is(200) // The document is cached.
	f.send("", "GET", "/.well-known/oauth-authorization-server", "").is(200, advertised)

	f.authorize("client_id", "https://blocked.test/client.json").is(400, "XHS_PROXY")
	if strings.Contains(
		f.send("", "GET", "/.well-known/oauth-authorization-server", "").is(200, "registration_endpoint").body,
		advertised,
	) {
		t.Error("documents are still advertised")
	}
}
