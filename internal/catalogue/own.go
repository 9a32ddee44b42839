package catalogue

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/writes"
)

type ownNotesInput struct {
	paging
	Status string `json:"status" enum:"published,in_review,rejected,scheduled" about:"Only the notes in this state of review." hint:"rejected adds reasons."`
	nodeJSArguments
}

// statusByLabel holds the labels that the site and the Chinese output show.
var statusByLabel = map[string]xhs.ReviewStatus{"已发布": xhs.Published, "审核中": xhs.InReview, "未通过": xhs.Rejected, "已定时": xhs.Scheduled}

func (in ownNotesInput) status() (xhs.ReviewStatus, error) {
	if review, isLabel := statusByLabel[strings.TrimSpace(in.Status)]; isLabel {
		return review, nil
	}
	toUnderscores := strings.NewReplacer("-", "_", " ", "_")
	review := xhs.ReviewStatus(toUnderscores.Replace(strings.ToLower(strings.TrimSpace(in.Status))))
	if !slices.Contains([]xhs.ReviewStatus{"", xhs.Published, xhs.InReview, xhs.Rejected, xhs.Scheduled}, review) {
		return "", xhs.Invalid(xhs.Problemf("status", "must be published, in_review, rejected or scheduled, not %.40q", in.Status))
	}
	return review, nil
}

// ownNote is one of the user's notes, with the JSON keys that the npm package xhs-mcp returned.
// The site's list has no text or topics, so only notes published by this program have Content and Tags.
type ownNote struct {
	ID             string           `json:"id"`
	Title          string           `json:"title"`
	Content        *string          `json:"content,omitempty"`
	Type           string           `json:"type"`
	Images         []string         `json:"images"`
	PublishTime    int64            `json:"publishTime,omitempty"`
	UpdateTime     int64            `json:"updateTime,omitempty"`
	ScheduledAt    time.Time        `json:"scheduledAt,omitzero"`
	ViewCount      *int             `json:"viewCount,omitempty"`
	LikeCount      *int             `json:"likeCount,omitempty"`
	CommentCount   *int             `json:"commentCount,omitempty"`
	ShareCount     *int             `json:"shareCount,omitempty"`
	CollectCount   *int             `json:"collectCount,omitempty"`
	Tags           []string         `json:"tags,omitzero"`
	ReviewStatus   xhs.ReviewStatus `json:"reviewStatus"`
	RejectReason   messages.Text    `json:"rejectReason,omitzero"`
	Pinned         bool             `json:"pinned,omitempty"`
	Visibility     string           `json:"visibility"`
	VisibilityText string           `json:"visibilityText"`
	XsecToken      string           `json:"xsecToken"`
	URL            string           `json:"url"`
}

func describeOwnNote(n xhs.OwnNote, url string) ownNote {
	note := ownNote{
		ID: n.ID, Title: n.Title, Type: n.Type, Images: n.Images, ScheduledAt: n.ScheduledAt,
		ViewCount: n.Views, LikeCount: n.Likes, CommentCount: n.Comments, ShareCount: n.Shares, CollectCount: n.Collects,
		ReviewStatus: n.Review, Pinned: n.Pinned, Visibility: n.Visibility, VisibilityText: n.VisibilityText, XsecToken: n.Token, URL: url,
	}
	if !n.Time.IsZero() {
		note.PublishTime, note.UpdateTime = n.Time.UnixMilli(), n.Time.UnixMilli()
	}
	if n.Review == xhs.Rejected {
		note.RejectReason = messages.Untranslated(n.RejectReason).Or(
			messages.New("The reason was not read. " +
				"To get it, list only the rejected notes, or click 查看修改建议 in the creator site's note manager."))
	}
	return note
}

func (note *ownNote) setText(written xhs.NoteState) {
	note.Content, note.Tags = &written.Content, []string{}
	for _, topic := range written.Topics {
		note.Tags = append(note.Tags, "#"+topic)
	}
}

type ownNotesResult struct {
	Data  []ownNote `json:"data"`
	Total int       `json:"total" about:"the user's notes in every state"`
	paged
	Operation string `json:"operation"`
}

const ownNotesOperation = "getUserNotes"

var _ = define(Tool{
	Name: "xhs_get_user_notes", Title: "List the user's own notes", Command: "usernote list", Toolset: toolsetInsights,
	About:  "List the user's own notes, with counts and review status.",
	Effect: readsSite,
	codes: nodeJSErrorCodes{
		input: "NoteError", other: "BrowserError", extraKeys: ownNotesResult{Data: []ownNote{}, Operation: ownNotesOperation},
	},
}, func(ctx context.Context, call *Call, in ownNotesInput) (ownNotesResult, error) {
	pageRequest, err := in.pageRequest()
	if err != nil {
		return ownNotesResult{}, err
	}
	review, err := in.status()
	if err != nil {
		return ownNotesResult{}, err
	}
	found, err := call.Reads.OwnNotes(ctx, review, pageRequest)
	if found.Warning != nil {
		warning := xhs.AsError(found.Warning)
		call.warn("A note was rejected, and %v. %v", warning.Message, warning.Next)
	}
	r := ownNotesResult{Total: found.Total, paged: pagedFrom(call, found.Page), Operation: ownNotesOperation}
	r.Data = make([]ownNote, len(found.Items))
	for i, note := range found.Items {
		r.Data[i] = describeOwnNote(note, call.Reads.NoteURL(note.Ref))
		// The text is optional, so an error only leaves it out.
		if written, known, err := call.Writes.LastWrittenText(ctx, note); err == nil && known {
			r.Data[i].setText(written)
		}
	}
	return r, err
})

type deleteNoteInput struct {
	NoteID        string `json:"note_id" alias:"feed_id" arg:"positional" about:"The id or address of one of your notes." hint:"Own note's id."`
	LastPublished bool   `json:"last_published" about:"Delete the newest note by publication time instead." hint:"Instead of note_id."`
	repeatOption
	nodeJSArguments
}

var _ = defineWrite(writes.DeleteKind, Tool{
	Name: "xhs_delete_note", Title: "Delete a note", Command: "usernote delete", Toolset: toolsetPublish,
	About: "Delete the user's note for good. Only when asked; a typo needs only xhs_edit_note.",
	codes: nodeJSErrorCodes{input: "DeleteError", other: "DeleteError", extraKeys: struct {
		Data      *struct{} `json:"data"`
		DeletedAt int64     `json:"deletedAt"`
		Operation string    `json:"operation"`
	}{Operation: "deleteNote"}},
}, func(ctx context.Context, call *Call, in deleteNoteInput) (writes.Ticket, error) {
	call.failureDetails.NoteID = fmt.Sprintf("%.200s", in.NoteID)
	if in.LastPublished && in.NoteID != "" {
		return writes.Ticket{}, xhs.Invalid(xhs.Problemf("note_id", "cannot be used with last_published; give only one of them"))
	}
	if !in.LastPublished && in.NoteID == "" {
		return writes.Ticket{}, xhs.Invalid(xhs.Problemf("note_id", "is required, unless last_published is true")).
			Because(xhs.ReasonMalformedCall)
	}
	return call.Writes.Delete(ctx, call.Caller, in.NoteID, in.RepeatKey)
})
