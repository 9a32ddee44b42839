package account

import (
	"context"
	"sync"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
)

// Clients is the daemon's connection to the database of API clients, which it opens at first use.
type Clients struct {
	config *config.Config

	mu   sync.Mutex
	book *access.ClientStore
}

// NewClients returns the API clients of an account.
func NewClients(c *config.Config) *Clients { return &Clients{config: c} }

// Exists reports whether an API client has not been revoked.
func (c *Clients) Exists(ctx context.Context, id string) (exists bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.book != nil {
		if exists, _ := c.book.Exists(ctx, id); exists {
			return true, nil
		}
		// The user may have replaced a damaged database, so the answer comes from the file that is there now.
		_ = c.book.Close()
	}
	c.book, err = access.Open(ctx, c.config)
	if err != nil {
		return false, err
	}
	return c.book.Exists(ctx, id)
}

// Close closes the database, if it is open.
func (c *Clients) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.book == nil {
		return nil
	}
	return c.book.Close()
}
