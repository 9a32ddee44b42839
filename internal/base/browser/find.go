package browser

import (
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

// Find returns the browser to run.
// That is the configured browser or else the best installed one, whether it was installed system-wide or by [Install] in installDir.
func Find(configured, installDir string) (string, error) {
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
		downloaded = []string{build.program(installDir)}
	}
	switch runtime.GOOS {
	case "darwin":
		return best(slices.Concat(downloaded, macPaths(os.Getenv("HOME"), defaultBrowser())))
	case "windows":
		return best(slices.Concat(windowsPaths(programFolders()), downloaded))
	}
	return best(slices.Concat(linuxPaths, downloaded))
}

// best returns the first candidate that can be run. A Snap is the last resort.
func best(candidates []string) (string, error) {
	var snaps []string
	for _, candidate := range candidates {
		switch path, err := exec.LookPath(candidate); {
		case err != nil:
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

// linuxPaths includes the usual full paths, since MCP clients often start their servers with a minimal PATH.
var linuxPaths = []string{
	"google-chrome", "google-chrome-stable", "/opt/google/chrome/chrome",
	"microsoft-edge", "microsoft-edge-stable", "/opt/microsoft/msedge/msedge",
	"chromium", "chromium-browser", "/usr/bin/chromium", "/usr/bin/chromium-browser",
	"brave-browser", "brave", "/opt/brave.com/brave/brave",
}

// isSnap reports whether a program is a Snap, or a script that starts one, as Ubuntu's chromium-browser is.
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
	start, _ := io.ReadAll(io.LimitReader(file, 16<<10))
	return strings.HasPrefix(string(start), "#!") && strings.Contains(string(start), "/snap/bin/")
}

func windowsPaths(programFolders []string) (places []string) {
	for _, program := range []string{
		`Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`,
		`Chromium\Application\chrome.exe`, `BraveSoftware\Brave-Browser\Application\brave.exe`,
	} {
		for _, folder := range programFolders {
			places = append(places, folder+`\`+program)
		}
	}
	return places
}
