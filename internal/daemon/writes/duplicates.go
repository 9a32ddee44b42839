package writes

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/daemon/ledger"
	"xhs-mcp/internal/daemon/reads"
)

// postJob is a job of [PostKind], together with its decoded request.
type postJob struct {
	publication
	job xhs.Job
}

func (p postJob) isUnsent() bool { return p.job.Status.Pending() && p.job.Intent == nil }

// asRequested returns the post as the caller sent it, before any correction by the user.
func (p postJob) asRequested() postJob {
	if p.Uncorrected != nil {
		p.Note.Post = *p.Uncorrected
	}
	return p
}

// findReplacedPosts returns the ids of the unsent jobs that a new post replaces. It fails if the new post is a duplicate.
func findReplacedPosts(ctx context.Context, w *Writer, request publication, job xhs.Job, pending []xhs.Job) (replaced []string, err error) {
	p := postJob{publication: request, job: job}
	if p.Mode == draft.DryRun {
		return nil, nil
	}
	if err := checkDraftPostable(ctx, w, request, job); err != nil {
		return nil, err
	}
	earlierPosts, err := w.earlierPosts(ctx, p, pending)
	if err != nil {
		return nil, err
	}
	for _, earlier := range earlierPosts {
		if earlier.isUnsent() && (p.isVersionOf(earlier) || p.isVersionOf(earlier.asRequested())) {
			if p.isOlderThan(earlier) {
				return nil, ledger.ErrReplaced(earlier.job.ID)
			}
			if err := p.checkNoOptionDropped(earlier); err != nil {
				return nil, err
			}
			replaced = append(replaced, earlier.job.ID)
			continue
		}
		isDuplicate, err := w.isDuplicate(ctx, p, earlier)
		switch {
		case err != nil:
			return nil, err
		case p.hasSameDraft(earlier) && earlier.isUnsent():
			return nil, errDuplicate(earlier)
		case isDuplicate && p.replacesClientRequest(earlier):
			replaced = append(replaced, earlier.job.ID)
		case isDuplicate:
			return nil, errDuplicate(earlier)
		}
	}
	return replaced, nil
}

// earlierPosts returns the posts that p may duplicate: the pending ones, and those sent within the repeat window.
// For a stored draft, the window goes back to the draft's creation, since its text may have been posted without the draft's id.
func (w *Writer) earlierPosts(ctx context.Context, p postJob, pending []xhs.Job) (posts []postJob, _ error) {
	since := time.Now().Add(-repeatWindow)
	if p.DraftID != "" {
		state, isStored, err := w.store.Draft(ctx, p.DraftID)
		if err != nil {
			return nil, err
		}
		if isStored && state.CreatedAt.Before(since) {
			since = state.CreatedAt
		}
	}
	sent, err := w.store.JobsSentSince(ctx, p.job.Action, p.job.UserID, since)
	for _, job := range slices.Concat(pending, sent) {
		earlier := postJob{job: job}
		if job.Action == p.job.Action && json.Unmarshal(job.Request, &earlier.publication) == nil && earlier.Mode != draft.DryRun {
			posts = append(posts, earlier)
		}
	}
	return posts, err
}

// isVersionOf reports whether p is another version of the earlier post: same draft or file, or same title and caller.
func (p postJob) isVersionOf(earlier postJob) bool {
	sameAPIClient := p.job.Terms.ClientID == earlier.job.Terms.ClientID
	sameCaller := sameAPIClient && p.job.Client == earlier.job.Client
	sameMedia := slices.Equal(p.mediaIdentities(), earlier.mediaIdentities()) && p.hasSameArticle(earlier)
	switch newer, older := p.Note, earlier.Note; {
	case p.hasSameDraft(earlier), p.hasSameFile(earlier) && p.RepeatKey == earlier.RepeatKey:
		// An API client may replace only its own jobs. The user, who has no client id, may replace any job.
		return sameAPIClient || p.job.Terms.ClientID == ""
	case p.RepeatKey != earlier.RepeatKey, p.DraftID != "" && earlier.DraftID != "":
		// Different repeat keys, or two different drafts, mean separate posts.
		return false
	case !sameCaller || newer.Title != older.Title || newer.Title == "":
		return false
	case newer.Body == older.Body, sameMedia:
		return true
	default:
		// Only the title matches, so the posts may be two parts of a series.
		needsApproval := earlier.job.Status == xhs.StatusAwaitingApproval || p.job.Status == xhs.StatusAwaitingApproval
		return newer.ScheduledAt.Equal(older.ScheduledAt) && needsApproval
	}
}

// isOlderThan compares two versions of a post, which can reach the ledger out of order.
func (p postJob) isOlderThan(other postJob) bool {
	if p.hasSameDraft(other) && p.Revision != other.Revision {
		return p.Revision < other.Revision
	}
	return other.job.CreatedAt.After(p.job.CreatedAt)
}

func (p postJob) hasSameDraft(earlier postJob) bool {
	return p.DraftID != "" && p.DraftID == earlier.DraftID
}

// hasSameArticle reports whether the posts have the same article, or neither has one.
// An article has no files to compare, because the site generates its pictures.
func (p postJob) hasSameArticle(earlier postJob) bool {
	return reflect.DeepEqual(p.Note.Article, earlier.Note.Article)
}

func (p postJob) hasSameFile(earlier postJob) bool {
	return p.File != "" && (p.File == earlier.File || config.SameFile(p.File, earlier.File))
}

// replacesClientRequest reports whether p is the user's own post and needs no approval, while an API client's earlier post awaits approval.
func (p postJob) replacesClientRequest(earlier postJob) bool {
	isDirect := p.job.Terms.ClientID == "" && p.job.Status != xhs.StatusAwaitingApproval
	return isDirect && earlier.job.Terms.ClientID != "" && earlier.job.Status == xhs.StatusAwaitingApproval
}

// isDuplicate reports whether p is a duplicate of the earlier post. There are three cases:
//
//   - p is the same post with another schedule.
//   - p matches an edited version of the earlier post.
//   - p is a new version of the earlier post, which the site still has scheduled.
func (w *Writer) isDuplicate(ctx context.Context, p, earlier postJob) (bool, error) {
	if p.RepeatKey != "" && p.RepeatKey != earlier.RepeatKey {
		return false, nil
	}
	noteID := earlier.job.Subject
	if isDeleted, err := w.store.IsSurelyDeleted(ctx, noteID); isDeleted || err != nil {
		return false, err
	}
	changes, err := w.store.JobsOnNote(ctx, noteID)
	if err != nil || slices.ContainsFunc(changes, func(job xhs.Job) bool { return deletesNote(job, noteID) }) {
		return false, err
	}
	versions := w.possibleVersions(earlier.job, changes)
	if earlier.Uncorrected != nil {
		versions = append(versions, noteVersion{Post: *earlier.Uncorrected, media: earlier.mediaIdentities()})
	}
	if noteID == "" && earlier.job.Intent != nil {
		edited, err := w.versionsOfUnconfirmed(ctx, earlier)
		if err != nil {
			return false, err
		}
		versions = append(versions, edited...)
	}

	// The title, body and pictures may each match a different version, since a waiting or unconfirmed edit might not take effect.
	sameTitle := slices.ContainsFunc(versions, func(v noteVersion) bool { return v.Title == p.Note.Title })
	sameBody := slices.ContainsFunc(versions, func(v noteVersion) bool { return v.Body == p.Note.Body })
	samePictures := slices.ContainsFunc(versions, func(v noteVersion) bool { return slices.Equal(v.media, p.mediaIdentities()) })
	// Cards are pictures that this program draws from text. An automatic caption is a body that is derived from the cards.
	// Another release may derive a different caption, so the bodies count as the same if the cards are the same.
	isCaptionOfSameCards := p.HasAutomaticCaption && samePictures && p.hasSameArticle(earlier)
	sameBody = sameBody || isCaptionOfSameCards
	// An older release may have read a file with photos as another text, or without its cover.
	isFromOlderRelease := earlier.MediaIDs == nil
	if isFromOlderRelease && sameTitle && p.Note.Visibility == earlier.Note.Visibility && w.haveSamePhotos(p, earlier) {
		return true, nil
	}
	// The same post gets different card files if its text is edited, or if an older release drew the earlier cards.
	bothAreCards := w.areCards(p.Note.Files) && w.areCards(earlier.Note.Files)
	mayBeRedrawn := bothAreCards && (isFromOlderRelease || p.Note.Title != earlier.Note.Title || p.Note.Body != earlier.Note.Body)

	isScheduled := earlier.job.ScheduledAt.After(time.Now())
	if sameTitle && sameBody && (samePictures || mayBeRedrawn) {
		// Different settings do not matter if the earlier post is scheduled, or if it is pending and p is to be scheduled.
		ignoresSettings := isScheduled || (earlier.job.Status.Pending() && !p.Note.ScheduledAt.IsZero())
		return ignoresSettings || p.hasSettingsOf(versions, earlier.publication), nil
	}
	if !isScheduled || earlier.isUnsent() {
		return false, nil
	}
	// Check whether p is a new version of a post that is scheduled on the site.
	// The two must share content, and agree in at least two of source file, time and title.
	sameFile := p.hasSameFile(earlier)
	sameTime := p.Note.ScheduledAt.Equal(earlier.Note.ScheduledAt)
	sharesContent := sameBody || samePictures || (bothAreCards && sameTime)
	agreesInTwo := (sameFile && sameTime) || (sameFile && sameTitle) || (sameTime && sameTitle)
	return sharesContent && agreesInTwo, nil
}

// areCards reports whether all the files are pictures that this program drew.
func (w *Writer) areCards(files []media.File) bool {
	return len(files) > 0 && !slices.ContainsFunc(files, func(file media.File) bool { return !w.isCard(file) })
}

func (w *Writer) isCard(file media.File) bool {
	// A card is in a sub-folder of CardsDir. A stored draft's card is one level deeper.
	twoUp := filepath.Dir(filepath.Dir(file.Source))
	return config.SameFile(twoUp, w.config.CardsDir()) || config.SameFile(filepath.Dir(twoUp), w.config.CardsDir())
}

// haveSamePhotos reports whether two posts have photos or a video, and the same ones. It ignores cards.
func (w *Writer) haveSamePhotos(a, b postJob) bool {
	photosOf := func(p postJob) []string {
		return fileIdentities(slices.DeleteFunc(slices.Clone(p.Note.Files), w.isCard))
	}
	photos := photosOf(a)
	return len(photos) > 0 && slices.Equal(photos, photosOf(b))
}

func errDuplicate(earlier postJob) error {
	problem := xhs.Problemf("title", "this note has already been posted, by %s", earlier.job.ID)
	reason := xhs.ReasonAlreadyPosted
	if earlier.job.ScheduledAt.After(time.Now()) {
		due := earlier.job.ScheduledAt.In(xhs.Beijing).Format("2006-01-02 15:04")
		problem = xhs.Problemf("schedule_at", "this note is already scheduled for %s Beijing time, by %s", due, earlier.job.ID)
		reason = xhs.ReasonAlreadyScheduled
	}
	if earlier.isUnsent() {
		problem.Message = messages.New("the same post is already waiting to be sent, as %s", earlier.job.ID)
		return xhs.Invalid(problem).Because(reason).Then("To send the new post instead, first stop the waiting job with %v. "+
			"To post it twice, give a new repeat_key. Nothing was sent.", messages.Cancel.With("job_id", earlier.job.ID))
	}
	if earlier.job.Status != xhs.StatusDone {
		problem.Message = messages.New("the same post was already sent by %s, and may have been published", earlier.job.ID)
		return xhs.Invalid(problem).Because(reason).Then("Check that job with %v. Nothing new was sent.",
			messages.Jobs.With("job_id", earlier.job.ID))
	}
	return errNoteExists(problem, reason, cmp.Or(earlier.job.Subject, "ID"))
}

func errNoteExists(problem xhs.Problem, reason xhs.Reason, noteID string) error {
	return xhs.Invalid(problem).Because(reason).Then("To correct it, edit that note. To change its time, first delete it with %v. "+
		"To post it twice, give a new repeat_key. Nothing was sent.", messages.DeleteNote.With("note_id", noteID))
}

// checkOriginalIsGone refuses to post the backup of a note while the original note is still on the site.
// It asks the site, because the user may just have deleted the original in the app. A post with another title counts as a new note.
func (w *Writer) checkOriginalIsGone(ctx context.Context, p publication) error {
	if p.BackupOfNote == "" || p.RepeatKey != "" || p.Mode == draft.DryRun {
		return nil
	}
	noteID, err := reads.ParseNoteID("backup_of_note", p.BackupOfNote)
	if err != nil {
		return err
	}
	createdAt, _ := xhs.IDTime(noteID)
	isOriginal := func(note xhs.OwnNote) bool { return note.ID == noteID }
	notes, _, err := w.reads.RecentNotes(ctx, func(notes []xhs.OwnNote) bool {
		return slices.ContainsFunc(notes, isOriginal) || listedFrom(notes).Before(createdAt)
	})
	position := slices.IndexFunc(notes, isOriginal)
	if err != nil || position < 0 {
		return err
	}
	// If the original has no title, a different title proves nothing: every new post needs a title.
	// The title must also differ from the backup's, since the original may have been renamed after the backup.
	if title := notes[position].Title; title != "" && title != p.Note.Title && p.BackupTitle != p.Note.Title {
		return nil
	}
	problem := xhs.Problemf("file", "is a backup of the note %s, which is still on the site", noteID)
	return errNoteExists(problem, xhs.ReasonAlreadyPosted, noteID)
}

// hasSettingsOf reports whether p has the same settings as the earlier post. It ignores the text, mentions, images and schedule.
// The collection, topics and visibility can be changed after posting, so each may match any of the earlier post's versions.
func (p publication) hasSettingsOf(versions []noteVersion, earlier publication) bool {
	fixedSettings := func(p publication) string {
		note := p.Note.Post
		note.Title, note.Body, note.Topics, note.Visibility, note.ScheduledAt = "", "", nil, "", time.Time{}
		note.Collection, note.CreateCollection, note.Mentions = "", false, nil
		return database.JSON([]any{note, p.Fit, p.coverIdentity()})
	}
	return fixedSettings(p) == fixedSettings(earlier) &&
		slices.ContainsFunc(versions, func(v noteVersion) bool { return v.Collection == p.Note.Collection }) &&
		slices.ContainsFunc(versions, func(v noteVersion) bool { return slices.Equal(v.Topics, p.Note.Topics) }) &&
		slices.ContainsFunc(versions, func(v noteVersion) bool { return v.Visibility == p.Note.Visibility })
}
