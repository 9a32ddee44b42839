// Package remote serves clients that share no disk with the server.
// It gives each API client its own tools and files, and provides the REST routes for workflow tools such as n8n.
package remote

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/front/gateway"
	"xhs-mcp/internal/front/transport"
)

const (
	// revocationCheckInterval is how often the open streams of revoked clients are ended. A new request is checked when it arrives.
	revocationCheckInterval = 200 * time.Millisecond
	sweepInterval           = time.Hour
)

// Clients implements [transport.Clients]. Its fields are set before it is used.
type Clients struct {
	Store *access.ClientStore
	// Gateway serves the server's owner. Each API client gets a copy of it with that client's permissions.
	Gateway   *gateway.Gateway
	NewServer func(*gateway.Gateway) *mcp.Server
	// PublicURL is the server's public address, and OAuthHandler serves its OAuth routes. Either may be unset.
	PublicURL    string
	OAuthHandler http.Handler
	Log          *slog.Logger

	mu   sync.Mutex
	byID map[string]admittedClient
}

type admittedClient struct {
	*transport.Client
	revoke context.CancelFunc
}

func (c *Clients) OwnerRoutes() http.Handler { return routes(c.Gateway) }

func (c *Clients) OAuth() http.Handler { return c.OAuthHandler }

func (c *Clients) IsEnabled() bool {
	all, _ := c.Store.List(context.Background())
	return c.OAuthHandler != nil || len(all) > 0
}

func (c *Clients) Sessions(port int) (transport.SessionStore, error) {
	return c.Store.SessionsAt(context.Background(), port)
}

func (c *Clients) Admit(ctx context.Context, token string) (_ *transport.Client, isClientToken bool, _ error) {
	if !strings.HasPrefix(token, access.TokenPrefix) {
		return nil, false, nil
	}
	apiClient, found, err := c.Store.Authenticate(ctx, token, c.PublicURL)
	if !found {
		return nil, true, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byID == nil {
		c.byID = map[string]admittedClient{}
	}
	if c.byID[apiClient.ID].Client == nil {
		revokedCtx, revoke := context.WithCancel(context.Background())
		g := &gateway.Gateway{
			Config:            c.Gateway.Config,
			Backend:           c.Gateway.Backend,
			OriginOf:          c.Gateway.OriginOf,
			UnknownToolAdvice: c.Gateway.UnknownToolAdvice,
			APIClient:         &apiClient,
			RevokedCtx:        revokedCtx,
		}
		admitted := &transport.Client{ID: apiClient.ID, Server: c.NewServer(g), Routes: routes(g), RevokedCtx: revokedCtx}
		c.byID[apiClient.ID] = admittedClient{admitted, revoke}
	}
	return c.byID[apiClient.ID].Client, true, nil
}

// Watch disconnects revoked clients and deletes expired uploads, until ctx ends.
func (c *Clients) Watch(ctx context.Context) {
	c.deleteExpiredUploads()
	for revocationTick, sweepTick := time.Tick(revocationCheckInterval), time.Tick(sweepInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-revocationTick:
			c.disconnectRevoked(ctx)
		case <-sweepTick:
			c.deleteExpiredUploads()
		}
	}
}

func (c *Clients) disconnectRevoked(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.byID) == 0 {
		return
	}
	all, err := c.Store.List(ctx)
	if err != nil {
		return // The next tick tries again.
	}
	for id, known := range c.byID {
		if !slices.ContainsFunc(all, func(a access.APIClient) bool { return a.ID == id }) {
			c.Log.Info("an API client was revoked")
			known.revoke()
			delete(c.byID, id)
		}
	}
}

func (c *Clients) deleteExpiredUploads() {
	dir := c.Gateway.Config.UploadStoresDir()
	stores, _ := os.ReadDir(dir)
	for _, store := range stores {
		files.Store(filepath.Join(dir, store.Name())).Sweep()
	}
}
