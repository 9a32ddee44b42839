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
	// A data: URL of longDataURLBytes bytes or more is sent outside the JSON.
	longDataURLBytes = 16 << 10
	// maxBrackets limits the opening brackets, and so the nesting depth, for which fastjson has no limit.
	maxBrackets = 1000
)

// mediaFields returns the arguments of an input struct that may be data: URLs.
func mediaFields(input reflect.Type) []Field {
	return slices.DeleteFunc(schema.FieldsOf(input), func(f Field) bool { return !f.Has("path") || !f.Has("long") })
}

// ExtractDataURLs replaces the long data: URLs in a call's media arguments with placeholders.
// It leaves malformed arguments, and unusual forms of a list, for the parser.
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
			// If a call gives both the name and the alias, leave both unchanged, since the parser compares their values.
			if len(members[name]) >= longDataURLBytes && (members[f.Name] == nil || members[f.Alias] == nil) {
				members[name] = extractFrom(members[name], &urls)
			}
		}
	}
	shortened, err := xhs.JSON(members)
	if err != nil || urls == nil {
		return raw, nil
	}
	return shortened, urls
}

// extractFrom moves the long data: URLs in a string or a list of strings to urls, and returns the value with placeholders.
func extractFrom(member json.RawMessage, urls *protocol.DataURLs) json.RawMessage {
	extract := func(source string) string {
		header, data, _ := strings.Cut(source, ",")
		isOneURL := strings.HasPrefix(header, "data:") && strings.HasSuffix(header, ";base64") &&
			!slices.ContainsFunc([]string{",", "，", "\n", "\r"}, func(separator string) bool { return strings.Contains(data, separator) })
		if isOneURL && len(source) >= longDataURLBytes {
			return urls.Add(source)
		}
		return source
	}
	var (
		one  string
		list []string
	)
	if member[0] == '"' && fastjson.Unmarshal(member, &one) == nil {
		member, _ = xhs.JSON(extract(one)) // Strings always encode.
	} else if fastjson.Unmarshal(member, &list) == nil && !slices.Contains(list, "") { // A null is decoded as "" too.
		member, _ = xhs.JSON(mapSlice(list, extract))
	}
	return member
}

// resolveDataURLs undoes [Tool.ExtractDataURLs] in a decoded input. in is a pointer to the input struct.
func resolveDataURLs(in any, urls protocol.DataURLs) {
	if len(urls) == 0 {
		return
	}
	input := reflect.ValueOf(in).Elem()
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
