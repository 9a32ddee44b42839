package media

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

const onWindows = runtime.GOOS == "windows"

var (
	urlStart    = xhs.LazyRegexp(`(?i)^(?:(data):|([a-z][a-z0-9+.-]+)://)`)
	fileURL     = xhs.LazyRegexp(`(?i)^file:(?://localhost/|///|/)`)
	windowsPath = xhs.LazyRegexp(`^(?:[A-Za-z]:[\\/]|\\\\)`)
)

// scheme returns the lower-case scheme of a URL, or "" for a path.
func scheme(source string) string {
	m := urlStart().FindStringSubmatch(source)
	if m == nil {
		return ""
	}
	return strings.ToLower(m[1] + m[2]) // One group is "data" or the scheme before "://", and the other is empty.
}

func IsDataURL(source string) bool { return scheme(source) == "data" }

// IsUpload reports whether a source names a file in the upload store, which also holds the files that are served to clients.
func IsUpload(source string) bool {
	_, ok := files.IDIn(source)
	return ok
}

// Absolute makes a path absolute, without reading any file. The path may be quoted, a file: URL, under ~, or relative to cwd.
// Any other URL is only unquoted. So is a Windows path on another system, which [Gather] rejects later.
func Absolute(source, cwd string) string {
	path := unquote(source)
	switch {
	case fileURL().MatchString(path):
		path = fileURLPath(path)
	case path == "", scheme(path) != "":
		return path
	case !onWindows && !windowsPath().MatchString(path):
		path = strings.ReplaceAll(path, `\ `, " ") // Terminals escape the spaces when a file is dragged in.
	}
	if !onWindows && windowsPath().MatchString(path) {
		return path
	}
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	switch {
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case os.IsPathSeparator(path[0]): // the root of the current Windows drive
		return filepath.Clean(filepath.VolumeName(cwd) + path)
	}
	return filepath.Join(cwd, path)
}

// fileURLPath returns the path of a file: URL. It avoids url.Parse because people paste names with an unescaped #, ? or %.
func fileURLPath(source string) string {
	path := source[len(fileURL().FindString(source)):]
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	if withoutSlash := strings.TrimPrefix(path, "/"); windowsPath().MatchString(withoutSlash) {
		return withoutSlash
	}
	return "/" + path
}

var closingQuote = map[rune]string{'"': `"`, '\'': "'", '`': "`", '“': "”", '‘': "’"}

// unquote removes surrounding whitespace, one pair of quotes, and the invisible characters that come with a copied path.
func unquote(source string) string {
	source = strings.TrimFunc(source, func(c rune) bool { return unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) })
	first, size := utf8.DecodeRuneInString(source)
	if closing, ok := closingQuote[first]; ok {
		if inner, ok := strings.CutSuffix(source[size:], closing); ok {
			return strings.TrimSpace(inner)
		}
	}
	return source
}

// urlParts captures the parts before and after any credentials, and leaves out the query.
var urlParts = xhs.LazyRegexp(`(?s)^([^/]*//)(?:[^/?#]*@)?([^?#]*).*`)

// label returns a form of the source that is safe to show in results and messages.
func label(source string) string {
	switch scheme(source) {
	case "", "file":
		return source
	case "data":
		header, _, _ := strings.Cut(source, ",")
		return fmt.Sprintf("%.40s,…", header)
	}
	return urlParts().ReplaceAllString(source, "$1$2")
}

// quote shortens and quotes a name. It escapes only a name with unprintable characters, so that a Windows path reads as typed.
func quote(name string) string {
	const longest = 300
	if len(name) > longest && utf8.RuneCountInString(name) > longest {
		name = fmt.Sprintf("%.*s…", longest, name)
	}
	if strings.ContainsFunc(name, func(c rune) bool { return !unicode.IsGraphic(c) }) {
		return strconv.Quote(name)
	}
	return `"` + name + `"`
}

// standardBase64 undoes line wrapping, padding and the URL-safe alphabet.
var standardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "", "\t", "", "\r", "", "\n", "")

func isBase64(header string) bool { return strings.HasSuffix(strings.ToLower(header), ";base64") }

func openData(source string) (content, error) {
	malformed := messages.Errorf("is not a well-formed data: URL; write data:image/png;base64, and then the whole file in base64")
	header, escaped, ok := strings.Cut(source, ",")
	if !ok {
		return content{}, malformed
	}
	data, err := decodeData(header, escaped)
	if err != nil {
		return content{}, malformed
	}
	return content{ReadCloser: io.NopCloser(bytes.NewReader(data)), size: int64(len(data))}, nil
}

func decodeData(header, escaped string) ([]byte, error) {
	if isBase64(header) {
		// Nearly every URL is in the standard form, which needs no rewriting.
		if data, err := base64.StdEncoding.DecodeString(escaped); err == nil {
			return data, nil
		}
	}
	payload, err := url.PathUnescape(escaped)
	if err != nil || !isBase64(header) {
		return []byte(payload), err
	}
	return base64.RawStdEncoding.DecodeString(standardBase64.Replace(payload))
}
