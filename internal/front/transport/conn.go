package transport

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"
)

// A conn connects the SDK to a client over stdio or legacy SSE. Unlike the SDK's own connections,
// it survives a bad message, serves a client that skips the handshake, and tracks unanswered
// calls, so that they are still answered after the end of input.
type conn struct {
	id        string
	incoming  chan jsonrpc.Message
	callSlots *semaphore.Weighted // one slot for each unanswered call
	closedCtx context.Context
	close     context.CancelCauseFunc

	sendMu      sync.Mutex
	writePacket func(data []byte) error

	receiveMu sync.Mutex
	version   string // the client's protocol version; empty until its first call

	largeCalls largeCalls

	mu                sync.Mutex
	pending           map[jsonrpc.ID]*pendingAnswer
	unansweredPackets int           // received messages or batches whose answer is not fully written yet
	answered          chan struct{} // signalled when unansweredPackets decreases
}

// A pendingAnswer gathers the responses to one packet (a message or a batch), so that they can be sent together.
type pendingAnswer struct {
	isBatch      bool
	missingCount int
	responses    [][]byte
	// release frees the packet's call slots and its share of the memory budget.
	release func()
}

// newConn returns a connection that passes outgoing packets to writePacket, one at a time.
func newConn(id string, writePacket func(data []byte) error) *conn {
	c := &conn{
		id:          id,
		writePacket: writePacket,
		incoming:    make(chan jsonrpc.Message),
		callSlots:   semaphore.NewWeighted(maxUnansweredCalls),
		pending:     map[jsonrpc.ID]*pendingAnswer{},
		answered:    make(chan struct{}, 1),
	}
	c.closedCtx, c.close = context.WithCancelCause(context.Background())
	return c
}

// receive passes a packet from the client to the SDK. If it returns an error, no message of the packet was passed on.
// It waits while too many calls are unanswered.
func (c *conn) receive(p packet) *jsonrpc.Error {
	callIDs := p.callIDs()
	if c.callSlots.Acquire(c.closedCtx, int64(len(callIDs))) != nil {
		p.done()
		return nil // The connection has closed, so nobody is left to tell.
	}
	unwatch := context.AfterFunc(c.closedCtx, p.done)
	release := func() {
		unwatch()
		p.done()
		c.callSlots.Release(int64(len(callIDs)))
	}
	c.receiveMu.Lock()
	defer c.receiveMu.Unlock()
	if p.isBatch && c.version >= firstVersionWithoutBatches {
		release()
		return rpcError(jsonrpc.CodeInvalidRequest, "protocol %s has no batches; send one message at a time", c.version)
	}
	answer := &pendingAnswer{isBatch: p.isBatch, missingCount: len(callIDs), release: release}
	if len(callIDs) == 0 {
		defer release() // No response will come to release the packet.
	} else if refusal := c.addPending(callIDs, answer); refusal != nil {
		release()
		return refusal
	}
	for _, msg := range p.messages {
		if req, ok := msg.(*jsonrpc.Request); ok {
			c.trackRequest(req)
			c.largeCalls.add(req)
		}
		c.deliver(msg)
	}
	return nil
}

// addPending records the calls as unanswered. It refuses an id that is already in use.
func (c *conn) addPending(callIDs []jsonrpc.ID, a *pendingAnswer) *jsonrpc.Error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, id := range callIDs {
		if c.pending[id] != nil || slices.Contains(callIDs[:i], id) {
			return rpcError(jsonrpc.CodeInvalidRequest, "id %.60s belongs to a request that is still running; give each its own",
				fmt.Sprint(id.Raw()))
		}
	}
	for _, id := range callIDs {
		c.pending[id] = a
	}
	c.unansweredPackets++
	return nil
}

// trackRequest stops waiting for a call that req cancels, and learns the protocol version from the client's first call.
// It leaves malformed parameters for the SDK to report.
func (c *conn) trackRequest(req *jsonrpc.Request) {
	var params struct {
		RequestID any    `json:"requestId"`
		Version   string `json:"protocolVersion"`
		Meta      struct {
			Version string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	}
	if req.Method == "notifications/cancelled" {
		_ = json.Unmarshal(req.Params, &params)
		if id, err := jsonrpc.MakeID(params.RequestID); err == nil {
			c.recordResponse(id, nil)
		}
		return
	}
	needsNoHandshake := !req.IsCall() || req.Method == "ping" || req.Method == "server/discover"
	if c.version != "" || needsNoHandshake {
		return
	}
	_ = json.Unmarshal(req.Params, &params)
	switch {
	case req.Method == "initialize":
		c.version = params.Version
	case params.Meta.Version >= firstVersionWithoutSessions:
		c.version = params.Meta.Version
	default:
		c.implicitHandshake()
	}
}

// implicitHandshake performs the handshake for a client that skipped it. The SDK's response is dropped, as its id is not pending.
func (c *conn) implicitHandshake() {
	c.version = versionAssumed
	id, _ := jsonrpc.MakeID("\x00implicit handshake") // The NUL keeps the id distinct from a client's ids.
	c.deliver(&jsonrpc.Request{ID: id, Method: "initialize", Params: json.RawMessage(
		`{"protocolVersion":"` + versionAssumed + `","capabilities":{},"clientInfo":{"name":"unknown","version":"0"}}`)})
}

func (c *conn) deliver(msg jsonrpc.Message) {
	select {
	case c.incoming <- msg:
	case <-c.closedCtx.Done():
	}
}

// recordResponse records the response to a pending call, or nil for a cancelled call.
// After the last call of a packet, it sends all of the packet's responses.
func (c *conn) recordResponse(id jsonrpc.ID, response []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.pending[id]
	if a == nil {
		return
	}
	delete(c.pending, id)
	if response != nil {
		a.responses = append(a.responses, response)
	}
	a.missingCount--
	if a.missingCount > 0 {
		return
	}
	if len(a.responses) > 0 {
		c.mu.Unlock() // A client that reads slowly must not block incoming messages.
		c.send(encodeResponses(a.responses, a.isBatch))
		c.mu.Lock()
	}
	a.release()
	c.unansweredPackets--
	select {
	case c.answered <- struct{}{}:
	default: // A signal is already waiting.
	}
}

// send writes data to the client, and closes the connection if the write fails.
func (c *conn) send(data []byte) {
	c.sendMu.Lock()
	defer c.sendMu.Unlock()
	if c.closedCtx.Err() != nil {
		return
	}
	if err := c.writePacket(data); err != nil {
		c.close(err)
	}
}

// drain waits until every call is answered or the connection closes. It reports false if ctx ended first.
func (c *conn) drain(ctx context.Context) bool {
	for {
		c.mu.Lock()
		idle := c.unansweredPackets == 0
		c.mu.Unlock()
		if idle {
			return true
		}
		select {
		case <-c.answered:
		case <-c.closedCtx.Done():
			return true
		case <-ctx.Done():
			return false
		}
	}
}

// disconnect closes the connection and returns once writePacket is no longer in use.
func (c *conn) disconnect() {
	c.sendMu.Lock()
	defer c.sendMu.Unlock()
	c.close(nil)
}

func (c *conn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *conn) SessionID() string { return c.id }

func (c *conn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-c.incoming:
		return msg, nil
	case <-c.closedCtx.Done():
		return nil, io.EOF
	}
}

func (c *conn) Write(_ context.Context, msg jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	if resp, ok := msg.(*jsonrpc.Response); ok {
		c.largeCalls.release(resp.ID)
		c.recordResponse(resp.ID, data)
	} else {
		c.send(data)
	}
	return nil
}

// Close implements [mcp.Connection]. The SDK then cancels the running calls.
func (c *conn) Close() error {
	c.close(nil)
	return nil
}
