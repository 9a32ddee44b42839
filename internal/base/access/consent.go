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

// The limits on what an unauthenticated client can start.
const (
	// maxClients is the number of unused client registrations that are kept. The oldest are deleted first.
	maxClients = 500
	// MaxRequests is how many requests may wait for consent.
	MaxRequests = 50
	// RequestLifetime is how long the user has to consent.
	RequestLifetime = 10 * time.Minute
)

// OAuthClient is the metadata that an OAuth client gives about itself.
type OAuthClient struct {
	ID           string   `json:"id"`
	Name         string   `json:"name"`
	RedirectURIs []string `json:"redirectUris"`
}

func (s *ClientStore) Register(ctx context.Context, c OAuthClient) (OAuthClient, error) {
	c.ID = newID()
	_, err := execute(ctx, s.db, "addClient", c.ID, database.JSON(c))
	if err == nil {
		_, err = execute(ctx, s.db, "dropClients", maxClients)
	}
	return c, err
}

func (s *ClientStore) FindOAuthClient(ctx context.Context, id string) (OAuthClient, bool, error) {
	return find[OAuthClient](ctx, s.db, "client", id)
}

// Request is an OAuth authorization request that waits for the user's consent.
type Request struct {
	// Code is shown to the user, who enters it to give consent.
	Code        string      `json:"code"`
	Client      OAuthClient `json:"client"`
	RedirectURI string      `json:"redirectUri"`
	State       string      `json:"state"`
	Challenge   string      `json:"challenge"`
	Resource    string      `json:"resource"`
}

// Destination returns where the answer will be redirected: a host, or an app's URL scheme.
func (r Request) Destination() string {
	to, _ := url.Parse(r.RedirectURI) // It was checked before it was stored.
	if to.Scheme != "https" && to.Scheme != "http" {
		return to.Scheme + ":"
	}
	return to.Hostname()
}

var ErrTooManyRequests = messages.Errorf("too many requests wait for consent")

// codeLetters excludes letters that look like digits, and vowels, so that a code cannot spell a word.
const codeLetters = "BCDFGHJKMNPQRTVW"

// AddRequest records a request, and returns it with its code. The secret is needed to retrieve the answer.
func (s *ClientStore) AddRequest(ctx context.Context, r Request) (_ Request, secret string, err error) {
	code := make([]byte, 9)
	rand.Read(code)
	for i := range code {
		code[i] = codeLetters[int(code[i])%len(codeLetters)]
	}
	code[4] = '-'
	r.Code, secret = string(code), rand.Text()
	if _, err := execute(ctx, s.db, "dropRequests", now()); err != nil {
		return r, "", err
	}
	expiry := time.Now().Add(RequestLifetime).Unix()
	added, err := execute(ctx, s.db, "addRequest", r.Code, xhs.Hash(secret), database.JSON(r), expiry, MaxRequests)
	if err == nil && !added {
		err = ErrTooManyRequests
	}
	return r, secret, err
}

// normalizeCode normalizes a typed code, which may be in either letter case, with or without its dash.
func normalizeCode(typed string) string {
	code := strings.ToUpper(strings.Join(strings.FieldsFunc(typed, func(r rune) bool { return !unicode.IsLetter(r) }), ""))
	return code[:min(4, len(code))] + "-" + code[min(4, len(code)):]
}

func errNoRequest(typed string) error {
	return xhs.Errorf(xhs.NotFound, "no client is waiting with the code %.20q", typed).Because(xhs.ReasonNoRequest).
		Then("Check it against the page that the client opened. A code lasts ten minutes; after that, connect again.")
}

func (s *ClientStore) PendingRequest(ctx context.Context, typed string) (Request, error) {
	r, found, err := find[Request](ctx, s.db, "openRequest", normalizeCode(typed), now())
	if err == nil && !found {
		err = errNoRequest(typed)
	}
	return r, err
}

// Answer records the user's consent with these permissions, or a refusal if they are nil.
func (s *ClientStore) Answer(ctx context.Context, typed string, permissions *Permissions) error {
	answered, err := execute(ctx, s.db, "answerRequest", database.JSON(permissions), normalizeCode(typed), now())
	if err == nil && !answered {
		err = errNoRequest(typed)
	}
	return err
}

// Outcome is the state of a [Request]. Terms are the permissions that the user granted, or nil.
type Outcome struct {
	Request  Request      `json:"request"`
	Answered bool         `json:"answered"`
	Terms    *Permissions `json:"terms"`
	// Code is the authorization code, if the user consented.
	Code string `json:"-"`
}

// CollectAnswer returns the state of the request with this secret. An answer is returned only once.
func (s *ClientStore) CollectAnswer(ctx context.Context, secret string) (o Outcome, found bool, err error) {
	// Anyone can poll, so the write lock is taken only once there is an answer.
	o, found, err = find[Outcome](ctx, s.db, "followRequest", xhs.Hash(secret), now())
	if !o.Answered {
		return o, found, err
	}
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) (err error) {
		o, found, err = find[Outcome](ctx, tx, "followRequest", xhs.Hash(secret), now())
		if !o.Answered {
			return err
		}
		_, err = execute(ctx, tx, "endRequest", xhs.Hash(secret))
		if err != nil || o.Terms == nil {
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
