package catalogue

import (
	"context"

	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

const RenderCardsTool = "xhs_render_cards"

// previewSide is a preview's longest side, in pixels. A card's text is still legible at this size.
const previewSide = 640

type cardsInput struct {
	sourceInput
	Title    string `json:"title" arg:"prose" about:"For the cover, best under 20 characters; by default the # heading that starts the draft. With neither, there is no cover." hint:"For the cover."`
	Previews *int   `json:"previews" about:"How many cards to attach as small images; by default all." hint:"Cards to attach."`
	coverInput
}

type CardsResult struct {
	Paths  []string      `json:"paths" about:"the cards in order, for media_paths"`
	Count  int           `json:"count"`
	Title  string        `json:"title,omitempty" about:"on the cover"`
	Theme  string        `json:"theme"`
	Advice []post.Advice `json:"advice,omitempty"`
	sharedFiles
}

var _ = define(Tool{
	Name: RenderCardsTool, Title: "Render Markdown as image cards", Command: "cards", Toolset: toolsetPublish, AttachesPictures: true,
	About:           "Draw Markdown as a cover and image cards, offline. The paths can be media_paths.",
	Effect:          Effect{MinorSideEffects: true, Idempotent: true, Offline: true},
	hiddenFromModel: []string{"pick", "keep_sections", "omit_sections", "cover_text"}, omitsHintsSharedWith: SaveDraftTool,
}, func(ctx context.Context, call *Call, in cardsInput) (CardsResult, error) {
	content, err := in.read(call)
	if err != nil {
		return CardsResult{}, err
	}
	deck, paths, err := call.Content.RenderCards(ctx, call.Caller.Policy, content)
	if err != nil {
		return CardsResult{}, err
	}
	drawn := CardsResult{Count: len(paths), Title: deck.Title, Theme: deck.Theme, Advice: content.CardAdvice()}
	drawn.Paths, drawn.sharedFiles = call.shareFiles(paths)
	if deck.Title == "" {
		call.warn("There is no cover, since there is no title. Give one, or start the draft with a # heading.")
	}
	call.reply.Warn(deck.Warnings...)
	for i, card := range deck.Cards {
		hasEnoughPreviews := in.Previews != nil && i >= *in.Previews
		if hasEnoughPreviews || call.Caller.DropsPictures {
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

// read parses the file or the Markdown as a post file. The other arguments override the front matter.
func (in cardsInput) read(call *Call) (draft.Content, error) {
	source, err := in.source(call.mediaRules())
	if err != nil {
		return draft.Content{}, err
	}
	overrides := in.coverContent()
	overrides.Title = in.Title
	content, warnings, err := source.ReadCards(overrides, call.mediaRules())
	call.reply.Warn(warnings...)
	if err != nil {
		return content, err
	}
	return content, content.ParseReport.CardsErr()
}
