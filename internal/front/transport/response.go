package transport

import (
	"bytes"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const eventStream = "text/event-stream"

// A responseWriter is the [http.ResponseWriter] that the transports write to. It passes writes through, but buffers two things,
// which [responseWriter.finish] rewrites: the SDK's plain-text errors, and an event stream for a client that wants JSON.
type responseWriter struct {
	w            http.ResponseWriter
	header       http.Header     // what the SDK sets; it is copied to w with the status
	request      jsonrpc.Request // zero for a batch
	isBatch      bool
	wantsJSON    bool   // the client wants a JSON body
	isResuming   bool   // the client asks for the rest of a stream
	beforeHeader func() // if set, called just before the header is written

	mu          sync.Mutex
	status      int           // 0 until the header is written
	buffer      *bytes.Buffer // nil when writes pass through
	isStreaming bool
}

func newResponseWriter(w http.ResponseWriter, r *http.Request, p packet) *responseWriter {
	accept := strings.ToLower(strings.Join(r.Header.Values("Accept"), ","))
	request := p.singleRequest()
	return &responseWriter{
		w: w, header: w.Header().Clone(), request: jsonrpc.Request{ID: request.ID, Method: request.Method}, isBatch: p.isBatch,
		wantsJSON:  r.Method == http.MethodPost && !strings.Contains(accept, eventStream),
		isResuming: r.Method == http.MethodGet && r.Header.Get("Last-Event-ID") != "",
	}
}

func (r *responseWriter) Header() http.Header { return r.header }

func (r *responseWriter) WriteHeader(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writeHeaderOnce(status)
}

func (r *responseWriter) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writeHeaderOnce(http.StatusOK)
	if r.buffer != nil {
		return r.buffer.Write(data)
	}
	return r.write(data)
}

// Flush has nothing to do, since every write to a stream is flushed.
func (r *responseWriter) Flush() {}

// writeHeaderOnce records the status, and then either sends the header or starts buffering.
func (r *responseWriter) writeHeaderOnce(status int) {
	if r.status != 0 {
		return
	}
	r.status = status
	if r.beforeHeader != nil {
		r.beforeHeader()
	}
	maps.Copy(r.w.Header(), r.header)
	contentType := r.header.Get("Content-Type")
	isSDKError := status >= http.StatusBadRequest && strings.HasPrefix(contentType, "text/plain")
	isUnwantedStream := r.wantsJSON && contentType == eventStream
	if isSDKError || isUnwantedStream {
		r.buffer = new(bytes.Buffer)
		return
	}
	r.sendHeader(status)
}

func (r *responseWriter) sendHeader(status int) {
	r.status = status
	r.isStreaming = r.w.Header().Get("Content-Type") == eventStream
	if r.isStreaming {
		r.w.Header().Set("X-Accel-Buffering", "no") // otherwise nginx buffers events
	}
	r.w.WriteHeader(status)
}

func (r *responseWriter) write(data []byte) (int, error) {
	SetWriteDeadline(r.w)
	n, err := r.w.Write(data)
	if err == nil && r.isStreaming {
		err = http.NewResponseController(r.w).Flush()
	}
	return n, err
}

// keepAlive sends SSE comment lines on an open event stream until stop is called, so that proxies and clients do not take it for dead.
func (r *responseWriter) keepAlive() (stop func()) {
	done := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for ticks := time.Tick(keepAliveInterval); ; {
			select {
			case <-done:
				return
			case <-ticks:
				r.sendKeepAlive()
			}
		}
	})
	return func() {
		close(done)
		ticking.Wait()
	}
}

func (r *responseWriter) sendKeepAlive() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isResuming && r.status == 0 {
		// Send the header now. The SDK sends a resumed stream's header only with the next event, which may be minutes away.
		r.w.Header().Set("Content-Type", eventStream)
		r.w.Header().Set("Cache-Control", "no-cache, no-transform")
		r.sendHeader(http.StatusOK)
	}
	if r.isStreaming {
		_, _ = r.write([]byte(":\n\n")) // If the write fails, net/http cancels the request's context.
	}
}

// finish sends the buffered response, once the SDK has returned.
func (r *responseWriter) finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.status == 0 && r.isResuming {
		// The stream has ended with nothing more to send, and status 204 tells the client not to reopen it.
		// Without that status, the TypeScript SDK keeps reconnecting to a stream that ended with an error.
		r.Header().Del("Content-Type")
		r.writeHeaderOnce(http.StatusNoContent)
	}
	r.writeHeaderOnce(http.StatusOK)
	switch {
	case r.buffer == nil: // Everything was passed through, so nothing is left to send.
	case r.status == http.StatusOK:
		r.finishAsJSON()
	default:
		r.writeSDKError(strings.TrimSpace(r.buffer.String()))
	}
}

// finishAsJSON sends the JSON-RPC responses from the buffered stream, and drops the notifications between them.
func (r *responseWriter) finishAsJSON() {
	var responses [][]byte
	for line := range bytes.Lines(r.buffer.Bytes()) {
		if data, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("data: ")); ok {
			msg, _ := jsonrpc.DecodeMessage(data)
			if _, isResponse := msg.(*jsonrpc.Response); isResponse {
				responses = append(responses, data)
			}
		}
	}
	if len(responses) == 0 {
		writeError(r.w, http.StatusNotFound, r.request.ID,
			rpcError(codeTransport, "the session ended before the answer was ready; POST initialize to open a new one"))
		return
	}
	WriteJSON(r.w, http.StatusOK, encodeResponses(responses, r.isBatch))
}
