package access

import (
	"context"
	"encoding/json"
	"time"
)

// sessionLifetime is how long a session is kept after its last use. Until then, a restarted server can restore it.
const sessionLifetime = 24 * time.Hour

// Sessions stores the MCP sessions of the server on one port, so that they survive a restart.
type Sessions struct {
	store *ClientStore
	port  int
}

// SessionsAt deletes all expired sessions and returns the sessions of one port.
func (s *ClientStore) SessionsAt(ctx context.Context, port int) (Sessions, error) {
	_, err := execute(ctx, s.db, "deleteExpiredSessions", time.Now().Add(-sessionLifetime).Unix())
	return Sessions{s, port}, err
}

func (s Sessions) Save(id, clientID string, handshake json.RawMessage) error {
	_, err := execute(context.Background(), s.store.db, "saveSession", id, s.port, clientID, string(handshake), nowUnix())
	return err
}

// Find returns the stored handshake of this API client's session, or nil.
func (s Sessions) Find(id, clientID string) (json.RawMessage, error) {
	oldest := time.Now().Add(-sessionLifetime).Unix()
	handshake, _, err := queryJSON[json.RawMessage](context.Background(), s.store.db, "sessionHandshake", id, s.port, clientID, oldest)
	return handshake, err
}

func (s Sessions) Drop(id string) error {
	_, err := execute(context.Background(), s.store.db, "deleteSession", id)
	return err
}
