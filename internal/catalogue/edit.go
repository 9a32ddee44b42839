package catalogue

import (
	"context"

	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/writes"
)

type ownNoteInput struct {
	NoteID string `json:"note_id" alias:"feed_id" arg:"required,positional" about:"The id or address of one of your notes." hint:"Own note's id."`
}

type editInput struct {
	ownNoteInput
	Title            string   `json:"title" arg:"prose" about:"The new title." hint:"Up to 20 characters."`
	Content          string   `json:"content" arg:"prose" about:"The whole new text. The topics are kept." hint:"The whole new text."`
	Tags             string   `json:"tags" arg:"list,prose" about:"Topics in place of the note's, separated by commas." hint:"All, comma-separated."`
	ClearTags        bool     `json:"clear_tags" about:"Remove every topic." hint:"No topics."`
	AddMedia         []string `json:"add_media" arg:"path,long" about:"Images to add at the end: paths or URLs." hint:"Images to append."`
	RemoveImages     []string `json:"remove_images" arg:"numbers" about:"Positions of images to remove, from 1." hint:"Positions, from 1."`
	Collection       string   `json:"collection" about:"The exact name of the collection to put the note in. Not for a private note." hint:"Collection to join."`
	CreateCollection bool     `json:"create_collection" about:"Create the collection if you have none of that name." hint:"If it is missing."`
	Mode             string   `json:"mode" enum:"publish,dry_run" about:"dry_run shows the changed form without saving." hint:"dry_run does not save."`
	repeatOption
}

var _ = defineWrite(writes.EditKind, Tool{
	Name: "xhs_edit_note", Title: "Edit a note", Command: "usernote edit", Toolset: toolsetPublish, AttachesPictures: true,
	Effect: Effect{Destructive: true},
	About:  "Change the user's note, keeping its likes and whatever is not given.",
}, func(ctx context.Context, call *Call, in editInput) (writes.Ticket, error) {
	return call.Writes.Edit(ctx, call.Caller, in.NoteID, draft.Edit{
		RawEdit: post.RawEdit{
			Title: in.Title, Content: in.Content, Tags: in.Tags, ClearTags: in.ClearTags, RemoveImages: in.RemoveImages,
			Collection: in.Collection, CreateCollection: in.CreateCollection,
		},
		Media: in.AddMedia, Mode: in.Mode, RepeatKey: in.RepeatKey,
	})
})

type visibilityInput struct {
	ownNoteInput
	Visibility string `json:"visibility" arg:"required" enum:"public,private,friends" about:"Who can see it." hint:"Who can see it."`
}

var _ = defineWrite(writes.SetVisibilityKind, Tool{
	Name: "xhs_set_visibility", Title: "Hide or show a note", Command: "usernote visibility", Toolset: toolsetPublish,
	About: "Hide the user's note, or show it again.",
}, func(ctx context.Context, call *Call, in visibilityInput) (writes.Ticket, error) {
	return call.Writes.SetVisibility(ctx, call.Caller, in.NoteID, in.Visibility)
})
