package oauth

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/netguard"
)

const maxRedirectURIs = 10

// metadata is how a client describes itself, either when it registers or in a document on its own site (see [documentCache]).
type metadata struct {
	ID           string   `json:"client_id"`
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
}

func readMetadata(from io.Reader) (access.OAuthClient, error) {
	var m metadata
	if err := json.NewDecoder(io.LimitReader(from, maxBodyBytes)).Decode(&m); err != nil {
		reason := fmt.Sprintf("the metadata must be a JSON object of at most %d KiB", maxBodyBytes>>10)
		return access.OAuthClient{}, oauthError{"invalid_client_metadata", reason}
	}
	hasInvalid := slices.ContainsFunc(m.RedirectURIs, func(uri string) bool { return !isAllowedURI(uri) })
	if n := len(m.RedirectURIs); n == 0 || n > maxRedirectURIs || hasInvalid {
		reason := fmt.Sprintf("give 1 to %d redirect_uris: https, http on loopback, or an app's own scheme", maxRedirectURIs)
		return access.OAuthClient{}, oauthError{"invalid_redirect_uri", reason}
	}
	// The name is shown to the user, so remove line breaks and control characters that could fake other text.
	name := strings.Join(strings.FieldsFunc(m.Name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
	return access.OAuthClient{ID: m.ID, Name: fmt.Sprintf("%.60s", name), RedirectURIs: m.RedirectURIs}, nil
}

// browserSchemes are the URL schemes that a browser handles itself instead of opening an app.
var browserSchemes = strings.Fields("javascript vbscript data blob file about filesystem view-source ftp ws wss")

func isAllowedURI(uri string) bool {
	u, err := url.Parse(uri)
	hasBadCharacter := strings.ContainsFunc(uri, func(r rune) bool { return r <= ' ' || r > '~' || r == '#' || r == '\\' })
	switch {
	case err != nil || u.Scheme == "" || u.User != nil || hasBadCharacter:
		return false
	case u.Scheme == "http":
		return netguard.IsLoopback(u.Hostname())
	case u.Scheme == "https":
		return u.Hostname() != ""
	}
	return !slices.Contains(browserSchemes, u.Scheme)
}

// hasRedirectURI reports whether the client registered this URI. On loopback the port may differ, since an app uses any free port.
func hasRedirectURI(c access.OAuthClient, uri string) bool {
	portless := func(uri string) string {
		if u, err := url.Parse(uri); err == nil && u.Scheme == "http" && netguard.IsLoopback(u.Hostname()) {
			u.Host = u.Hostname()
			return u.String()
		}
		return uri
	}
	matches := func(registered string) bool { return portless(registered) == portless(uri) }
	return isAllowedURI(uri) && slices.ContainsFunc(c.RedirectURIs, matches)
}

// register handles dynamic client registration. It never issues a client secret, since PKCE protects the exchange instead.
func (s *server) register(w http.ResponseWriter, r *http.Request) {
	client, err := readMetadata(r.Body)
	if !s.registrations.Allow() {
		err = errBusy
	}
	if err == nil {
		client, err = s.Clients.RegisterOAuthClient(r.Context(), client)
	}
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusCreated, &oauthex.ClientRegistrationResponse{
		ClientID: client.ID, ClientIDIssuedAt: time.Now(),
		ClientRegistrationMetadata: oauthex.ClientRegistrationMetadata{
			ClientName: client.Name, RedirectURIs: client.RedirectURIs, TokenEndpointAuthMethod: "none",
			GrantTypes: grantTypes, ResponseTypes: []string{"code"},
		},
	})
}

// findClient returns the client with this id. The id either comes from [server.register] or is the URL of the client's metadata.
func (s *server) findClient(ctx context.Context, id string) (access.OAuthClient, error) {
	if strings.HasPrefix(id, "https://") {
		return s.documents.get(ctx, id)
	}
	client, found, err := s.Clients.FindOAuthClient(ctx, id)
	if !found && err == nil {
		err = errUnregistered
	}
	return client, err
}
