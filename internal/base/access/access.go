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
	"errors"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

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
	// Approval makes each write wait for the user's approval.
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

// Policy returns the client's restrictions, to be intersected with the server's. Only the server decides about private URLs.
func (a APIClient) Policy() config.Policy {
	return config.Policy{
		ClientID: a.ID, ReadOnly: a.ReadOnly, Approval: a.Approval, MediaRestricted: true, MediaDirs: a.MediaDirs, AllowPrivateURLs: true,
	}
}

// ClientStore is the open database. It is safe for concurrent use, by several processes too.
type ClientStore struct {
	db    *sql.DB
	paths config.Paths
}

func Open(ctx context.Context, c *config.Config) (*ClientStore, error) {
	if err := c.CreateAccountDir(); err != nil {
		return nil, err
	}
	// The lock keeps two processes from creating the tables at once.
	lock := flock.New(c.ClientDatabaseFile() + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	db, err := database.Connect(c.ClientDatabaseFile(), database.AtOnce)
	if err != nil {
		return nil, err
	}
	if err := database.Migrate(ctx, db, files, "migrations"); err != nil {
		db.Close()
		return nil, xhs.Errorf(xhs.Unavailable, "%s cannot be opened: %v", c.ClientDatabaseFile(), err).
			Then("If the file is damaged, move it to another folder and add each API client again.")
	}
	return &ClientStore{db, c.Paths}, nil
}

func (s *ClientStore) Close() error { return s.db.Close() }

// queryRunner is a database or a transaction.
type queryRunner interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

// execute runs the named statement, and reports whether it changed anything.
func execute(ctx context.Context, db queryRunner, name string, args ...any) (bool, error) {
	result, err := db.ExecContext(ctx, query(name), args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// queryJSON runs the named query, which returns at most one JSON value.
func queryJSON[T any](ctx context.Context, db queryRunner, name string, args ...any) (value T, found bool, err error) {
	err = database.ScanJSON(db.QueryRowContext(ctx, query(name), args...), &value)
	if errors.Is(err, sql.ErrNoRows) {
		return value, false, nil
	}
	return value, err == nil, err
}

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
	return a, token, database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		added, err := execute(ctx, tx, "addAPIClient", a.ID, a.Name, database.JSON(a))
		if err == nil && !added {
			return xhs.Invalid(xhs.Problemf("NAME", "an API client named %s already exists", name)).Because(xhs.ReasonNameTaken).
				Then("Choose another name, or first run %v.", messages.Revoke.On(name))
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
	all, err := s.List(ctx)
	for _, a := range all {
		if strings.EqualFold(a.Name, strings.TrimSpace(name)) {
			_, err = execute(ctx, s.db, "revokeAPIClient", a.ID)
			if err == nil {
				_ = os.RemoveAll(s.paths.UploadStoreDir(a.ID)) // If this fails, a server's next cleanup removes the files.
			}
			return err
		}
	}
	if err != nil {
		return err
	}
	return xhs.Errorf(xhs.NotFound, "there is no API client named %.60q", name).Then("See them all with %v.", messages.ListClients)
}

// Authenticate returns the API client that owns a token. resource is the server's public URL.
func (s *ClientStore) Authenticate(ctx context.Context, token, resource string) (APIClient, bool, error) {
	a, found, err := queryJSON[APIClient](ctx, s.db, "apiClientByToken", xhs.SHA256(token), resource, nowUnix())
	if found && time.Since(a.UsedAt) > time.Minute { // To limit disk writes, record a use at most once a minute.
		// The error is ignored, so that clients can still authenticate when the disk is full.
		_, _ = execute(ctx, s.db, "recordAPIClientUse", nowUnix(), a.ID)
	}
	return a, found, err
}
