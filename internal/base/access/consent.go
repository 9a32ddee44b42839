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

// The limits on the registrations and requests that an unauthenticated client can make.
const (
	// maxUnusedOAuthClients is how many of the newest registrations are kept. An older registration is kept only while it is in use.
	maxUnusedOAuthClients = 500
	// MaxRequests is how many requests may wait for consent.
	MaxRequests = 50
	// requestLifetime is how long the user has to consent.
	requestLifetime = 10 * time.Minute
)

// OAuthClient is the metadata that an OAuth client gives about itself.
type OAuthClient struct {
	ID           string   `json:"id"`
	Name         string   `json:"name"`
	RedirectURIs []string `json:"redirectUris"`
}

func (s *ClientStore) RegisterOAuthClient(ctx context.Context, c OAuthClient) (OAuthClient, error) {
	c.ID = newID()
	_, err := execute(ctx, s.db, "addOAuthClient", c.ID, database.JSON(c))
	if err == nil {
		_, err = execute(ctx, s.db, "pruneUnusedOAuthClients", maxUnusedOAuthClients)
	}
	return c, err
}

func (s *ClientStore) FindOAuthClient(ctx context.Context, id string) (OAuthClient, bool, error) {
	return queryJSON[OAuthClient](ctx, s.db, "oauthClientByID", id)
}

// Request is an OAuth authorization request that waits for the user's consent.
type Request struct {
	// Code is the user code: eight letters in two groups, such as BCDF-GHJK. The user enters it to give consent.
	Code        string      `json:"code"`
	Client      OAuthClient `json:"client"`
	RedirectURI string      `json:"redirectUri"`
	State       string      `json:"state"`
	// Challenge is the client's PKCE code challenge.
	Challenge string `json:"challenge"`
	// Resource is the URL of the server that the client wants to use.
	Resource string `json:"resource"`
}

// Destination returns where the user's browser is redirected once the user has answered: a host, or an app's URL scheme.
func (r Request) Destination() string {
	to, _ := url.Parse(r.RedirectURI) // It was checked before it was stored.
	if to.Scheme != "https" && to.Scheme != "http" {
		return to.Scheme + ":"
	}
	return to.Hostname()
}

var ErrTooManyRequests = messages.Errorf("too many requests are waiting for consent")

// userCodeLetters has no vowels, so that a code cannot spell a word. It also has no letters that look like digits.
const userCodeLetters = "BCDFGHJKMNPQRTVW"

// userCodeGroupLength is the number of letters on each side of a user code's dash.
const userCodeGroupLength = 4

func newUserCode() string {
	code := make([]byte, 2*userCodeGroupLength+len("-"))
	rand.Read(code)
	for i := range code {
		code[i] = userCodeLetters[int(code[i])%len(userCodeLetters)]
	}
	code[userCodeGroupLength] = '-'
	return string(code)
}

// AddRequest records a request, and returns it with its user code. The secret identifies the request to [ClientStore.CollectAnswer].
func (s *ClientStore) AddRequest(ctx context.Context, r Request) (_ Request, secret string, err error) {
	r.Code = newUserCode()
	secret = rand.Text()
	if _, err := execute(ctx, s.db, "deleteExpiredRequests", nowUnix()); err != nil {
		return r, "", err
	}
	expiry := time.Now().Add(requestLifetime).Unix()
	added, err := execute(ctx, s.db, "addRequest", r.Code, xhs.SHA256(secret), database.JSON(r), expiry, MaxRequests)
	if err == nil && !added {
		err = ErrTooManyRequests
	}
	return r, secret, err
}

// normalizeUserCode returns a user code in its stored form. The user may type it in either letter case, with or without its dash.
func normalizeUserCode(typedCode string) string {
	code := strings.ToUpper(strings.Join(strings.FieldsFunc(typedCode, func(r rune) bool { return !unicode.IsLetter(r) }), ""))
	dashAt := min(userCodeGroupLength, len(code))
	return code[:dashAt] + "-" + code[dashAt:]
}

func errNoRequest(typedCode string) error {
	return xhs.Errorf(xhs.NotFound, "no client is waiting with the code %.20q", typedCode).Because(xhs.ReasonNoRequest).
		Then("Compare the code with the one on the page that the client opened. A code is valid for ten minutes; " +
			"after that, connect the client again.")
}

func (s *ClientStore) PendingRequest(ctx context.Context, typedCode string) (Request, error) {
	r, found, err := queryJSON[Request](ctx, s.db, "pendingRequestByUserCode", normalizeUserCode(typedCode), nowUnix())
	if err == nil && !found {
		err = errNoRequest(typedCode)
	}
	return r, err
}

// AnswerRequest records the user's consent to the request with this user code. If permissions is nil, it records a refusal instead.
func (s *ClientStore) AnswerRequest(ctx context.Context, typedCode string, permissions *Permissions) error {
	answered, err := execute(ctx, s.db, "answerRequest", database.JSON(permissions), normalizeUserCode(typedCode), nowUnix())
	if err == nil && !answered {
		err = errNoRequest(typedCode)
	}
	return err
}

// Outcome is the state of a [Request].
type Outcome struct {
	Request  Request `json:"request"`
	Answered bool    `json:"answered"`
	// GrantedPermissions holds the permissions that the user granted. It is nil if the user refused or has not answered.
	GrantedPermissions *Permissions `json:"terms"`
	// AuthorizationCode is the OAuth authorization code, which the client exchanges for tokens. It is set if the user consented.
	AuthorizationCode string `json:"-"`
}

// PeekAnswer returns the state of the request with this secret.
func (s *ClientStore) PeekAnswer(ctx context.Context, secret string) (o Outcome, found bool, err error) {
	return queryJSON[Outcome](ctx, s.db, "requestOutcome", xhs.SHA256(secret), nowUnix())
}

// CollectAnswer is like [ClientStore.PeekAnswer]. But once the user has answered, it deletes the request and issues the authorization code.
func (s *ClientStore) CollectAnswer(ctx context.Context, secret string) (o Outcome, found bool, err error) {
	// Anyone can poll, so first read without the database's write lock. If there is an answer, read it again under that lock.
	o, found, err = s.PeekAnswer(ctx, secret)
	if !o.Answered {
		return o, found, err
	}
	err = s.db.transact(ctx, func(tx *sql.Tx) (err error) {
		o, found, err = queryJSON[Outcome](ctx, tx, "requestOutcome", xhs.SHA256(secret), nowUnix())
		if !o.Answered {
			return err
		}
		_, err = execute(ctx, tx, "deleteRequest", xhs.SHA256(secret))
		if err != nil || o.GrantedPermissions == nil {
			return err
		}
		r := o.Request
		o.AuthorizationCode, err = issueSecret(ctx, tx, codeKind, Grant{
			APIClient: APIClient{
				ID:            newID(),
				Name:          r.Client.Name,
				Permissions:   *o.GrantedPermissions,
				OAuthClientID: r.Client.ID,
				Host:          r.Destination(),
			},
			Resource:    r.Resource,
			RedirectURI: r.RedirectURI,
			Challenge:   r.Challenge,
		})
		return err
	})
	return o, found, err
}
