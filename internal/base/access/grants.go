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

const TokenLifetime = time.Hour

// refreshGrace tolerates a lost reply, and clients that refresh once for every call that failed with an expired token.
const refreshGrace = 5 * time.Minute

var (
	codeKind    = secretKind{name: "code", lifetime: 5 * time.Minute}
	tokenKind   = secretKind{name: "token", lifetime: TokenLifetime}
	refreshKind = secretKind{name: "refresh", lifetime: 90 * 24 * time.Hour, grace: refreshGrace}
)

// Grant describes what an OAuth code or token authorizes.
type Grant struct {
	Access   APIClient `json:"access"`
	Resource string    `json:"resource"`
	// RedirectURI and Challenge come from the authorization request for which a code was issued.
	RedirectURI string `json:"redirectUri,omitempty"`
	Challenge   string `json:"challenge,omitempty"`
	// SpentAt is the Unix time of the secret's first use, or zero.
	SpentAt int64 `json:"spentAt,omitempty"`
}

type Tokens struct{ Access, Refresh string }

var (
	ErrUnknown = errors.New("it is unknown, has expired or was revoked")
	ErrReused  = errors.New("it was used before, so the access has been revoked")
)

func issue(ctx context.Context, tx *sql.Tx, k secretKind, g Grant) (string, error) {
	secret := newSecret()
	_, err := execute(ctx, tx, "addSecret", xhs.Hash(secret), k.name, g.Access.ID, database.JSON(g), time.Now().Add(k.lifetime).Unix())
	return secret, err
}

// Redeem exchanges an authorization code for tokens if check passes, and creates the API client.
func (s *ClientStore) Redeem(ctx context.Context, code string, check func(Grant) error) (Tokens, error) {
	return s.exchange(ctx, codeKind, code, check)
}

func (s *ClientStore) Refresh(ctx context.Context, token string, check func(Grant) error) (Tokens, error) {
	return s.exchange(ctx, refreshKind, token, check)
}

// exchange trades a code or a refresh token for new tokens. Reuse after the grace period means that the secret was stolen.
// Since either holder may be the thief, the client is then revoked.
func (s *ClientStore) exchange(ctx context.Context, k secretKind, secret string, check func(Grant) error) (t Tokens, err error) {
	var refusal error
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		g, found, err := find[Grant](ctx, tx, "secret", xhs.Hash(secret), k.name, now())
		if !found {
			return cmp.Or(err, ErrUnknown)
		}
		if err := check(g); err != nil {
			return err
		}
		if g.SpentAt != 0 && (k.grace == 0 || time.Since(time.Unix(g.SpentAt, 0)) > k.grace) {
			refusal = ErrReused
			_, err = execute(ctx, tx, "revoke", g.Access.ID)
			return err
		}
		_, err = execute(ctx, tx, "spend", now(), xhs.Hash(secret))
		if err == nil && k == codeKind {
			err = addOAuthClient(ctx, tx, g.Access)
		}
		g = Grant{Access: APIClient{ID: g.Access.ID, ClientID: g.Access.ClientID}, Resource: g.Resource}
		if err == nil {
			t.Access, err = issue(ctx, tx, tokenKind, g)
		}
		if err == nil {
			t.Refresh, err = issue(ctx, tx, refreshKind, g)
		}
		if err == nil {
			_, err = execute(ctx, tx, "dropSecrets", now(), g.Access.ID)
		}
		return err
	})
	return t, cmp.Or(err, refusal)
}

// addOAuthClient adds an OAuth client under a unique name that is easy to type.
func addOAuthClient(ctx context.Context, tx *sql.Tx, a APIClient) error {
	words := strings.FieldsFunc(fmt.Sprintf("%.30s", a.Name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	name := cmp.Or(strings.Join(words, "-"), "client")
	a.Name, a.CreatedAt = name, time.Now().Truncate(time.Second)
	for n := 2; ; n++ {
		added, err := execute(ctx, tx, "addAccess", a.ID, a.Name, database.JSON(a))
		if added || err != nil {
			return err
		}
		a.Name = fmt.Sprint(name, "-", n)
	}
}
