package oauth

import (
	"context"
	"net/http"
	"sync"
	"time"

	"xhs-mcp/internal/base/access"
)

const (
	fetchTimeout = 5 * time.Second
	// A fetched document is reused for freshFor. If it cannot be fetched again, it is reused until its age reaches usableFor.
	freshFor, usableFor = time.Hour, 24 * time.Hour
	maxDocuments        = 100
	// A client identifies itself either by the URL of a metadata document, or by registering. If a document is unreachable,
	// the server offers only registration until pauseAfterFailure has passed, so that the user's next try can succeed.
	pauseAfterFailure = 10 * time.Minute
)

// documentCache fetches and caches the metadata documents of clients whose id is a URL.
type documentCache struct {
	// transport is nil if the server has no network.
	transport http.RoundTripper

	mu       sync.Mutex
	cached   map[string]document
	failedAt time.Time // when a document was last unavailable
}

type document struct {
	client    access.OAuthClient
	fetchedAt time.Time
}

// shouldAdvertise reports whether to tell clients that they may use a document instead of registering.
// A client that uses a document cannot connect unless this server can fetch the document, which often fails from mainland China.
func (d *documentCache) shouldAdvertise() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.transport != nil && time.Since(d.failedAt) > pauseAfterFailure
}

func (d *documentCache) get(ctx context.Context, address string) (access.OAuthClient, error) {
	d.mu.Lock()
	known := d.cached[address]
	d.mu.Unlock()
	if time.Since(known.fetchedAt) < freshFor {
		return known.client, nil
	}
	client, isUnavailable, err := d.fetch(ctx, address)

	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case err != nil && time.Since(known.fetchedAt) < usableFor:
		return known.client, nil
	case err != nil:
		if isUnavailable && ctx.Err() == nil {
			d.failedAt = time.Now()
		}
		return client, err
	}
	if d.cached == nil || len(d.cached) >= maxDocuments {
		d.cached = map[string]document{}
	}
	d.cached[address] = document{client, time.Now()}
	return client, nil
}

// fetch follows no redirects and returns the same error for every failure, so that it cannot be used to scan a network.
// isUnavailable is set if the address may be right, but its site cannot be reached from here or refuses the request.
func (d *documentCache) fetch(ctx context.Context, address string) (_ access.OAuthClient, isUnavailable bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	hasPath := err == nil && len(request.URL.Path) > len("/")
	if !hasPath || !isAllowedURI(address) || d.transport == nil {
		return access.OAuthClient{}, false, errNoMetadata
	}
	request.Header.Set("Accept", "application/json")
	response, err := d.transport.RoundTrip(request)
	if err != nil {
		return access.OAuthClient{}, true, errNoMetadata
	}
	defer response.Body.Close()
	if status := response.StatusCode; status != http.StatusOK {
		isWrongAddress := status == http.StatusNotFound || status == http.StatusGone
		return access.OAuthClient{}, !isWrongAddress, errNoMetadata
	}
	client, err := readMetadata(response.Body)
	if err != nil || client.ID != address {
		timedOut := ctx.Err() != nil
		return access.OAuthClient{}, timedOut, errNoMetadata
	}
	return client, false, nil
}
