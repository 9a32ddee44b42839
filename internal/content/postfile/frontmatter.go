package postfile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

var (
	// openingRule matches the --- or +++ that opens the front matter. Group 1 is an optional line above it, such as a title.
	openingRule = xhs.LazyRegexp(`^\s*((?:[^\n-][^\n]*\n)??)\s*(-{3,}|\+{3})[ \t]*\n`)
	closingRule = xhs.LazyRegexp(`(?m)^(?:-{3,}|\.{3}|\+{3})[ \t]*$`)
	// headingsOnly matches a block of only Markdown headings. A "# " line with a colon or an = is a commented-out setting instead.
	headingsOnly = xhs.LazyRegexp(`^\s*(?:#+ [^:：=\n]+\s*)+$`)
	// keyLine matches the start of a setting. The separator may be a colon, with or without a space, a full-width colon, or TOML's =.
	keyLine = xhs.LazyRegexp(`^["']?([\pL_][\pL\d_ .\x{a0}-]{0,40}?)["']?[ \t\x{a0}]*[:：=][ \t\x{a0}\x{3000}]*`)
)

var frontMatter = messages.New("front matter")

func refuseFrontMatter(format string, args ...any) error {
	return xhs.Invalid(xhs.ProblemIn(frontMatter, format, args...))
}

// entry is one setting of the front matter, with its value not yet parsed.
type entry struct {
	line       int
	key, value string
}

func (e entry) typedValue() string { return strings.Trim(e.value, " \t\n\"'") }

// cutFrontMatter returns a file's unparsed settings and the rest of the file.
// Lines between two horizontal rules are front matter only if they begin with a setting.
func cutFrontMatter(text string, known keys) (entries []entry, body string, err error) {
	open := openingRule().FindStringSubmatch(text)
	if open == nil {
		return nil, text, nil
	}
	above, rest := open[1], text[len(open[0]):]
	end := closingRule().FindStringIndex(rest)
	block := rest
	if end != nil {
		block = rest[:end[0]]
	}
	entries, strayLine, looseTopicsLine := splitEntries(block, 1+strings.Count(open[0], "\n"))
	hasOurKey := known.recognizesAny(entries)
	if hasOurKey && above == "" {
		strayLine = cmp.Or(strayLine, looseTopicsLine)
	}
	hasNonASCIIKey := slices.ContainsFunc(entries, func(e entry) bool { return !xhs.IsASCII(e.key) })
	precedesHeading := end != nil && strings.HasPrefix(strings.TrimSpace(rest[end[1]:]), "# ")
	// If no key is ours, lines such as "地址：…" (address) may be ordinary text. ASCII keys, or a title below, suggest front matter.
	isForOtherTool := !hasNonASCIIKey || precedesHeading
	hasStrayLine, isClosed := strayLine > 0, end != nil
	switch {
	case above != "" && (!hasOurKey || !isClosed || hasStrayLine),
		len(entries) == 0 && (hasStrayLine || !isClosed || headingsOnly().MatchString(block)),
		!hasOurKey && (!isForOtherTool || hasStrayLine):
		// The lines after the rule are ordinary text, not front matter.
		return nil, text, nil
	case !isClosed:
		return nil, "", refuseFrontMatter("must have a line of --- before it and another after it")
	case hasStrayLine:
		return nil, "", refuseFrontMatter("line %d is not a setting; write each as name: value", strayLine)
	}
	// Blank lines take the place of the front matter, so that the other lines keep their numbers.
	start := strings.Index(text, above) + len(above)
	cut := text[start : len(text)-len(rest)+end[1]]
	return entries, text[:start] + strings.Repeat("\n", strings.Count(cut, "\n")) + rest[end[1]:], nil
}

// severalTopics matches a line such as "#咖啡 #探店", which the author means as topics but YAML reads as a comment.
var severalTopics = xhs.LazyRegexp(`^#[^\s#]+(?:\s+#[^\s#]+)+$`)

// splitEntries splits front matter into settings. strayLine is the number of the first line that belongs to no setting, or 0.
// looseTopicsLine is the number of the first line of topics below a setting that already has a value, or 0.
// Each setting is parsed separately, so that another tool's settings need not be valid.
func splitEntries(block string, firstLine int) (entries []entry, strayLine, looseTopicsLine int) {
	number, valueStart, offset := firstLine, 0, 0
	for line := range strings.Lines(block) {
		trimmed := strings.TrimSpace(line)
		followsValue := len(entries) > 0 && strings.TrimSpace(entries[len(entries)-1].value) != ""
		if followsValue && severalTopics().MatchString(strings.TrimRight(line, " \t\n")) {
			looseTopicsLine = cmp.Or(looseTopicsLine, number)
		}
		isBlankOrComment := trimmed == "" || trimmed[0] == '#'
		continuesValue := len(entries) > 0 && strings.ContainsRune(" \t-[]", rune(line[0]))
		if key := keyLine().FindStringSubmatch(line); key != nil {
			entries, valueStart = append(entries, entry{line: number, key: key[1]}), offset+len(key[0])
		} else if !isBlankOrComment && !continuesValue && strayLine == 0 {
			strayLine = number
		}
		number, offset = number+1, offset+len(line)
		if len(entries) > 0 {
			entries[len(entries)-1].value = block[valueStart:offset]
		}
	}
	return entries, strayLine, looseTopicsLine
}

// maxProblems keeps the error readable when a file is not a post at all.
const maxProblems = 20

// readSettings reads the values of our keys, and warns about unknown keys.
func (f *File) readSettings(entries []entry, now time.Time) error {
	var problems []xhs.Problem
	var ignored []string
	seen := map[string]string{} // The name under which each key was set.
	for _, e := range entries {
		key, value, err := f.parseEntry(e, now)
		switch {
		case err != nil:
			// The error is reported below.
		case key.Name == "":
			ignored = append(ignored, e.key)
		case key.Name == "tags" && seen[key.Name] != "" && foldKey(seen[key.Name]) != foldKey(e.key):
			// Topics under two different names, such as tags and 话题, are combined.
			f.settings[key.Name], seen[key.Name] = slices.Concat(asList(f.settings[key.Name]), asList(value)), e.key
		case seen[key.Name] != "" && value != nil:
			err = messages.Errorf("is set twice; keep one")
		case value != nil:
			f.settings[key.Name], seen[key.Name] = value, e.key
		}
		if err != nil {
			problems = append(problems, xhs.ProblemIn(frontMatter, "line %d: %.60q %v", e.line, e.key, err))
		}
		if len(problems) == maxProblems {
			break
		}
	}
	if len(problems) > 0 {
		return xhs.Invalid(problems...)
	}
	if len(ignored) > 0 {
		f.warn("These keys of the front matter are unknown, and were ignored: %s.", strings.Join(ignored, ", "))
	}
	return nil
}

// parseEntry returns a setting's key and value. The key is empty for another tool's setting, which the caller ignores.
// An unknown setting that may mean "delay" or "hide" is refused instead, because ignoring it would make the note public at once.
func (f *File) parseEntry(e entry, now time.Time) (Key, any, error) {
	typed := e.typedValue()
	key, isOurs := f.keys.find(e.key)
	if privateValue, isSwitch := privacySwitches[foldKey(e.key)]; isSwitch {
		on, valid := xhs.ParseBool(strings.NewReplacer("是", "true", "否", "false").Replace(typed))
		if !valid {
			return key, nil, messages.Errorf("must be true or false")
		}
		key = Key{Name: "visibility"}
		if on != privateValue {
			return key, nil, nil // The switch is understood, and sets nothing.
		}
		return key, string(post.Private), nil
	}
	switch similarKey := f.keys.similarKey(e.key); {
	case isOurs && key.Name == "type" && isOtherToolsType(typed):
		return Key{}, nil, nil
	case isOurs:
		value, err := decodeYAML(e.value, key.IsList)
		return key, value, err
	case similarKey != "":
		return key, nil, messages.Errorf("is not a key of a post file, and may be a misspelling of %s; correct or remove it",
			messages.Identifier(similarKey))
	case restrictiveValue().MatchString(post.Simplified(typed)):
		return key, nil, messages.Errorf("is not a key of a post file, so it would not stop the post from being public; " +
			"use visibility or mode")
	case slices.Contains(publishTimeKeys, foldKey(e.key)) && isFuture(typed, now):
		return key, nil, messages.Errorf("could be a remark or a schedule; rename it schedule_at to have the site publish then, " +
			"or remove it to publish now")
	}
	return key, nil, nil
}

// isOtherToolsType is true for a type such as "blog", but not for a misspelt "video".
func isOtherToolsType(typed string) bool {
	return post.Check(post.Draft{Type: typed}, time.Time{}).Post.Type == "" && !strings.HasPrefix(typed, "vi")
}

func isFuture(typed string, now time.Time) bool {
	return post.Check(post.Draft{Options: post.RawOptions{"schedule_at": {typed}}}, now).Post.ScheduledAt.After(now)
}

// hashMask replaces a # while YAML is read. It is a Unicode noncharacter, so real text does not contain it.
const hashMask = "\ufdd0"

var (
	// hashWord matches a # before a word, as in "tags: #咖啡", which YAML would read as a comment. It skips real comments in column 1.
	hashWord = xhs.LazyRegexp(`(?m)([^\s#][ \t]*|^[ \t]+)#([^\s#])`)
	// topicsFirstLine matches a value whose first line holds only topics: "#咖啡 #探店". Group 1 is the topics.
	topicsFirstLine = xhs.LazyRegexp(`^\s*((?:#[^\s#:]+[ \t]*)+)(?:\n|$)`)
)

// decodeYAML parses a value as YAML. A one-line value that is not valid YAML is returned as it was typed.
func decodeYAML(typed string, isList bool) (any, error) {
	if topics := topicsFirstLine().FindStringSubmatch(typed); topics != nil && isList {
		return strings.TrimSpace(topics[1]), nil
	}
	source := "key: " + strings.ReplaceAll(typed, "\n\t", "\n  ")
	for hashWord().MatchString(source) { // Matches overlap in "#a #b".
		source = hashWord().ReplaceAllString(source, "${1}"+hashMask+"$2")
	}
	startsWithEscape := strings.HasPrefix(strings.ToLower(typed), `"\u`)
	const valueIndex = 1 // The document holds one mapping, whose nodes are the key and then the value.
	var document yaml.Node
	var value any
	err := yaml.Unmarshal([]byte(source), &document)
	if err != nil {
		err = messages.Errorf("is not valid YAML; indent with spaces, and put 'single quotes' around text that starts with punctuation")
	} else if node := document.Content[0].Content[valueIndex]; startsWithEscape && node.Kind == yaml.ScalarNode {
		// [quote] writes the first character as an escape sequence to show that the text must not be trimmed.
		value = strings.ReplaceAll(node.Value, hashMask, "#")
	} else {
		value, err = yamlValue(node)
	}
	if _, gotList := value.([]string); gotList && !isList {
		err = messages.Errorf("takes one value, not a list; put 'single quotes' around text that starts with [")
	}
	isOneLine := !strings.Contains(strings.TrimRight(typed, " \t\n"), "\n")
	if err != nil && !isList && isOneLine {
		return strings.TrimSpace(typed), nil
	}
	return value, err
}

// yamlValue returns a YAML value as the text that was typed, without converting dates or numbers. An empty value is nil.
func yamlValue(node *yaml.Node) (any, error) {
	if node.Kind != yaml.SequenceNode {
		text, err := yamlText(node)
		if text == "" {
			return nil, err
		}
		return text, nil
	}
	var list []string
	for _, item := range node.Content {
		if text, err := yamlText(item); err != nil {
			return nil, err
		} else if text != "" {
			list = append(list, text)
		}
	}
	if list == nil {
		return nil, nil
	}
	return list, nil
}

func yamlText(node *yaml.Node) (string, error) {
	switch {
	case node.Kind != yaml.ScalarNode, node.Style&yaml.TaggedStyle != 0, node.Anchor != "":
		return "", messages.Errorf("must be text or a list of text; put 'single quotes' around it")
	case node.Tag == "!!null":
		return "", nil
	}
	return strings.TrimSpace(strings.ReplaceAll(node.Value, hashMask, "#")), nil
}
