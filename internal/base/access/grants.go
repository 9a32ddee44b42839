package access

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// secretKind is one kind of OAuth secret: an authorization code, an access token or a refresh token.
type secretKind struct {
	name     string
	lifetime time.Duration
	// grace is how long a secret of this kind can be reused after its first use.
	grace time.Duration
}

// AccessTokenLifetime is how long an OAuth access token is valid.
const AccessTokenLifetime = time.Hour

// refreshGrace is how long a refresh token stays valid after its first use. Honest clients reuse a token
// when a response was lost, or when several of their calls notice the expired access token at once.
const refreshGrace = 5 * time.Minute

var (
	codeKind         = secretKind{name: "code", lifetime: 5 * time.Minute}
	accessTokenKind  = secretKind{name: "token", lifetime: AccessTokenLifetime}
	refreshTokenKind = secretKind{name: "refresh", lifetime: 90 * 24 * time.Hour, grace: refreshGrace}
)

// Grant describes what an OAuth authorization code or token authorizes: an API client's access to the server whose URL is Resource.
type Grant struct {
	APIClient APIClient `json:"access"`
	Resource  string    `json:"resource"`
	// RedirectURI and Challenge come from the authorization request for which an authorization code was issued.
	RedirectURI string `json:"redirectUri,omitempty"`
	Challenge   string `json:"challenge,omitempty"`
	// FirstUsedAt is the Unix time of the secret's first use, or zero.
	FirstUsedAt int64 `json:"spentAt,omitempty"`
}

type Tokens struct{ Access, Refresh string }

var (
	ErrUnknownSecret = errors.New("it is unknown, has expired or was revoked")
	ErrReusedSecret  = errors.New("it was used before, so the access has been revoked")
)

// issueSecret creates a secret for a grant, and stores its hash.
func issueSecret(ctx context.Context, tx *sql.Tx, k secretKind, g Grant) (string, error) {
	secret := newSecret()
	_, err := execute(ctx, tx, "addSecret", xhs.SHA256(secret), k.name, g.APIClient.ID, database.JSON(g), time.Now().Add(k.lifetime).Unix())
	return secret, err
}

// Redeem exchanges an authorization code for tokens, and creates the API client. It fails if check rejects the code's grant.
func (s *ClientStore) Redeem(ctx context.Context, code string, check func(Grant) error) (Tokens, error) {
	return s.exchange(ctx, codeKind, code, check)
}

func (s *ClientStore) Refresh(ctx context.Context, token string, check func(Grant) error) (Tokens, error) {
	return s.exchange(ctx, refreshTokenKind, token, check)
}

// exchange trades an authorization code or a refresh token for new tokens. Reuse after the grace period means that the secret
// was stolen. Either the first or the second use may be the thief's, so the API client is then revoked.
func (s *ClientStore) exchange(ctx context.Context, k secretKind, secret string, check func(Grant) error) (t Tokens, err error) {
	var revokedID string
	err = s.db.transact(ctx, func(tx *sql.Tx) error {
		g, found, err := queryJSON[Grant](ctx, tx, "secretByHash", xhs.SHA256(secret), k.name, nowUnix())
		if !found {
			return cmp.Or(err, ErrUnknownSecret)
		}
		if err := check(g); err != nil {
			return err
		}
		isReusedAfterGrace := g.FirstUsedAt != 0 && (k.grace == 0 || time.Since(time.Unix(g.FirstUsedAt, 0)) > k.grace)
		if isReusedAfterGrace {
			// Returning an error here would roll back the revocation, so ErrReusedSecret is returned after the commit.
			revokedID = g.APIClient.ID
			_, err = execute(ctx, tx, "revokeAPIClient", g.APIClient.ID)
			return err
		}
		_, err = execute(ctx, tx, "markSecretUsed", nowUnix(), xhs.SHA256(secret))
		if err == nil && k == codeKind {
			err = addWithUniqueName(ctx, tx, g.APIClient)
		}
		tokenGrant := Grant{APIClient: APIClient{ID: g.APIClient.ID, OAuthClientID: g.APIClient.OAuthClientID}, Resource: g.Resource}
		if err == nil {
			t.Access, err = issueSecret(ctx, tx, accessTokenKind, tokenGrant)
		}
		if err == nil {
			t.Refresh, err = issueSecret(ctx, tx, refreshTokenKind, tokenGrant)
		}
		if err == nil {
			_, err = execute(ctx, tx, "pruneSecrets", nowUnix(), g.APIClient.ID)
		}
		return err
	})
	if err == nil && revokedID != "" {
		s.removeFiles(revokedID)
		return t, ErrReusedSecret
	}
	return t, err
}

// addWithUniqueName adds the API client that the user consented to. It makes the client's name unique and easy to type.
func addWithUniqueName(ctx context.Context, tx *sql.Tx, a APIClient) error {
	words := strings.FieldsFunc(fmt.Sprintf("%.30s", a.Name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	name := cmp.Or(strings.Join(words, "-"), "client")
	a.Name, a.CreatedAt = name, time.Now().Truncate(time.Second)
	for n := 2; ; n++ {
		added, err := execute(ctx, tx, "addAPIClient", a.ID, a.Name, database.JSON(a))
		if added || err != nil {
			return err
		}
		a.Name = fmt.Sprint(name, "-", n)
	}
}
