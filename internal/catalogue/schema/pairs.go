package schema

import (
	"reflect"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// pairSeparator separates the values of a two-key object that is written as FIRST=>SECOND.
const pairSeparator = "=>"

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
	for _, item := range items {
		members, isObject := f.parseObject(item)
		text, _ := item.(string)
		if first, second, isPair := strings.Cut(text, pairSeparator); !isObject && isPair {
			members, isObject = map[string]string{keys[0].Name: first, keys[1].Name: second}, true
		}
		if !isObject || len(members) != len(keys) {
			return nil, false
		}
		list = append(list, members)
	}
	return list, true
}

func decodeOrSplitLines(text string) (value any) {
	if err := xhs.DecodeExactly([]byte(text), &value); err == nil {
		return value
	}
	var lines []any
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, line)
	}
	return lines
}
