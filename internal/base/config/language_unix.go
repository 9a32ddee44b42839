//go:build !windows

package config

// systemLanguage returns "", since Unix gives the language in LANG.
func systemLanguage() string { return "" }
