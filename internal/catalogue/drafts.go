package catalogue

import (
	"cmp"
	"context"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/drafts"
)

const (
	SaveDraftTool = "xhs_save_draft"
	GetDraftsTool = "xhs_get_drafts"
)

type saveDraftInput struct {
	DraftID  string `json:"draft_id" arg:"positional" about:"The draft to change. Without it, a new draft is made." hint:"Absent: a new draft."`
	Revision int    `json:"revision" about:"Refuse if the draft has changed since this revision." hint:"Refuse if changed since."`
	contentInput
	FirstComment string              `json:"first_comment" arg:"prose" about:"A comment for you to post under the note. It is never sent automatically." hint:"Never sent automatically."`
	Replace      []draft.Replacement `json:"replace" about:"Change a passage that occurs exactly once, as OLD=>NEW." hint:"Edits; old must occur once."`
	Clear        []string            `json:"clear" about:"Fields to empty, such as tags or planned_at." hint:"Arguments to empty."`
	PlannedAt    string              `json:"planned_at" about:"When you plan to post it: a date, or a date and time in Beijing. Nothing is sent then." hint:"Only a plan: a date or time."`
	NoteID       string              `json:"note_id" about:"The id or link of the note, if you posted the draft by hand." hint:"The note, if posted by hand."`
	Posted       bool                `json:"posted" about:"Mark it as posted by hand, if you do not have the note's id." hint:"If its id is unknown."`
	Discard      *bool               `json:"discard" about:"Move the draft to the bin; --discard=false restores it." hint:"false restores it."`
}

// DraftState is what results say about a draft besides its content.
type DraftState struct {
	DraftID   string        `json:"draftId"`
	Revision  int           `json:"revision"`
	Status    drafts.Status `json:"status" about:"draft, awaiting_approval, scheduled, sent_to_phone, posted or discarded"`
	PlannedAt time.Time     `json:"plannedAt,omitzero"`
	NoteID    string        `json:"noteId,omitempty"`
	JobID     string        `json:"jobId,omitempty" about:"the job that has published it, or may yet do so"`
	JobStatus xhs.Status    `json:"jobStatus,omitempty"`
	Feedback  string        `json:"feedback,omitempty" about:"what the user asks to have changed; clear it once that is done"`
}

func draftStateOf(d drafts.Summary) DraftState {
	return DraftState{
		DraftID: d.ID, Revision: d.Revision, Status: d.Status, PlannedAt: inBeijing(d.PlannedAt),
		NoteID: d.NoteID, JobID: d.JobID, JobStatus: d.JobStatus, Feedback: d.Feedback,
	}
}

func inBeijing(at time.Time) time.Time {
	if at.IsZero() {
		return at
	}
	return at.Truncate(time.Second).In(xhs.Beijing)
}

type SavedDraft struct {
	DraftState
	Verdict
}

// reviewDraft looks for problems in a draft, and attaches previews of its pictures to the reply.
func (c *Call) reviewDraft(ctx context.Context, d drafts.Draft, previewCount int) (SavedDraft, error) {
	review, err := c.Drafts.Review(ctx, c.Caller.Policy, d, previewCount, previewSide)
	c.reply.Pictures = review.Previews
	saved := SavedDraft{draftStateOf(d.Summary), c.verdict(review.Request, review.Checked)}
	saved.Revision, saved.PlannedAt = d.LoadedRevision, inBeijing(d.Document.PlannedAt)
	return saved, err
}

var _ = define(Tool{
	Name: SaveDraftTool, Title: "Save or change a draft", Command: "draft save", Toolset: toolsetPublish, View: "post",
	About: "Store or change a draft, with no login; absent fields are kept. Text without pictures becomes cards. " +
		"Show the user its post before publishing.",
	Effect: Effect{Offline: true}, strict: true, reportsMissingArguments: true, omitsHintsSharedWith: PublishTool,
}, func(ctx context.Context, call *Call, in saveDraftInput) (SavedDraft, error) {
	change, err := in.change(call.mediaRules())
	if err != nil {
		return SavedDraft{}, err
	}
	change.Set.FirstComment, change.Replace, change.Clear, change.Dir = in.FirstComment, in.Replace, in.Clear, call.Caller.Dir
	d, warnings, err := call.Drafts.Save(ctx, drafts.Save{
		Input:  draft.Input{Policy: call.Caller.Policy, DraftID: in.DraftID, Revision: in.Revision, Change: change},
		CallID: call.Caller.CallID, PlannedAt: in.PlannedAt, NoteID: in.NoteID, IsPosted: in.Posted, Discard: in.Discard,
	})
	if err != nil {
		return SavedDraft{}, err
	}
	call.reply.Warn(warnings...)
	return call.reviewDraft(ctx, d, call.viewPreviewCount())
})

type draftsInput struct {
	DraftID  string `json:"draft_id" arg:"positional" about:"The draft to show. Without it, drafts are listed." hint:"Absent: list them."`
	Revision int    `json:"revision" about:"An earlier revision to show." hint:"An earlier one."`
	Status   string `json:"status" about:"List only these: draft, awaiting_approval, scheduled, sent_to_phone, posted or discarded." hint:"Filter; discarded is the bin."`
	Previews *int   `json:"previews" about:"How many pictures to attach as small images." hint:"Pictures to attach."`
	paging
}

type draftEntry struct {
	DraftState
	Title     string    `json:"title"`
	UpdatedAt time.Time `json:"updatedAt"`
}

type DraftList struct {
	Drafts []draftEntry `json:"drafts" about:"without draft_id; newest first"`
	paged
}

type WholeDraft struct {
	SavedDraft
	Markdown   string             `json:"markdown,omitempty" about:"the text of its cards"`
	CoverText  string             `json:"coverText,omitempty"`
	Subtitle   string             `json:"subtitle,omitempty"`
	Style      cards.Style        `json:"style,omitzero"`
	Figures    *store.NoteFigures `json:"figures,omitempty" about:"of its note, as last seen"`
	Candidates []candidateNote    `json:"candidates,omitempty" about:"notes that may be this draft, posted by hand; note_id confirms one"`
}

type candidateNote struct {
	NoteID string    `json:"noteId"`
	Title  string    `json:"title"`
	At     time.Time `json:"at"`
}

// draftsResult holds a WholeDraft if the call gave draft_id, and otherwise a DraftList.
type draftsResult struct {
	*DraftList
	*WholeDraft
}

func (r draftsResult) brief() any { return r }

var _ = define(Tool{
	Name: GetDraftsTool, Title: "List drafts, or show one", Command: "draft list", Toolset: toolsetPublish,
	View: "post", AttachesPictures: true,
	About:  "List stored drafts, or read one as it would be posted.",
	Effect: Effect{ReadOnly: true, Idempotent: true, Offline: true},
}, func(ctx context.Context, call *Call, in draftsInput) (draftsResult, error) {
	if in.DraftID == "" {
		list, err := listDrafts(ctx, call, in)
		return draftsResult{DraftList: &list}, err
	}
	d, err := call.Drafts.Get(ctx, call.clientID(), in.DraftID, in.Revision)
	if err != nil {
		return draftsResult{}, err
	}
	if d.LoadedRevision != d.Revision {
		call.warn("This is revision %d; the latest is %d.", d.LoadedRevision, d.Revision)
	}
	previewCount := call.viewPreviewCount()
	if in.Previews != nil && !call.Caller.DropsPictures {
		previewCount = max(0, *in.Previews)
	}
	c := d.Document.Content
	whole := WholeDraft{Markdown: c.CardText(), CoverText: c.CoverText, Subtitle: c.Subtitle, Style: c.StyleWithOriginalNames()}
	notes, candidatesErr := call.Drafts.Candidates(ctx, d.Summary)
	for _, note := range notes {
		whole.Candidates = append(whole.Candidates, candidateNote{note.ID, note.Title, inBeijing(note.At)})
		call.warn("The note %s may be this draft, posted by hand. If the user confirms that, link it with %v.",
			note.ID, messages.SaveDraft.With("draft_id", d.ID).With("note_id", note.ID))
	}
	var figuresErr error
	if call.canListNotes() {
		whole.Figures, figuresErr = call.Drafts.Figures(ctx, d.Summary)
	}
	whole.SavedDraft, err = call.reviewDraft(ctx, d, previewCount)
	return draftsResult{WholeDraft: &whole}, cmp.Or(err, candidatesErr, figuresErr)
})

func listDrafts(ctx context.Context, call *Call, in draftsInput) (DraftList, error) {
	pageRequest, err := in.pageRequest()
	if err != nil {
		return DraftList{}, err
	}
	page, err := call.Drafts.List(ctx, call.clientID(), in.Status, pageRequest)
	entries := mapSlice(page.Items, func(d drafts.Summary) draftEntry {
		return draftEntry{draftStateOf(d), d.Title, inBeijing(d.UpdatedAt)}
	})
	return DraftList{entries, pagedFrom(call, page)}, err
}
