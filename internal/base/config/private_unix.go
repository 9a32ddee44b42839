//go:build !windows

package config

import (
	"os"
	"syscall"
)

// MakePrivate denies other users access to a folder, and so to everything in it.
func MakePrivate(dir string) error { return os.Chmod(dir, 0o700) }

// IsOwnFile reports whether a file exists and belongs to this user. It is meant for files in the shared temporary folder.
func IsOwnFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}
