package catalogue

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue/schema"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
)

type Field = schema.Field

func (t *Tool) Params() []Field {
	fields := slices.DeleteFunc(schema.FieldsOf(t.input), func(f Field) bool { return f.Has("unlisted") })
	for i := range fields {
		fields[i].Required = fields[i].Required && !t.reportsMissingArguments && !t.acceptsWholePost
	}
	return fields
}

func (t *Tool) ResultFields() (fields []Field) {
	for _, part := range t.output {
		fields = append(fields, schema.FieldsOf(part)...)
	}
	return fields
}

// paramsForModel returns the arguments that a model sees. Each has its short Hint in place of its About text,
// since the tool list costs tokens in every conversation.
func (t *Tool) paramsForModel() []Field {
	isHidden := func(f Field) bool { return f.Has("notForModel") || slices.Contains(t.hiddenFromModel, f.Name) }
	fields := slices.DeleteFunc(t.Params(), isHidden)
	var alreadyDescribed []Field
	if t.omitsHintsSharedWith != "" {
		alreadyDescribed = Lookup(t.omitsHintsSharedWith).paramsForModel()
	}
	for i, f := range fields {
		fields[i].About = f.Hint
		if slices.ContainsFunc(alreadyDescribed, func(other Field) bool { return other.Name == f.Name && other.Hint == f.Hint }) {
			fields[i].About = ""
		}
	}
	return fields
}

// Normalize validates a call's arguments before they go to the daemon, and resolves relative paths against dir.
// It drops unknown arguments, with a warning.
func (t *Tool) Normalize(raw json.RawMessage, rules media.Rules, dir string) (_ json.RawMessage, warnings []messages.Text, _ error) {
	args, err := t.parser().Parse(raw, rules)
	if err != nil {
		return nil, nil, err
	}
	var mayBeDraftFile []string
	if t.Name == SaveDraftTool && args.Values["draft_id"] != nil {
		mayBeDraftFile = []string{"media_paths", "cover", "cover_image", "css"}
	}
	args.MapPaths(schema.FieldsOf(t.input), dir, func(f Field, path string) string {
		if slices.Contains(mayBeDraftFile, f.Name) && filepath.Base(path) == path {
			return path // A bare file name may name one of the draft's files, which only the daemon knows.
		}
		return media.Absolute(path, dir)
	})
	raw, err = xhs.EncodeJSON(args.Values)
	return raw, t.parser().UnknownArgumentWarnings(args), err
}

func (t *Tool) parser() schema.Parser {
	enforcesRequired := func(given map[string]any) bool {
		hasWholePost := t.acceptsWholePost && givesWholePost(given)
		return !t.reportsMissingArguments && !hasWholePost
	}
	return schema.Parser{
		Tool: t.Name, Fields: schema.FieldsOf(t.input), Strict: t.strict, EnforcesRequired: enforcesRequired,
		IfMissing: map[string]messages.Text{"media_paths": draft.NoMediaMessage},
	}
}
