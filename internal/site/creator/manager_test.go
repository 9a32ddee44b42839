package creator

import "testing"

func TestListIsNotCachedIfItChangedDuringRead(t *testing.T) {
	d := new(Driver)
	for name, c := range map[string]struct {
		duringRead func()
		kept       bool
	}{"nothing": {func() {}, true}, "a write": {d.dropCachedList, false}, "a logout": {d.Forget, false}} {
		_, keep := d.takeCachedList()
		c.duringRead()
		keep(new(noteList))
		if next, _ := d.takeCachedList(); (next != nil) != c.kept {
			t.Errorf("after %s, the cached list is %v", name, next)
		}
	}
}
