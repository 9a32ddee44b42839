package xhs

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// LazyRegexp returns a function that compiles a regular expression on first use.
// Most runs need only a few patterns, and compiling them all would take a tenth of the startup time.
func LazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// LazyTOML returns a function that decodes an embedded TOML file on first use. The function panics if the file does not fit T.
func LazyTOML[T any](file []byte) func() T {
	return sync.OnceValue(func() (table T) {
		if err := toml.NewDecoder(bytes.NewReader(file)).DisallowUnknownFields().Decode(&table); err != nil {
			panic(err)
		}
		return table
	})
}
