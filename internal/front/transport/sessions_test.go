package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// pipeListener connects in memory, so that a server can run on the fake clock
// of package synctest.
type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{Port: 3000} }

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case c := <-l.conns:
		return c, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	l.conns <- server
	return client, nil
}

// withFakeClock runs a test in a synctest bubble, against an in-memory server.
func withFakeClock(t *testing.T, test func(*testing.T, *testServer)) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture()
		l := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
		h := newHTTP(f.mcp, Options{}, addressConfig{bindHost: "127.0.0.1"}, l)
		test(t, start(t, f, h, &http.Client{Transport: &http.Transport{DialContext: l.dial}}))
	})
}

// readInBackground keeps reading a stream. The result's String method returns what has arrived so far.
func readInBackground(r *response) fmt.Stringer {
	var seen syncBuffer
	go r.body.WriteTo(&seen) //nolint:errcheck // It does not matter how the stream ends.
	return &seen
}

func TestOnlyIdleSessionsExpire(t *testing.T) {
	withFakeClock(t, func(t *testing.T, s *testServer) {
		idle, busy, listening := s.openSession("2025-11-25"), s.openSession("2025-11-25"), s.openSession("2025-11-25")
		stream := s.do("GET /mcp", "", listening)
		legacy, messagesRoute := s.openLegacySession()
		streams := []fmt.Stringer{readInBackground(stream), readInBackground(legacy)}

		for range 4 {
			time.Sleep(sessionIdleTimeout - time.Second)
			s.do("POST /mcp", ping, busy).want(http.StatusOK, "1 ok")
		}
		s.do("POST /mcp", ping, idle).want(http.StatusNotFound, "null error -32000")
		s.do("POST /mcp", ping, listening).want(http.StatusOK, "1 ok")
		s.do(messagesRoute, ping).wantStatus(http.StatusAccepted)
		for _, seen := range streams {
			if !strings.Contains(seen.String(), "\n:\n\n") {
				t.Errorf("a quiet stream got no keep-alive: %q", seen)
			}
		}

		_, _ = stream.close(), legacy.close()
		synctest.Wait()
		s.do(messagesRoute, ping).want(http.StatusNotFound, "null error -32000")
		time.Sleep(sessionIdleTimeout + time.Second)
		s.do("POST /mcp", ping, listening).want(http.StatusNotFound, "null error -32000")
		if left := slices.Collect(s.mcp.Sessions()); len(left) > 0 {
			t.Errorf("the SDK still has %d sessions", len(left))
		}
	})
}

func TestFullSessionTableEvictsIdleSession(t *testing.T) {
	withFakeClock(t, func(_ *testing.T, s *testServer) {
		s.http.sessions.limit = 4
		open := func() string {
			time.Sleep(time.Second)
			return s.openSession("2025-11-25")
		}
		listen := func(session string) string {
			readInBackground(s.do("GET /mcp", "", session))
			return session
		}
		legacy, messagesRoute := s.openLegacySession()
		listening := listen(open())
		older, newer := open(), open()
		time.Sleep(time.Second)
		listen(older)

		listen(open()) // This evicts newer, which is the only session without a stream.
		s.do("POST /mcp", ping, newer).want(http.StatusNotFound, "null error -32000")

		latest := open() // All sessions have streams, so this evicts the session that has been idle longest.
		legacy.readAll()
		s.do(messagesRoute, ping).want(http.StatusNotFound, "null error -32000")

		time.Sleep(time.Second)
		s.do("POST /mcp", ping, listening).want(http.StatusOK, "1 ok")
		s.openLegacySession()
		s.do("POST /mcp", ping, latest).want(http.StatusNotFound, "null error -32000")
		s.do("POST /mcp", ping, older).want(http.StatusOK, "1 ok")
	})
}

func TestAbandonedSessionsDoNotLeakMemory(t *testing.T) {
	const limit, abandoned = 20, 500
	f := newFixture()
	f.mcp = NewMCPServer("sample", "1", nil, func(*mcp.Server) {}) // The server has no log, because the log would use memory.
	h, err := Listen(f.mcp, Options{})
	if err != nil {
		t.Fatal(err)
	}
	h.sessions.limit = limit
	s := start(t, f, h, &http.Client{Transport: &http.Transport{}})
	heapAfter := func(sessions int) int64 {
		for range sessions {
			resp, err := s.client.Post(h.URL()+"/mcp", "application/json", strings.NewReader(initialize("2025-11-25")))
			if err != nil || resp.StatusCode != http.StatusOK {
				t.Fatalf("a new session was refused: %v %v", resp, err)
			}
			_, _ = io.Copy(io.Discard, resp.Body)
			resp.Body.Close()
		}
		h.sessions.closing.Wait()
		runtime.GC()
		runtime.GC() // The second collection empties every sync.Pool.
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}

	full := heapAfter(2 * limit)
	if bytesPerSession := (heapAfter(abandoned) - full) / abandoned; bytesPerSession > 1000 { // A live session uses about 6000 bytes.
		t.Errorf("each evicted session left %d bytes behind", bytesPerSession)
	}
	if n := len(slices.Collect(f.mcp.Sessions())); n != limit {
		t.Errorf("the SDK has %d sessions, want %d", n, limit)
	}
}

func TestShutdownFinishesCalls(t *testing.T) {
	withFakeClock(t, func(t *testing.T, s *testServer) {
		session := s.openSession("2025-11-25")
		quiet := s.do("GET /mcp", "", session)
		quietLegacy, _ := s.openLegacySession()

		legacy, messagesRoute := s.openLegacySession()
		s.do(messagesRoute, call(1, "slow", "done")).wantStatus(http.StatusAccepted)
		running := []*response{
			legacy,
			s.do("POST /mcp", call(1, "slow", "done"), acceptJSONAndSSE),
			s.do("POST /mcp", call(1, "slow", "done"), acceptJSONAndSSE, session),
		}
		for _, r := range running {
			r.wantEvent("notifications/progress")
		}
		interrupted := s.do("POST /mcp", call(2, "slow", "done"), acceptJSONAndSSE, session, versionHeader+": 2025-11-25")
		firstEventID := interrupted.nextEvent()["id"]
		synctest.Wait()
		_ = interrupted.close()
		synctest.Wait()
		resumed := s.resume(session, firstEventID)
		resumed.wantEvent("notifications/progress")

		stopped := time.Now()
		s.stop()
		quiet.readAll()
		quietLegacy.readAll()
		synctest.Wait()
		s.releaseSlowCalls()
		for _, r := range running {
			r.wantEvent("1 text done")
			r.readAll()
		}
		resumed.wantEvent("2 text done")
		resumed.readAll()
		if err := s.wait(); err != nil || time.Since(stopped) > time.Second {
			t.Errorf("Serve returned %v after %v", err, time.Since(stopped))
		}
	})
}

func TestShutdownHasADeadline(t *testing.T) {
	withFakeClock(t, func(t *testing.T, s *testServer) {
		readInBackground(s.do("POST /mcp", call(1, "slow", ""), acceptJSONAndSSE, s.openSession("2025-11-25")))
		s.stop()
		if err := s.wait(); !errors.Is(err, errUnfinished) {
			t.Errorf("Serve returned %v, want %v", err, errUnfinished)
		}
	})
}

// The store may drop a whole stream, but never a part of a stream. Its size never exceeds its limit.
func TestEventStoreReplaysAllOrNothing(t *testing.T) {
	const limit = 8 * streamOverhead
	rapid.Check(t, func(t *rapid.T) {
		ctx := context.Background()
		store := newEventStore(limit)
		var written [][]string // The events of each stream.
		name := func(stream int) (session, id string) { return fmt.Sprint(stream % 2), fmt.Sprint(stream) }
		t.Repeat(map[string]func(*rapid.T){
			"open": func(*rapid.T) {
				session, id := name(len(written))
				_ = store.Open(ctx, session, id)
				written = append(written, nil)
			},
			"append": func(t *rapid.T) {
				if len(written) == 0 {
					t.Skip()
				}
				stream := rapid.IntRange(0, len(written)-1).Draw(t, "stream")
				data := strings.Repeat("x", rapid.IntRange(0, limit).Draw(t, "size"))
				session, id := name(stream)
				_ = store.Append(ctx, session, id, []byte(data))
				written[stream] = append(written[stream], data)
			},
			"": func(t *rapid.T) {
				kept := 0
				for stream, want := range written {
					session, id := name(stream)
					events, err := store.after(session, id, -1)
					if err != nil {
						continue
					}
					if !slices.EqualFunc(events, want, func(got []byte, want string) bool { return string(got) == want }) {
						t.Fatalf("stream %d replayed %d of %d events", stream, len(events), len(want))
					}
					kept += streamOverhead + len(strings.Join(want, ""))
				}
				if kept > limit {
					t.Fatalf("the store keeps %d bytes, over its limit of %d", kept, limit)
				}
			},
		})
		if _, err := store.after("0", standaloneStream, -1); err != nil {
			t.Fatalf("a plain GET would fail: %v", err)
		}
		_, _ = store.SessionClosed(ctx, "0"), store.SessionClosed(ctx, "1")
		if store.size != 0 || len(store.sessions) != 0 || store.byLastUse.Len() != 0 {
			t.Fatalf("%d bytes remain after all sessions were closed", store.size)
		}
	})
}
