//go:build scenes

package e2e

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"testing"
)

func TestSceneTheUsersOwnStyle(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	r.step("defaults come from config.toml at the time of the call", func(t *testing.T) {
		client := r.connect()
		draft := args{"markdown": "# 记住**三个数**", "previews": 0}
		client.call("xhs_render_cards", draft).ok("theme", "paper", "title", "记住三个数")
		check(t, os.WriteFile(filepath.Join(r.home, "config.toml"), []byte("[cards]\ntheme = 'ink'\n"), 0o600))
		client.call("xhs_render_cards", draft).ok("theme", "ink")
	})

	r.step("themes draws a contact sheet", func(t *testing.T) {
		sheet := r.run("themes").ok("path", r.path("xhs-themes.png"), "themes.0", "paper")
		size, err := png.DecodeConfig(bytes.NewReader(readFiles(t, []string{sheet.get("path")})[0]))
		check(t, err)
		if size.Width < 7*300 || size.Height < 3*400 {
			t.Errorf("the sheet is %d by %d", size.Width, size.Height)
		}
	})
}
