//go:build !windows

package config

import "os"

// MakePrivate denies other users access to a folder, and so to everything in it.
func MakePrivate(dir string) error { return os.Chmod(dir, 0o700) }
