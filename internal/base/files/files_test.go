package files

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func TestSharedFileSurvivesRemovalOfOriginal(t *testing.T) {
	defer func() { hardLink = os.Link }()
	for disk, linker := range map[string]func(string, string) error{
		"the same disk": os.Link,
		"another disk":  func(string, string) error { return errors.ErrUnsupported },
	} {
		hardLink = linker
		t.Run(disk, func(t *testing.T) {
			store, path := Store(t.TempDir()), filepath.Join(t.TempDir(), "card.png")
			if err := os.WriteFile(path, []byte("a card"), 0o600); err != nil {
				t.Fatal(err)
			}
			first, err := store.Share(path, "")
			if err != nil {
				t.Fatal(err)
			}
			if again, err := store.Share(path, ""); again != first || err != nil {
				t.Errorf("shared again as %+v, %v", again, err)
			}
			if err := os.Remove(path); err != nil {
				t.Fatal(err)
			}
			id, _ := IDIn(first.URI)
			file, info, err := store.Open(id)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			if content, _ := io.ReadAll(file); string(content) != "a card" || info.Name() != "card.png" {
				t.Errorf("%s holds %q", info.Name(), content)
			}
			if entries := listFiles(store); len(entries) != 1 {
				t.Errorf("the store holds %v", entries)
			}
		})
	}
}

// listFiles returns the files in the store, including incomplete uploads.
func listFiles(s Store) []string {
	paths, _ := filepath.Glob(filepath.Join(string(s), "*", "*"))
	return paths
}

func TestSweepRemovesKilledUpload(t *testing.T) {
	const variable = "TEST_UPLOAD_TO"
	if dir := os.Getenv(variable); dir != "" {
		_, _, _ = Store(dir).Put(os.Stdin, ".png") // The parent test kills this process during the upload.
		return
	}
	store := Store(t.TempDir())
	server := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	server.Env = append(os.Environ(), variable+"="+string(store))
	upload, err := server.StdinPipe()
	if err := errors.Join(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(upload, "the first half")
	for poll, deadline := time.Tick(5*time.Millisecond), time.Now().Add(time.Minute); len(listFiles(store)) == 0; <-poll {
		if time.Now().After(deadline) {
			t.Fatal("the upload never began")
		}
	}
	if count, _ := store.Sweep(); count != 0 || len(listFiles(store)) != 1 {
		t.Errorf("during the upload, a sweep counted %d and left %v", count, listFiles(store))
	}
	_ = server.Process.Kill()
	_ = server.Wait() // The error only says that the process was killed.
	if count, size := store.Sweep(); count != 0 || size != 0 || len(listFiles(store)) != 0 {
		t.Errorf("after the kill, a sweep counted %d uploads of %d bytes and left %v", count, size, listFiles(store))
	}
}
