// Package wire turns the site's payloads into our types. It is pure: no browser, no network.
//
// The site sends the same objects in snake_case over XHR and in camelCase in
// its page state. All keys become camelCase first, so each object needs only one parser.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// canonicalJSON rewrites JSON with camelCase keys, and unwraps each value that the site's Vue framework has wrapped in a "ref" object.
// Numbers are copied exactly, since some are too long for a float64.
func canonicalJSON(data []byte) (json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	return encodeCanonical(value)
}

func encodeCanonical(value any) (json.RawMessage, error) { return xhs.EncodeJSON(normalize(value)) }

// normalize does the work of [canonicalJSON] on decoded JSON. If an object has a key in both spellings, the camelCase key wins.
func normalize(node any) any {
	switch node := node.(type) {
	case []any:
		for i, item := range node {
			node[i] = normalize(item)
		}
	case map[string]any:
		if node["__v_isRef"] == true {
			return normalize(node["_value"])
		}
		object := make(map[string]any, len(node))
		for key, value := range node {
			camelKey := camelCase(key)
			if _, hasCamelKey := node[camelKey]; key == camelKey || !hasCamelKey {
				object[camelKey] = normalize(value)
			}
		}
		return object
	}
	return node
}

func camelCase(key string) string {
	if !strings.Contains(key, "_") || key[0] == '_' {
		return key
	}
	words := strings.Split(key, "_")
	for i, word := range words[1:] {
		if word != "" && word[0] >= 'a' && word[0] <= 'z' {
			words[i+1] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

// decode is a lenient json.Unmarshal. It skips a field of the wrong type, so that one changed field does not fail a whole note.
// Callers check the fields that they need, so most ignore the bool, which is false for invalid JSON.
func decode[T any](data json.RawMessage) (T, bool) {
	var value T
	err := json.Unmarshal(data, &value)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return value, err == nil || mistyped
}

// decodeEach calls read on each item, and drops those for which read returns false.
func decodeEach[T any](list []json.RawMessage, read func(json.RawMessage) (T, bool)) []T {
	items := make([]T, 0, len(list))
	for _, raw := range list {
		if item, ok := read(raw); ok {
			items = append(items, item)
		}
	}
	return items
}

// batchOf is like [decodeEach], for a list in which every item is expected to decode.
// If the list has items but none can be decoded, it returns an error whose message includes listName.
func batchOf[T any](
	listName messages.Text,
	list []json.RawMessage,
	hasMore bool,
	read func(json.RawMessage) (T, bool),
) (xhs.Batch[T], error) {
	items := decodeEach(list, read)
	if len(items) == 0 && len(list) > 0 {
		return xhs.Batch[T]{}, errUnreadable(listName)
	}
	return xhs.Batch[T]{Items: items, HasMore: hasMore}, nil
}

// pagedList decodes a page of a list from an object of the form {<key>: [...], "hasMore": true}.
func pagedList[T any](
	listName messages.Text,
	data json.RawMessage,
	key string,
	read func(json.RawMessage) (T, bool),
) (xhs.Batch[T], error) {
	members, _ := decode[map[string]json.RawMessage](data)
	list, _ := decode[[]json.RawMessage](members[key])
	hasMore, _ := decode[*bool](members["hasMore"])
	if list == nil && hasMore == nil {
		return xhs.Batch[T]{}, errEmptyOrUnreadable(data, listName)
	}
	return batchOf(listName, list, hasMore != nil && *hasMore, read)
}

// decodeRequest is like [decode] for a request's body. It converts the keys to camelCase first.
func decodeRequest[T any](body []byte) T {
	data, _ := canonicalJSON(body)
	request, _ := decode[T](data)
	return request
}

func errUnreadable(what messages.Text) *xhs.Error {
	return xhs.Errorf(xhs.SiteChanged, "%s is not in a form that this version can read", what).
		Then("Check for a newer xhs-mcp.")
}
