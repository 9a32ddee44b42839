package creator

import "testing"

func TestAListingIsNotKeptIfTheListChangedWhileItWasRead(t *testing.T) {
	d := new(Driver)
	for name, c := range map[string]struct {
		meanwhile func()
		kept      bool
	}{"nothing": {func() {}, true}, "a write": {d.dropCachedList, false}, "a logout": {d.Forget, false}} {
		_, keep := d.takeCachedList()
		c.meanwhile()
		keep(new(noteList))
		if next, _ := d.takeCachedList(); (next != nil) != c.kept {
			t.Errorf("after %s the next page has the listing %v", name, next)
		}
	}
}
