package transport

import (
	"bytes"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const eventStream = "text/event-stream"

// A reply is the [http.ResponseWriter] that the transports write to. It passes writes through, but buffers two things for finish to
// rewrite: the SDK's plain-text errors, and an event stream that the client did not ask for.
type reply struct {
	w            http.ResponseWriter
	request      jsonrpc.Request // zero for a batch
	batch        bool
	wantsJSON    bool   // the client wants a JSON body
	resumes      bool   // the client asks for the rest of a stream
	beforeHeader func() // optional

	mu        sync.Mutex
	status    int           // 0 until the header is written
	buffer    *bytes.Buffer // nil when writes pass through
	streaming bool
}

func newReply(w http.ResponseWriter, r *http.Request, p packet) *reply {
	accept := strings.ToLower(strings.Join(r.Header.Values("Accept"), ","))
	request := p.request()
	return &reply{
		w: w, request: jsonrpc.Request{ID: request.ID, Method: request.Method}, batch: p.batch,
		wantsJSON: r.Method == http.MethodPost && !strings.Contains(accept, eventStream),
		resumes:   r.Method == http.MethodGet && r.Header.Get("Last-Event-ID") != "",
	}
}

func (r *reply) Header() http.Header { return r.w.Header() }

func (r *reply) WriteHeader(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.begin(status)
}

func (r *reply) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.begin(http.StatusOK)
	if r.buffer != nil {
		return r.buffer.Write(data)
	}
	return r.write(data)
}

// Flush has nothing to do, since every write to a stream is flushed.
func (r *reply) Flush() {}

func (r *reply) begin(status int) {
	if r.status != 0 {
		return
	}
	r.status = status
	if r.beforeHeader != nil {
		r.beforeHeader()
	}
	contentType := r.Header().Get("Content-Type")
	if strings.HasPrefix(contentType, "text/plain") || r.wantsJSON && contentType == eventStream {
		r.buffer = new(bytes.Buffer)
		return
	}
	r.streaming = contentType == eventStream
	if r.streaming {
		r.Header().Set("X-Accel-Buffering", "no") // otherwise nginx buffers events
	}
	r.w.WriteHeader(status)
}

func (r *reply) write(data []byte) (int, error) {
	control := http.NewResponseController(r.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // fails only if the write will
	n, err := r.w.Write(data)
	if err == nil && r.streaming {
		err = control.Flush()
	}
	return n, err
}

// keepAlive sends comments on an open event stream until stop is called, so that proxies and clients do not treat an idle stream as dead.
func (r *reply) keepAlive() (stop func()) {
	done := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for ticks := time.Tick(keepAliveInterval); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			r.mu.Lock()
			if r.streaming {
				_, _ = r.write([]byte(":\n\n")) // a failure cancels the request
			}
			r.mu.Unlock()
		}
	})
	return func() {
		close(done)
		ticking.Wait()
	}
}

// finish sends the buffered response, once the SDK has returned.
func (r *reply) finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.status == 0 && r.resumes {
		// The stream has ended, and this status tells a client not to reopen it.
		// Otherwise the TypeScript SDK keeps reconnecting to a stream that ended with an error.
		r.Header().Del("Content-Type")
		r.begin(http.StatusNoContent)
	}
	r.begin(http.StatusOK)
	switch {
	case r.buffer == nil:
	case r.status == http.StatusOK:
		r.finishAsJSON()
	default:
		r.finishError(strings.TrimSpace(r.buffer.String()))
	}
}

// finishAsJSON sends the replies from the buffered stream, and drops the notifications between them.
func (r *reply) finishAsJSON() {
	var replies [][]byte
	for line := range bytes.Lines(r.buffer.Bytes()) {
		if data, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("data: ")); ok {
			msg, _ := jsonrpc.DecodeMessage(data)
			if _, isReply := msg.(*jsonrpc.Response); isReply {
				replies = append(replies, data)
			}
		}
	}
	if len(replies) == 0 {
		writeError(r.w, http.StatusNotFound, r.request.ID,
			rpcError(codeTransport, "the session ended before the answer was ready; POST initialize to open a new one"))
		return
	}
	WriteJSON(r.w, http.StatusOK, encodeReplies(replies, r.batch))
}
