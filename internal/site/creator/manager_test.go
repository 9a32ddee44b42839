package creator

import "testing"

func TestAListingIsNotKeptIfTheListChangedWhileItWasRead(t *testing.T) {
	d := new(Driver)
	for name, c := range map[string]struct {
		meanwhile func()
		kept      bool
	}{"nothing": {func() {}, true}, "a write": {d.invalidateNoteListCache, false}, "a logout": {d.Forget, false}} {
		_, keep := d.takeListing()
		c.meanwhile()
		keep(new(listing))
		if next, _ := d.takeListing(); (next != nil) != c.kept {
			t.Errorf("after %s the next page has the listing %v", name, next)
		}
	}
}
