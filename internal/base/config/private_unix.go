//go:build !windows

package config

import (
	"os"
	"syscall"
)

// MakePrivate denies other users access to a folder, and so to everything in it.
func MakePrivate(dir string) error { return os.Chmod(dir, 0o700) }

// IsOwnFile reports whether a file in the temporary folder exists and belongs to this user.
func IsOwnFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}
