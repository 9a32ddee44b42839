package browser

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// lastPathFile holds the path at which a profile was last used. That path distinguishes a copied profile from the original.
const lastPathFile = "xhs-mcp-path"

func isProfileLocked(profile string) bool {
	_, unixErr := os.Lstat(filepath.Join(profile, "SingletonLock"))
	_, windowsErr := os.Lstat(filepath.Join(profile, "lockfile"))
	return unixErr == nil || windowsErr == nil
}

// claimProfile removes Chrome's lock on the profile folder if the lock was created under another host name or in another folder.
// A lock from another host would block the browser forever. A copied lock would make the new browser hand its work to the browser
// that uses the original folder. Removing the lock is safe: only one daemon runs for each account, so nobody else uses this folder.
func claimProfile(profile string) error {
	if err := os.MkdirAll(profile, 0o700); err != nil {
		return err
	}
	host, _ := os.Hostname()
	lock, _ := os.Readlink(filepath.Join(profile, "SingletonLock"))
	lastPath, _ := os.ReadFile(filepath.Join(profile, lastPathFile))
	moved := string(lastPath) != profile
	lockHost := lock[:max(0, strings.LastIndex(lock, "-"))] // The lock is a symbolic link to "HOST-PID".
	if moved || lockHost != host {
		for _, name := range []string{"SingletonLock", "SingletonSocket", "SingletonCookie"} {
			if err := os.RemoveAll(filepath.Join(profile, name)); err != nil {
				return err
			}
		}
	}
	if !moved {
		return nil
	}
	return os.WriteFile(filepath.Join(profile, lastPathFile), []byte(profile), 0o600)
}

// disableHistory keeps the browser from recording visited pages, and erases the existing history.
// Otherwise the title and address of a note would stay on disk after the user has erased the note from the library.
func disableHistory(profile string) error {
	folder := filepath.Join(profile, "Default")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	for _, name := range []string{"History", "Top Sites", "Favicons"} {
		// These fail on Windows while an earlier browser is still exiting. The next start removes them.
		_ = os.Remove(filepath.Join(folder, name))
		_ = os.Remove(filepath.Join(folder, name+"-journal"))
	}
	removeTabRecords(profile)
	path := filepath.Join(folder, "Preferences")
	var preferences map[string]json.RawMessage
	data, _ := os.ReadFile(path)
	if json.Unmarshal(data, &preferences) != nil || preferences == nil { // Discard a broken file, as the browser would.
		preferences = map[string]json.RawMessage{}
	}
	preferences["history"] = json.RawMessage(`{"saving_disabled":true}`)
	data, err := json.Marshal(preferences)
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}

// removeTabRecords erases the files from which the browser could restore its tabs. The files hold each page's title and address,
// even when the history is off. On Windows, an open file cannot be removed; a later call removes it.
func removeTabRecords(profile string) {
	for _, name := range []string{"Sessions", "Sessions_Encrypted"} {
		folder := filepath.Join(profile, "Default", name)
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
