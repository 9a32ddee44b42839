package postfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
)

// jsonStart matches a text that is meant as a JSON object or list, even if it is not valid: {"title", [{'title' or {title:.
var jsonStart = xhs.LazyRegexp(`^\s*(?:(?:\[\s*)?\{\s*(?:["'“}]|//|\w+\s*:)|\[\s*(?:"[^\n]*"\s*,?\s*)*\]\s*$)`)

// commentLine matches a line that is a // or /* */ comment, which editors allow in JSON files.
// A JSON string cannot span lines, so a match is never inside a string.
var commentLine = xhs.LazyRegexp(`(?m)^[ \t]*(?://.*|/\*.*\*/[ \t]*)$`)

// node is a JSON value. Unlike a map, it keeps the order and line numbers of an object's keys, and keeps repeated keys.
type node struct {
	key      string
	line     int
	text     string
	children []node
	// kind is '{' for an object, '[' for a list, and 0 for any other value.
	kind json.Delim
}

const maxJSONDepth = 32

type jsonReader struct {
	*json.Decoder
	source string
	// line is the number of the line at offset.
	line, offset int
}

func (r *jsonReader) currentLine() int {
	end := int(r.InputOffset())
	r.line, r.offset = r.line+strings.Count(r.source[r.offset:end], "\n"), end
	return r.line
}

func (r *jsonReader) read(depth int) (n node, err error) {
	token, err := r.Token()
	n.line = r.currentLine()
	switch value := token.(type) {
	case json.Delim:
		n.kind = value
	case string:
		n.text = value
	case json.Number, bool:
		n.text = fmt.Sprint(value)
	}
	if err != nil || n.kind == 0 {
		return n, err
	}
	if depth > maxJSONDepth {
		return n, errors.New("nested too deeply")
	}
	for err == nil && r.More() {
		var key, child node
		if n.kind == '{' {
			key, err = r.read(depth + 1)
		}
		if err == nil {
			child, err = r.read(depth + 1)
		}
		child.key = key.text
		n.children = append(n.children, child)
	}
	if err == nil {
		_, err = r.Token()
	}
	return n, err
}

// readJSON reads an object, a list of objects, or one object on each line. Each object is a post or contains posts.
func readJSON(source string, known keys) (d document, err error) {
	r := jsonReader{Decoder: json.NewDecoder(strings.NewReader(source)), source: source, line: 1}
	r.UseNumber()
	for strings.TrimSpace(source[r.InputOffset():]) != "" {
		root, err := r.read(0)
		if err != nil {
			return d, refuse("file", "is not valid JSON near line %d (%v); correct it, or save the post as Markdown", r.currentLine(), err)
		}
		d.addJSONPosts(root, nil, nil, known)
	}
	if len(d.posts) == 0 {
		return d, refuse("file", "is JSON with no post in it; give each post the keys title and content")
	}
	return d, nil
}

// addJSONPosts adds each post in n. inherited holds the single-value settings of the enclosing objects, which every post gets.
// defaults holds what [node.defaults] found in those objects. A post can override a default.
func (d *document) addJSONPosts(n node, inherited, defaults []entry, known keys) {
	if len(d.posts) > maxSections { // Read will refuse the file.
		return
	}
	isPost := n.isPost(known)
	defaults = slices.Concat(defaults, n.defaults(known, isPost))
	settings := slices.Clone(inherited)
	var sections []section
	body := ""
	for _, c := range n.children {
		role, text := c.role(known), c.allText()
		switch {
		case role == "" && c.key != "" && (isPost || c.kind == 0):
			settings = append(settings, c.asEntry())
		case role == "", text == "", role == RoleBody && text == body:
			// Skip a member that is empty or repeats the body. A member that may contain posts is read below.
		case role == RoleBody && body != "":
			sections = append(sections, c.section(RoleUndecided))
		case role == RoleBody:
			sections, body = append(sections, c.section(role)), text
		default:
			sections = append(sections, c.section(role))
		}
	}
	if isPost {
		d.addPost(known.withDefaults(settings, defaults), sections)
		return
	}
	for _, c := range n.children {
		d.addJSONPosts(c, settings, defaults, known)
	}
}

func (n node) isPost(known keys) bool {
	return slices.ContainsFunc(n.children, func(c node) bool {
		role := c.role(known)
		return role == RoleTitle || role == roleAltTitle || role == RoleBody
	})
}

func (n node) containsPost(known keys) bool {
	return n.isPost(known) || slices.ContainsFunc(n.children, func(c node) bool { return c.containsPost(known) })
}

// settingsKey matches the key of an object that groups settings.
var settingsKey = xhs.LazyRegexp(`(?i)setting|option|config|meta|publish|default|permission|privacy|设置|选项|配置|权限`)

// defaults returns two kinds of setting from n: lists such as "tags": ["咖啡"], if n is not itself a post, and nested settings
// that may hide or delay the note, such as "settings": {"visibility": "private"}.
// Unless the nested object's key matches [settingsKey], "public" in it may describe something else, so only a clear restriction counts.
func (n node) defaults(known keys, isPost bool) (entries []entry) {
	for _, c := range n.children {
		_, isOurKey := known.find(c.key)
		switch {
		case c.kind == '[' && isOurKey && !isPost && !c.containsPost(known):
			entries = append(entries, c.asEntry())
		case c.kind == '{' && !c.containsPost(known):
			for _, member := range c.children {
				if member.kind != 0 {
					continue
				}
				e := member.asEntry()
				if known.hidesNote(e) || known.delaysNote(e) || (settingsKey().MatchString(c.key) && known.mayRestrict(e)) {
					entries = append(entries, e)
				}
			}
		}
	}
	return entries
}

func (n node) asEntry() entry { return entry{line: n.line, key: n.key, value: n.asYAML()} }

var (
	// prose matches a value that is long enough to be part of a post's text: 10 Chinese characters or 8 English words.
	prose = xhs.LazyRegexp(`(?:\p{Han}\PL*){10}|(?:[A-Za-z]+[ ,.]+){8}`)
	// pictureKey matches a key that is about pictures, and so does not hold the post's text.
	pictureKey = xhs.LazyRegexp(`image|cover|prompt|图`)
)

// role returns the role of an object's member, or "" if the member is a setting.
func (n node) role(known keys) Role {
	key, isOurs := known.find(n.key)
	name := foldName(n.key)
	labelRole, isUnknownKey := roleOf(name), n.key != "" && !isOurs
	isFlat := n.kind != '{' && !slices.ContainsFunc(n.children, func(c node) bool { return c.kind != 0 })
	switch {
	case isFlat && (key.Name == "title" || labelRole == RoleTitle) && n.kind == 0:
		return RoleTitle
	case isFlat && (labelRole == RoleTitle || labelRole == roleAltTitle):
		return roleAltTitle
	case isFlat && (key.Name == "content" || labelRole == RoleBody || name == "text"):
		return RoleBody
	case name == "topic" && n.kind == 0 && !strings.Contains(n.text, "#"):
		return RoleOmitted // Without a #, "topic" says what the post is about, and is not a hashtag.
	case key.Name == "content", isUnknownKey && !pictureKey().MatchString(name) && prose().MatchString(n.allText()):
		return RoleUndecided
	}
	return ""
}

func (n node) allText() string {
	pieces := []string{n.text}
	for _, c := range n.children {
		pieces = append(pieces, c.allText())
	}
	return strings.TrimSpace(strings.Join(pieces, "\n"))
}

func (n node) section(role Role) section {
	s := section{Section: Section{Heading: n.key, Line: n.line, Role: role}, isPlain: true}
	text := markdown.NormalizeSource(n.allText())
	if role == RoleTitle && n.kind == 0 {
		s.lines = []line{{text: text}}
		return s
	}
	for text := range strings.SplitSeq(text, "\n") {
		s.lines = append(s.lines, line{text: text})
	}
	return s
}

// Other tools write a picture or a topic as an object. itemKeys are the keys that may hold its address or name, best first.
var itemKeys = []string{"url", "path", "name"}

// asYAML returns a value as front matter would hold it.
func (n node) asYAML() string {
	switch n.kind {
	case '[':
		items := make([]string, len(n.children))
		for i, c := range n.children {
			items[i] = cmp.Or(c.asYAML(), `""`)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case '{':
		for _, key := range itemKeys {
			if at := slices.IndexFunc(n.children, func(c node) bool { return foldKey(c.key) == key }); at >= 0 {
				return n.children[at].asYAML()
			}
		}
		return "\n  {}" // The newline makes decodeYAML refuse the object. It would accept a one-line {} as text.
	}
	return quote(strings.TrimSpace(n.text))
}

// markup matches the characters that Markdown could read as formatting.
var markup = xhs.LazyRegexp("(?m)[\\\\`*_\\[\\]<>#|~$&]|%%|==|^ *[-+=]|^ *\\d+[.)]")

// escapeMarkdown returns Markdown that shows a plain text as it is.
// It uses character references such as &#42;, because a backslash does not escape every mark.
func escapeMarkdown(text string) string {
	return markup().ReplaceAllStringFunc(text, func(mark string) string {
		last := len(mark) - 1 // Only the last character is escaped, such as the dot of "1.".
		return fmt.Sprintf("%s&#%d;", mark[:last], mark[last])
	})
}
