//go:build !windows

package cli

import "os"

// codePage returns the terminal's encoding. Outside Windows, it is assumed to be UTF-8.
func codePage() uint32 { return utf8CodePage }

func enableColours(*os.File) bool { return os.Getenv("TERM") != "dumb" }
