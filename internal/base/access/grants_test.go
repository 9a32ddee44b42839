package access

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
)

const resource = "https://mcp.test"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func acceptAnyGrant(Grant) error { return nil }

// newStoreWithGrant returns a store with one OAuth client, and that client's first tokens.
func newStoreWithGrant(t *testing.T) (*ClientStore, Tokens) {
	c, err := config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" })
	check(t, err)
	store, err := Open(t.Context(), c)
	check(t, err)
	t.Cleanup(func() { store.Close() })
	request, secret, err := store.AddRequest(t.Context(), Request{RedirectURI: "https://client.test/back", Resource: resource})
	check(t, err)
	check(t, store.AnswerRequest(t.Context(), request.Code, &Permissions{}))
	outcome, _, err := store.CollectAnswer(t.Context(), secret)
	check(t, err)
	tokens, err := store.Redeem(t.Context(), outcome.AuthorizationCode, acceptAnyGrant)
	check(t, err)
	return store, tokens
}

func TestParallelRefreshesAllKeepWorking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, first := newStoreWithGrant(t)
		results := make([]Tokens, 64)
		var refreshes sync.WaitGroup
		for i := range results {
			refreshes.Go(func() {
				var err error
				results[i], err = store.Refresh(t.Context(), first.Refresh, acceptAnyGrant)
				if err != nil {
					t.Error(err)
				}
			})
		}
		refreshes.Wait()
		time.Sleep(2 * refreshGrace)
		for i, tokens := range results {
			_, authenticated, _ := store.Authenticate(t.Context(), tokens.Access, resource)
			if _, err := store.Refresh(t.Context(), tokens.Refresh, acceptAnyGrant); err != nil || !authenticated {
				t.Fatalf("result %d: authenticated is %v, and refreshing gave %v", i, authenticated, err)
			}
		}
	})
}

func TestReuseAfterTheGracePeriodRevokes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, first := newStoreWithGrant(t)
		client, _, err := store.Authenticate(t.Context(), first.Access, resource)
		check(t, err)
		// The grace period starts at the first use, and reuse does not extend it.
		for _, wait := range []time.Duration{time.Hour, refreshGrace - time.Minute} {
			time.Sleep(wait)
			_, err := store.Refresh(t.Context(), first.Refresh, acceptAnyGrant)
			check(t, err)
		}
		if exists, err := store.Exists(t.Context(), client.ID); !exists {
			t.Fatalf("the client was revoked during the grace period: %v", err)
		}
		time.Sleep(2 * time.Minute)
		if _, err := store.Refresh(t.Context(), first.Refresh, acceptAnyGrant); !errors.Is(err, ErrReusedSecret) {
			t.Errorf("late reuse gave %v", err)
		}
		if exists, err := store.Exists(t.Context(), client.ID); exists || err != nil {
			t.Errorf("the client was not revoked: %v", err)
		}
	})
}

func TestTokenUsedByEarlierVersionCannotBeReused(t *testing.T) {
	store, first := newStoreWithGrant(t)
	_, err := store.db.ExecContext(t.Context(), "UPDATE secrets SET spent = 1 WHERE hash = ?", xhs.SHA256(first.Refresh))
	check(t, err)
	if _, err := store.Refresh(t.Context(), first.Refresh, acceptAnyGrant); !errors.Is(err, ErrReusedSecret) {
		t.Errorf("reuse gave %v", err)
	}
}
