package oauth

import (
	"cmp"
	"net/http"
	"net/url"

	"golang.org/x/oauth2"

	"xhs-mcp/internal/base/access"
)

// token issues tokens. It rate-limits only failed exchanges, so that a stranger cannot keep a client from refreshing.
func (s *server) token(w http.ResponseWriter, r *http.Request) {
	tokens, err := s.exchange(r)
	if err != nil && !s.tokenFailures.Allow() {
		err = errBusy
	}
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusOK, struct {
		Access    string `json:"access_token"`
		Type      string `json:"token_type"`
		ExpiresIn int    `json:"expires_in"`
		Refresh   string `json:"refresh_token"`
	}{tokens.Access, "Bearer", int(access.AccessTokenLifetime.Seconds()), tokens.Refresh})
}

func (s *server) exchange(r *http.Request) (access.Tokens, error) {
	if r.ParseForm() != nil {
		return access.Tokens{}, oauthError{"invalid_request", "the body is not a form"}
	}
	form := r.PostForm
	basicAuthID, _, _ := r.BasicAuth()
	basicAuthID, _ = url.QueryUnescape(basicAuthID)
	clientID := cmp.Or(form.Get("client_id"), basicAuthID)
	checkGrant := func(g access.Grant) error {
		if !s.isOwnResource(form["resource"]) {
			return oauthError{"invalid_target", "the resource is not this server"}
		}
		if g.APIClient.OAuthClientID != clientID || g.Resource != s.PublicURL {
			return oauthError{"invalid_grant", "the grant was issued to another client, or for another server address"}
		}
		return nil
	}
	switch form.Get("grant_type") {
	case "refresh_token":
		return s.Clients.Refresh(r.Context(), form.Get("refresh_token"), checkGrant)
	case "authorization_code":
		return s.Clients.Redeem(r.Context(), form.Get("code"), func(g access.Grant) error {
			if oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")) != g.Challenge {
				return oauthError{"invalid_grant", "the verifier does not match the challenge"}
			}
			if uri := form.Get("redirect_uri"); uri != "" && uri != g.RedirectURI {
				return oauthError{"invalid_grant", "the redirect address is not that of the request"}
			}
			return checkGrant(g)
		})
	}
	return access.Tokens{}, oauthError{"unsupported_grant_type", "grant_type must be authorization_code or refresh_token"}
}
