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

// oauthFlow runs the steps of the authorization code flow for one OAuth client.
type oauthFlow struct {
	*testServer
	clientID string
}

func (s *testServer) register() oauthFlow {
	const metadata = `{"client_name":"<b>My\nBot","redirect_uris":["` + callback + `","http://127.0.0.1:1/cb"]}`
	return oauthFlow{s, s.send("", "POST", publicBase+"/oauth/register", metadata).expect(201).field("client_id")}
}

// encodeWith sets the overrides, which are alternating names and values, and encodes the result.
func encodeWith(values url.Values, overrides []string) string {
	for i := 0; i < len(overrides); i += 2 {
		values.Set(overrides[i], overrides[i+1])
	}
	return values.Encode()
}

func (s oauthFlow) authorize(overrides ...string) reply {
	return s.send("", "GET", publicBase+"/oauth/authorize?"+encodeWith(url.Values{
		"response_type": {
			"code",
		},
		"client_id":             {s.clientID},
		"redirect_uri":          {callback},
		"state":                 {"a b"},
		"resource":              {publicBase + "/mcp"},
		"code_challenge":        {oauth2.S256ChallengeFromVerifier(verifier)},
		"code_challenge_method": {"S256"},
	}, overrides), "")
}

// consent grants the permissions as the user, or refuses if they are nil. It returns the query of the redirect to the client.
func (s oauthFlow) consent(permissions *access.Permissions) url.Values {
	page := s.authorize().expect(200, "assistant.test").body
	code, waitURL := codeOnPage.FindStringSubmatch(page)[1], linkOnPage.FindStringSubmatch(page)[1]
	s.send("", "GET", waitURL, "").expect(200, code)
	poll := strings.Replace(waitURL, "/wait", "/poll", 1)
	s.send("", "GET", poll, "").expect(204)
	s.requestToken("code", code).expect(400, "invalid_grant")
	typedCode := strings.ToLower(strings.ReplaceAll(code, "-", " "))
	err := s.clientStore.AnswerRequest(s.t.Context(), typedCode, permissions)
	if err != nil || strings.Contains(page, "<b>My") {
		s.t.Fatal(err, page)
	}
	s.send("", "GET", poll, "").expect(200)
	redirectQuery := must(url.Parse(s.send("", "GET", waitURL, "").expect(302).header.Get("Location"))).Query()
	s.send("", "GET", waitURL, "").expect(400)
	if redirectQuery.Get("state") != "a b" || redirectQuery.Get("iss") != publicBase || redirectQuery.Get("kept") != "1" {
		s.t.Errorf("the redirect has the query %v", redirectQuery)
	}
	return redirectQuery
}

func (s oauthFlow) requestToken(overrides ...string) reply {
	return s.send("", "POST", "/oauth/token", encodeWith(url.Values{
		"grant_type":    {"authorization_code"},
		"client_id":     {s.clientID},
		"redirect_uri":  {callback},
		"code_verifier": {verifier},
		"resource":      {publicBase + "/mcp"},
	}, overrides), "Content-Type", "application/x-www-form-urlencoded")
}

func (s oauthFlow) refresh(tokens reply) reply {
	return s.requestToken("grant_type", "refresh_token", "refresh_token", tokens.field("refresh_token"))
}

func (s oauthFlow) obtainTokens() reply {
	return s.requestToken("code", s.consent(new(access.PermissionsOf(""))).Get("code")).expect(200)
}

func TestDiscovery(t *testing.T) {
	s := newTestServer(t, publicBase)
	for _, route := range []string{"/mcp", "/sse"} {
		address := strings.Split(s.send("", "GET", route, "").expect(401).header.Get("WWW-Authenticate"), `"`)[1]
		for _, at := range []string{address, "/.well-known/oauth-protected-resource/xhs" + route} {
			s.send("", "GET", at, "").expect(200, `"resource":"`+publicBase+route+`"`, `["`+publicBase+`"]`)
		}
	}
	s.send("", "GET", "/.well-known/oauth-authorization-server/xhs", "").expect(200, `"issuer":"`+publicBase+`"`, "S256")
}

func TestTokenRequiresConsent(t *testing.T) {
	s := newTestServer(t, publicBase).register()
	if redirectQuery := s.consent(nil); redirectQuery.Get("error") != "access_denied" || redirectQuery.Has("code") {
		t.Errorf("a refusal gave %v", redirectQuery)
	}
	code := s.consent(new(access.PermissionsOf(""))).Get("code")
	for _, wrong := range [][]string{
		{"code_verifier", verifier + "!"}, {"code_verifier", ""}, {"redirect_uri", "http://127.0.0.1:1/cb"},
		{"resource", "https://other.test/mcp"}, {"client_id", s.register().clientID}, {"grant_type", "client_credentials"},
	} {
		s.requestToken(append(wrong, "code", code)...).expect(400)
	}
	s.send(code, "POST", "/mcp", ping).expect(401)
	tokens := s.requestToken("code", code).expect(200)
	s.send(tokens.field("refresh_token"), "POST", "/mcp", ping).expect(401)
	s.send(tokens.field("access_token"), "POST", "/mcp", callStatus).expect(200)
	if caller := s.lastRequest.Load().Caller; caller.Client != "b-My-Bot" || !caller.Policy.Approval {
		t.Errorf("the daemon got the caller %+v", caller)
	}
	s.requestToken("code", code).expect(400, "used before")
	s.send(tokens.field("access_token"), "POST", "/mcp", ping).expect(401)
}

func TestRefreshTokensRotate(t *testing.T) {
	s := newTestServer(t, publicBase).register()
	first := s.obtainTokens()
	second := s.refresh(first).expect(200)
	retried := s.refresh(first).expect(200)
	for _, tokens := range []reply{second, retried} {
		if tokens.field("refresh_token") == first.field("refresh_token") {
			t.Error("the refresh token was not replaced")
		}
		s.send(tokens.field("access_token"), "POST", "/mcp", ping).expect(200)
		s.refresh(tokens).expect(200)
	}
}

func TestTokenIsBoundToItsServer(t *testing.T) {
	s := newTestServer(t, publicBase).register()
	tokens := s.obtainTokens()
	for _, at := range []struct {
		publicBase string
		status     int
	}{{"https://mcp.test/other", 401}, {publicBase, 200}} {
		s.stop()
		s.start(at.publicBase)
		s.send(tokens.field("access_token"), "POST", "/mcp", ping).expect(at.status)
	}
}

func TestInvalidOAuthRequestIsNotRedirected(t *testing.T) {
	s := newTestServer(t, publicBase).register()
	for _, wrong := range [][]string{
		{"redirect_uri", "https://assistant.test/back"}, {"redirect_uri", "http://127.0.0.1:2/other"}, {"client_id", "unknown"},
		{"code_challenge_method", "plain"}, {"code_challenge", ""}, {"resource", "https://other.test"}, {"response_type", "token"},
	} {
		s.authorize(wrong...).expect(400)
	}
	s.authorize("redirect_uri", "http://127.0.0.1:2/cb").expect(200)
	for _, uri := range []string{
		"JavaScript:alert(1)", "http://assistant.test/", "https://a.test/#b", "https://good.test@bad.test/", "/back",
	} {
		s.send("", "POST", "/oauth/register", `{"redirect_uris":["`+uri+`"]}`).expect(400, "invalid_redirect_uri")
	}
}

func TestClientIdentifiedByMetadataDocument(t *testing.T) {
	s := oauthFlow{newTestServer(t, publicBase), "https://assistant.test/client.json"}
	document := `{"client_id":"` + s.clientID + `","client_name":"Helper","redirect_uris":["` + callback + `"]}`
	s.documents = map[string]string{s.clientID: document, "https://copy.test/client.json": document}
	s.authorize("client_id", "https://copy.test/client.json").expect(400, "invalid_client")
	s.refresh(s.obtainTokens()).expect(200)
}

func TestRateLimitsDoNotLockOutValidClients(t *testing.T) {
	s := newTestServer(t, publicBase).register()
	tokens := s.obtainTokens()
	page := s.authorize().expect(200).body
	code, waitURL := codeOnPage.FindStringSubmatch(page)[1], linkOnPage.FindStringSubmatch(page)[1]
	for name, try := range map[string]func() reply{
		"polling":                    func() reply { return s.send("", "GET", waitURL, "") },
		"polling an unknown request": func() reply { return s.send("", "GET", "/oauth/wait?request=guess", "") },
		"registering":                func() reply { return s.send("", "POST", "/oauth/register", "{}") },
		"authorizing":                func() reply { return s.authorize() },
		"guessing a code":            func() reply { return s.requestToken("code", "guess") },
	} {
		for n := 0; try().status != http.StatusTooManyRequests; n++ {
			if n == 2000 {
				t.Fatalf("%s has no limit", name)
			}
		}
	}
	if err := s.clientStore.AnswerRequest(t.Context(), code, &access.Permissions{}); err != nil {
		t.Fatal(err)
	}
	s.send("", "GET", waitURL, "").expect(302)
	s.refresh(tokens).expect(200)
	if s.lastRequest.Load() != nil {
		t.Error("a request reached the daemon")
	}
}

func TestChineseOAuthPagesContainNoEnglish(t *testing.T) {
	s := newTestServer(t, publicBase)
	id := s.send("", "POST", publicBase+"/oauth/register", `{"client_name":"助手","redirect_uris":["`+callback+`"]}`).
		expect(201).
		field("client_id")
	authorize := func(overrides ...string) string {
		return "/oauth/authorize?" + encodeWith(url.Values{
			"response_type": {"code"}, "client_id": {id},
			"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
		}, overrides)
	}
	for path, status := range map[string]int{
		authorize(): 200, "/oauth/wait?request=gone": 400, authorize("client_id", "unknown"): 400, authorize("code_challenge", ""): 400,
		authorize("resource", "https://other.test"): 400, authorize("redirect_uri", "https://other.test"): 400,
	} {
		page := s.send("", "GET", publicBase+path, "", "Accept-Language", "zh-CN,zh;q=0.9").expect(status).body
		if words := english.Words(page); len(words) > 0 {
			t.Errorf("%s has English: %q", path, words)
		}
	}
}

func TestTheResourceKeepsTheClientsTrailingSlash(t *testing.T) {
	s := newTestServer(t, publicBase)
	address := strings.Split(s.send("", "POST", publicBase+"/mcp/", ping).expect(401).header.Get("WWW-Authenticate"), `"`)[1]
	for _, at := range []string{address, "/.well-known/oauth-protected-resource/xhs/mcp/"} {
		s.send("", "GET", at, "").expect(200, `"resource":"`+publicBase+`/mcp/"`)
	}
}

func TestTokenCanBeRefreshedAtRootPath(t *testing.T) {
	s := newTestServer(t, publicBase).register()
	form := url.Values{
		"grant_type":    {"refresh_token"},
		"client_id":     {s.clientID},
		"refresh_token": {s.obtainTokens().field("refresh_token")},
	}
	s.send("", "POST", "/token", form.Encode(), "Content-Type", "application/x-www-form-urlencoded").expect(200, "access_token")
}

func TestCORSAllowsOnlyPublicOAuthRoutes(t *testing.T) {
	s := newTestServer(t, publicBase)
	for path, status := range map[string]int{
		"/.well-known/oauth-authorization-server/xhs": 204, publicBase + "/.well-known/oauth-protected-resource/mcp": 204,
		publicBase + "/oauth/register": 204, publicBase + "/oauth/token": 204,
		"/token": 204, publicBase + "/mcp": 403, publicBase + "/oauth/poll": 403,
	} {
		answer := s.send("", "OPTIONS", path, "", "Origin", "https://web.test", "Access-Control-Request-Method", "POST").expect(status)
		if allowed := answer.header.Get("Access-Control-Allow-Origin") == "*"; allowed != (status == 204) {
			t.Errorf("%s has the headers %v", path, answer.header)
		}
	}
	s.send("", "GET", "/.well-known/oauth-authorization-server", "", "Origin", "https://web.test").expect(200, "issuer")
}

func TestDocumentsAreNotAdvertisedAfterFetchFails(t *testing.T) {
	const id, advertised = "https://assistant.test/client.json", `"client_id_metadata_document_supported":true`
	s := oauthFlow{newTestServer(t, publicBase), id}
	s.documents = map[string]string{id: `{"client_id":"` + id + `","redirect_uris":["` + callback + `"]}`}
	s.authorize().expect(200)
	s.documents = nil
	s.authorize().expect(200) // The document is cached.
	s.send("", "GET", "/.well-known/oauth-authorization-server", "").expect(200, advertised)

	s.authorize("client_id", "https://blocked.test/client.json").expect(400, "XHS_PROXY")
	metadata := s.send("", "GET", "/.well-known/oauth-authorization-server", "").expect(200, "registration_endpoint").body
	if strings.Contains(metadata, advertised) {
		t.Error("documents are still advertised")
	}
}
