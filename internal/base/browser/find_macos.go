package browser

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// macPaths lists the browsers to try. The user's default browser, whose bundle id is defaultBundle, comes last: macOS sends links
// and Dock clicks to any running instance of an application, so the user's links could open in the instance that we started.
func macPaths(home, defaultBundle string) []string {
	var paths, last []string
	for _, app := range knownPaths().Mac {
		for _, root := range []string{"/", home} {
			path := filepath.Join(root, "Applications", app.Name+".app", "Contents", "MacOS", app.Name)
			if strings.EqualFold(app.Bundle, defaultBundle) {
				last = append(last, path)
			} else {
				paths = append(paths, path)
			}
		}
	}
	return append(paths, last...)
}

// defaultBrowser returns the bundle id of the default browser on macOS, or "" if the user has chosen none.
func defaultBrowser() string {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	settingsFile := filepath.Join(os.Getenv("HOME"), "Library/Preferences/com.apple.LaunchServices/com.apple.launchservices.secure.plist")
	settingsJSON, _ := exec.CommandContext(ctx, "/usr/bin/plutil", "-convert", "json", "-o", "-", settingsFile).Output()
	return httpsHandler(settingsJSON)
}

func httpsHandler(settingsJSON []byte) string {
	var settings struct {
		LSHandlers []struct{ LSHandlerURLScheme, LSHandlerRoleAll string }
	}
	_ = json.Unmarshal(settingsJSON, &settings) // Unreadable settings count as no default browser.
	for _, handler := range settings.LSHandlers {
		if handler.LSHandlerURLScheme == "https" {
			return handler.LSHandlerRoleAll
		}
	}
	return ""
}
