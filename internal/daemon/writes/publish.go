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

// Publish queues a new note, as a job of the kind [PostKind].
func (w *Writer) Publish(ctx context.Context, caller protocol.Caller, request draft.Request) (_ Ticket, err error) {
	checked := w.content.CheckText(request)
	var lookup mentionLookup
	if len(checked.Problems) == 0 || checked.OnlyScheduleInvalid() {
		checked.Post.Mentions, lookup, err = w.lookUpMentions(ctx, caller, PostKind.Action, checked.Post.Body, checked.Post.Mentions)
	}
	if err != nil {
		return Ticket{}, err
	}
	s := submission[publication]{caller: caller, repeatKey: request.RepeatKey, request: newPublication(request, checked)}
	s.request.MentionLookup = lookup
	if checked.OnlyScheduleInvalid() {
		// This call may be a retry, and the scheduled time may have been valid at the first call.
		// If a retry were refused, the caller would choose another time and post twice.
		s.errUnlessRepeat = checked.Err()
	} else {
		s.errEvenIfRepeat = checked.Err()
	}
	return PostKind.submit(ctx, w, s)
}

// newPublication builds a post's request. The media have not been read yet, so their names serve as their ids.
func newPublication(request draft.Request, checked draft.Checked) publication {
	return publication{
		Note: creator.FormContent{Post: checked.Post, KeepMetadata: request.KeepMetadata},
		Mode: checked.Mode, Fit: checked.Fit, Dir: newJobDirName(), RepeatKey: request.RepeatKey,
		File: request.File, DraftID: request.DraftID, Revision: request.Revision, HasAutomaticCaption: request.HasAutomaticCaption,
		Overrides: request.Overrides, BackupOfNote: request.BackupOfNote, BackupTitle: request.BackupTitle,
		Content: fmt.Sprintf("%.*s", maxEchoedLength, request.Content), Tags: messages.Shorten(strings.Join(request.Tags, ",")),
		Advice: checked.Advice(request), HasCards: request.CardCount > 0 || request.HasDrawnCover,
		OtherText: strings.TrimSpace(request.TextInPictures + "\n" + request.FirstComment),
		input:     request, checkedText: checked, MediaIDs: request.Media, coverID: request.Cover,
	}
}

func newJobDirName() string { return rand.Text() }

// checkPostMedia checks and copies the media. It replaces each name in MediaIDs and coverID with a hash of the file's content.
func checkPostMedia(ctx context.Context, w *Writer, p publication, policy config.Policy) (publication, []messages.Text, error) {
	checked, err := w.content.CheckAndCopyMedia(ctx, p.checkedText, p.input, policy, p.Dir)
	// An invalid scheduled time is not an error here, because [Writer.Publish] refuses it only if the call is not a retry.
	if err == nil && !checked.OnlyScheduleInvalid() {
		err = checked.Err()
	}
	p.Note.Files, p.Note.Cover = checked.Files, checked.Cover
	p.MediaIDs, p.coverID = checked.Identities, p.coverIdentity()
	return p, checked.Warnings, err
}
