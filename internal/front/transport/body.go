package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"golang.org/x/sync/semaphore"
)

// The limits on bodies stated in docs/reference/transports.md.
const (
	// maxBytesInFlight is the memory budget that all request bodies share. It is low because each body is copied several times.
	maxBytesInFlight = maxMessageBytes
	// A body below smallBodyBytes is not counted against that budget. It takes no more memory than an open connection.
	smallBodyBytes = 64 << 10
	maxBudgetWait  = 5 * time.Minute
	maxBodySilence = 15 * time.Second
	minBodyRate    = 64 << 10 // bytes a second
)

var (
	errTooLarge   = errors.New("the body is too large")
	errBudgetFull = errors.New("there is no room for the body")
)

// bodyReader reads the bodies of POST requests within a shared memory budget.
type bodyReader struct{ budget *semaphore.Weighted }

func newBodyReader() bodyReader { return bodyReader{semaphore.NewWeighted(maxBytesInFlight)} }

// readPacket reads a request's body. The body holds its share of the budget until the packet's done function is called.
// If the body is invalid, readPacket sends the error response and returns false.
func (b bodyReader) readPacket(w http.ResponseWriter, r *http.Request) (p packet, body []byte, ok bool) {
	body, done, ok := b.readJSON(w, r)
	if !ok {
		return packet{}, nil, false
	}
	p, refusal := parsePacket(body)
	p.done = done
	if refusal != nil {
		p.done()
		writeError(w, http.StatusBadRequest, jsonrpc.ID{}, refusal)
	}
	return p, body, refusal == nil
}

func (b bodyReader) readJSON(w http.ResponseWriter, r *http.Request) (body []byte, done func(), ok bool) {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		refuse(w, http.StatusUnsupportedMediaType, "send the header Content-Type: application/json")
		return nil, nil, false
	}
	body, reservedBytes, err := b.read(w, r)
	done = sync.OnceFunc(func() { b.budget.Release(reservedBytes) })
	if err != nil {
		done()
		refuseBody(w, err)
	}
	return trimJSON(body), done, err == nil
}

type bodyReaderKey struct{}

// ReadJSON reads the body of a request to a [Client]'s routes, under the same limits and budget as /mcp.
// The body holds its share of the budget until done is called. If the body is invalid, ReadJSON sends the error response and returns false.
func ReadJSON(w http.ResponseWriter, r *http.Request) (body []byte, done func(), ok bool) {
	body, done, ok = r.Context().Value(bodyReaderKey{}).(bodyReader).readJSON(w, r)
	if ok && countValues(body) > maxValues {
		done()
		refuse(w, http.StatusBadRequest, "the body has more than the limit of %d values", maxValues)
		return nil, nil, false
	}
	return body, done, ok
}

// read returns a body and how much of the budget was reserved for it. The caller must release that amount, even after an error.
func (b bodyReader) read(w http.ResponseWriter, r *http.Request) (body []byte, reservedBytes int64, err error) {
	if r.ContentLength > maxMessageBytes {
		return nil, 0, errTooLarge
	}
	var buffer bytes.Buffer
	if _, err := buffer.ReadFrom(limitedBody(w, r, smallBodyBytes)); err != nil || buffer.Len() < smallBodyBytes {
		return buffer.Bytes(), 0, err
	}
	reservedBytes = r.ContentLength
	if reservedBytes < 0 { // The length is unknown, so reserve the maximum and release the excess below.
		reservedBytes = maxMessageBytes
	}
	ctx, cancel := context.WithTimeout(r.Context(), maxBudgetWait)
	defer cancel()
	if b.budget.Acquire(ctx, reservedBytes) != nil {
		return nil, 0, errBudgetFull
	}
	buffer.Grow(int(max(r.ContentLength, 0)))
	// Read one byte past the limit, to detect a body that is too large.
	_, err = buffer.ReadFrom(limitedBody(w, r, maxMessageBytes-smallBodyBytes+1))
	if buffer.Len() > maxMessageBytes {
		return nil, reservedBytes, errTooLarge
	}
	b.budget.Release(reservedBytes - int64(buffer.Len()))
	return buffer.Bytes(), int64(buffer.Len()), err
}

func refuseBody(w http.ResponseWriter, err error) {
	// Close the connection, or net/http would wait for the rest of the body.
	w.Header().Set("Connection", "close")
	switch {
	case errors.Is(err, errTooLarge):
		writeError(w, http.StatusRequestEntityTooLarge, jsonrpc.ID{}, tooLargeError())
	case errors.Is(err, errBudgetFull):
		w.Header().Set("Retry-After", "30")
		refuse(w, http.StatusServiceUnavailable, "the server is busy with %d MiB of other requests, which is its limit; try again",
			maxBytesInFlight>>20)
	case errors.Is(err, os.ErrDeadlineExceeded):
		refuse(w, http.StatusRequestTimeout, "the body stalled for %.0f s, or came at less than %d KiB a second",
			maxBodySilence.Seconds(), minBodyRate>>10)
	default:
		refuse(w, http.StatusBadRequest, "the body was cut short: %v", err)
	}
}

// timeoutReader fails if the body stalls or arrives too slowly.
type timeoutReader struct {
	body       io.Reader
	connection *http.ResponseController
	// due is when the body will count as too slow if no more of it arrives. Every minBodyRate bytes move it one second later.
	due time.Time
}

func limitedBody(w http.ResponseWriter, r *http.Request, limit int64) io.Reader {
	return io.LimitReader(BodyWithTimeout(w, r), limit)
}

// BodyWithTimeout returns the request's body. Reading it fails with [os.ErrDeadlineExceeded] if the body stalls or arrives too slowly.
func BodyWithTimeout(w http.ResponseWriter, r *http.Request) io.Reader {
	return &timeoutReader{body: r.Body, connection: http.NewResponseController(w), due: time.Now().Add(maxBodySilence)}
}

func (r *timeoutReader) Read(into []byte) (int, error) {
	// If setting the deadline fails, so will the read.
	_ = r.connection.SetReadDeadline(time.Now().Add(min(time.Until(r.due), maxBodySilence)))
	n, err := r.body.Read(into)
	r.due = r.due.Add(time.Duration(n) * time.Second / minBodyRate)
	if err == nil || err == io.EOF {
		// Clear the deadline. net/http goes on reading after the body, and would take an expired deadline for a disconnect.
		_ = r.connection.SetReadDeadline(time.Time{})
	}
	return n, err
}
