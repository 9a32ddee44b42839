package oauth

import (
	"crypto/rand"
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"sync"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

//go:embed consent.html
var consentPage string

var consentTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Parse(consentPage))
})

// maxQueryBytes leaves plenty of room for a client's state parameter.
const maxQueryBytes = 8 << 10

// pkceChallengePattern matches a SHA-256 hash in base64url.
var pkceChallengePattern = xhs.LazyRegexp(`^[\w-]{43}$`)

var (
	errWrongRedirect = oauthError{"invalid_request", "the redirect address is not one that the client named"}
	errExpired       = oauthError{"invalid_request", "this request has expired, or has been answered"}
	errUnregistered  = oauthError{"invalid_client", "the client is not registered; remove the connector and add it again"}
	errNoMetadata    = oauthError{"invalid_client", "the metadata at the client_id URL could not be fetched, or has another client_id"}
)

// explanation describes the error for the user, whereas e.Reason is written for the client's developer.
func (e oauthError) explanation() messages.Text {
	switch {
	case e == errBusy:
		return messages.New("There are too many requests. Try again in a minute.")
	case e == errExpired:
		return messages.New("This request has expired, or has been answered. Connect again from your assistant.")
	case e == errUnregistered:
		return messages.New("This server does not know the client. Remove the connector in your assistant, and add it again.")
	case e == errNoMetadata:
		return messages.New("This server could not fetch the client's description from the client's site. From mainland China, that may " +
			"need XHS_PROXY. Or remove the connector and add it again straight away. " +
			"If that site is blocked, your assistant will then connect without it.")
	case e == errWrongRedirect:
		return messages.New("The client has not registered its redirect address. Remove the connector, and add it again.")
	case e.Code == "invalid_target":
		return messages.New("The client asks for another server. Check the address that you gave it.")
	case e.Code == "server_error":
		return messages.New("The server could not record the request. Try again.")
	}
	return messages.New("The client sent a request that this server does not accept. Update the client, or give it a fixed token.")
}

// authorize records an authorization request and shows the consent page. For an invalid request it shows an error page,
// because redirecting to the client with the error would let anyone use this server to send a browser to any address.
func (s *server) authorize(w http.ResponseWriter, r *http.Request) {
	request, err := s.readRequest(r)
	var secret string
	if err == nil {
		request, secret, err = s.Clients.AddRequest(r.Context(), request)
	}
	s.showPage(w, r, request, secret, err)
}

func (s *server) readRequest(r *http.Request) (request access.Request, err error) {
	q := r.URL.Query()
	switch {
	case !s.consentRequests.Allow():
		return request, errBusy
	case len(r.URL.RawQuery) > maxQueryBytes:
		return request, oauthError{"invalid_request", "the request is too long"}
	case q.Get("response_type") != "code":
		return request, oauthError{"unsupported_response_type", "response_type must be code"}
	case q.Get("code_challenge_method") != "S256" || !pkceChallengePattern().MatchString(q.Get("code_challenge")):
		return request, oauthError{"invalid_request", "PKCE with S256 is required"}
	case !s.isOwnResource(q["resource"]):
		return request, oauthError{"invalid_target", "the resource is not this server"}
	}
	request = access.Request{
		RedirectURI: q.Get("redirect_uri"), State: q.Get("state"), Challenge: q.Get("code_challenge"), Resource: s.PublicURL,
	}
	request.Client, err = s.findClient(r.Context(), q.Get("client_id"))
	if err != nil {
		return request, err
	}
	if request.RedirectURI == "" && len(request.Client.RedirectURIs) == 1 {
		request.RedirectURI = request.Client.RedirectURIs[0]
	}
	if !hasRedirectURI(request.Client, request.RedirectURI) {
		return request, errWrongRedirect
	}
	return request, nil
}

// poll is called repeatedly by the consent page's script. It answers 204 while the user has not decided.
// On a 200, the script loads [server.wait], which delivers the decision.
func (s *server) poll(w http.ResponseWriter, r *http.Request) {
	outcome, found, err := s.Clients.PeekAnswer(r.Context(), r.URL.Query().Get("request"))
	switch {
	case err != nil:
		writeError(w, err)
	case outcome.Answered: // The default status, 200, tells the script to continue.
	case !s.allowsPoll(found):
		writeError(w, errBusy)
	case found: // The user has not decided yet.
		w.WriteHeader(http.StatusNoContent)
	default: // An unknown request gets 200, so that the page goes on to say that it has expired.
	}
}

// allowsPoll applies the rate limit for polls. Unknown requests have a separate limit, so that guesses do not slow down real requests.
func (s *server) allowsPoll(isKnownRequest bool) bool {
	if isKnownRequest {
		return s.polls.Allow()
	}
	return s.unknownPolls.Allow()
}

// wait shows the consent page again while the user has not decided. After that, it redirects the browser to the client.
// Delivering a decision is never rate-limited, so that a stranger cannot keep a client from connecting.
func (s *server) wait(w http.ResponseWriter, r *http.Request) {
	secret := r.URL.Query().Get("request")
	outcome, found, err := s.Clients.CollectAnswer(r.Context(), secret)
	switch {
	case err != nil, outcome.Answered: // Neither is rate-limited. Both are handled below.
	case !s.allowsPoll(found):
		err = errBusy
		if found {
			w.Header().Set("Refresh", "3") // The request is still valid, so its page must keep reloading.
		}
	case !found:
		err = errExpired
	}
	if err != nil || !outcome.Answered {
		s.showPage(w, r, outcome.Request, secret, err)
		return
	}
	redirect, _ := url.Parse(outcome.Request.RedirectURI) // The URI was checked before it was stored.
	q := redirect.Query()
	q.Set("iss", s.PublicURL)
	if outcome.AuthorizationCode == "" {
		q.Set("error", "access_denied")
	} else {
		q.Set("code", outcome.AuthorizationCode)
	}
	if state := outcome.Request.State; state != "" {
		q.Set("state", state)
	}
	redirect.RawQuery = q.Encode()
	http.Redirect(w, r, redirect.String(), http.StatusFound)
}

// showPage shows the consent page, or an error page if err is set. secret identifies the request in the page's URLs.
func (s *server) showPage(w http.ResponseWriter, r *http.Request, request access.Request, secret string, err error) {
	page := struct {
		access.Request
		Languages                  []messages.Language
		Command, Next, Poll, Nonce string // Next and Poll are the URLs of [server.wait] and [server.poll].
		Refusal                    *oauthError
		Explanation                messages.Text
	}{
		Request: request, Command: s.Audience.Command(messages.Grant.WithPositional(request.Code)),
		Next: s.PublicURL + "/oauth/wait?request=" + url.QueryEscape(secret), Poll: "poll?request=" + url.QueryEscape(secret),
		Languages: messages.LanguagesFor(r.Header.Get("Accept-Language")), Nonce: rand.Text(),
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy",
		"default-src 'none'; script-src 'nonce-"+page.Nonce+"'; connect-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "no-referrer")
	if err != nil {
		refused, status := toOAuthError(err)
		page.Refusal, page.Explanation = &refused, refused.explanation()
		w.WriteHeader(status)
	}
	_ = consentTemplate().Execute(w, page) // It fails only if the browser has disconnected.
}
