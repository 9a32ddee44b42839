package transport

import (
	"container/list"
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
)

// A stream and an event each take this many bytes of memory, in addition to their data.
// The SDK's own event store ignores this overhead, and so grows without limit under many tiny messages such as pings.
const (
	streamOverhead = 320
	eventOverhead  = 48
)

// standaloneStream is the SDK's id for the stream that belongs to no request.
const standaloneStream = ""

var errEventsGone = errors.New("the stream's events are no longer kept")

// eventStore is an [mcp.EventStore] of bounded size. It drops whole streams,
// least recently used first, so a replay is either complete or an error.
type eventStore struct {
	limit int

	mu        sync.Mutex
	size      int
	byLastUse list.List                           // of *storedStream, least recently used first
	sessions  map[string]map[string]*storedStream // by session id, then by stream id
}

type storedStream struct {
	session, id string
	events      [][]byte
	size        int
	element     *list.Element
}

func newEventStore(limit int) *eventStore {
	return &eventStore{limit: limit, sessions: map[string]map[string]*storedStream{}}
}

func (e *eventStore) Open(_ context.Context, session, id string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.open(session, id)
	return nil
}

func (e *eventStore) Append(_ context.Context, session, id string, data []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.sessions[session][id]
	if s == nil {
		return errEventsGone
	}
	s.events = append(s.events, data)
	e.grow(s, cap(data)+eventOverhead)
	return nil
}

func (e *eventStore) After(_ context.Context, session, id string, index int) iter.Seq2[[]byte, error] {
	events, err := e.after(session, id, index)
	return func(yield func([]byte, error) bool) {
		if err != nil {
			yield(nil, err)
		}
		for _, data := range events {
			if !yield(data, nil) {
				return
			}
		}
	}
}

func (e *eventStore) SessionClosed(_ context.Context, session string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, s := range e.sessions[session] {
		e.forget(s)
	}
	return nil
}

// after returns the events that follow the one at index. An index of -1 returns them all.
func (e *eventStore) after(session, id string, index int) ([][]byte, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if id == standaloneStream && index < 0 { // The client has no place to resume from, so reopen the stream if it was evicted.
		e.open(session, id)
	}
	s := e.sessions[session][id]
	if s == nil || index >= len(s.events) {
		return nil, errEventsGone
	}
	return slices.Clone(s.events[index+1:]), nil
}

func (e *eventStore) open(session, id string) {
	if e.sessions[session][id] != nil {
		return
	}
	if e.sessions[session] == nil {
		e.sessions[session] = map[string]*storedStream{}
	}
	s := &storedStream{session: session, id: id}
	s.element = e.byLastUse.PushBack(s)
	e.sessions[session][id] = s
	e.grow(s, streamOverhead)
}

// grow adds n bytes to the size of s, and evicts streams to make room.
func (e *eventStore) grow(s *storedStream, n int) {
	s.size += n
	e.size += n
	e.byLastUse.MoveToBack(s.element)
	if s.size > e.limit { // evicting other streams would not make it fit
		e.forget(s)
	}
	for e.size > e.limit {
		e.forget(e.byLastUse.Front().Value.(*storedStream))
	}
}

func (e *eventStore) forget(s *storedStream) {
	e.size -= s.size
	e.byLastUse.Remove(s.element)
	delete(e.sessions[s.session], s.id)
	if len(e.sessions[s.session]) == 0 {
		delete(e.sessions, s.session)
	}
}
