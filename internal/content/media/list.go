package media

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"xhs-mcp/internal/base/xhs"
)

const (
	separators     = ",，\r\n"
	mediaExtension = `\.(?:jpe?g|png|webp|gif|bmp|mp4|mov)`
)

var (
	// itemStart matches the clear start of another item, or the end of the list.
	itemStart = xhs.LazyRegexp(`(?i)^(?:$|[\s\pZ,，"'“‘]|https?://|data:|file:|(?:~|\.\.?|[a-z]:)?[/\\])`)
	// endsInFile and startsAsFile match the two sides of a comma that ends a URL, as in https://host/a.jpg,b.jpg.
	endsInFile   = xhs.LazyRegexp(`(?i)` + mediaExtension + `$`)
	startsAsFile = xhs.LazyRegexp(`(?i)^[^,，\r\n?&=]+` + mediaExtension + `\s*(?:$|[,，\r\n])`)

	// base64Line matches a line break and the line of base64 after it.
	base64Line = xhs.LazyRegexp(`^\r?\n[A-Za-z0-9+/=]+(?:$|[,，\r\n])`)
)

// SplitList splits a list of media sources at commas and line breaks. It does not split inside quotes, or inside a line that isFile
// recognises as one file name. A comma ends a URL only if another item clearly follows it. isFile may be nil.
func SplitList(text string, isFile func(name string) bool) []string {
	var items []string
	for {
		text = strings.TrimLeftFunc(text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(separators, c) })
		if text == "" {
			return items
		}
		var end int
		if len(items) < maxFolderEntries {
			end = itemEnd(text, isFile)
		} else {
			// itemEnd looks ahead from each item, which takes quadratic time. A list this long will be refused anyway.
			end = nextSeparator(text, 0)
		}
		items = append(items, strings.TrimSpace(text[:end]))
		text = text[end:]
	}
}

// itemEnd returns the length of the first item in text.
func itemEnd(text string, isFile func(string) bool) int {
	switch scheme(text) {
	case "http", "https":
		return urlEnd(text, 0)
	case "data":
		return dataEnd(text)
	}
	first, size := utf8.DecodeRuneInString(text)
	if closing, ok := closingQuote[first]; ok {
		if i := strings.Index(text[size:], closing); i >= 0 {
			return nextSeparator(text, size+i)
		}
	}
	end := nextSeparator(text, 0)
	const longestPath = 4096
	line, _, _ := strings.Cut(text[:min(len(text), longestPath)], "\n")
	if end < len(line) && isFile != nil && isFile(line) {
		return len(line)
	}
	return end
}

func nextSeparator(text string, from int) int {
	if i := strings.IndexAny(text[from:], separators); i >= 0 {
		return from + i
	}
	return len(text)
}

func urlEnd(text string, from int) int {
	for {
		end := nextSeparator(text, from)
		separator, size := utf8.DecodeRuneInString(text[end:])
		betweenFiles := endsInFile().MatchString(text[from:end]) && startsAsFile().MatchString(text[end+size:])
		from = end + size
		if betweenFiles || unicode.IsSpace(separator) || itemStart().MatchString(text[from:]) {
			return end
		}
	}
}

// dataEnd returns the end of a data: URL. It skips the URL's own comma, since a JPEG's data (",/9j/…") would look like a path.
func dataEnd(text string) int {
	header, _, ok := strings.Cut(text, ",")
	if !ok {
		return nextSeparator(text, 0)
	}
	from := len(header) + 1
	if !isBase64(header) {
		return urlEnd(text, from)
	}
	for {
		end := nextSeparator(text, from)
		// Encoders wrap base64 at 64 or 76 columns, and only the last line has = as padding.
		line := text[from:end]
		mayContinue := (len(line) == 64 || len(line) == 76) && !strings.HasSuffix(line, "=")
		if !mayContinue || !base64Line().MatchString(text[end:]) {
			return end
		}
		from = end + strings.IndexByte(text[end:], '\n') + 1
	}
}
