package xhs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
)

// Members yields the members of a valid JSON object in the order in which they are written.
func Members(object json.RawMessage) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		decoder := json.NewDecoder(bytes.NewReader(object))
		_, _ = decoder.Token() // The opening brace.
		for decoder.More() {
			key, _ := decoder.Token()
			var value json.RawMessage
			if decoder.Decode(&value) != nil || !yield(fmt.Sprint(key), value) {
				return
			}
		}
	}
}
