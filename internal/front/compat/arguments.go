package compat

import (
	"encoding/json"
	"maps"
	"slices"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue/schema"
	"xhs-mcp/internal/content/media"
)

// argumentGroups are the objects in which xpzouying's server nests some arguments, as in {"filters": {"sort_by": …}}.
// Callers also put those arguments at the top level.
var argumentGroups = []string{"filters", "comment_config"}

// A tool that changes the account ignores these undeclared arguments (see [isHarmless]). It refuses any other undeclared
// argument, since ignoring that could post something that the caller did not intend.
var (
	harmlessArguments = []string{"xsec_token", "xsec_source", "headless", "timeout", "page", "limit", "scroll_speed"}
	harmlessIfFalse   = []string{"draft", "is_draft", "dry_run", "private", "is_private"}
	// noteTypes are harmless as the value of "type", since the tool and its media decide the note's type.
	noteTypes = []string{"normal", "image", "video", "图文", "视频"}
)

// readArguments checks a call's arguments, and converts each to its declared type.
func (c *call) readArguments(raw json.RawMessage) (json.RawMessage, error) {
	fields := schema.FieldsOf(c.tool.input)
	// Required arguments are checked below instead of by the parser, so that the error is worded as callers expect.
	parser := schema.Parser{Tool: c.tool.name, Fields: fields, EnforcesRequired: func(map[string]any) bool { return false }}
	noLocalFiles := media.Rules{Restricted: true} // The parser must not look at the disk on a caller's behalf.
	args, err := parser.Parse(ungrouped(raw), noLocalFiles)
	if err != nil {
		return nil, badRequest(c.explain(err))
	}
	for _, f := range fields {
		if f.Required && args.Values[f.Name] == nil {
			return nil, errMissing(f.Name)
		}
	}
	if !c.tool.changesAccount() {
		c.addWarnings(c.audience().FormatAll(parser.UnknownArgumentWarnings(args))...)
		return xhs.EncodeJSON(args.Values)
	}
	maps.DeleteFunc(args.Unknown, isHarmless)
	if problems := parser.UnknownArgumentProblems(args); len(problems) > 0 {
		return nil, badRequest(c.explain(xhs.Invalid(problems...)))
	}
	return xhs.EncodeJSON(args.Values)
}

func errMissing(argument string) badRequest { return badRequest("缺少" + argument + "参数") }

// isHarmless reports whether an undeclared argument can be ignored. An empty list always can, whatever its name.
func isHarmless(name string, value any) bool {
	if slices.Contains(harmlessArguments, name) {
		return true
	}
	switch value := value.(type) {
	case bool:
		return !value && slices.Contains(harmlessIfFalse, name)
	case string:
		return name == "type" && slices.Contains(noteTypes, value)
	case []any:
		return len(value) == 0
	}
	return false
}

// ungrouped moves the members of each of the [argumentGroups] to the top level. A group may be an object, or JSON inside a string.
// It leaves anything malformed for the parser to report.
func ungrouped(raw json.RawMessage) json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return raw
	}
	for _, group := range argumentGroups {
		value := members[group]
		var encoded string
		if json.Unmarshal(value, &encoded) == nil && encoded != "" {
			value = json.RawMessage(encoded)
		}
		var inner map[string]json.RawMessage
		if json.Unmarshal(value, &inner) == nil {
			delete(members, group)
			// Callers fill unused members with "" or null, which must not replace a value from the top level.
			maps.DeleteFunc(inner, func(_ string, v json.RawMessage) bool { return string(v) == `""` || string(v) == "null" })
			maps.Copy(members, inner)
		}
	}
	flat, _ := xhs.EncodeJSON(members) // Decoded JSON always encodes.
	return flat
}

// xpzouyingNames maps an argument of a native tool to its names in xpzouying's server, which vary from tool to tool.
var xpzouyingNames = map[string][]string{
	"media_paths": {"images", "video"}, "original": {"is_original"}, "note": {"content"}, "reply_to": {"comment_id"},
	"sort": {"sort_by"}, "published": {"publish_time"}, "among": {"search_scope"}, "distance": {"location"},
}

// argumentNameFor returns the name that this tool uses for a native tool's argument.
func (t *tool) argumentNameFor(native string) string {
	for _, f := range schema.FieldsOf(t.input) {
		if slices.Contains(xpzouyingNames[native], f.Name) {
			return f.Name
		}
	}
	return native
}
