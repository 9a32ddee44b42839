package creator

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

const coverTries = 3

var (
	videoStep      = messages.New("uploading the video")
	processingStep = messages.New("waiting for the site to process the video")
)

// percentage matches a text such as "42.5%". Group 1 is the whole-number part.
var percentage = xhs.LazyRegexp(`(\d+)(\.\d+)?\s*%`)

func (f *form) uploadVideo(ctx context.Context, file media.File) error {
	if err := file.Verify(ctx); err != nil {
		return err
	}
	f.beginStep(videoStep, progressUpload)
	since := f.Mark()
	var lastStep messages.Text
	var lastPercent string
	return f.uploadFile(ctx, videoStep, f.table.Upload.Video, file, videoStallFactor, func() (fileState, error) {
		state, err := f.videoState(ctx)
		step, requests := videoStep, f.uploadsSince(since)
		hasLastRequestEnded := len(requests) > 0 && requests[len(requests)-1].Done
		if state.processing && state.progressText == "" && hasLastRequestEnded {
			step = processingStep
		}
		if !step.Equal(lastStep) || state.progressText != lastPercent {
			lastStep, lastPercent = step, state.progressText
			percent, _ := strconv.Atoi(state.progressText) // An empty text gives 0.
			f.beginStep(step, progressUpload+uploadSpan*float64(min(percent, 100))/100)
		}
		return state, err
	})
}

// awaitVideoProcessing waits once more, in case the site starts processing the video only after showing it as uploaded.
func (f *form) awaitVideoProcessing(ctx context.Context) error {
	if f.note.Type != post.Video {
		return nil
	}
	const sinceTabOpened browser.Mark = 0
	readState := func() (fileState, error) { return f.videoState(ctx) }
	return f.awaitUpload(ctx, processingStep, sinceTabOpened, f.note.Files[0], videoStallFactor, readState)
}

// videoState reads the upload's status and the submit button. It ignores the form's fields, which appear before the upload ends.
func (f *form) videoState(ctx context.Context) (state fileState, err error) {
	t := &f.table.Upload
	found, err := f.FindEach(ctx, t.VideoStatus, t.VideoFailed, f.table.Form.SubmitBar)
	if err != nil {
		return state, err
	}
	status, failures, submitBar := found[0], found[1], found[2]
	// The status text includes the file name, which could match any of the status phrases, so remove the name.
	text := strings.ReplaceAll(browser.JoinText(status), xhs.CollapseSpaces(filepath.Base(f.note.Files[0].Path)), "")
	busy := t.Uploading.Match(text)
	state.failed = t.Failed.Match(text) || len(failures) > 0
	state.errorText = strings.TrimSpace(browser.JoinText(failures))
	if match := percentage().FindStringSubmatch(text); match != nil {
		state.progressText = match[1]
	}
	enabled, err := f.submitEnabled(ctx)
	state.done = enabled && !busy && !state.failed
	state.processing = !enabled && len(submitBar) > 0
	return state, err
}

func (f *form) compareVideo(ctx context.Context) (messages.Text, error) {
	if state, err := f.videoState(ctx); !state.done {
		return messages.New("the video does not show as uploaded"), err
	}
	if f.note.Cover == nil || f.isCoverUnreadable {
		return messages.Text{}, nil
	}
	if changed, err := f.coverChanged(ctx); !changed {
		return messages.New("the video has its old cover again"), err
	}
	return messages.Text{}, nil
}

// setCover sets the video's cover and verifies the thumbnail, since a dialog that is confirmed too early keeps the old cover.
func (f *form) setCover(ctx context.Context) error {
	step := messages.New("setting the cover")
	if f.note.Cover == nil {
		return nil
	}
	f.beginStep(step, progressUpload+uploadSpan)
	f.oldCover, f.isCoverUnreadable = nil, false
	for try := range coverTries {
		if isSet, err := f.tryCover(ctx, step, try); isSet || err != nil {
			return err
		}
	}
	return f.Unexpected(ctx, step, "the video keeps its old cover; nothing was sent")
}

func (f *form) tryCover(ctx context.Context, step messages.Text, try int) (isSet bool, err error) {
	t := &f.table.Cover
	if _, err := f.ChooseFromMenu(ctx, step, f.HoverOpener(ctx, step, t.Preview), t.Edit, f.Visible(ctx, t.Dialog)); err != nil {
		return false, err
	}
	// The site generates the first thumbnail some time after the upload, so read it as late as possible.
	// Read it only once, since on a retry the thumbnail may already show the new cover.
	if len(f.oldCover) == 0 {
		f.oldCover, err = f.PictureIDs(ctx, t.Preview)
		if err != nil {
			return false, err
		}
	}
	since := f.Mark()
	if err := f.loadCover(ctx, step, try); err != nil {
		return false, err
	}
	// It is not known whether the page uploads the cover before or after the dialog is confirmed.
	if len(f.uploadsSince(since)) > 0 {
		if err := f.awaitCoverUpload(ctx, step, since); err != nil {
			return false, err
		}
	}
	if err := f.confirmDialog(ctx, step, t.Done, t.Dialog); err != nil {
		return false, err
	}
	uploadSeen, err := f.AwaitUpdate(ctx, func() (bool, error) { return len(f.uploadsSince(since)) > 0, nil })
	if err != nil {
		return false, err
	}
	if !uploadSeen {
		// The cover may have been uploaded by an unknown request, so accept a changed thumbnail.
		// A first thumbnail does not count, since the site may have generated it from the video.
		changed, err := f.coverChanged(ctx)
		return changed && len(f.oldCover) > 0, err
	}
	if err := f.awaitCoverUpload(ctx, step, since); err != nil {
		return false, err
	}
	changed, err := f.AwaitUpdate(ctx, func() (bool, error) { return f.coverChanged(ctx) })
	if changed || err != nil || len(f.oldCover) > 0 {
		return changed, err
	}
	f.isCoverUnreadable = true
	f.attempt.Warn(messages.New("The cover was uploaded, but the video's thumbnail could not be read to confirm that the site uses it. " +
		"Check the note's cover."))
	return true, nil
}

// loadCover gives the cover file to the dialog, and waits for the dialog to show a new picture.
// A retry does not stop at the new picture, but waits out the timeout, to give the dialog more time.
func (f *form) loadCover(ctx context.Context, step messages.Text, try int) error {
	t := &f.table.Cover
	var before []string
	err := f.Expect(ctx, step, func() (_ bool, err error) {
		before, err = f.PictureIDs(ctx, t.Dialog)
		if err != nil {
			return false, err
		}
		return f.ChooseFile(ctx, t.File, f.note.Cover.Path)
	}, "the cover dialog has no %v, so the file cannot be chosen", t.File)
	if err != nil {
		return err
	}
	_, err = f.AwaitWhileIdle(ctx, time.Duration(max(try, 1))*f.UpdateTimeout(), func() (bool, error) {
		current, err := f.PictureIDs(ctx, t.Dialog)
		isNew := slices.ContainsFunc(current, func(picture string) bool { return !slices.Contains(before, picture) })
		return try == 0 && isNew && !f.IsBusy(), err
	})
	return err
}

func (f *form) awaitCoverUpload(ctx context.Context, step messages.Text, since browser.Mark) error {
	return f.awaitUpload(ctx, step, since, *f.note.Cover, imageStallFactor, func() (state fileState, err error) {
		found, err := f.FindEach(ctx, f.table.Cover.Dialog, f.table.Writes.Toast)
		text := browser.JoinText(slices.Concat(found...))
		state.failed = f.table.Upload.Failed.Match(text)
		state.done = !f.table.Upload.Uploading.Match(text)
		return state, err
	})
}

// coverChanged reports whether the video's thumbnail is readable and differs from f.oldCover.
func (f *form) coverChanged(ctx context.Context) (bool, error) {
	current, err := f.PictureIDs(ctx, f.table.Cover.Preview)
	return len(current) > 0 && !slices.Equal(current, f.oldCover), err
}
