package account

import (
	"context"
	"sync"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
)

// Clients is the daemon's connection to the database of API clients, opened at first use.
type Clients struct {
	config *config.Config

	mu    sync.Mutex
	store *access.ClientStore
}

func NewClients(c *config.Config) *Clients { return &Clients{config: c} }

func (c *Clients) Exists(ctx context.Context, id string) (exists bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.store != nil {
		if exists, _ := c.store.Exists(ctx, id); exists {
			return true, nil
		}
		// Reopen the file before answering no, since the user may have replaced a damaged database.
		_ = c.store.Close()
	}
	c.store, err = access.Open(ctx, c.config)
	if err != nil {
		return false, err
	}
	return c.store.Exists(ctx, id)
}

func (c *Clients) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.store == nil {
		return nil
	}
	return c.store.Close()
}
