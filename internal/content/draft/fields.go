package draft

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/content/postfile"
)

// field is a named part of [Content]. The name is both a tool argument and a post file key.
// A field's value is a list of strings, or nil if the field is not set.
type field struct {
	postfile.Key
	isBoolean bool
	get       func(*Content) []string
	set       func(*Content, []string)
}

var fields = slices.Concat([]field{
	textField("type", func(c *Content) *string { return &c.Type }),
	textField("title", func(c *Content) *string { return &c.Title }),
	textField("content", func(c *Content) *string { return &c.Text }),
	textField("first_comment", func(c *Content) *string { return &c.FirstComment }),
	tagsField(),
	pathsField("media_paths", func(c *Content) *[]string { return &c.Media }),
	pathField("cover", func(c *Content) *string { return &c.Cover }),
	textField("fit", func(c *Content) *string { return &c.Fit }),
	textField("mode", func(c *Content) *string { return &c.Mode }),
	textField("repeat_key", func(c *Content) *string { return &c.RepeatKey }),
	keepMetadataField(),
	verbatimField(),
	textField("backup_of_note", func(c *Content) *string { return &c.BackupOfNote }),
	textField("backup_title", func(c *Content) *string { return &c.BackupTitle }),

	textField("subtitle", func(c *Content) *string { return &c.Subtitle }),
	textField("cover_text", func(c *Content) *string { return &c.CoverText }),
	textField("theme", func(c *Content) *string { return &c.Style.Theme }),
	textField("cover_layout", func(c *Content) *string { return &c.Style.CoverLayout }),
	pathsField("cover_image", func(c *Content) *[]string { return &c.Style.CoverImages }),
	textField("title_position", func(c *Content) *string { return &c.Style.TitlePosition }),
	textField("accent", func(c *Content) *string { return &c.Style.Accent }),
	textField("font", func(c *Content) *string { return &c.Style.Font }),
	textField("author", func(c *Content) *string { return &c.Style.Author }),
	pathField("css", func(c *Content) *string { return &c.Style.CSS }),
}, optionFields())

func fieldNamed(name string) (field, bool) {
	i := slices.IndexFunc(fields, func(f field) bool { return f.Name == name })
	if i < 0 {
		return field{}, false
	}
	return fields[i], true
}

// FileKeys returns the keys that a post file's front matter may have.
func FileKeys() []postfile.Key {
	keys := []postfile.Key{{Name: "pick"}, {Name: "keep_sections", IsList: true}, {Name: "omit_sections", IsList: true}}
	for _, f := range fields {
		keys = append(keys, f.Key)
	}
	return keys
}

func textField(name string, fieldOf func(*Content) *string) field {
	return field{
		Key: postfile.Key{Name: name},
		get: func(c *Content) []string { return listIf(!isBlank(*fieldOf(c)), *fieldOf(c)) },
		set: func(c *Content, values []string) { *fieldOf(c) = strings.Join(values, " ") },
	}
}

func pathField(name string, fieldOf func(*Content) *string) field {
	f := textField(name, fieldOf)
	f.IsPath = true
	return f
}

func pathsField(name string, fieldOf func(*Content) *[]string) field {
	return field{
		Key: postfile.Key{Name: name, IsList: true, IsPath: true},
		get: func(c *Content) []string { return *fieldOf(c) },
		set: func(c *Content, values []string) { *fieldOf(c) = values },
	}
}

// tagsField is a list in a post file, but one string in [Content].
func tagsField() field {
	f := textField("tags", func(c *Content) *string { return &c.Tags })
	f.IsList = true
	return f
}

func keepMetadataField() field {
	return field{
		Key: postfile.Key{Name: "keep_metadata"}, isBoolean: true,
		get: func(c *Content) []string {
			return listIf(c.KeepMetadata != nil, strconv.FormatBool(c.keepsMetadata()))
		},
		set: func(c *Content, values []string) { c.KeepMetadata = new(slices.Contains(values, "true")) },
	}
}

func (c Content) keepsMetadata() bool { return c.KeepMetadata != nil && *c.KeepMetadata }

func verbatimField() field {
	return field{
		Key: postfile.Key{Name: "verbatim"}, isBoolean: true,
		get: func(c *Content) []string { return listIf(c.Verbatim, "true") },
		set: func(c *Content, values []string) { c.Verbatim = slices.Contains(values, "true") },
	}
}

func optionFields() (all []field) {
	for _, option := range post.Options {
		all = append(all, field{
			Key: postfile.Key{Name: option.Name, IsList: option.Type == "array"}, isBoolean: option.Type == "boolean",
			get: func(c *Content) []string { return slices.DeleteFunc(slices.Clone(c.Options[option.Name]), isBlank) },
			set: func(c *Content, values []string) {
				// Make a new map, because other copies of the content share the old one.
				options := post.RawOptions{}
				maps.Copy(options, c.Options)
				options[option.Name] = values
				maps.DeleteFunc(options, func(_ string, values []string) bool { return len(values) == 0 })
				c.Options = options
			},
		})
	}
	return all
}

// isBlank reports whether a value counts as not set. A stray space must not undo a setting such as visibility: private.
func isBlank(value string) bool { return strings.TrimSpace(value) == "" }

func listIf(isSet bool, value string) []string {
	if isSet {
		return []string{value}
	}
	return nil
}

// setField sets a field, and drops the field's problems from c.Unreadable, since they were about the old value.
func (c *Content) setField(f field, values []string) {
	f.set(c, values)
	c.Unreadable = withoutProblemsOf(f.Name, c.Unreadable)
}

// overlay copies the fields that are set in other.
func (c *Content) overlay(other Content) {
	c.Markdown = cmp.Or(other.Markdown, c.Markdown)
	for _, f := range fields {
		if values := f.get(&other); len(values) > 0 {
			c.setField(f, values)
		}
	}
}

// asSettings returns the fields that are set, in the form of a post file's settings.
func (c Content) asSettings() postfile.Arguments {
	settings := postfile.Arguments{}
	for _, f := range fields {
		switch values := f.get(&c); {
		case len(values) == 0: // The field is not set.
		case f.IsList && f.Name != "tags":
			settings[f.Name] = values
		default:
			settings[f.Name] = values[0]
		}
	}
	return settings
}

// contentFromSettings expects each setting to be a string or a list of strings.
func contentFromSettings(settings postfile.Arguments) (c Content, err error) {
	var problems []xhs.Problem
	for _, f := range fields {
		values, isList := settings[f.Name].([]string)
		text, _ := settings[f.Name].(string)
		switch {
		case isList && f.Name == "tags":
			values = []string{post.JoinTopics(values)}
		case isList:
			// The list is used as it is.
		case text == "":
			continue
		case f.isBoolean:
			isOn, ok := xhs.ParseBool(text)
			if !ok {
				problems = append(problems, xhs.Problemf(f.Name, "must be true or false, not %.60q", text))
			}
			values = []string{strconv.FormatBool(isOn)}
		case f.IsList && f.Name != "tags":
			isFile := func(string) bool { return false } // No item is a path: the parser has already split the lists of paths.
			values = media.SplitList(text, isFile)
		default:
			values = []string{text}
		}
		f.set(&c, values)
	}
	if len(problems) > 0 {
		return c, xhs.Invalid(problems...)
	}
	return c, nil
}
