package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

// maxExchanges limits the recorded traffic of a page that polls for hours.
const maxExchanges = 2000

// Aborted is the Failure of a request that the page cancelled.
const Aborted = "net::ERR_ABORTED"

// Mark is a moment in a tab's traffic. Later requests have greater marks.
type Mark int

// Exchange is one request that the page made, with as much of its response as has arrived.
type Exchange struct {
	Mark Mark
	// IsDocument is set when the request loads the tab's document.
	IsDocument  bool
	Method      string
	URL         *url.URL
	RequestBody []byte
	Sent        time.Time

	// Done is set once there is a response or a Failure.
	Done     bool
	Status   int
	Header   http.Header
	Body     []byte
	Received time.Time
	// Failure says why there is no response.
	Failure string
	// Blocked is set if the request was blocked before it left the browser.
	Blocked bool

	// id is the browser's id for the request.
	id string
}

// WasSent is false only for the zero Exchange, which stands for "no request was found".
func (e Exchange) WasSent() bool { return e.Mark != 0 }

// IsPending reports whether the request was sent and has no response yet.
func (e Exchange) IsPending() bool { return e.WasSent() && !e.Done }

// IsSameRequest reports whether two exchanges have the same method, URL and request body.
func (e Exchange) IsSameRequest(other Exchange) bool {
	return e.Method == other.Method && e.URL.String() == other.URL.String() && bytes.Equal(e.RequestBody, other.RequestBody)
}

// Gate decides whether a recorded request (see [Options].RecordedURLPatterns) may leave the browser. It cannot alter the request.
type Gate func(Exchange) bool

type traffic struct {
	lastMark  Mark
	exchanges []*Exchange
	// unanswered is keyed by the browser's request id.
	unanswered map[string]*Exchange

	// The fields below tell the old page's requests from the new page's. From the arrival of a new document's response until
	// the browser reports the navigation, either page may make a request. Requests made in that period are called ambiguous.

	// Requests up to the mark oldPageEnd belong to the old page. It is set when the new document's response arrives.
	// [traffic.replacePage] then moves it past the ambiguous requests.
	oldPageEnd Mark
	// ambiguous holds the ambiguous requests that [traffic.claim] has not assigned to the new page.
	ambiguous []*Exchange
	// reservedMarkCount is the number of marks left unused after oldPageEnd.
	// An ambiguous request that turns out to be the new page's moves into that range, which keeps the requests in order.
	// For example, if the marks 11 to 13 are ambiguous, 14 to 16 are reserved, and [traffic.claim] changes 12 to 15.
	reservedMarkCount Mark
}

func (t *traffic) record(id string, e *Exchange) {
	t.lastMark++
	e.id, e.Mark, e.Sent = id, t.lastMark, time.Now()
	if len(t.exchanges) == maxExchanges {
		t.exchanges = slices.Delete(t.exchanges, 0, maxExchanges/4) // Drop the oldest quarter.
	}
	t.exchanges = append(t.exchanges, e)
	if t.unanswered == nil {
		t.unanswered = map[string]*Exchange{}
	}
	t.unanswered[id] = e
}

func (t *traffic) finish(id string, fill func(*Exchange)) {
	if e := t.unanswered[id]; e != nil {
		delete(t.unanswered, id)
		e.Done, e.Received = true, time.Now()
		fill(e)
	}
}

// replacePage is called when the browser reports a navigation. It records the old page's unanswered requests as aborted.
// Unanswered ambiguous requests are recorded as aborted too, but stay in t.unanswered, so that [traffic.claim] can revive them.
func (t *traffic) replacePage() {
	t.ambiguous = slices.DeleteFunc(slices.Clone(t.exchanges), func(e *Exchange) bool { return e.IsDocument || e.Mark <= t.oldPageEnd })
	for id, e := range t.unanswered {
		if e.IsDocument {
			continue
		}
		e.Done, e.Received, e.Failure = true, time.Now(), Aborted
		if e.Mark <= t.oldPageEnd {
			delete(t.unanswered, id)
		}
	}
	t.reservedMarkCount = t.lastMark - t.oldPageEnd
	t.oldPageEnd = t.lastMark
	t.lastMark += t.reservedMarkCount
}

// claim assigns an ambiguous request to the new page. It is called for each requestWillBeSent event.
// The old page sends no events after the navigation, so such an event proves that the new page made the request.
func (t *traffic) claim(id string) {
	i := slices.IndexFunc(t.ambiguous, func(e *Exchange) bool { return e.id == id })
	if i < 0 {
		return
	}
	claimed := t.ambiguous[i]
	t.ambiguous = slices.Delete(t.ambiguous, i, i+1)
	if t.unanswered[id] == claimed {
		claimed.Done, claimed.Failure = false, ""
	}
	claimed.Mark += t.reservedMarkCount
	slices.SortFunc(t.exchanges, func(a, b *Exchange) int { return cmp.Compare(a.Mark, b.Mark) })
}

func (t *traffic) forget() { t.exchanges, t.unanswered, t.ambiguous = nil, nil, nil }

// Mark returns the present moment, for a later call of [Tab.ExchangesSince].
func (t *Tab) Mark() Mark {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.traffic.lastMark
}

// DocumentStart returns the mark at which the newest document replaced the previous page.
// The previous page keeps making requests until then, so only later requests belong to the new page.
func (t *Tab) DocumentStart() Mark {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.traffic.oldPageEnd
}

func (t *Tab) IsLoading() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.traffic.unanswered {
		if e.IsDocument {
			return true
		}
	}
	return false
}

// ExchangesSince returns the exchanges that began after the mark, oldest first.
func (t *Tab) ExchangesSince(mark Mark) []Exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	var found []Exchange
	for _, e := range t.traffic.exchanges {
		if e.Mark > mark {
			found = append(found, *e)
		}
	}
	return found
}

// SetGate makes the tab ask gate before it sends each recorded request. A nil gate removes the current one.
func (t *Tab) SetGate(gate Gate) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.gate = gate
}

// blockedHost returns the host of a page load that was blocked, or "".
func (t *Tab) blockedHost() string {
	for _, e := range t.ExchangesSince(0) {
		if e.IsDocument && e.Blocked {
			return e.URL.Host
		}
	}
	return ""
}

// startRecording starts recording traffic. It pauses document and API requests before they are sent, and again when the
// response arrives: only a paused response is sure to be readable if the page navigates away. Uploads are observed but
// never paused, since pausing would copy their bodies to this process.
func (t *Tab) startRecording(ctx context.Context) error {
	patterns := []*fetch.RequestPattern{{ResourceType: network.ResourceTypeDocument}}
	for _, pattern := range t.process.options.RecordedURLPatterns {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: pattern})
	}
	return errors.Join(
		send(ctx, t, network.Enable, network.EnableParams{MaxPostDataSize: new(int64(1))}), // Keep request bodies out of events.
		send(ctx, t, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}),
		send(ctx, t, fetch.Enable, fetch.EnableParams{Patterns: patterns}),
	)
}

func (t *Tab) onTraffic(event any) {
	switch e := event.(type) {
	case *fetch.EventRequestPaused:
		switch {
		case t.passToDownload(e): // The download handles the event.
		case e.ResponseStatusCode == 0 && e.ResponseErrorReason == "": // The request has not been sent yet.
			t.onRequest(e)
		default:
			t.goWorker(func() { t.onResponse(e) })
		}
	case *network.EventRequestWillBeSent:
		t.update(func() { t.traffic.claim(string(e.RequestID)) })
		if u, err := url.Parse(e.Request.URL); err == nil && e.Request.Method == http.MethodPut {
			t.update(func() { t.traffic.record(uploadID(e.RequestID), &Exchange{Method: http.MethodPut, URL: u}) })
		}
	case *network.EventResponseReceived:
		t.finishExchange(uploadID(e.RequestID), func(x *Exchange) { x.Status = int(e.Response.Status) })
	case *network.EventLoadingFailed:
		// If the page cancels a request, the browser does not pause it again for a response. So finish such a request here too.
		for _, id := range []string{uploadID(e.RequestID), string(e.RequestID)} {
			t.finishExchange(id, func(x *Exchange) { x.Failure = e.ErrorText })
		}
	}
}

// uploadID returns the id under which an upload (a PUT request) is recorded. The prefix keeps it apart from any [pausedID].
func uploadID(id network.RequestID) string { return "upload " + string(id) }

// pausedID returns the id under which a paused request is recorded. It prefers the id that network events use for the same request.
func pausedID(e *fetch.EventRequestPaused) string {
	return cmp.Or(string(e.NetworkID), string(e.RequestID))
}

func (t *Tab) finishExchange(id string, fill func(*Exchange)) {
	t.update(func() { t.traffic.finish(id, fill) })
}

func (t *Tab) onRequest(e *fetch.EventRequestPaused) {
	u, err := url.Parse(e.Request.URL)
	isDocument := e.ResourceType == network.ResourceTypeDocument
	isMainDocument := isDocument && t.isMainFrame(e.FrameID)
	// Preflight requests and the documents of iframes pass unrecorded.
	if err != nil || e.Request.Method == http.MethodOptions || (isDocument && !isMainDocument) {
		t.goWorker(func() {
			_ = send(t.lifetime, t, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
		})
		return
	}
	exchange := &Exchange{IsDocument: isMainDocument, Method: e.Request.Method, URL: u}
	for _, part := range e.Request.PostDataEntries {
		exchange.RequestBody = append(exchange.RequestBody, part.Bytes...)
	}
	var (
		gate     Gate
		snapshot Exchange
	)
	t.update(func() {
		t.traffic.record(pausedID(e), exchange)
		gate, snapshot = t.gate, *exchange
		t.pausedRequestCount++
	})

	// A command can fail here only because the page or the tab has gone. The request is then gone too.
	t.goWorker(func() {
		defer t.update(func() { t.pausedRequestCount-- })
		isAllowed := t.process.options.IsAllowedURL
		isForbiddenPage := isMainDocument && isAllowed != nil && !isAllowed(u)
		if isForbiddenPage || (gate != nil && !gate(snapshot)) {
			t.finishExchange(pausedID(e), func(x *Exchange) { x.Blocked, x.Failure = true, "stopped" })
			t.abort(e)
			return
		}
		_ = send(t.lifetime, t, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID, InterceptResponse: new(true)})
	})
}

func (t *Tab) abort(e *fetch.EventRequestPaused) {
	_ = send(t.lifetime, t, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted})
}

func isRedirect(e *fetch.EventRequestPaused) bool {
	return e.ResponseStatusCode/100 == 3 && headerOf(e).Get("Location") != ""
}

func headerOf(e *fetch.EventRequestPaused) http.Header {
	header := http.Header{}
	for _, h := range e.ResponseHeaders {
		header.Add(h.Name, h.Value)
	}
	return header
}

func (t *Tab) onResponse(e *fetch.EventRequestPaused) {
	header, failure := headerOf(e), string(e.ResponseErrorReason)
	var body []byte
	if failure == "" && !isRedirect(e) {
		response, err := call(t.lifetime, t, fetch.GetResponseBody, fetch.GetResponseBodyParams{RequestID: e.RequestID})
		body = response.Body
		if err != nil {
			failure = "the reply was cut off"
		}
	}
	t.finishExchange(pausedID(e), func(x *Exchange) {
		x.Status, x.Header, x.Body, x.Failure = int(e.ResponseStatusCode), header, body, failure
		if x.IsDocument {
			t.traffic.oldPageEnd = t.traffic.lastMark
		}
	})
	_ = send(t.lifetime, t, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
}
