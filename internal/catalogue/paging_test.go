package catalogue

import "testing"

func TestZeroLimitUsesDefault(t *testing.T) {
	if window, err := (paging{Limit: new(0)}).window(); err != nil || window.Limit != defaultLimit {
		t.Errorf("got %d, %v", window.Limit, err)
	}
	if _, err := (paging{Limit: new(-1)}).window(); err == nil {
		t.Error("a negative limit was accepted")
	}
}
