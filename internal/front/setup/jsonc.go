package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"

	"github.com/tailscale/hujson"
)

// jsonc is JSON that may have comments and trailing commas. An edit keeps them, and does not introduce them into plain JSON.
type jsonc struct{}

func parseJSONC(text []byte) (hujson.Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	root, err := hujson.Parse(text)
	if err != nil {
		return root, messages.Errorf("%s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return root, messages.Errorf("it does not hold a JSON object")
	}
	return root, nil
}

func (jsonc) decode(text []byte) (table map[string]any, err error) {
	root, err := parseJSONC(text)
	if err != nil {
		return nil, err
	}
	root.Minimize()
	err = json.Unmarshal(root.Pack(), &table)
	return table, err
}

func (jsonc) set(text []byte, path []string, value any) ([]byte, error) {
	root, err := parseJSONC(text)
	if err != nil {
		return nil, err
	}
	indentUnit := "  "
	if members := root.Value.(*hujson.Object).Members; len(members) > 0 {
		indentUnit = cmp.Or(indentOf(members[0]), indentUnit)
	}
	node := &root
	for depth, key := range path {
		if node.Value == nil || node.Value.Kind() == 'n' { // missing or null
			node.Value = &hujson.Object{}
		}
		object, ok := node.Value.(*hujson.Object)
		if !ok {
			return nil, messages.Errorf("%s is not an object", strings.Join(path[:depth], "."))
		}
		node = findOrAddMember(object, key, lineBreakOf(text)+strings.Repeat(indentUnit, depth), indentUnit)
	}
	// Pack copies a literal to the output unchanged, so any encoded JSON can be passed as one.
	node.Value = hujson.Literal(toJSON(value))
	return root.Pack(), nil
}

func indentOf(m hujson.ObjectMember) string {
	before := string(m.Name.BeforeExtra)
	lastNewline := strings.LastIndexByte(before, '\n')
	if indent := before[lastNewline+1:]; lastNewline >= 0 && strings.TrimSpace(indent) == "" {
		return indent
	}
	return ""
}

// findOrAddMember returns the value of a key, and first adds the key with an empty value if it is missing.
// margin is the line break and indent that go before the object's closing brace.
func findOrAddMember(object *hujson.Object, key, margin, indentUnit string) *hujson.Value {
	// If a key occurs twice, clients read the last.
	for i, m := range slices.Backward(object.Members) {
		if m.Name.Value.(hujson.Literal).String() == key {
			return &object.Members[i].Value
		}
	}
	// Comments before the closing brace stay with the preceding member.
	comments := strings.TrimRight(string(object.AfterExtra), " \t\r\n")
	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(comments + margin + indentUnit), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" ")},
	}
	// hujson records a trailing comma as a non-nil AfterExtra on the last value.
	n := len(object.Members)
	hasTrailingComma := n > 0 && object.Members[n-1].Value.AfterExtra != nil
	if hasTrailingComma {
		added.Value.AfterExtra = hujson.Extra{}
	}
	object.Members, object.AfterExtra = append(object.Members, added), hujson.Extra(margin)
	return &object.Members[len(object.Members)-1].Value
}
