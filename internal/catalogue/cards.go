package catalogue

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/postfile"
)

const RenderCards = "xhs_render_cards"

// previewSide is the height of a preview in pixels. A card's text is still legible at this size.
const previewSide = 640

type cardsInput struct {
	File     string `json:"file" arg:"path" about:"The file, which may also be given without this flag." hint:"Path, instead of markdown."`
	Markdown string `json:"markdown" arg:"prose,long" about:"The draft, optionally with front matter: headings, lists, quotes, tables, code, formulas and local images. A line of --- between blank lines starts a new card." hint:"The draft; --- starts a new card."`
	Title    string `json:"title" arg:"prose" about:"For the cover, best under 20 characters; by default the # heading that starts the draft. With neither, there is no cover." hint:"At most 20 characters."`
	Subtitle string `json:"subtitle" about:"A smaller line on the cover." hint:"Cover subtitle."`
	ImageDir string `json:"image_dir" arg:"path,here" about:"The folder that relative image paths start from; by default the working directory." hint:"Base folder of image paths."`
	Previews *int   `json:"previews" about:"How many cards to attach as small images; by default all." hint:"How many cards to attach."`
	cardStyle
}

type CardsResult struct {
	Paths []string `json:"paths" about:"the cards in order, for media_paths"`
	Count int      `json:"count"`
	Title string   `json:"title,omitempty" about:"on the cover"`
	Theme string   `json:"theme"`
	sharedFiles
	// warnings come from parsing the draft.
	warnings []messages.Text
}

var _ = define(Tool{
	Name: RenderCards, Title: "Render Markdown as image cards", Command: "cards", Toolset: toolsetPublish, Pictures: true,
	About:  "Draw a Markdown draft as a cover and image cards, without the site. Then give paths to xhs_publish_content as media_paths.",
	Effect: Effect{Incidental: true, Idempotent: true, Offline: true},
}, func(ctx context.Context, call *Call, in cardsInput) (CardsResult, error) {
	drawn, deck, err := call.draw(ctx, in)
	if err != nil {
		return CardsResult{}, err
	}
	call.reply.Warn(drawn.warnings...)
	if deck.Title == "" {
		call.warn("There is no cover, since there is no title. Give one, or start the draft with a # heading.")
	}
	call.reply.Warn(deck.Warnings...)
	for i, card := range deck.Cards {
		if in.Previews != nil && i >= *in.Previews {
			break
		}
		preview, err := media.Shrink(card, previewSide)
		if err != nil {
			return CardsResult{}, err
		}
		call.attach(preview)
	}
	return drawn, nil
})

// draw parses the draft as a post file and renders it. The call's arguments override its front matter.
func (c *Call) draw(ctx context.Context, in cardsInput) (_ CardsResult, _ cards.Deck, err error) {
	source := PostFile{Text: in.Markdown, Dir: in.ImageDir}
	if in.File != "" && in.Markdown != "" {
		err = xhs.Invalid(xhs.Problemf("file", "and markdown are two drafts; give one"))
	} else if in.File != "" {
		source, err = c.openPostFile(in.File)
	}
	if err != nil {
		return CardsResult{}, cards.Deck{}, err
	}
	var given postfile.Arguments
	encoded, _ := json.Marshal(in) // Strings always encode.
	_ = json.Unmarshal(encoded, &given)
	maps.DeleteFunc(given, func(name string, value any) bool { return value == nil || slices.Contains(notKeys, name) })
	file, err := source.read(given, in.File != "", c.mediaRules())
	if err == nil {
		err = decodeArguments(Lookup(RenderCards), file.Cards(), c.mediaRules(), &in)
	}
	if err != nil {
		return CardsResult{}, cards.Deck{}, err
	}
	deck, paths, err := c.Drafts.RenderCards(ctx, c.Caller.Policy,
		cards.Draft{Markdown: file.Body, Title: in.Title, Subtitle: in.Subtitle, Style: cards.Style(in.cardStyle), Dir: source.Dir})
	drawn := CardsResult{Count: len(paths), Title: deck.Title, Theme: deck.Theme, warnings: file.Warnings}
	drawn.Paths, drawn.sharedFiles = c.share(paths)
	return drawn, deck, err
}
