package cards

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestPruningRemovesOnlyOldDecksThatAreUntouched(t *testing.T) {
	root, cutoff := t.TempDir(), time.Now().Add(-time.Hour)
	save := func(content string) string {
		paths, err := Deck{Cards: [][]byte{[]byte(content)}}.Save(root)
		check(t, err)
		return paths[0]
	}
	old, redrawn, edited, addedTo := save("old"), save("redrawn"), save("edited"), save("added to")
	check(t, os.WriteFile(filepath.Join(filepath.Dir(addedTo), "notes.txt"), nil, 0o600))
	renamed := filepath.Join(root, "keep", "01.png")
	check(t, os.Rename(filepath.Dir(save("renamed")), filepath.Dir(renamed)))
	check(t, filepath.WalkDir(root, func(path string, _ os.DirEntry, _ error) error {
		return os.Chtimes(path, time.Time{}, cutoff.Add(-time.Hour))
	}))
	save("redrawn")
	check(t, os.WriteFile(edited, []byte("mine"), 0o600))

	check(t, Prune(root, cutoff))
	for path, want := range map[string]bool{filepath.Dir(old): false, redrawn: true, edited: true, addedTo: true, renamed: true} {
		_, err := os.Stat(path)
		expectEqual(t, path+" is there", err == nil, want)
	}
}
