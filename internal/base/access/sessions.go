package access

import (
	"context"
	"encoding/json"
	"time"
)

// sessionLifetime is how long after its last use a server that starts again still knows a session.
const sessionLifetime = 24 * time.Hour

// Sessions are the MCP sessions of the server on one port.
type Sessions struct {
	book *ClientStore
	port int
}

// SessionsAt returns the sessions of a port, having dropped all that are too old.
func (b *ClientStore) SessionsAt(ctx context.Context, port int) (Sessions, error) {
	_, err := change(ctx, b.db, "dropSessions", time.Now().Add(-sessionLifetime).Unix())
	return Sessions{b, port}, err
}

// Keep records that a session is in use.
func (s Sessions) Keep(id, accessID string, handshake json.RawMessage) error {
	_, err := change(context.Background(), s.book.db, "keepSession", id, s.port, accessID, string(handshake), now())
	return err
}

// Find returns the handshake of a session of this access, or nil.
func (s Sessions) Find(id, accessID string) (json.RawMessage, error) {
	handshake, _, err := find[json.RawMessage](context.Background(), s.book.db, "session", id, s.port, accessID, time.Now().Add(-sessionLifetime).Unix())
	return handshake, err
}

// Drop records that a session has ended.
func (s Sessions) Drop(id string) error {
	_, err := change(context.Background(), s.book.db, "endSession", id)
	return err
}
