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

// fixedSite gives one answer to every request. Without a status, it cannot be reached.
type fixedSite struct {
	status int
	body   string
}

func (s fixedSite) RoundTrip(*http.Request) (*http.Response, error) {
	if s.status == 0 {
		return nil, errors.New("connection reset")
	}
	return &http.Response{StatusCode: s.status, Body: io.NopCloser(strings.NewReader(s.body))}, nil
}

func TestOnlyABlockedSiteMakesClientsRegisterForAWhile(t *testing.T) {
	const id, another = "https://a.test/client.json", `{"client_id":"https://b.test/client.json","redirect_uris":["https://b.test/"]}`
	for name, test := range map[string]struct {
		address                string
		site                   fixedSite
		isCancelled, isBlocked bool
	}{
		"an id with no path":        {address: "https://a.test"},
		"a malformed id":            {address: "https://a.test/a b"},
		"no such document":          {address: id, site: fixedSite{status: http.StatusNotFound}},
		"a web page":                {address: id, site: fixedSite{http.StatusOK, "<html>"}},
		"another client's document": {address: id, site: fixedSite{http.StatusOK, another}},
		"a browser that has left":   {address: id, isCancelled: true},
		"an unreachable site":       {address: id, isBlocked: true},
		"a refused region":          {address: id, site: fixedSite{status: http.StatusForbidden}, isBlocked: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if test.isCancelled {
				cancel()
			}
			d := documentCache{transport: test.site}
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
	cache := documentCache{transport: fixedSite{}}
	if _, err := cache.get(t.Context(), "https://a.test/client.json"); err == nil || cache.shouldAdvertise() {
		t.Fatalf("the blocked site gave %v; documents are advertised: %t", err, cache.shouldAdvertise())
	}
	cache.transport = fixedSite{http.StatusOK, `{"client_id":"` + reachable + `","redirect_uris":["https://b.test/"]}`}
	if client, err := cache.get(t.Context(), reachable); err != nil || client.ID != reachable {
		t.Errorf("the other client got %+v, %v", client, err)
	}
}
