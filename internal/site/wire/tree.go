package wire

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// tree is a JSON value whose structure is only partly known. A missing member is an empty tree.
type tree struct{ value any }

func readTree(data []byte) (t tree) {
	if data, err := canonicalJSON(data); err == nil {
		_ = xhs.DecodeKeepingNumbers(data, &t.value) // This cannot fail: the data has just been encoded.
	}
	return t
}

func (t tree) at(key string) tree {
	object, _ := t.value.(map[string]any)
	return tree{object[key]}
}

func (t tree) items() (items []tree) {
	list, _ := t.value.([]any)
	for _, item := range list {
		items = append(items, tree{item})
	}
	return items
}

// distinctValues returns each item's value for the key, sorted and without duplicates.
func (t tree) distinctValues(key string) []string {
	values := []string{}
	for _, item := range t.items() {
		values = append(values, item.at(key).text())
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (t tree) text() string {
	switch t.value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(t.value)
	}
	return ""
}

// textIfSet is like text, but also returns "" for 0 and false, which the site sends for an unset value.
func (t tree) textIfSet() string {
	if text := t.text(); text != "0" && text != "false" {
		return text
	}
	return ""
}

// fileID returns a file id without its folder prefix.
func (t tree) fileID() string { return t.text()[strings.LastIndex(t.text(), "/")+1:] }

// children returns a list's items or an object's members. A string member that holds JSON is parsed, unless it is a note's title or text.
func (t tree) children() []tree {
	children := t.items()
	object, _ := t.value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(object)) {
		child := t.at(key)
		isNoteText := slices.Contains([]string{"title", "displayTitle", "desc"}, key)
		if text := child.text(); strings.HasPrefix(text, "{") && !isNoteText {
			child = readTree([]byte(text))
		}
		children = append(children, child)
	}
	return children
}

// first returns the shallowest value that passes the test. That may be t itself.
func (t tree) first(test func(tree) bool) (tree, bool) {
	for queue := []tree{t}; len(queue) > 0; queue = append(queue[1:], queue[0].children()...) {
		if test(queue[0]) {
			return queue[0], true
		}
	}
	return tree{}, false
}

func (t tree) contains(test func(tree) bool) bool {
	_, found := t.first(test)
	return found
}

// hasValue reports whether t, or anything nested in it, is set in the sense of textIfSet.
func (t tree) hasValue() bool {
	return t.contains(func(node tree) bool { return node.textIfSet() != "" })
}

// objectWith returns the shallowest object that has one of the keys.
func (t tree) objectWith(keys ...string) (tree, bool) {
	return t.first(func(node tree) bool {
		object, _ := node.value.(map[string]any)
		return slices.ContainsFunc(keys, func(key string) bool { _, has := object[key]; return has })
	})
}

// find returns the shallowest member with the key.
func (t tree) find(key string) (tree, bool) {
	object, found := t.objectWith(key)
	return object.at(key), found
}
