package link

import (
	"os"
	"path/filepath"
	"strings"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
)

var (
	homebrewVersionDir = xhs.LazyRegexp(`/Cellar/(xhs-mcp)/[^/]+/`)
	caskVersionDir     = xhs.LazyRegexp(`/Caskroom/xhs-mcp/[^/]+/`)
	scoopVersionDir    = xhs.LazyRegexp(`/apps/(xhs-mcp)/[^/]+/`)
	// npmGlobal matches a path from "npm install -g", which stays the same after an upgrade.
	npmGlobal = xhs.LazyRegexp(`/node_modules/@[^/]+/xhs-mcp/node_modules/`)
)

// StableProgramPath returns a path to the program that survives an upgrade and a cleared cache. For Homebrew and Scoop, it is their
// symbolic link to the current version. A program fetched by npx or similar is copied into dir. Other paths, such as winget's, are stable.
func StableProgramPath(program, dir string) (string, error) {
	path := filepath.ToSlash(program)
	for _, stablePath := range []string{
		homebrewVersionDir().ReplaceAllString(path, "/opt/$1/"),
		caskVersionDir().ReplaceAllString(path, "/bin/"),
		scoopVersionDir().ReplaceAllString(path, "/apps/$1/current/"),
	} {
		if stablePath != path && config.SameFile(stablePath, program) {
			return filepath.FromSlash(stablePath), nil
		}
	}
	if !strings.Contains(path, "/node_modules/") || npmGlobal().MatchString(path) {
		return program, nil
	}
	stableCopy := filepath.Join(dir, filepath.Base(program))
	return stableCopy, updateCopy(program, stableCopy)
}

// updateCopy copies the program to stableCopy, unless that file already has the same size and time.
func updateCopy(program, stableCopy string) error {
	info, err := os.Stat(program)
	if err != nil {
		return err
	}
	if old, err := os.Stat(stableCopy); err == nil && old.Size() == info.Size() && old.ModTime().Equal(info.ModTime()) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(stableCopy), 0o700); err != nil {
		return err
	}
	return copyAtomically(program, stableCopy, info.ModTime())
}
