package xhs

import (
	"regexp"
	"sync"
)

// Pattern returns a function that compiles a regular expression on first use.
// Compiling every pattern at startup would take a tenth of the startup time, and most runs need only a few.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
