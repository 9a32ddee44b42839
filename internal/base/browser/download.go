package browser

import (
	"context"
	_ "embed"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/chromedp/cdproto/fetch"
	cdpio "github.com/chromedp/cdproto/io"

	"xhs-mcp/internal/base/messages"
)

//go:embed scripts/request.js
var requestScript Script

// chunkSize is how many bytes one command reads. Even a slow connection delivers that many within commandTimeout.
const chunkSize = 256 << 10

type Download struct {
	URL string
	// IsAllowedURL is called for the URL and for each redirect, before the request is sent.
	IsAllowedURL func(*url.URL) bool
	MaxBytes     int64
}

// Download streams a file through the browser, without cookies.
// The tab must never have shown a page, and can be used only for downloads afterwards.
func (t *Tab) Download(ctx context.Context, d Download, to io.Writer) error {
	paused := make(chan *fetch.EventRequestPaused, 1)
	t.update(func() { t.downloadRequests = paused })
	if err := send(ctx, t, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "*"}}}); err != nil {
		return err
	}
	// The script only starts the request. The browser pauses it before it is sent, and again when its response arrives.
	if _, err := Run[any](ctx, t, requestScript, d.URL); err != nil {
		return err
	}
	for {
		select {
		case <-t.lifetime.Done():
			return t.Err()
		case <-ctx.Done():
			return context.Cause(ctx)
		case e := <-paused:
			proceed, err := t.handleDownloadEvent(ctx, e, d, to)
			if !proceed {
				// The download has finished or failed. The page does not need the response, so abort the request.
				t.abort(e)
				return err
			}
			err = send(ctx, t, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID, InterceptResponse: new(true)})
			if err != nil {
				return err
			}
		}
	}
}

// handleDownloadEvent lets an allowed request or a redirect proceed, and copies the final response's body.
func (t *Tab) handleDownloadEvent(ctx context.Context, e *fetch.EventRequestPaused, d Download, to io.Writer) (proceed bool, err error) {
	header := headerOf(e)
	switch status := int(e.ResponseStatusCode); {
	case e.ResponseErrorReason != "":
		return false, messages.Errorf("the connection failed (%s)", e.ResponseErrorReason)
	case status == 0: // The request has not been sent yet.
		if address, err := url.Parse(e.Request.URL); err != nil || !d.IsAllowedURL(address) {
			return false, messages.Errorf("it leads to %.80s, which is not an allowed address", e.Request.URL)
		}
		return true, nil
	case isRedirect(e):
		return true, nil
	case status != http.StatusOK:
		return false, messages.Errorf("the site answered HTTP %d", status)
	}
	size, err := t.copyBody(ctx, e.RequestID, d.MaxBytes, to)
	declaredSize, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	isCompressed := header.Get("Content-Encoding") != "" // Content-Length then counts the compressed bytes.
	if err == nil && !isCompressed && size < declaredSize {
		err = messages.Errorf("it was cut off after %d of %d bytes", size, declaredSize)
	}
	return false, err
}

func (t *Tab) copyBody(ctx context.Context, id fetch.RequestID, limit int64, to io.Writer) (size int64, err error) {
	body, err := call(ctx, t, fetch.TakeResponseBodyAsStream, fetch.TakeResponseBodyAsStreamParams{RequestID: id})
	if err != nil {
		return 0, err
	}
	// Ignore an error: the stream ends with the tab anyway.
	defer send(t.lifetime, t, cdpio.Close, cdpio.CloseParams{Handle: body.Stream}) //nolint:errcheck
	for {
		chunk, err := call(ctx, t, cdpio.Read, cdpio.ReadParams{Handle: body.Stream, Size: chunkSize})
		if err != nil {
			return size, err
		}
		size += int64(len(chunk.Data))
		if size > limit {
			return size, messages.Errorf("it is larger than %d MiB", limit>>20)
		}
		if _, err := to.Write(chunk.Data); err != nil || chunk.EOF {
			return size, err
		}
	}
}

// passToDownload passes a paused request to the running download, and reports whether this is a download tab.
func (t *Tab) passToDownload(e *fetch.EventRequestPaused) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	select {
	case t.downloadRequests <- e:
	default: // In any other tab the channel is nil, so nothing is sent.
	}
	return t.downloadRequests != nil
}
