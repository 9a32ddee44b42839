//go:build scenes

package browser

import (
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

// filesContaining returns the files under folder that contain text.
func filesContaining(folder, text string) (paths []string) {
	// A running browser adds and removes files during the walk, so errors are ignored.
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil
		}
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func TestSceneClearCacheErasesLoadedPage(t *testing.T) {
	const text = "a sentence that must be forgotten"
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "max-age=3600")
		_, _ = io.WriteString(w, text)
	}))
	defer host.Close()

	for name, isRunning := range map[string]bool{"a running browser": true, "a closed browser": false} {
		t.Run(name, func(t *testing.T) {
			browser := startBrowser(t)
			load := func(tab *Tab) error { return tab.Navigate(t.Context(), host.URL) }
			if err := browser.Use(t.Context(), "note", load); err != nil {
				t.Fatal(err)
			}
			browser.closeIdle() // Closing the browser makes it write out its cache.
			if len(filesContaining(browser.options.Profile, text)) == 0 {
				t.Fatal("the page was not cached")
			}
			if isRunning {
				if err := browser.Use(t.Context(), "note", load); err != nil {
					t.Fatal(err)
				}
			}
			if err := browser.ClearCache(t.Context()); err != nil || browser.IsRunning() != isRunning {
				t.Fatalf("got %v; the browser is running: %t", err, browser.IsRunning())
			}
			browser.Close()
			if paths := filesContaining(browser.options.Profile, text); len(paths) > 0 {
				t.Errorf("the page is still in %v", paths)
			}
		})
	}
}
