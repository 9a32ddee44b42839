package browser

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

func TestKnownPathsCoverAllFourBrowsers(t *testing.T) {
	for _, paths := range [][]string{knownPaths().Linux, macPaths("home", "com.google.chrome"), windowsPaths([]string{"root"})} {
		for _, name := range []string{"google", "edge", "chromium", "brave"} {
			if !slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(strings.ToLower(path), name) }) {
				t.Errorf("%s is not among %v", name, paths)
			}
		}
	}
}

func TestDefaultBrowserIsTriedLast(t *testing.T) {
	const handlers = `{"LSHandlers":[{"LSHandlerURLScheme":"mailto","LSHandlerRoleAll":"com.brave.browser"},
		{"LSHandlerPreferredVersions":{"LSHandlerRoleAll":"-"},"LSHandlerURLScheme":"https","LSHandlerRoleAll":"com.google.chrome"}]}`
	for output, want := range map[string]string{handlers: "Google Chrome", "": "Brave Browser"} {
		paths := macPaths("home", httpsHandler([]byte(output)))
		if last := filepath.Base(paths[len(paths)-1]); last != want {
			t.Errorf("%s comes last, want %s", last, want)
		}
	}
}

// writeFakeBrowser writes an executable shell script, and returns its path.
func writeFakeBrowser(t *testing.T, name, text string) string {
	if runtime.GOOS == "windows" {
		t.Skip("there is no shell")
	}
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+text+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSnapIsTriedLastAndItsFailureIsExplained(t *testing.T) {
	wrapper, plain := writeFakeBrowser(t, "chromium-browser", "exit 21\nexec /snap/bin/chromium"), writeFakeBrowser(t, "brave", "exit 1")
	link := filepath.Join(t.TempDir(), "chromium")
	if err := os.Symlink(writeFakeBrowser(t, "snap", "exit 21"), link); err != nil {
		t.Fatal(err)
	}
	if got, err := firstRunnable([]string{link, wrapper, plain}); got != plain {
		t.Errorf("chose %s, %v", got, err)
	}
	for program, mentionsSnap := range map[string]bool{wrapper: true, link: true, plain: false} {
		found, _ := firstRunnable([]string{program})
		_, err := launch(t.Context(), Options{Path: found, Profile: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
		if next := xhs.AsError(err).Next.String(); found != program || strings.Contains(next, "Snap") != mentionsSnap {
			t.Errorf("%s was found as %q, and its next step is %q", program, found, next)
		}
	}
}

func TestEdgeIsToldNotToRelaunch(t *testing.T) {
	edge := writeFakeBrowser(t, "msedge", `echo "$@" >"$0.flags"`)
	_, _ = launch(t.Context(), Options{Path: edge, Profile: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
	if flags, _ := os.ReadFile(edge + ".flags"); !strings.Contains(string(flags), "--edge-skip-compat-layer-relaunch") {
		t.Errorf("Edge was started with %s", flags)
	}
}
