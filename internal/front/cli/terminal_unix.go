//go:build !windows

package cli

import "os"

// codePage returns the code page that decodes this program's output.
func codePage() uint32 { return utf8CodePage }

func enableColours(*os.File) bool { return os.Getenv("TERM") != "dumb" }
