package browser

import (
	"slices"
	"testing"
)

func TestRequestsAreAttributedToTheirOwnPage(t *testing.T) {
	var tab Tab
	record := &tab.traffic
	answer := func(id string) { record.finish(id, func(x *Exchange) { x.Failure = "" }) }

	record.record("old, before the document", &Exchange{})
	record.oldPageEnd = record.lastMark
	for _, id := range []string{"old, answered", "old, open", "new, answered early", "new, open"} {
		record.record(id, &Exchange{})
	}
	answer("old, answered")
	record.replacePage()
	answer("new, answered early")
	record.record("new, later", &Exchange{})
	record.claim("new, answered early")
	record.claim("new, open")
	record.claim("new, later")

	type state struct {
		id, failure string
		done, isNew bool
	}
	var got []state
	for _, x := range tab.ExchangesSince(0) {
		got = append(got, state{x.id, x.Failure, x.Done, x.Mark > tab.DocumentStart()})
	}
	want := []state{
		{id: "old, before the document", done: true, failure: Aborted},
		{id: "old, answered", done: true},
		{id: "old, open", done: true, failure: Aborted},
		{id: "new, answered early", done: true, isNew: true},
		{id: "new, open", isNew: true},
		{id: "new, later", isNew: true},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
