package catalogue

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue/schema"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/content/postfile"
)

// contentInput holds the arguments that give a post's content. The publish, check and save-draft tools share them.
type contentInput struct {
	sourceInput
	Type       string      `json:"type" short:"t" enum:"image,video,article" about:"The kind of note; by default it follows the media. An article takes its text from markdown or file." hint:"article: long text in markdown."`
	Title      string      `json:"title" arg:"required,prose" about:"At most 20 characters. A Chinese character counts as 1, an ASCII character as 0.5, and most emoji as 2." hint:"Up to 20 characters."`
	Content    string      `json:"content" arg:"required,prose" about:"Plain text, at most 1000 characters with the topics. #words at its very end become topics." hint:"Plain text, up to 1000 characters."`
	MediaPaths []string    `json:"media_paths" alias:"media" short:"m" arg:"required,path,long" about:"1 to 18 images, the first being the cover, or 1 video: files, a folder or URLs." hint:"Paths or URLs: 1-18 images or a video."`
	Tags       string      `json:"tags" arg:"list,prose" about:"Up to 10 topics, separated by commas." hint:"Up to 10, comma-separated."`
	Options    postOptions `json:"-"`
	Cover      string      `json:"cover" arg:"path,long" about:"A cover image for a video." hint:"For a video."`
	Fit        string      `json:"fit" enum:"none,pad,crop" about:"Bring every image to 3:4: pad adds white, crop keeps the middle." hint:"Make images 3:4."`
	coverInput
}

// sourceInput holds the arguments that give a post as a file or as Markdown, and those that choose which parts to use.
type sourceInput struct {
	File     string `json:"file" arg:"path" about:"A post file (Markdown, text or JSON), or its folder; - reads standard input. The other flags override it." hint:"A post file or its folder."`
	Markdown string `json:"markdown" arg:"prose,long" about:"The text of cards or of an article: headings, lists, quotes, tables, code, formulas and local images. A line of --- between blank lines starts a new card." hint:"Cards' text; --- starts a card."`
	ImageDir string `json:"image_dir" arg:"path,here" about:"The folder that the Markdown's image paths start from; by default the working directory." hint:"Base of image paths."`
	// FileText is the text of File, as read by the CLI. The CLI's user may name any file, but the daemon may be limited to certain folders.
	FileText     string   `json:"file_text" arg:"unlisted,long"`
	Pick         int      `json:"pick" about:"Which post to take from a file that holds several, from 1." hint:"Post number in file."`
	KeepSections []string `json:"keep_sections" about:"Sections of the file to post, by heading or index." hint:"Headings or indexes to post."`
	OmitSections []string `json:"omit_sections" about:"Sections of the file to leave out, by heading or index." hint:"Those to leave out."`
}

type coverInput struct {
	CoverText string `json:"cover_text" arg:"prose" about:"The words on the cover, if they differ from the title." hint:"If not the title."`
	Subtitle  string `json:"subtitle" arg:"prose" about:"A smaller line on the cover." hint:"Cover subtitle."`
	cardStyle
}

// postOptions adds one argument for each of [post.Options]. Package schema finds those arguments through the Fields method.
type postOptions post.RawOptions

func (postOptions) Fields() (fields []Field) {
	for _, o := range post.Options {
		fields = append(fields, Field{Name: o.Name, Type: o.Type, About: o.About, Hint: o.Hint, Enum: o.Choices})
	}
	return fields
}

// readOptions fills in.Options from arguments that [schema.Parser] has already converted to their declared types.
// The options have no struct fields, so json.Unmarshal skips them.
func (in *contentInput) readOptions(arguments json.RawMessage) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &members) // The other fields have been decoded from the same JSON.
	in.Options = postOptions{}
	for _, o := range post.Options {
		var value any
		_ = json.Unmarshal(members[o.Name], &value) // An absent option stays nil.
		if list, isList := value.([]any); isList {
			in.Options[o.Name], _ = schema.ListOf(list)
		} else if value != nil {
			in.Options[o.Name] = []string{fmt.Sprint(value)}
		}
	}
}

func (in coverInput) coverContent() draft.Content {
	return draft.Content{CoverText: in.CoverText, Subtitle: in.Subtitle, Style: cards.Style(in.cardStyle)}
}

// change returns the change that the arguments make to a post. It reads the post file, if any.
func (in contentInput) change(rules media.Rules) (change draft.Change, err error) {
	change.Source, err = in.source(rules)
	// If in.Content has front matter, treat it as a post file.
	if change.Source.Text == "" && postfile.HasFrontMatter(in.Content, draft.FileKeys()) {
		change.Source.Text, change.Source.Dir, in.Content = in.Content, in.ImageDir, ""
	}
	change.Set = in.coverContent()
	set := &change.Set
	set.Type, set.Title, set.Text, set.Tags, set.Options = in.Type, in.Title, in.Content, in.Tags, post.RawOptions(in.Options)
	set.Media, set.Cover, set.Fit = in.MediaPaths, in.Cover, in.Fit
	return change, err
}

func (in sourceInput) source(rules media.Rules) (source draft.Source, err error) {
	switch {
	case in.Markdown != "" && cmp.Or(in.File, in.FileText) != "":
		err = xhs.Invalid(xhs.Problemf("file", "cannot be used with markdown; give only one of them"))
	case in.Markdown != "":
		source = draft.Source{Text: in.Markdown, Dir: in.ImageDir, IsMarkdown: true}
	case in.FileText != "" && in.File != "":
		source = draft.Source{Text: in.FileText, Dir: filepath.Dir(in.File), Path: in.File}
	case in.FileText != "":
		source = draft.Source{Text: in.FileText, Dir: in.ImageDir}
	case in.File != "":
		source, err = draft.OpenSource(in.File, rules)
	}
	source.Pick, source.Keep, source.Omit = in.Pick, in.KeepSections, in.OmitSections
	return source, err
}

// givesWholePost reports whether a call gives a file, Markdown or a draft. Such a call needs no other argument.
func givesWholePost(arguments map[string]any) bool {
	content, _ := arguments["content"].(string)
	isGiven := func(name string) bool { return arguments[name] != nil }
	return slices.ContainsFunc([]string{"file", "file_text", "markdown", "draft_id"}, isGiven) ||
		postfile.HasFrontMatter(content, draft.FileKeys())
}

func (c *Call) mediaRules() media.Rules { return draft.MediaRules(c.Config, c.Caller.Policy) }

// ReadPost parses the publish tool's arguments as the tool does. It lets a CLI command read a post without calling the daemon.
func ReadPost(given map[string]any, policy config.Policy, rules media.Rules) (draft.Input, error) {
	raw, err := json.Marshal(given)
	if err == nil {
		dir, _ := os.Getwd() // If this fails, a relative path stays relative and is rejected.
		raw, _, err = Lookup(CheckPostTool).Normalize(raw, rules, dir)
	}
	if err != nil {
		return draft.Input{}, err
	}
	in, err := decode[postInput](raw)
	if err != nil {
		return draft.Input{}, err
	}
	return in.input(policy, rules)
}
