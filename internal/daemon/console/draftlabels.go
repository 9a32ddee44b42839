package console

import "xhs-mcp/internal/base/messages"

// draftStatusLabels names a draft's states, and the states that the calendar shows for jobs and notes.
var draftStatusLabels = map[string]messages.Text{
	"draft":             messages.New("Draft"),
	"awaiting_approval": messages.New("Waiting for approval"),
	"scheduled":         messages.New("Scheduled"),
	"sent_to_phone":     messages.New("Sent to the phone"),
	"posted":            messages.New("Already posted"),
	"discarded":         messages.New("In the bin"),
	"rejected":          messages.New("Failed the review"), // the site's review
	"unknown":           messages.New("May have been posted"),
	"queued":            messages.New("Being published"),
	"running":           messages.New("Being published"),
	"awaiting_person":   messages.New("Being published"),
}

// postFieldLabels maps each argument of a post, such as "tags", to the name that the user sees. Related arguments share a name.
var postFieldLabels = map[string]messages.Text{
	"type": messages.New("Type"), "title": messages.New("Title"), "content": messages.New("Text"), "tags": messages.New("Topics"),
	"markdown": messages.New("Text of the cards"), "first_comment": messages.New("First comment"), "media_paths": messages.New("Pictures"),
	"cover": messages.New("Cover"), "cover_image": messages.New("Cover"), "cover_layout": messages.New("Cover"),
	"subtitle": messages.New("Cover"), "title_position": messages.New("Cover"), "fit": messages.New("Shape"),
	"theme": messages.New("Card theme"), "accent": messages.New("Card theme"), "font": messages.New("Card theme"),
	"author": messages.New("Card theme"), "css": messages.New("Card theme"), "planned_at": messages.New("Planned for"),
	"visibility": messages.New("Visible to"), "schedule_at": messages.New("When"), "declaration": messages.New("Declared as"),
	"collection": messages.New("Collection"), "products": messages.New("Products"), "location": messages.New("Place"),
	"draft_id": messages.New("Draft"), "file": messages.New("Draft"), "mode": messages.New("Draft"), "note_id": messages.New("Note"),
}

var themeLabels = map[string]messages.Text{
	"paper": messages.New("Paper"), "bright": messages.New("Bright"), "night": messages.New("Night"), "journal": messages.New("Journal"),
	"magazine": messages.New("Magazine"), "memo": messages.New("Memo"), "ink": messages.New("Ink"),
}
