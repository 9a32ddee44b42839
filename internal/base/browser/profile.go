package browser

import (
	"os"
	"path/filepath"
	"strings"
)

// ownerFile holds the path at which a profile was last used. That path distinguishes a copied profile from the original.
const ownerFile = "xhs-mcp-path"

func profileLocked(profile string) bool {
	_, unix := os.Lstat(filepath.Join(profile, "SingletonLock"))
	_, windows := os.Lstat(filepath.Join(profile, "lockfile"))
	return unix == nil || windows == nil
}

// claimProfile clears a profile lock that was created under another host name or in another folder. A lock from another host
// would block the browser forever. A lock copied with the profile would make the browser hand its work to the original's browser.
// The caller holds the account lock, so nobody else is using this profile.
func claimProfile(profile string) error {
	if err := os.MkdirAll(profile, 0o700); err != nil {
		return err
	}
	host, _ := os.Hostname()
	lock, _ := os.Readlink(filepath.Join(profile, "SingletonLock"))
	owner, _ := os.ReadFile(filepath.Join(profile, ownerFile))
	moved := string(owner) != profile
	if lockHost := lock[:max(0, strings.LastIndex(lock, "-"))]; moved || lockHost != host {
		for _, name := range []string{"SingletonLock", "SingletonSocket", "SingletonCookie"} {
			if err := os.RemoveAll(filepath.Join(profile, name)); err != nil {
				return err
			}
		}
	}
	if !moved {
		return nil
	}
	return os.WriteFile(filepath.Join(profile, ownerFile), []byte(profile), 0o600)
}
