package access

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"strings"
	"time"
	"unicode"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// The limits on what a stranger can start.
const (
	// maxClients is how many registrations are kept besides those in use. The oldest go.
	maxClients = 500
	// MaxRequests is how many requests may wait for consent.
	MaxRequests = 50
	// RequestLifetime is how long the user has to consent.
	RequestLifetime = 10 * time.Minute
)

// OAuthClient is what an OAuth client says of itself.
type OAuthClient struct {
	ID           string   `json:"id"`
	Name         string   `json:"name"`
	RedirectURIs []string `json:"redirectUris"`
}

// Register gives a client an id.
func (b *ClientStore) Register(ctx context.Context, c OAuthClient) (OAuthClient, error) {
	c.ID = newID()
	_, err := change(ctx, b.db, "addClient", c.ID, database.JSON(c))
	if err == nil {
		_, err = change(ctx, b.db, "dropClients", maxClients)
	}
	return c, err
}

// FindOAuthClient returns a client that has registered.
func (b *ClientStore) FindOAuthClient(ctx context.Context, id string) (OAuthClient, bool, error) {
	return find[OAuthClient](ctx, b.db, "client", id)
}

// Request is a client's request for access.
type Request struct {
	// Code is what the user is shown, and gives back to consent.
	Code        string      `json:"code"`
	Client      OAuthClient `json:"client"`
	RedirectURI string      `json:"redirectUri"`
	State       string      `json:"state"`
	Challenge   string      `json:"challenge"`
	Resource    string      `json:"resource"`
}

// Destination is where the answer will go: a host, or the scheme of an app.
func (r Request) Destination() string {
	to, _ := url.Parse(r.RedirectURI) // It was checked before it was stored.
	if to.Scheme != "https" && to.Scheme != "http" {
		return to.Scheme + ":"
	}
	return to.Hostname()
}

// ErrTooManyRequests says that there is no room for another until some expire.
var ErrTooManyRequests = messages.Errorf("too many requests wait for consent")

// codeLetters has none that looks like a digit, and no vowel to spell a word with.
const codeLetters = "BCDFGHJKMNPQRTVW"

// AddRequest records a request, and returns it with its code. Only the secret leads to the answer.
func (b *ClientStore) AddRequest(ctx context.Context, r Request) (_ Request, secret string, err error) {
	code := make([]byte, 9)
	rand.Read(code)
	for i := range code {
		code[i] = codeLetters[int(code[i])%len(codeLetters)]
	}
	code[4] = '-'
	r.Code, secret = string(code), rand.Text()
	if _, err := change(ctx, b.db, "dropRequests", now()); err != nil {
		return r, "", err
	}
	expiry := time.Now().Add(RequestLifetime).Unix()
	added, err := change(ctx, b.db, "addRequest", r.Code, xhs.Hash(secret), database.JSON(r), expiry, MaxRequests)
	if err == nil && !added {
		err = ErrTooManyRequests
	}
	return r, secret, err
}

// codeOf reads a code in any case, with or without its dash.
func codeOf(typed string) string {
	code := strings.ToUpper(strings.Join(strings.FieldsFunc(typed, func(r rune) bool { return !unicode.IsLetter(r) }), ""))
	return code[:min(4, len(code))] + "-" + code[min(4, len(code)):]
}

func errNoRequest(typed string) error {
	return xhs.Errorf(xhs.NotFound, "no client is waiting with the code %.20q", typed).Because(xhs.ReasonNoRequest).
		Then("Check it against the page that the client opened. A code lasts ten minutes; after that, connect again.")
}

// PendingRequest returns the request with the code that the user typed.
func (b *ClientStore) PendingRequest(ctx context.Context, typed string) (Request, error) {
	r, found, err := find[Request](ctx, b.db, "openRequest", codeOf(typed), now())
	if err == nil && !found {
		err = errNoRequest(typed)
	}
	return r, err
}

// Answer records the user's consent on these terms or, without any, their refusal.
func (b *ClientStore) Answer(ctx context.Context, typed string, terms *Permissions) error {
	answered, err := change(ctx, b.db, "answerRequest", database.JSON(terms), codeOf(typed), now())
	if err == nil && !answered {
		err = errNoRequest(typed)
	}
	return err
}

// Outcome is where a request stands.
type Outcome struct {
	Request  Request      `json:"request"`
	Answered bool         `json:"answered"`
	Terms    *Permissions `json:"terms"`
	// Code is the authorization code, if the user consented.
	Code string `json:"-"`
}

// Watch returns where the request with this secret stands. An answer is given only once.
func (b *ClientStore) Watch(ctx context.Context, secret string) (o Outcome, found bool, err error) {
	// Anyone can poll, so the write lock is taken only once there is an answer.
	o, found, err = find[Outcome](ctx, b.db, "followRequest", xhs.Hash(secret), now())
	if !o.Answered {
		return o, found, err
	}
	err = database.Transact(ctx, b.db, func(tx *sql.Tx) (err error) {
		o, found, err = find[Outcome](ctx, tx, "followRequest", xhs.Hash(secret), now())
		if !o.Answered {
			return err
		}
		if _, err = change(ctx, tx, "endRequest", xhs.Hash(secret)); err != nil || o.Terms == nil {
			return err
		}
		r := o.Request
		o.Code, err = issue(ctx, tx, codeKind, Grant{
			Access:   APIClient{ID: newID(), Name: r.Client.Name, Permissions: *o.Terms, ClientID: r.Client.ID, Host: r.Destination()},
			Resource: r.Resource, RedirectURI: r.RedirectURI, Challenge: r.Challenge,
		})
		return err
	})
	return o, found, err
}
