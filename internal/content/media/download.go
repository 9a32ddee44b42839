package media

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/netguard"
	"xhs-mcp/internal/base/xhs"
)

const maxRedirects = 10

// acceptHeaders ask for the formats that the site takes, so that a server does not choose AVIF or HEIC.
var acceptHeaders = map[Kind]string{
	Image: "image/jpeg, image/png, image/webp;q=0.9, */*;q=0.1",
	Video: "video/mp4, video/quicktime, */*;q=0.1",
}

// download opens a URL. Reading fails once the download stalls or takes too long; see [limits].
func (r Rules) download(ctx context.Context, kind Kind, source string) (content, error) {
	req, err := http.NewRequest(http.MethodGet, source, nil)
	if err != nil || req.URL.Hostname() == "" {
		return content{}, messages.Errorf("is not a well-formed URL; copy the whole address again")
	}
	req.Header.Set("User-Agent", "xhs-mcp/"+xhs.Version)
	req.Header.Set("Accept", acceptHeaders[kind])
	client := http.Client{Transport: r.Network, CheckRedirect: followRedirect}

	t := startTransfer(ctx, limits[kind])
	resp, err := client.Do(req.WithContext(t.ctx)) //nolint:bodyclose // closed with the transfer
	if err != nil {
		defer t.Close()
		return content{}, t.explain(err)
	}
	t.body = resp.Body
	if resp.StatusCode != http.StatusOK {
		t.Close()
		return content{}, messages.Errorf("the server answered %d %s; "+
			"check that the link opens without a login, or save the file and give its path",
			resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	return content{ReadCloser: t, size: resp.ContentLength}, nil
}

func followRedirect(req *http.Request, via []*http.Request) error {
	// The previous URL may be signed, so the next host must not see it.
	req.Header.Del("Referer")
	if len(via) > maxRedirects {
		return messages.Errorf("more than %d redirects", maxRedirects)
	}
	return nil
}

// transfer is a download with a stall timeout and a total timeout.
type transfer struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	body   io.ReadCloser

	stallTimeout           time.Duration
	stallTimer, totalTimer *time.Timer
	// recentBytes counts the bytes received since the stall timer was last reset.
	recentBytes int
}

func startTransfer(ctx context.Context, l limit) *transfer {
	t := &transfer{body: http.NoBody, stallTimeout: l.stall}
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	t.stallTimer = time.AfterFunc(l.stall, func() { t.cancel(messages.Errorf("stalled for %v", l.stall)) })
	t.totalTimer = time.AfterFunc(l.total, func() { t.cancel(messages.Errorf("still unfinished after %v", l.total)) })
	return t
}

func (t *transfer) Read(p []byte) (int, error) {
	n, err := t.body.Read(p)
	t.recentBytes += n
	if t.recentBytes >= minProgressBytes {
		t.recentBytes = 0
		t.stallTimer.Reset(t.stallTimeout)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = t.explain(err)
	}
	return n, err
}

func (t *transfer) Close() error {
	t.stallTimer.Stop()
	t.totalTimer.Stop()
	t.cancel(nil)
	return t.body.Close()
}

// explain describes a failure without the URL, whose query may be a secret.
func (t *transfer) explain(err error) error {
	for _, blocked := range []error{netguard.ErrPrivate, netguard.ErrNoNetwork} {
		if errors.Is(err, blocked) {
			return blocked
		}
	}
	if cause := context.Cause(t.ctx); cause != nil {
		err = cause
	} else if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return messages.Errorf("the download failed (%v); try again, or save the file and give its path", err)
}
