package browser

import (
	_ "embed"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// FindExecutable returns the configured browser, or else the best installed one. That may be a browser that [Install] put in installDir.
func FindExecutable(configured, installDir string) (string, error) {
	if configured != "" {
		path, err := exec.LookPath(configured)
		if err != nil {
			return "", xhs.Errorf(xhs.Unavailable, "the configured browser cannot be run: %v", err).Because(xhs.ReasonNoBrowser).
				Then("Point XHS_BROWSER_PATH at the browser's program file, or unset it; then run %v.", messages.Stop)
		}
		return path, nil
	}
	var downloaded []string
	if build, ok := builds[runtime.GOOS+"/"+runtime.GOARCH]; ok {
		downloaded = []string{build.executablePath(installDir)}
	}
	switch runtime.GOOS {
	case "darwin":
		return firstRunnable(slices.Concat(downloaded, macPaths(os.Getenv("HOME"), defaultBrowser())))
	case "windows":
		return firstRunnable(slices.Concat(windowsPaths(programFolders()), downloaded))
	}
	return firstRunnable(slices.Concat(knownPaths().Linux, downloaded))
}

// firstRunnable returns the first candidate that can be run. Snap packages come last: they cannot keep their data in a hidden folder.
func firstRunnable(candidates []string) (string, error) {
	var snaps []string
	for _, candidate := range candidates {
		switch path, err := exec.LookPath(candidate); {
		case err != nil: // This candidate is not installed.
		case isSnap(path):
			snaps = append(snaps, path)
		default:
			return path, nil
		}
	}
	if len(snaps) > 0 {
		return snaps[0], nil
	}
	return "", xhs.Errorf(xhs.Unavailable, "no Chrome, Edge, Chromium or Brave was found").Because(xhs.ReasonNoBrowser).
		Then("Run %v to install one, or set XHS_BROWSER_PATH.", messages.Browser)
}

//go:embed places.toml
var placesFile []byte

var knownPaths = xhs.LazyTOML[struct {
	Profiles       map[string][]string
	Linux, Windows []string
	Mac            []struct{ Name, Bundle string }
}](placesFile)

// isSnap reports whether a program is a Snap, or a script that starts a Snap, such as Ubuntu's chromium-browser.
func isSnap(program string) bool {
	target, _ := filepath.EvalSymlinks(program)
	if filepath.Base(target) == "snap" || strings.HasPrefix(target, "/snap/") {
		return true
	}
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	const headBytes = 16 << 10
	head, _ := io.ReadAll(io.LimitReader(file, headBytes))
	return strings.HasPrefix(string(head), "#!") && strings.Contains(string(head), "/snap/bin/")
}

func windowsPaths(programFolders []string) (paths []string) {
	for _, program := range knownPaths().Windows {
		for _, folder := range programFolders {
			paths = append(paths, folder+`\`+program)
		}
	}
	return paths
}
