// Package access stores the API clients that may use an account over HTTP: their permissions, tokens, consents and sessions.
//
// The database is separate from the daemon's. Servers, commands and the console open it directly, so that an
// unauthenticated request starts no daemon.
package access

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"os"
	"strings"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

//go:embed migrations queries
var files embed.FS

var query = database.Queries(files)

// Permissions are what the user allows one client to do. They can only restrict the server's own permissions further.
type Permissions struct {
	ReadOnly bool `json:"readOnly"`
	// Approval makes each write to the site, such as a post or a comment, wait for the user's approval.
	Approval bool `json:"approval"`
	// Toolsets lists the allowed toolsets; empty means all.
	Toolsets []string `json:"tools,omitempty"`
	// MediaDirs lists the only folders that the client may read.
	MediaDirs []string `json:"mediaDirs,omitempty"`
}

// Levels are the permission levels that the user can choose, the default first.
var Levels = []string{"approval", "read-only", "full"}

func (p Permissions) Level() string {
	switch {
	case p.ReadOnly:
		return "read-only"
	case p.Approval:
		return "approval"
	}
	return "full"
}

// PermissionsOf returns a level's permissions. An unknown level means approval.
func PermissionsOf(level string) Permissions {
	return Permissions{ReadOnly: level == "read-only", Approval: level != "read-only" && level != "full"}
}

// APIClient is a named HTTP client with its own permissions and tokens. The table "accesses" has one row for each.
type APIClient struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Permissions
	// OAuthClientID and Host are set only if the API client was added through OAuth.
	// Host, such as claude.ai, is where the user's browser was sent after consenting.
	OAuthClientID string    `json:"clientId,omitempty"`
	Host          string    `json:"host,omitempty"`
	CreatedAt     time.Time `json:"createdAt"`
	UsedAt        time.Time `json:"usedAt,omitzero"`
}

// Policy returns the client's restrictions, which add to the server's. It allows private URLs, leaving that decision to the server.
func (a APIClient) Policy() config.Policy {
	return config.Policy{
		ClientID: a.ID, ReadOnly: a.ReadOnly, Approval: a.Approval, MediaRestricted: true, MediaDirs: a.MediaDirs, AllowPrivateURLs: true,
	}
}

// ClientStore is an account's database of API clients. It is safe for concurrent use, by several processes too.
type ClientStore struct {
	db    *databaseFile
	paths config.Paths
}

// NewClientStore returns a store that opens its file at first use. The account's folder must exist by then.
func NewClientStore(paths config.Paths) *ClientStore {
	return &ClientStore{db: &databaseFile{path: paths.ClientDatabaseFile()}, paths: paths}
}

// Open is like [NewClientStore], but creates the account's folder and opens the file at once.
func Open(ctx context.Context, c *config.Config) (*ClientStore, error) {
	if err := c.CreateAccountDir(); err != nil {
		return nil, err
	}
	s := NewClientStore(c.Paths)
	_, err := s.db.connect(ctx)
	return s, err
}

func (s *ClientStore) Close() error { return s.db.Close() }

// TokenPrefix begins every API client token, so that a server can recognise a revoked token and reject it,
// instead of treating the request as if it had no token.
const TokenPrefix = "xhs_"

func newSecret() string { return TokenPrefix + rand.Text() + rand.Text() }

func nowUnix() int64 { return time.Now().Unix() }

var namePattern = xhs.LazyRegexp(`^[\pL\pN][\pL\pN_.-]{0,39}$`)

// Add creates an API client, and returns its token, which cannot be retrieved later.
func (s *ClientStore) Add(ctx context.Context, name string, permissions Permissions) (a APIClient, token string, err error) {
	if !namePattern().MatchString(name) {
		return a, "", xhs.Invalid(xhs.Problemf("NAME", "%.60q is invalid: use up to 40 letters, digits, dots, - and _", name)).
			Because(xhs.ReasonBadName)
	}
	a = APIClient{ID: newID(), Name: name, Permissions: permissions, CreatedAt: time.Now().Truncate(time.Second)}
	token = newSecret()
	return a, token, s.db.transact(ctx, func(tx *sql.Tx) error {
		added, err := execute(ctx, tx, "addAPIClient", a.ID, a.Name, database.JSON(a))
		if err == nil && !added {
			return xhs.Invalid(xhs.Problemf("NAME", "an API client named %s already exists", name)).Because(xhs.ReasonNameTaken).
				Then("Choose another name, or first run %v.", messages.Revoke.WithPositional(name))
		}
		if err == nil {
			// A "fixed" token has no OAuth grant and never expires.
			const noGrant, noExpiry = "{}", 0
			_, err = execute(ctx, tx, "addSecret", xhs.SHA256(token), "fixed", a.ID, noGrant, noExpiry)
		}
		return err
	})
}

func newID() string { return strings.ToLower(rand.Text()) }

// List returns every API client, oldest first.
func (s *ClientStore) List(ctx context.Context) ([]APIClient, error) {
	all, _, err := queryJSON[[]APIClient](ctx, s.db, "allAPIClients")
	return all, err
}

func (s *ClientStore) Exists(ctx context.Context, id string) (bool, error) {
	_, found, err := queryJSON[APIClient](ctx, s.db, "apiClientByID", id)
	return found, err
}

// Revoke deletes an API client, with its tokens, sessions and files.
func (s *ClientStore) Revoke(ctx context.Context, name string) error {
	a, found, err := queryJSON[APIClient](ctx, s.db, "apiClientByName", strings.TrimSpace(name))
	if err != nil {
		return err
	}
	if !found {
		return xhs.Errorf(xhs.NotFound, "there is no API client named %.60q", name).Then("See them all with %v.", messages.ListClients)
	}
	if _, err := execute(ctx, s.db, "revokeAPIClient", a.ID); err != nil {
		return err
	}
	s.removeFiles(a.ID)
	return nil
}

// removeFiles removes a revoked client's files. If that fails, a server removes them once they expire.
func (s *ClientStore) removeFiles(id string) { _ = os.RemoveAll(s.paths.UploadStoreDir(id)) }

// Authenticate returns the API client that owns a token. An OAuth token must have been issued for resource, the server's public URL.
func (s *ClientStore) Authenticate(ctx context.Context, token, resource string) (APIClient, bool, error) {
	a, found, err := queryJSON[APIClient](ctx, s.db, "apiClientByToken", xhs.SHA256(token), resource, nowUnix())
	if found && time.Since(a.UsedAt) > time.Minute { // To limit disk writes, record a use at most once a minute.
		// The error is ignored, so that clients can still authenticate when the disk is full.
		_, _ = execute(ctx, s.db, "recordAPIClientUse", nowUnix(), a.ID)
	}
	return a, found, err
}
