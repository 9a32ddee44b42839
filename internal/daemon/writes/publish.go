package writes

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/site/creator"
)

// maxEchoedLength is how many characters of an argument are echoed in a result. Valid text is normally much shorter.
const maxEchoedLength = 4000

func (w *Writer) Publish(ctx context.Context, caller protocol.Caller, request draft.Request) (_ Ticket, err error) {
	checked := w.content.CheckText(request)
	var lookup mentionLookup
	if len(checked.Problems) == 0 || checked.OnlyScheduleInvalid() {
		checked.Post.Mentions, lookup, err = w.lookUpMentions(ctx, caller, Post.Action, checked.Post.Body, checked.Post.Mentions)
	}
	if err != nil {
		return Ticket{}, err
	}
	s := submission[publication]{caller: caller, repeatKey: request.RepeatKey, request: newPublication(request, checked)}
	s.request.MentionLookup = lookup
	if checked.OnlyScheduleInvalid() {
		// The scheduled time may have been valid at the first call, so refuse this call only if it is not a repeat.
		// Otherwise a caller that retries would be told to choose another time, and would post twice.
		s.refusal = checked.Err()
	} else {
		s.textErr = checked.Err()
	}
	return Post.submit(ctx, w, s)
}

// newPublication builds a post's request. Its media are identified by name until [checkPost] has read their content.
func newPublication(request draft.Request, checked draft.Checked) publication {
	return publication{
		Note: creator.FormContent{Post: checked.Post, KeepMetadata: request.KeepMetadata},
		Mode: checked.Mode, Fit: checked.Fit, Dir: rand.Text(), RepeatKey: request.RepeatKey,
		File: request.File, DraftID: request.DraftID, Revision: request.Revision, HasAutomaticCaption: request.HasAutomaticCaption,
		Overrides: request.Overrides, BackupOfNote: request.BackupOfNote,
		Content: fmt.Sprintf("%.*s", maxEchoedLength, request.Content), Tags: messages.Shorten(strings.Join(request.Tags, ",")),
		Advice: checked.Advice(request), HasCards: request.CardCount > 0 || request.HasDrawnCover,
		OtherText: strings.TrimSpace(request.TextInPictures + "\n" + request.FirstComment),
		input:     request, checkedText: checked, Media: request.Media, coverID: request.Cover,
	}
}

func checkPost(ctx context.Context, w *Writer, p publication, policy config.Policy) (publication, []messages.Text, error) {
	checked, err := w.content.CheckAndCopyMedia(ctx, p.checkedText, p.input, policy, p.Dir)
	if err == nil && !checked.OnlyScheduleInvalid() {
		err = checked.Err()
	}
	p.Note.Files, p.Note.Cover = checked.Files, checked.Cover
	p.Media, p.coverID = checked.Identities, p.coverIdentity()
	return p, checked.Warnings, err
}
