package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// withoutPaths removes the server's file paths from JSON that is sent to an API client.
// Every result and resource passes through here, so tools need not remove paths themselves. The user's own clients get the JSON unchanged.
func (g *Gateway) withoutPaths(value json.RawMessage) json.RawMessage {
	if g.APIClient == nil {
		return value
	}
	g.pathFilterOnce.Do(func() {
		home, _ := os.UserHomeDir() // If this fails, home is empty and is skipped.
		workDir, _ := os.Getwd()
		c := g.Config
		known := []string{c.Home, c.Audience.Program, c.Daemon.BrowserPath, home, workDir, os.TempDir()}
		g.pathFilter = newPathFilter(slices.Concat(known, c.Policy.MediaDirs, g.APIClient.MediaDirs))
	})
	const noKey, isMessage = "", false
	filtered, _ := g.pathFilter.filter(value, noKey, isMessage)
	return filtered
}

// pathFilter drops the values that are paths on this machine, and masks the paths in the product's own messages.
// It masks nothing in text from the site, even if that text quotes a path.
type pathFilter struct {
	// roots are the paths that the server is known to use, such as its data folder, longest first.
	// Unlike other paths, a root is recognised even if it has spaces or is as short as /tmp.
	roots []string
	// quotedPath and barePath match a path in a message, with and without quotes around it.
	// Their groups are the character before the path, the root (or ""), and the rest of the path.
	quotedPath, barePath *regexp.Regexp
}

var (
	// messageKeys are the keys whose values, at any depth, are the product's own messages.
	messageKeys = []string{"message", "next", "warnings", "context", "problems", "step", "instructions"}
	// textKeys are the keys whose values are what the user or someone on the site wrote. Such text may look like a path.
	textKeys = []string{
		"title", "subtitle", "coverText", "author", "nickname", "content", "desc", "markdown", "note", "text", "snippet",
		"firstComment", "feedback", "summary", "keyword",
	}
	pathKeyPattern  = xhs.LazyRegexp(`(?i)(path|folder|dir|file|evidence)s?$`)
	fileNamePattern = xhs.LazyRegexp(`[/\\]([^/\\]+\.\w{1,4})$`)
)

func newPathFilter(knownPaths []string) *pathFilter {
	f := new(pathFilter)
	for _, path := range knownPaths {
		resolved, _ := filepath.EvalSymlinks(path)
		for _, root := range []string{path, resolved} {
			if filepath.IsAbs(root) && filepath.Dir(root) != root {
				// A message may quote the path with %q, so add the escaped form too.
				f.roots = append(f.roots, root, strings.Trim(strconv.Quote(root), `"`))
			}
		}
	}
	slices.SortFunc(f.roots, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	f.roots = slices.Compact(f.roots)
	var patterns []string
	for _, root := range f.roots {
		patterns = append(patterns, regexp.QuoteMeta(strings.ToValidUTF8(root, "\uFFFD")))
	}
	const (
		// precedingChar is what may come before a path. A slash that follows a word or another slash is part of a URL or of prose.
		precedingChar = `(^|[^\pL\pN_./\\…-])`
		pathChar      = `[^\s"'\x60(),;，。：；（）“”]`
		// unknownRoot is the start of any other path: /folder/, C:\ or \\server. The second slash excludes a route such as /files.
		unknownRoot = `/[^/\s]+/|[A-Za-z]:[/\\]|\\\\\w`
		// A path without quotes continues after a space if the words lead to a slash and a file name, as in "Client Work/a.jpg".
		// Those words may contain a dot only before a digit, and no punctuation that ends a clause. \x60 is a backtick.
		folderChar   = `[^/\\"\x60\n.:;，。：；]`
		spacedFolder = `(?:` + folderChar + `|\.\d)*[\pL\pN\pS)）\]】][/\\]`
		folders      = `(?:` + spacedFolder + `|` + pathChar + `*[/\\])*`
		fileName     = pathChar + `*\.\w` + pathChar + `*`
	)
	// With no roots the pattern would be empty and match anywhere. So add NUL as an alternative, which no path contains.
	knownRoot := strings.Join(append(patterns, `\x00`), "|")
	f.quotedPath = regexp.MustCompile(`(")(?:(` + knownRoot + `)|` + unknownRoot + `)((?:[^"\\\n]|\\.)*)`)
	f.barePath = regexp.MustCompile(
		precedingChar + `(?:(` + knownRoot + `)|` + unknownRoot + `)(` + folders + fileName + `|` + pathChar + `*)`)
	return f
}

// filter removes the paths from a JSON value, preserving key order. keep is false if the whole value is a path.
func (f *pathFilter) filter(value json.RawMessage, key string, isMessage bool) (_ json.RawMessage, keep bool) {
	if !bytes.ContainsAny(value, `/\`) {
		return value, true
	}
	if value[0] == '{' || value[0] == '[' {
		return f.filterMembers(value, key, isMessage), true
	}
	var text string
	_ = json.Unmarshal(value, &text) // The value has a slash and is not an object or a list, so it is a string.
	if f.isPath(text, key) && (isMessage || !slices.Contains(textKeys, key)) {
		return nil, false
	}
	if isMessage {
		value, _ = xhs.EncodeJSON(f.mask(text)) // Text always encodes.
	}
	return value, true
}

// filterMembers filters each member of an object or a list. A list's items inherit the list's key.
func (f *pathFilter) filterMembers(container json.RawMessage, key string, isMessage bool) json.RawMessage {
	var kept [][]byte
	add := func(keyAndColon []byte, key string, member json.RawMessage) {
		if filtered, keep := f.filter(member, key, isMessage || slices.Contains(messageKeys, key)); keep {
			kept = append(kept, append(keyAndColon, filtered...))
		}
	}
	if container[0] == '{' {
		for key, member := range xhs.JSONMembers(container) {
			quotedKey, _ := xhs.EncodeJSON(key)
			add(append(quotedKey, ':'), key, member)
		}
	} else {
		var items []json.RawMessage
		_ = json.Unmarshal(container, &items) // We encoded the JSON ourselves, so it is valid.
		for _, item := range items {
			add(nil, key, item)
		}
	}
	openingBracket, closingBracket := container[:1], container[len(container)-1:]
	return slices.Concat(openingBracket, bytes.Join(kept, []byte(",")), closingBracket)
}

// isPath reports whether the whole value is a path under a known root, rather than a sentence that begins with such a path.
// A value with a space after the root counts as a sentence, unless its key suggests a path.
func (f *pathFilter) isPath(text, key string) bool {
	return slices.ContainsFunc(f.roots, func(root string) bool {
		rest, found := strings.CutPrefix(text, root)
		isUnder := found && (rest == "" || os.IsPathSeparator(rest[0]))
		return isUnder && (pathKeyPattern().MatchString(key) || !strings.ContainsFunc(rest, unicode.IsSpace))
	})
}

// mask keeps only the file name of each path in a message, so that a client can still tell which of its files is meant.
func (f *pathFilter) mask(message string) string {
	return maskMatches(f.barePath, maskMatches(f.quotedPath, message))
}

func maskMatches(pathPattern *regexp.Regexp, message string) string {
	return pathPattern.ReplaceAllStringFunc(message, func(match string) string {
		groups := pathPattern.FindStringSubmatch(match)
		before, root, rest := groups[1], groups[2], groups[3]
		path := strings.TrimRight(rest, ".:")
		punctuation := rest[len(path):]
		if root == "" { // The start of the path is not in rest, and fileNamePattern needs a slash before the name.
			path = "/" + path
		}
		if name := fileNamePattern().FindStringSubmatch(path); name != nil {
			return before + messages.Withheld + "/" + name[1] + punctuation
		}
		return before + messages.Withheld + punctuation
	})
}
