package catalogue

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue/schema"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/postfile"
)

// notKeys are the arguments that a post file's front matter cannot set.
var notKeys = []string{"file", "markdown", "image_dir", "previews", "pictured", "source_file", "browser_path"}

func CardKeys() []Field {
	return slices.DeleteFunc(schema.FieldsOf(reflect.TypeFor[cardsInput]()), func(f Field) bool {
		return f.Name == "title" || slices.Contains(notKeys, f.Name)
	})
}

func postKeys() (keys []postfile.Key) {
	for card, fields := range [][]Field{schema.FieldsOf(reflect.TypeFor[postInput]()), CardKeys()} {
		for _, f := range fields {
			if !slices.Contains(notKeys, f.Name) {
				isList := f.Type == "array" || f.Has("list")
				keys = append(keys, postfile.Key{Name: f.Name, List: isList, Path: f.Has("path"), Card: card == 1})
			}
		}
	}
	return keys
}

// PostFile holds a post file's text and the base folder of its relative paths. Path is empty if the text did not come from a file.
type PostFile struct{ Text, Dir, Path string }

func (p PostFile) read(overrides postfile.Arguments, whole bool, rules media.Rules) (*postfile.File, error) {
	return postfile.Read(postfile.Source{Text: p.Text, Dir: p.Dir, Keys: postKeys(), Overrides: overrides, IsFile: rules.Has, Whole: whole})
}

// drawing returns the arguments that draw the file's cards.
func (p PostFile) drawing(file *postfile.File) postfile.Arguments {
	arguments := postfile.Arguments{"image_dir": p.Dir}
	maps.Copy(arguments, file.Cards())
	arguments["markdown"], arguments["previews"] = p.Text, 0
	return arguments
}

// Cards returns the arguments for rendering the file's cards. Overrides take precedence over the file's values.
func (p PostFile) Cards(overrides postfile.Arguments, rules media.Rules) (postfile.Arguments, error) {
	file, err := p.read(overrides, true, rules)
	if err != nil {
		return nil, err
	}
	return p.drawing(file), nil
}

// Post returns the arguments for publishing the file. Overrides take precedence over the file's values.
// If the file names no media, Post calls draw with the arguments for [RenderCards], and draw returns the cards' paths.
func (p PostFile) Post(
	overrides postfile.Arguments, rules media.Rules, draw func(postfile.Arguments) ([]string, error),
) (postfile.Arguments, []messages.Text, error) {
	file, err := p.read(overrides, true, rules)
	if err != nil {
		return nil, nil, err
	}
	plan, err := file.Plan()
	if err == nil && p.Path != "" {
		plan.Post["source_file"] = p.Path
	}
	if err == nil && plan.Cards {
		plan.Post["pictured"] = plan.Pictured
		plan.Post["media_paths"], err = draw(p.drawing(file))
	}
	return plan.Post, file.Warnings, err
}

// namesAPostFile reports whether a call supplies a post file, either as a path or as content that begins with front matter.
func namesAPostFile(arguments map[string]any) bool {
	content, _ := arguments["content"].(string)
	return arguments["file"] != nil || !postfile.IsVerbatim(arguments) && postfile.HasFrontMatter(content, postKeys())
}

func (c *Call) mediaRules() media.Rules { return draft.MediaRules(c.Config, c.Caller.Policy) }

func (c *Call) openPostFile(path string) (PostFile, error) {
	text, err := c.mediaRules().ReadText(path, ".md", ".markdown", ".txt")
	if xhs.IsKind(err, xhs.NotAllowed) {
		return PostFile{}, err
	}
	if err != nil {
		return PostFile{}, xhs.Invalid(xhs.Problemf("file", "%s: %v", path, err))
	}
	return PostFile{text, filepath.Dir(path), path}, nil
}

// readPostFile expands a call's post file into the arguments that it defines.
func (t *Tool) readPostFile(ctx context.Context, call *Call, given map[string]any) (_ schema.Arguments, err error) {
	var file PostFile
	if path, named := given["file"].(string); named {
		file, err = call.openPostFile(path)
		delete(given, "file")
	} else {
		file.Text, _ = given["content"].(string)
		delete(given, "content")
	}
	if err != nil {
		return schema.Arguments{}, err
	}
	given, warnings, err := file.Post(given, call.mediaRules(), func(arguments postfile.Arguments) ([]string, error) {
		var in cardsInput
		if err := decodeArguments(Lookup(RenderCards), arguments, call.mediaRules(), &in); err != nil {
			return nil, err
		}
		drawn, _, err := call.draw(ctx, in)
		return drawn.Paths, err
	})
	call.reply.Warn(warnings...)
	raw, encoding := json.Marshal(given)
	if err := errors.Join(err, encoding); err != nil {
		return schema.Arguments{}, err
	}
	return t.parse(raw, call.mediaRules())
}

// ReadPost parses the publish tool's arguments as the tool does. It is for commands that do not call the daemon.
func ReadPost(given postfile.Arguments, rules media.Rules) (draft.Request, error) {
	var in postInput
	err := decodeArguments(Lookup(CheckPost), given, rules, &in)
	return in.request(), err
}

// decodeArguments converts loosely typed arguments to the tool's input type.
func decodeArguments(t *Tool, given postfile.Arguments, rules media.Rules, into any) error {
	raw, err := json.Marshal(given)
	if err == nil {
		dir, _ := os.Getwd() // If this fails, a relative path stays relative and is rejected.
		raw, _, err = t.Normalise(raw, rules, dir)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, into)
}
