package compat

import (
	"slices"
	"strings"
)

// flagNames maps the flags of the server xpzouying/xiaohongshu-mcp to ours. Only older versions of that server have -bin.
var flagNames = map[string]string{"-port": "--port", "-token": "--token", "-headless": "--headless", "-bin": "--browser-path"}

// RewriteFlags rewrites xpzouying's flags in a command line that starts a server.
// Those flags have one dash, so -port would otherwise be read as "-p ort".
func RewriteFlags(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		if ours, found := flagNames[name]; found {
			args[i] = ours + arg[len(name):]
		}
	}
	return args
}
