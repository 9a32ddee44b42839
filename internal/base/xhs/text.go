package xhs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"xhs-mcp/internal/base/messages"
)

// DecodeText converts a text file's contents to UTF-8 without a byte-order mark. It accepts UTF-8, and UTF-16 with that mark.
func DecodeText(data []byte) []byte {
	// The decoders replace invalid bytes, and so never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return text
}

// ParseBool reads yes or no in the ways that people and models write them.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

// EncodeJSON is like [json.Marshal], but does not escape &, < and >, so that a language model can copy a link from the JSON.
func EncodeJSON(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

func IsASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// DecodeKeepingNumbers decodes one JSON value, and keeps its numbers as [json.Number].
func DecodeKeepingNumbers(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if err == nil && len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return messages.Errorf("there is extra text after the JSON value")
	}
	return err
}

// JSONMembers yields the members of a valid JSON object in their written order.
func JSONMembers(object json.RawMessage) iter.Seq2[string, json.RawMessage] {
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
