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
	// maxErrorCode is above all error codes. EnvelopeStatus omits a larger number, which could be an id or a phone number.
	maxErrorCode = 1e6
)

// decodeBody decodes JSON, or the page state in an HTML document. It returns nil for anything else.
func decodeBody(body []byte) any {
	if !json.Valid(body) {
		script := stateScript(body)
		if script == nil {
			return nil
		}
		body, _ = stateLiteral(script)
	}
	var root any
	_ = json.Unmarshal(body, &root)
	return root
}

// Shape lists a body's key paths with their types, such as "data.items[].id: string".
// It includes no values. It returns nil if decodeBody cannot read the body.
func (m *Mask) Shape(body []byte) []string {
	root := decodeBody(body)
	if root == nil {
		return nil
	}
	found := map[string]bool{}
	m.collectShape(found, "", root, 0)
	lines := slices.Sorted(maps.Keys(found))
	if len(lines) > maxShapeLines {
		return append(lines[:maxShapeLines], fmt.Sprintf("(%d more)", len(lines)-maxShapeLines))
	}
	return lines
}

func (m *Mask) collectShape(found map[string]bool, path string, node any, depth int) {
	addLeaf := func(kind string) { found[strings.TrimPrefix(path, ".")+": "+kind] = true }
	if depth > maxShapeDepth {
		addLeaf("(deeper)")
		return
	}
	switch node := node.(type) {
	case map[string]any:
		for key, value := range node {
			m.collectShape(found, path+"."+m.Name(key), value, depth+1)
		}
		if len(node) == 0 {
			addLeaf("{}")
		}
	case []any:
		for _, item := range node {
			m.collectShape(found, path+"[]", item, depth+1)
		}
		if len(node) == 0 {
			addLeaf("[]")
		}
	case string:
		addLeaf("string")
	case float64:
		addLeaf("number")
	case bool:
		addLeaf("boolean")
	default:
		addLeaf("null")
	}
}

// EnvelopeStatus returns the status fields of a response's envelope, such as "success=false code=300012".
func EnvelopeStatus(body []byte) string {
	var fields map[string]any
	_ = json.Unmarshal(body, &fields) // Invalid JSON has no status.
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
