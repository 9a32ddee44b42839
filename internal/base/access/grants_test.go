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

func noObjection(Grant) error { return nil }

// granted returns a database with one OAuth client, and that client's first tokens.
func granted(t *testing.T) (*ClientStore, Tokens) {
	c, err := config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" })
	check(t, err)
	b, err := Open(t.Context(), c)
	check(t, err)
	t.Cleanup(func() { b.Close() })
	request, secret, err := b.AddRequest(t.Context(), Request{RedirectURI: "https://client.test/back", Resource: resource})
	check(t, err)
	check(t, b.AnswerRequest(t.Context(), request.Code, &Permissions{}))
	outcome, _, err := b.CollectAnswer(t.Context(), secret)
	check(t, err)
	tokens, err := b.Redeem(t.Context(), outcome.AuthorizationCode, noObjection)
	check(t, err)
	return b, tokens
}

func TestParallelRefreshesAllKeepWorking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, first := granted(t)
		results := make([]Tokens, 64)
		var refreshes sync.WaitGroup
		for i := range results {
			refreshes.Go(func() {
				var err error
				results[i], err = b.Refresh(t.Context(), first.Refresh, noObjection)
				if err != nil {
					t.Error(err)
				}
			})
		}
		refreshes.Wait()
		time.Sleep(2 * refreshGrace)
		for i, tokens := range results {
			_, admitted, _ := b.Authenticate(t.Context(), tokens.Access, resource)
			if _, err := b.Refresh(t.Context(), tokens.Refresh, noObjection); err != nil || !admitted {
				t.Fatalf("result %d: admitted is %v, and refreshing gave %v", i, admitted, err)
			}
		}
	})
}

func TestReuseAfterTheGracePeriodRevokes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, first := granted(t)
		client, _, err := b.Authenticate(t.Context(), first.Access, resource)
		check(t, err)
		// The period runs from the first use, and reuse does not extend it.
		for _, wait := range []time.Duration{time.Hour, refreshGrace - time.Minute} {
			time.Sleep(wait)
			_, err := b.Refresh(t.Context(), first.Refresh, noObjection)
			check(t, err)
		}
		if exists, err := b.Exists(t.Context(), client.ID); !exists {
			t.Fatalf("the client has gone early: %v", err)
		}
		time.Sleep(2 * time.Minute)
		if _, err := b.Refresh(t.Context(), first.Refresh, noObjection); !errors.Is(err, ErrReusedSecret) {
			t.Errorf("late reuse gave %v", err)
		}
		if exists, err := b.Exists(t.Context(), client.ID); exists || err != nil {
			t.Errorf("the client was not revoked: %v", err)
		}
	})
}

func TestATokenSpentByAnEarlierVersionStaysSpent(t *testing.T) {
	b, first := granted(t)
	_, err := b.db.ExecContext(t.Context(), "UPDATE secrets SET spent = 1 WHERE hash = ?", xhs.Hash(first.Refresh))
	check(t, err)
	if _, err := b.Refresh(t.Context(), first.Refresh, noObjection); !errors.Is(err, ErrReusedSecret) {
		t.Errorf("reuse gave %v", err)
	}
}
