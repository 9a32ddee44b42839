package account

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/drafts"
	"xhs-mcp/internal/daemon/writes"
)

func newSaveRequest(draftID string, revision int) drafts.Save {
	input := draft.Input{Policy: config.Policy{MediaRestricted: true}, DraftID: draftID, Revision: revision}
	return drafts.Save{CallID: rand.Text(), Input: input}
}

// Decide approves or rejects a write, which is a change to the site such as a post or comment.
// If the write came from a stored draft, the reason for a rejection is saved in the draft too.
func (a *Account) Decide(ctx context.Context, d protocol.Decision) (xhs.Job, error) {
	ctx = context.WithoutCancel(ctx)
	job, err := a.Writes.Decide(ctx, d)
	draftID := a.Writes.Describe(job).Proposal.DraftID
	hasRejectionReason := job.Failure != nil && job.Failure.Context.Feedback != ""
	if err != nil || draftID == "" || !hasRejectionReason {
		return job, err
	}
	save := newSaveRequest(draftID, drafts.LatestRevision)
	save.Feedback = job.Failure.Context.Feedback
	if _, _, err := a.Drafts.Save(ctx, save); err != nil {
		return job, xhs.Errorf(xhs.Unavailable, "the job was rejected, but your reason could not be saved in its draft: %v", err).
			Then("The assistant still gets the reason with the job.")
	}
	return job, nil
}

// Correct changes the text of a write that awaits approval, and saves it in the write's stored draft, if there is one.
// If only the saving fails, it returns a warning instead of an error.
func (a *Account) Correct(ctx context.Context, c writes.Correction) (warning messages.Text, _ error) {
	ctx = context.WithoutCancel(ctx)
	before, after, err := a.Writes.Correct(ctx, c)
	if err != nil || after.Proposal.DraftID == "" || before.Proposal.Wording() == after.Proposal.Wording() {
		return warning, err
	}
	err = a.correctDraft(ctx, before.Proposal, after.Proposal)
	switch {
	case xhs.ReasonOf(err) == xhs.ReasonDraftChanged:
		warning = messages.New("The draft has been changed since this post was requested, so your correction was not saved in the draft.")
	case err != nil:
		warning = messages.New("The correction could not be saved in the draft: %v.", xhs.AsError(err))
	}
	return warning, nil
}

// correctDraft saves the corrected title, text and topics in the draft.
// It fails if the corrected part has also been edited in the draft since the job was made.
func (a *Account) correctDraft(ctx context.Context, before, after writes.Proposal) error {
	latest, err := a.Drafts.Get(ctx, drafts.AnyClient, after.DraftID, drafts.LatestRevision)
	if err != nil {
		return err
	}
	content := latest.Document.Content
	stored := post.Check(content.Request().Draft, time.Now()).Post
	save := newSaveRequest(latest.ID, latest.LoadedRevision)
	save.Change.IsFromForm = true
	set := &save.Change.Set
	hasConflict := false
	if after.Title != before.Title {
		set.Title = after.Title
		hasConflict = stored.Title != before.Title
		// If an article's heading repeats the title, the correction changed the job's heading too. Do the same in the draft.
		if rest, repeatsTitle := strings.CutPrefix(content.Markdown, "# "+before.Title+"\n"); repeatsTitle && stored.Article != nil {
			set.Markdown = "# " + after.Title + "\n" + rest
		}
	}
	if after.Text != before.Text || !slices.Equal(after.Topics, before.Topics) {
		hasConflict = hasConflict || stored.Body != before.Text || !slices.Equal(stored.Topics, before.Topics)
		save.Change.Clear = []string{"tags"}
		set.Text, set.Tags = after.Text, post.JoinTopics(after.Topics)
		if len(after.Mentions) < len(before.Mentions) {
			save.Change.Clear = append(save.Change.Clear, "mentions")
			set.Options = post.RawOptions{"mentions": userIDs(after.Mentions)}
		}
		if after.Text == "" { // An empty Text would mean "unchanged", so let the topics be the whole text.
			set.Text = after.Wording().Topics
		}
		if content.Markdown == "" {
			set.Markdown = content.CardText() // If the old text was drawn as pictures (cards), keep drawing that text.
		}
	}
	if hasConflict {
		// Expect the revision that the job was made from, so that Save fails if the draft has a newer one.
		save.Revision = before.DraftRevision
	}
	_, _, err = a.Drafts.Save(ctx, save)
	return err
}

// userIDs returns the mentioned users' ids in order. The order distinguishes users who share a nickname.
func userIDs(mentions []post.Mention) (ids []string) {
	for _, mention := range mentions {
		ids = append(ids, mention.User)
	}
	return ids
}
