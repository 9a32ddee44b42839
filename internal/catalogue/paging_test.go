package catalogue

import "testing"

func TestZeroLimitUsesDefault(t *testing.T) {
	if pageRequest, err := (paging{Limit: new(0)}).pageRequest(); err != nil || pageRequest.Limit != defaultLimit {
		t.Errorf("got %d, %v", pageRequest.Limit, err)
	}
	if _, err := (paging{Limit: new(-1)}).pageRequest(); err == nil {
		t.Error("a negative limit was accepted")
	}
}
