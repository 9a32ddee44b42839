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

// sessionManager manages session lifetimes for both HTTP transports.
// The SDK cannot do that job: it does not limit the number of sessions, and its idle timeout ends even those with an open stream.
type sessionManager struct {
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
	sseConn  *conn           // nil on Streamable HTTP
	endedCtx context.Context // done once the session is removed from sessionManager.byID
	cancel   context.CancelFunc
	// unwatch stops watching for the client's revocation.
	unwatch func() bool

	// Guarded by sessionManager.mu.
	holdCount   int // open requests and streams
	lastUsed    time.Time
	savedAt     time.Time
	expiryTimer *time.Timer
}

// wasRestored reports whether the session was reopened after a restart of the server.
func (s *session) wasRestored() bool { return s.id != s.sdk.ID() }

func (s *session) wasSavedRecently() bool { return time.Since(s.savedAt) <= sessionIdleTimeout }

func (s *session) transport() string {
	if s.sseConn != nil {
		return transportSSE
	}
	return transportStreamable
}

// isIdlerThan orders sessions for eviction. Sessions with an open request or stream are evicted last.
func (s *session) isIdlerThan(other *session) bool {
	if (s.holdCount == 0) != (other.holdCount == 0) {
		return s.holdCount == 0
	}
	return s.lastUsed.Before(other.lastUsed)
}

func newSessionManager(log *slog.Logger) *sessionManager {
	return &sessionManager{log: log, limit: maxSessions, byID: map[string]*session{}}
}

// open adds a session, which the caller must release.
// If the limit is reached, open evicts a session, so that abandoned sessions never lock anybody out.
func (m *sessionManager) open(s *session) *session {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.byID) >= m.limit {
		m.endLocked(m.evictionCandidate(), "evicted")
	}

	s.holdCount = 1
	s.lastUsed = time.Now()
	s.endedCtx, s.cancel = context.WithCancel(context.Background())
	if m.isClosed { // The server has already shut down, so the session ends at once.
		s.cancel()
		go s.sdk.Close()
		return s
	}
	s.expiryTimer = time.AfterFunc(sessionIdleTimeout, func() { m.expire(s) })
	s.unwatch = context.AfterFunc(s.client.RevokedCtx, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.endIfRevokedLocked(s)
	})
	m.byID[s.id] = s
	m.log.Info("session opened", "transport", s.transport(), protocol.SessionAttr(s.id), "open", len(m.byID))
	return s
}

// evictionCandidate returns the idlest session of the client with the most sessions.
// A client that floods the server with sessions therefore evicts its own.
func (m *sessionManager) evictionCandidate() (candidate *session) {
	countByClient := map[*Client]int{}
	for _, s := range m.byID {
		countByClient[s.client]++
	}
	for _, s := range m.byID {
		if candidate == nil {
			candidate = s
		}
		count, candidateCount := countByClient[s.client], countByClient[candidate.client]
		if count > candidateCount || (count == candidateCount && s.isIdlerThan(candidate)) {
			candidate = s
		}
	}
	return candidate
}

// save stores an active session, so that it survives a restart. To limit disk writes, it skips a session that was stored recently.
func (m *sessionManager) save(s *session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !s.wasSavedRecently() && s.endedCtx.Err() == nil {
		m.saveLocked(s)
	}
}

func (m *sessionManager) saveLocked(s *session) {
	if m.store != nil && s.sseConn == nil {
		handshake, _ := json.Marshal(s.sdk.InitializeParams()) // Decoded JSON always encodes.
		s.savedAt = time.Now()
		m.logStoreError(m.store.Save(s.id, s.client.ID, handshake))
	}
}

// savedHandshake returns the handshake of a session from before a restart, or nil.
func (m *sessionManager) savedHandshake(id string, client *Client) json.RawMessage {
	if m.store == nil {
		return nil
	}
	// Wait for any [sessionManager.endLocked] to drop its session from the store. Otherwise an ended session could be restored.
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.isClosed {
		return nil
	}
	handshake, err := m.store.Find(id, client.ID)
	m.logStoreError(err)
	return handshake
}

// logStoreError logs an error of the store. The request goes on, since a session works without the store.
func (m *sessionManager) logStoreError(err error) {
	if err != nil {
		m.log.Error("keeping sessions", "error", err)
	}
}

// hold finds a session and keeps it from expiring until it is released. It returns nil if the client has no such session on the transport.
func (m *sessionManager) hold(transport, id string, client *Client) *session {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.byID[id]
	if s == nil || s.transport() != transport || s.client != client {
		return nil
	}
	s.holdCount++
	s.lastUsed = time.Now()
	return s
}

func (m *sessionManager) release(s *session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s.holdCount--
	s.lastUsed = time.Now()
	if s.endedCtx.Err() == nil {
		s.expiryTimer.Reset(sessionIdleTimeout)
	}
	m.endIfRevokedLocked(s)
}

// endIfRevokedLocked ends a revoked client's session once its running calls have been answered.
func (m *sessionManager) endIfRevokedLocked(s *session) {
	if s.holdCount == 0 && s.client.RevokedCtx.Err() != nil {
		m.endLocked(s, "revoked")
	}
}

func (m *sessionManager) expire(s *session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.holdCount == 0 && time.Since(s.lastUsed) >= sessionIdleTimeout {
		m.endLocked(s, "expired")
	}
}

func (m *sessionManager) end(s *session, reason string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.endLocked(s, reason)
}

func (m *sessionManager) endLocked(s *session, reason string) {
	if s.endedCtx.Err() != nil {
		return
	}
	s.cancel()
	s.expiryTimer.Stop()
	s.unwatch()
	delete(m.byID, s.id)
	if m.store != nil && s.sseConn == nil && !m.isClosed {
		m.logStoreError(m.store.Drop(s.id))
	}
	m.closing.Go(func() { s.sdk.Close() }) // waits for the session's running calls
	m.log.Info("session ended", "transport", s.transport(), protocol.SessionAttr(s.id), "reason", reason)
}

func (m *sessionManager) close() {
	m.mu.Lock()
	m.isClosed = true
	for _, s := range m.byID {
		if !s.wasSavedRecently() {
			m.saveLocked(s)
		}
		m.endLocked(s, "shutdown")
	}
	m.mu.Unlock()
	m.closing.Wait()
}
