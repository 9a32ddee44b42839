package oauth

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// fakeTransport gives the same response to every request. If status is 0, every request fails with a network error.
type fakeTransport struct {
	status int
	body   string
}

func (s fakeTransport) RoundTrip(*http.Request) (*http.Response, error) {
	if s.status == 0 {
		return nil, errors.New("connection reset")
	}
	return &http.Response{StatusCode: s.status, Body: io.NopCloser(strings.NewReader(s.body))}, nil
}

func TestOnlyBlockedHostPausesAdvertisingOfDocuments(t *testing.T) {
	const id, otherDocument = "https://a.test/client.json", `{"client_id":"https://b.test/client.json","redirect_uris":["https://b.test/"]}`
	for name, test := range map[string]struct {
		address                string
		transport              fakeTransport
		isCancelled, isBlocked bool
	}{
		"an id with no path":        {address: "https://a.test"},
		"a malformed id":            {address: "https://a.test/a b"},
		"no such document":          {address: id, transport: fakeTransport{status: http.StatusNotFound}},
		"a web page":                {address: id, transport: fakeTransport{http.StatusOK, "<html>"}},
		"another client's document": {address: id, transport: fakeTransport{http.StatusOK, otherDocument}},
		"a cancelled request":       {address: id, isCancelled: true},
		"an unreachable site":       {address: id, isBlocked: true},
		"a blocked region":          {address: id, transport: fakeTransport{status: http.StatusForbidden}, isBlocked: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if test.isCancelled {
				cancel()
			}
			d := documentCache{transport: test.transport}
			if _, err := d.get(ctx, test.address); !errors.Is(err, errNoMetadata) || d.shouldAdvertise() == test.isBlocked {
				t.Errorf("%s: got %v; documents are advertised: %t", name, err, d.shouldAdvertise())
			}
			time.Sleep(11 * time.Minute)
			if !d.shouldAdvertise() {
				t.Errorf("%s: documents are still not advertised", name)
			}
		})
	}
}

func TestOtherClientsDocumentsAreAcceptedWhileOneSiteIsBlocked(t *testing.T) {
	const reachable = "https://b.test/client.json"
	cache := documentCache{transport: fakeTransport{}}
	if _, err := cache.get(t.Context(), "https://a.test/client.json"); err == nil || cache.shouldAdvertise() {
		t.Fatalf("the blocked site gave %v; documents are advertised: %t", err, cache.shouldAdvertise())
	}
	cache.transport = fakeTransport{http.StatusOK, `{"client_id":"` + reachable + `","redirect_uris":["https://b.test/"]}`}
	if client, err := cache.get(t.Context(), reachable); err != nil || client.ID != reachable {
		t.Errorf("the other client got %+v, %v", client, err)
	}
}
