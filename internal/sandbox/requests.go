package sandbox

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	maxLoggedRequests = 20000
	maxBodySize       = 1 << 20
	uploadHost        = "ros-upload.xiaohongshu.com"
)

type Request struct {
	Method, Host, Path string
	Query              url.Values
	Body               string // empty for file uploads
	Language           string // the Accept-Language header
	IsDocument         bool   // the browser was loading a page
	Status             int    // 0 until the request is answered; stays 0 if it is dropped
	Time               time.Time
}

// Requests returns the latest 20,000 requests in order of arrival. CORS preflights
// (method OPTIONS) and media are included; scripts and style sheets are not.
func (s *Site) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]Request, len(s.requests))
	for i, r := range s.requests {
		all[i] = *r
	}
	return all
}

// CountRequests returns how many of [Site.Requests] have this method and a path that ends in suffix.
func (s *Site) CountRequests(method, suffix string) int {
	return len(filter(s.Requests(), func(r Request) bool {
		return r.Method == method && strings.HasSuffix(r.Path, suffix)
	}))
}

// SetBeforeHook sets a function to call before each request is handled, preflights included. The hook may block. Nil removes it.
// If the hook sets faults, they apply to that same request.
func (s *Site) SetBeforeHook(f func(Request)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beforeHook = f
}

// SetAfterHook is like [Site.SetBeforeHook], but the hook runs after the request takes effect and before the response is sent.
func (s *Site) SetAfterHook(f func(Request)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterHook = f
}

// HiddenDuplicatePresses counts the clicks and focus events on hidden duplicate controls.
// Pages report them in a separate request, so the count can lag briefly.
func (s *Site) HiddenDuplicatePresses() int { return s.pressesOf("twin") }

// DialogPresses counts clicks inside the dialogs of [Faults].UnknownDialog, [Faults].TermsOnForm and [SignInTerms].
// Clicks on the backdrop do not count. The count lags like [Site.HiddenDuplicatePresses].
func (s *Site) DialogPresses() int { return s.pressesOf("dialog") }

func (s *Site) pressesOf(kind string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pressCounts[kind]
}

func (s *Site) countPress(_ http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pressCounts[r.PathValue("kind")]++
}

// observe records each request, runs the hooks and applies the delays.
func (s *Site) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		entry := &Request{
			Method: r.Method, Host: r.Host, Path: r.URL.Path, Query: r.URL.Query(), Time: time.Now(),
			IsDocument: strings.HasPrefix(r.Header.Get("Accept"), "text/html"), Language: r.Header.Get("Accept-Language"),
		}
		if r.Host != uploadHost {
			body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodySize))
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			entry.Body, r.Body = string(body), io.NopCloser(bytes.NewReader(body))
		}

		s.mu.Lock()
		s.requests = append(s.requests[max(0, len(s.requests)+1-maxLoggedRequests):], entry) // A full log drops its oldest request.
		before := s.beforeHook
		s.mu.Unlock()
		if before != nil {
			before(*entry)
		}
		sleep(r.Context(), s.opts.Latency+s.jitter(r)+s.faultDelay(r))

		var once sync.Once
		onStatus := func(status int) { once.Do(func() { s.recordStatus(entry, status) }) }
		defer onStatus(0) // This runs the after hook even if no response is written, as for a dropped request.
		next.ServeHTTP(statusWriter{w, onStatus}, r)
	})
}

func (s *Site) faultDelay(r *http.Request) (delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for part, extra := range s.faults.Delay {
		if r.Method != http.MethodOptions && strings.Contains(r.URL.Path, part) {
			delay += extra
		}
	}
	return delay
}

// recordStatus records the status of a response that is about to be sent, and runs the after hook.
func (s *Site) recordStatus(entry *Request, status int) {
	s.mu.Lock()
	entry.Status = status
	after := s.afterHook
	s.mu.Unlock()
	if after != nil {
		after(*entry)
	}
}

// statusWriter calls onStatus before each call to WriteHeader or Write.
type statusWriter struct {
	http.ResponseWriter
	onStatus func(int)
}

func (w statusWriter) WriteHeader(status int) {
	w.onStatus(status)
	w.ResponseWriter.WriteHeader(status)
}

func (w statusWriter) Write(p []byte) (int, error) {
	w.onStatus(http.StatusOK)
	return w.ResponseWriter.Write(p)
}

func sleep(ctx context.Context, d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
