package transport

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"xhs-mcp/internal/base/protocol"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sessions manages session lifetimes for both HTTP transports.
// The SDK does not limit the number of sessions, and its timeout cuts off a client that is only listening.
type sessions struct {
	log     *slog.Logger
	limit   int
	store   SessionStore // nil if sessions end with the process
	closing sync.WaitGroup

	mu       sync.Mutex
	byID     map[string]*session
	isClosed bool
}

type session struct {
	// id is the id that the client uses. After a restart it differs from the SDK's id.
	id       string
	client   *Client
	sdk      *mcp.ServerSession
	legacy   *conn           // nil on Streamable HTTP
	endedCtx context.Context // done once the session is removed from sessions.byID
	cancel   context.CancelFunc
	// unwatch stops watching for the client's revocation.
	unwatch func() bool

	// Guarded by sessions.mu.
	holdCount   int // open requests and streams
	lastUsed    time.Time
	savedAt     time.Time
	expiryTimer *time.Timer
}

// wasRestored reports whether the session was reopened after a restart of the server.
func (s *session) wasRestored() bool { return s.id != s.sdk.ID() }

func (s *session) transport() string {
	if s.legacy != nil {
		return transportSSE
	}
	return transportStreamable
}

// isEvictedBefore orders sessions for eviction. Sessions with an open request or stream are evicted last.
func (s *session) isEvictedBefore(other *session) bool {
	if (s.holdCount == 0) != (other.holdCount == 0) {
		return s.holdCount == 0
	}
	return s.lastUsed.Before(other.lastUsed)
}

func newSessions(log *slog.Logger) *sessions {
	return &sessions{log: log, limit: maxSessions, byID: map[string]*session{}}
}

// open adds a session, which the caller must release.
// If the limit is reached, open evicts a session, so that abandoned sessions never lock anybody out.
func (t *sessions) open(s *session) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.byID) >= t.limit {
		t.endLocked(t.evictionCandidate(), "evicted")
	}

	s.holdCount = 1
	s.lastUsed = time.Now()
	s.endedCtx, s.cancel = context.WithCancel(context.Background())
	if t.isClosed { // the request ran past the shutdown deadline
		s.cancel()
		go s.sdk.Close()
		return s
	}
	s.expiryTimer = time.AfterFunc(sessionIdleTimeout, func() { t.expire(s) })
	s.unwatch = context.AfterFunc(s.client.Revoked, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.endIfRevokedLocked(s)
	})
	t.byID[s.id] = s
	t.log.Info("session opened", "transport", s.transport(), protocol.SessionAttr(s.id), "open", len(t.byID))
	return s
}

// evictionCandidate returns the idlest session of the client with the most sessions, so that no client can evict another client's sessions.
func (t *sessions) evictionCandidate() (candidate *session) {
	countByClient := map[*Client]int{}
	for _, s := range t.byID {
		countByClient[s.client]++
	}
	for _, s := range t.byID {
		if candidate == nil {
			candidate = s
		}
		count, candidateCount := countByClient[s.client], countByClient[candidate.client]
		if count > candidateCount || count == candidateCount && s.isEvictedBefore(candidate) {
			candidate = s
		}
	}
	return candidate
}

// save stores an active session, so that it survives a restart. It does nothing if the session was stored recently.
func (t *sessions) save(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(s.savedAt) > sessionIdleTimeout && s.endedCtx.Err() == nil {
		t.saveLocked(s)
	}
}

func (t *sessions) saveLocked(s *session) {
	if t.store != nil && s.legacy == nil {
		handshake, _ := json.Marshal(s.sdk.InitializeParams()) // Decoded JSON always encodes.
		s.savedAt = time.Now()
		t.logStoreError(t.store.Save(s.id, s.client.ID, handshake))
	}
}

// savedHandshake returns the handshake of a session from before a restart, or nil.
func (t *sessions) savedHandshake(id string, client *Client) json.RawMessage {
	if t.store == nil {
		return nil
	}
	// Take the lock, so that a session that is ending right now is not found in the store and restored.
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isClosed {
		return nil
	}
	handshake, err := t.store.Find(id, client.ID)
	t.logStoreError(err)
	return handshake
}

// logStoreError logs an error of the store. The request goes on, since a session works without the store.
func (t *sessions) logStoreError(err error) {
	if err != nil {
		t.log.Error("keeping sessions", "error", err)
	}
}

// hold finds a session and keeps it from expiring until it is released. It returns nil if the client has no such session on the transport.
func (t *sessions) hold(transport, id string, client *Client) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byID[id]
	if s == nil || s.transport() != transport || s.client != client {
		return nil
	}
	s.holdCount++
	s.lastUsed = time.Now()
	return s
}

func (t *sessions) release(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.holdCount--
	s.lastUsed = time.Now()
	if s.endedCtx.Err() == nil {
		s.expiryTimer.Reset(sessionIdleTimeout)
	}
	t.endIfRevokedLocked(s)
}

// endIfRevokedLocked ends a revoked client's session once its running calls have been answered.
func (t *sessions) endIfRevokedLocked(s *session) {
	if s.holdCount == 0 && s.client.Revoked.Err() != nil {
		t.endLocked(s, "revoked")
	}
}

func (t *sessions) expire(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.holdCount == 0 && time.Since(s.lastUsed) >= sessionIdleTimeout {
		t.endLocked(s, "expired")
	}
}

func (t *sessions) end(s *session, reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endLocked(s, reason)
}

func (t *sessions) endLocked(s *session, reason string) {
	if s.endedCtx.Err() != nil {
		return
	}
	s.cancel()
	s.expiryTimer.Stop()
	s.unwatch()
	delete(t.byID, s.id)
	if t.store != nil && s.legacy == nil && !t.isClosed {
		t.logStoreError(t.store.Drop(s.id))
	}
	t.closing.Go(func() { s.sdk.Close() }) // waits for the session's running calls
	t.log.Info("session ended", "transport", s.transport(), protocol.SessionAttr(s.id), "reason", reason)
}

func (t *sessions) close() {
	t.mu.Lock()
	t.isClosed = true
	for _, s := range t.byID {
		if time.Since(s.savedAt) > sessionIdleTimeout {
			t.saveLocked(s)
		}
		t.endLocked(s, "shutdown")
	}
	t.mu.Unlock()
	t.closing.Wait()
}
