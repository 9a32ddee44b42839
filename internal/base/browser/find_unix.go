//go:build !windows

package browser

func programFolders() []string { return nil }
