package catalogue

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	// This package scans a long string about ten times as fast as encoding/json.
	fastjson "github.com/segmentio/encoding/json"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue/schema"
)

const (
	// A data: URL of longDataURLBytes bytes or more is sent to the daemon outside the JSON arguments; see [protocol.DataURLs].
	longDataURLBytes = 16 << 10
	// maxBrackets limits the number of [ and {, because fastjson does not limit the nesting depth.
	maxBrackets = 1000
)

// mediaFields returns the arguments of an input struct that may be data: URLs.
func mediaFields(input reflect.Type) []Field {
	return slices.DeleteFunc(schema.FieldsOf(input), func(f Field) bool { return !f.Has("path") || !f.Has("long") })
}

// ExtractDataURLs replaces the long data: URLs in a call's media arguments with placeholders.
// It leaves malformed arguments unchanged, and also any list that is not a JSON array of non-empty strings.
func (t *Tool) ExtractDataURLs(raw json.RawMessage) (_ json.RawMessage, urls protocol.DataURLs) {
	if len(raw) < longDataURLBytes || bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) > maxBrackets {
		return raw, nil
	}
	var members map[string]json.RawMessage
	if rest, err := fastjson.Parse(raw, &members, fastjson.DontCopyRawMessage); err != nil || len(rest) > 0 {
		return raw, nil
	}
	for _, f := range mediaFields(t.input) {
		for _, name := range []string{f.Name, f.Alias} {
			// If both a name and its alias are given, the parser requires equal values. Two placeholders would differ.
			hasBoth := members[f.Name] != nil && members[f.Alias] != nil
			if !hasBoth && len(members[name]) >= longDataURLBytes {
				members[name] = extractFrom(members[name], &urls)
			}
		}
	}
	shortened, err := xhs.EncodeJSON(members)
	if err != nil || urls == nil {
		return raw, nil
	}
	return shortened, urls
}

// extractFrom moves the long data: URLs in a string or a list of strings to urls, and returns the value with placeholders.
func extractFrom(member json.RawMessage, urls *protocol.DataURLs) json.RawMessage {
	extract := func(source string) string {
		header, data, _ := strings.Cut(source, ",")
		isDataURL := strings.HasPrefix(header, "data:") && strings.HasSuffix(header, ";base64")
		isList := slices.ContainsFunc([]string{",", "，", "\n", "\r"}, func(sep string) bool { return strings.Contains(data, sep) })
		if isDataURL && !isList && len(source) >= longDataURLBytes {
			return urls.Add(source)
		}
		return source
	}
	var (
		one  string
		list []string
	)
	if member[0] == '"' && fastjson.Unmarshal(member, &one) == nil {
		member, _ = xhs.EncodeJSON(extract(one)) // Strings always encode.
	} else if fastjson.Unmarshal(member, &list) == nil && !slices.Contains(list, "") { // A null also decodes as "".
		member, _ = xhs.EncodeJSON(mapSlice(list, extract))
	}
	return member
}

// resolveDataURLs undoes [Tool.ExtractDataURLs] in a decoded input struct.
func resolveDataURLs(inputPointer any, urls protocol.DataURLs) {
	if len(urls) == 0 {
		return
	}
	input := reflect.ValueOf(inputPointer).Elem()
	for _, f := range mediaFields(input.Type()) {
		switch value := f.ValueIn(input).Addr().Interface().(type) {
		case *string:
			*value = urls.Resolve(*value)
		case *[]string:
			for i, source := range *value {
				(*value)[i] = urls.Resolve(source)
			}
		}
	}
}
