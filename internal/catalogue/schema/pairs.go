package schema

import (
	"reflect"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// pairSeparator separates the values of a two-key object that is written as FIRST=>SECOND.
const pairSeparator = "=>"

// IsListOfObjects reports whether the field is a list whose items may be written as FIRST=>SECOND.
func (f Field) IsListOfObjects() bool {
	_, isObject := f.itemField()
	return isObject
}

// itemField returns a Field that describes one item of a list, if the items are objects.
func (f Field) itemField() (_ Field, isObject bool) {
	if f.Type != "array" || f.goType == nil || f.goType.Elem().Kind() != reflect.Struct {
		return Field{}, false
	}
	return Field{Type: "object", goType: f.goType.Elem()}, true
}

// parseObjects parses a list of objects with two keys. It also accepts one object, JSON in a string, and lines of FIRST=>SECOND.
func (f Field) parseObjects(value any) (list []map[string]string, ok bool) {
	if text, isText := value.(string); isText {
		value = decodeOrSplitLines(text)
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	keys := FieldsOf(f.goType)
	for _, item := range splitPairLines(items) {
		members, isObject := f.parseObject(item)
		text, _ := item.(string)
		if first, second, isPair := cutPair(text); !isObject && isPair {
			members, isObject = map[string]string{keys[0].Name: first, keys[1].Name: second}, true
		}
		if !isObject || len(members) != len(keys) {
			return nil, false
		}
		list = append(list, members)
	}
	return list, true
}

// cutPair splits FIRST=>SECOND. In "FIRST => SECOND", the two spaces belong to the separator.
func cutPair(text string) (first, second string, isPair bool) {
	first, second, isPair = strings.Cut(text, pairSeparator)
	if strings.HasSuffix(first, " ") && strings.HasPrefix(second, " ") {
		return strings.TrimSuffix(first, " "), strings.TrimPrefix(second, " "), isPair
	}
	return first, second, isPair
}

// decodeOrSplitLines returns the JSON value in the text or, if it is not JSON, its lines that are not blank.
func decodeOrSplitLines(text string) (value any) {
	if err := xhs.DecodeKeepingNumbers([]byte(text), &value); err == nil {
		return value
	}
	return nonBlankLines(text)
}

// splitPairLines replaces a text item with its lines, if every line is a FIRST=>SECOND pair. It drops blank texts.
// It leaves any other item whole, since the values of a single pair may have line breaks.
func splitPairLines(items []any) (split []any) {
	isNotPair := func(line any) bool { return !strings.Contains(line.(string), pairSeparator) }
	for _, item := range items {
		text, isText := item.(string)
		lines := nonBlankLines(text)
		if isText && len(lines) != 1 && !slices.ContainsFunc(lines, isNotPair) {
			split = append(split, lines...)
		} else {
			split = append(split, item)
		}
	}
	return split
}

func nonBlankLines(text string) (lines []any) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}
