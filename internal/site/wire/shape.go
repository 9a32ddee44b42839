package wire

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	maxShapeDepth = 12
	maxShapeLines = 1500
	// maxErrorCode is greater than the site's error codes, and less than its ids and any phone number.
	maxErrorCode = 1e6
)

// decodeBody decodes JSON, or the state in a document. It returns nil for anything else.
func decodeBody(body []byte) any {
	if !json.Valid(body) {
		script := stateScript(body)
		if script == nil {
			return nil
		}
		body, _ = stateLiteral(script)
	}
	var tree any
	_ = json.Unmarshal(body, &tree)
	return tree
}

// Shape lists a body's key paths with their types, such as "data.items[].id: string".
// It includes no values. It returns nothing for a body that is neither JSON nor a document with page state.
func (m *Mask) Shape(body []byte) []string {
	tree := decodeBody(body)
	if tree == nil {
		return nil
	}
	found := map[string]bool{}
	m.collectShape(found, "", tree, 0)
	lines := slices.Sorted(maps.Keys(found))
	if len(lines) > maxShapeLines {
		return append(lines[:maxShapeLines], fmt.Sprintf("(%d more)", len(lines)-maxShapeLines))
	}
	return lines
}

func (m *Mask) collectShape(found map[string]bool, path string, node any, depth int) {
	leaf := func(kind string) { found[strings.TrimPrefix(path, ".")+": "+kind] = true }
	if depth > maxShapeDepth {
		leaf("(deeper)")
		return
	}
	switch node := node.(type) {
	case map[string]any:
		for key, value := range node {
			m.collectShape(found, path+"."+m.Name(key), value, depth+1)
		}
		if len(node) == 0 {
			leaf("{}")
		}
	case []any:
		for _, item := range node {
			m.collectShape(found, path+"[]", item, depth+1)
		}
		if len(node) == 0 {
			leaf("[]")
		}
	case string:
		leaf("string")
	case float64:
		leaf("number")
	case bool:
		leaf("boolean")
	default:
		leaf("null")
	}
}

// EnvelopeStatus returns the status fields of a response's envelope, such as "success=false code=300012".
func EnvelopeStatus(body []byte) string {
	var fields map[string]any
	_ = json.Unmarshal(body, &fields)
	var found []string
	if success, ok := fields["success"].(bool); ok {
		found = append(found, fmt.Sprint("success=", success))
	}
	for _, key := range []string{"code", "result"} {
		if code, ok := fields[key].(float64); ok && math.Abs(code) < maxErrorCode {
			found = append(found, fmt.Sprint(key, "=", int(code)))
		}
	}
	return strings.Join(found, " ")
}
