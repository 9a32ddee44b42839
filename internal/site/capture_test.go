package site

import (
	"cmp"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/testenv"
)

// The captured page comes from a third party and is stored outside the repository, so the test is skipped if it is missing.
func TestControlsOnACapturedPage(t *testing.T) {
	html, err := os.ReadFile("../../../shared/site/samples/www/dom-note-guest.html")
	if err != nil {
		t.Skip("the samples are not here")
	}
	table, err := LoadTable("")
	if err != nil {
		t.Fatal(err)
	}
	home, _ := os.UserHomeDir()
	installDir := filepath.Join(cmp.Or(os.Getenv("XHS_HOME"), filepath.Join(home, ".xhs-mcp")), "browser")
	path, err := browser.FindExecutable(os.Getenv("XHS_BROWSER_PATH"), installDir)
	testenv.SkipIfMissing(t, err)
	b := browser.New(browser.Options{
		Path:        path,
		Headless:    true,
		Profile:     t.TempDir(),
		Flags:       []string{"--host-resolver-rules=MAP * ~NOTFOUND"},
		IdleTimeout: time.Minute,
		Log:         slog.New(slog.DiscardHandler),
	})
	defer b.Close()
	tab, done, err := b.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer done()
	// The capture has no style sheets or pictures, so empty elements would have no size.
	err = tab.SetDocument(t.Context(), string(html)+"<style>p, img { display: block; min-width: 1em; min-height: 1em }</style>")
	if err != nil {
		t.Fatal(err)
	}

	for control, want := range map[Control]int{
		table.React.Heart.Labelled("377"): 1, table.React.Heart: 1, table.React.Star.Labelled("71"): 1,
		table.Note.Scroller: 1, table.Note.CommentPrompt: 1, table.Note.CommentEditor: 1, table.Note.Send.Labelled("发送"): 1,
		table.Login.Dialog: 1, table.Login.Reason: 1, table.Login.QR: 1, table.WWW.Content: 1,
		// A normal page contains a hidden ban notice and a hidden second search box.
		table.WWW.Alert: 0, table.WWW.Notice: 0, table.WWW.Toast: 0, {CSS: "input.search-input"}: 1,
		{CSS: "input.search-input", Hidden: true}: 2,
	} {
		if found, err := tab.Find(t.Context(), control); err != nil || len(found) != want {
			t.Errorf("%v has %d matches, want %d (%v)", control, len(found), want, err)
		}
	}
}
