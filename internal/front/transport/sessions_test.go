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

func inBubble(t *testing.T, test func(*testing.T, *site)) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture()
		l := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
		h := newHTTP(f.mcp, Options{}, addressConfig{bindHost: "127.0.0.1"}, l)
		test(t, start(t, f, h, &http.Client{Transport: &http.Transport{DialContext: l.dial}}))
	})
}

// follow reads a stream in the background and returns what has arrived so far.
func follow(r *response) fmt.Stringer {
	var seen syncBuffer
	go r.body.WriteTo(&seen) //nolint:errcheck // ends with the stream, however that ends
	return &seen
}

func TestOnlyIdleSessionsExpire(t *testing.T) {
	inBubble(t, func(t *testing.T, s *site) {
		idle, busy, listening := s.session("2025-11-25"), s.session("2025-11-25"), s.session("2025-11-25")
		stream := s.do("GET /mcp", "", listening)
		legacy, messages := s.legacySession()
		streams := []fmt.Stringer{follow(stream), follow(legacy)}

		for range 4 {
			time.Sleep(sessionIdleTimeout - time.Second)
			s.do("POST /mcp", ping, busy).want(http.StatusOK, "1 ok")
		}
		s.do("POST /mcp", ping, idle).want(http.StatusNotFound, "null error -32000")
		s.do("POST /mcp", ping, listening).want(http.StatusOK, "1 ok")
		s.do(messages, ping).wantStatus(http.StatusAccepted)
		for _, seen := range streams {
			if !strings.Contains(seen.String(), "\n:\n\n") {
				t.Errorf("a quiet stream got no keep-alive: %q", seen)
			}
		}

		_, _ = stream.close(), legacy.close()
		synctest.Wait()
		s.do(messages, ping).want(http.StatusNotFound, "null error -32000")
		time.Sleep(sessionIdleTimeout + time.Second)
		s.do("POST /mcp", ping, listening).want(http.StatusNotFound, "null error -32000")
		if left := slices.Collect(s.mcp.Sessions()); len(left) > 0 {
			t.Errorf("the SDK still has %d sessions", len(left))
		}
	})
}

func TestFullTableMakesRoom(t *testing.T) {
	inBubble(t, func(_ *testing.T, s *site) {
		s.http.sessions.limit = 4
		open := func() string {
			time.Sleep(time.Second)
			return s.session("2025-11-25")
		}
		listen := func(session string) string {
			follow(s.do("GET /mcp", "", session))
			return session
		}
		legacy, messages := s.legacySession()
		listening := listen(open())
		older, newer := open(), open()
		time.Sleep(time.Second)
		listen(older)

		listen(open()) // takes the place of the only session without a stream
		s.do("POST /mcp", ping, newer).want(http.StatusNotFound, "null error -32000")

		latest := open() // all have streams, so the longest idle goes
		legacy.text()
		s.do(messages, ping).want(http.StatusNotFound, "null error -32000")

		time.Sleep(time.Second)
		s.do("POST /mcp", ping, listening).want(http.StatusOK, "1 ok")
		s.legacySession()
		s.do("POST /mcp", ping, latest).want(http.StatusNotFound, "null error -32000")
		s.do("POST /mcp", ping, older).want(http.StatusOK, "1 ok")
	})
}

func TestAbandonedSessionsLeaveMemoryLevel(t *testing.T) {
	const limit, abandoned = 20, 500
	f := newFixture()
	f.mcp = NewMCPServer("sample", "1", nil, func(*mcp.Server) {}) // with no log to grow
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
				t.Fatalf("locked out: %v %v", resp, err)
			}
			_, _ = io.Copy(io.Discard, resp.Body)
			resp.Body.Close()
		}
		h.sessions.closing.Wait()
		runtime.GC()
		runtime.GC() // the second empties the pools
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}

	full := heapAfter(2 * limit)
	if each := (heapAfter(abandoned) - full) / abandoned; each > 1000 { // a live one takes about 6000
		t.Errorf("each evicted session left %d bytes behind", each)
	}
	if n := len(slices.Collect(f.mcp.Sessions())); n != limit {
		t.Errorf("the SDK has %d sessions, want %d", n, limit)
	}
}

func TestShutdownFinishesCalls(t *testing.T) {
	inBubble(t, func(t *testing.T, s *site) {
		session := s.session("2025-11-25")
		quiet := s.do("GET /mcp", "", session)
		quietLegacy, _ := s.legacySession()

		legacy, messages := s.legacySession()
		s.do(messages, call(1, "slow", "done")).wantStatus(http.StatusAccepted)
		running := []*response{
			legacy,
			s.do("POST /mcp", call(1, "slow", "done"), bothTypes),
			s.do("POST /mcp", call(1, "slow", "done"), bothTypes, session),
		}
		for _, r := range running {
			r.wantEvent("notifications/progress")
		}
		cut := s.do("POST /mcp", call(2, "slow", "done"), bothTypes, session, versionHeader+": 2025-11-25")
		primed := cut.event()["id"]
		synctest.Wait()
		_ = cut.close()
		synctest.Wait()
		resumed := s.resume(session, primed)
		resumed.wantEvent("notifications/progress")

		stopped := time.Now()
		s.stop()
		quiet.text()
		quietLegacy.text()
		synctest.Wait()
		s.letGo()
		for _, r := range running {
			r.wantEvent("1 text done")
			r.text()
		}
		resumed.wantEvent("2 text done")
		resumed.text()
		if err := s.wait(); err != nil || time.Since(stopped) > time.Second {
			t.Errorf("Serve returned %v after %v", err, time.Since(stopped))
		}
	})
}

func TestShutdownHasADeadline(t *testing.T) {
	inBubble(t, func(t *testing.T, s *site) {
		follow(s.do("POST /mcp", call(1, "slow", ""), bothTypes, s.session("2025-11-25")))
		s.stop()
		if err := s.wait(); !errors.Is(err, errUnfinished) {
			t.Errorf("Serve returned %v, want %v", err, errUnfinished)
		}
	})
}

// The store may forget a stream, but never part of one, and never outgrows
// its limit.
func TestEventStoreReplaysAllOrNothing(t *testing.T) {
	const limit = 8 * streamOverhead
	rapid.Check(t, func(t *rapid.T) {
		ctx := context.Background()
		store := newEventStore(limit)
		var written [][]string // by stream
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
			t.Fatalf("%d bytes outlived their sessions", store.size)
		}
	})
}
