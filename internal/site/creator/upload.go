package creator

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
)

// An upload has no limit on its total time. It times out when it makes no progress for
// one of these multiples of [site.Page.Timeout].
// An image shows no progress until it is complete, and a video shows none while the site processes it.
const (
	imageStallFactor      = 20
	videoStallFactor      = 8
	processingStallFactor = 80
)

// addMedia uploads the note's images or video, or enters the article. The page then shows the form.
func (f *form) addMedia(ctx context.Context) error {
	switch f.note.Type {
	case post.Video:
		return f.uploadVideo(ctx, f.note.Files[0])
	case post.Article:
		return f.writeArticle(ctx)
	}
	// Upload one file at a time, which keeps their order and shows which one failed.
	for i, file := range f.note.Files {
		if err := f.addImage(ctx, file, i, len(f.note.Files), i); err != nil {
			return err
		}
	}
	return nil
}

// addImage uploads image i of total, counting from 0. countBefore is the number of images that the form already holds.
func (f *form) addImage(ctx context.Context, file media.File, i, total, countBefore int) error {
	step := messages.New("uploading image %d of %d", i+1, total)
	f.beginStep(step, progressUpload+uploadSpan*float64(i)/float64(total))
	return f.uploadFile(ctx, step, f.table.Upload.Images, file, imageStallFactor, func() (fileState, error) {
		tiles, err := f.readTiles(ctx)
		tiles.done = tiles.done && tiles.count > countBefore
		return tiles.fileState, err
	})
}

// fileState is what the page shows of an upload. Any change in progressText counts as progress.
type fileState struct {
	done, failed bool
	progressText string
	// processing is set while the page disables the form because a file is not ready.
	processing bool
	errorText  string
}

type tileState struct {
	fileState
	count int
}

// imageCounter matches the form's counter, such as "3/18". A note holds at most 18 images.
var imageCounter = xhs.LazyRegexp(`(\d+)\s*/\s*18\b`)

// readTiles reads the image thumbnails.
func (f *form) readTiles(ctx context.Context) (tileState, error) {
	t := &f.table.Upload
	found, err := f.FindEach(ctx, t.Tile, t.Busy.In(t.Tile), t.Broken.In(t.Tile), t.Counter)
	if err != nil {
		return tileState{}, err
	}
	tiles, busy, broken, counter := found[0], found[1], found[2], found[3]
	state := tileState{count: len(tiles)}
	if match := imageCounter().FindStringSubmatch(browser.JoinText(counter)); match != nil {
		counted, _ := strconv.Atoi(match[1])
		state.count = max(state.count, counted)
	}
	state.progressText = browser.JoinText(tiles)
	state.failed = t.Failed.Match(state.progressText) || t.Retry.Match(state.progressText) || len(broken) > 0
	state.done = !state.failed && !t.Uploading.Match(state.progressText) && len(busy) == 0
	return state, nil
}

func (f *form) uploadsSince(since browser.Mark) []browser.Exchange {
	return slices.DeleteFunc(f.ExchangesSince(since), func(x browser.Exchange) bool { return x.Method != http.MethodPut })
}

func lastSucceeded(requests []browser.Exchange) bool {
	return requests[len(requests)-1].Status/100 == 2
}

func (f *form) allUploads() []browser.Exchange { return f.uploadsSince(0) }

// uploadFile gives a file to the page's file input, and waits for its upload.
func (f *form) uploadFile(
	ctx context.Context, step messages.Text, input site.Control, file media.File,
	stallFactor time.Duration, readState func() (fileState, error),
) error {
	since := f.Mark()
	err := f.WaitOnControl(ctx, step, input, func() (bool, error) {
		if err := f.d.expectNoDialog(ctx, f.Page, step); err != nil {
			return false, err
		}
		return f.ChooseFile(ctx, input, file.Path)
	})
	if err != nil {
		return err
	}
	return f.awaitUpload(ctx, step, since, file, stallFactor, readState)
}

// awaitUpload waits for both a finished thumbnail and a successful request, since a thumbnail appears before its upload ends.
func (f *form) awaitUpload(
	ctx context.Context, step messages.Text, since browser.Mark, file media.File,
	stallFactor time.Duration, readState func() (fileState, error),
) error {
	var lastProgress string
	progressedAt := time.Now()
	return f.Await(ctx, func() (bool, error) {
		state, err := readState()
		if err == nil {
			err = f.Watch(ctx, f.Page)
		}
		if err != nil {
			return false, err
		}
		requests := f.uploadsSince(since)
		isSending := slices.ContainsFunc(requests, func(x browser.Exchange) bool { return !x.Done })
		haveRequestsEnded := len(requests) > 0 && !isSending
		succeeded := haveRequestsEnded && lastSucceeded(requests)
		if current := fmt.Sprint(len(requests), isSending, state.processing, state.progressText); current != lastProgress {
			lastProgress, progressedAt = current, time.Now()
		}

		stalledFor := time.Since(progressedAt)
		// A failed request is final only after a delay, which gives the page time to retry.
		hasPageGivenUp := haveRequestsEnded && !succeeded && stalledFor > f.UpdateTimeout() && !f.IsBusy()
		expectsProgress := state.progressText != "" && f.note.Type != post.Image
		switch {
		case state.errorText != "":
			return false, uploadFailure(step, file, messages.New("failed: “%.200s”", state.errorText))
		case state.failed, hasPageGivenUp:
			return false, uploadFailure(step, file, messages.New("failed"))
		case state.done && succeeded:
			return true, nil
		case state.processing && (succeeded || len(requests) == 0):
			if limit := processingStallFactor * f.Timeout(); stalledFor > limit {
				return false, uploadFailure(step, file, messages.New("was still being processed after %v", limit))
			}
		case (isSending || state.progressText != "") && stalledFor > stallFactor*f.Timeout():
			return false, uploadFailure(step, file, messages.New("made no progress for %v", stallFactor*f.Timeout()))
		case !isSending && !expectsProgress && stalledFor > f.Timeout():
			return false, f.Unexpected(ctx, step, "the page does not show %s as uploaded", file.Source)
		}
		return false, nil
	})
}

func uploadFailure(step messages.Text, file media.File, how messages.Text) error {
	e := xhs.Errorf(xhs.Unavailable, "%s (%s) %s; nothing was posted", step, file.Source, how).Because(xhs.ReasonUploadFailed).
		Then("Check the network and the file, then make the same call again.")
	e.Context.Step = step.Shareable()
	return e
}

// imageCount is the number of images that the note should have. An article's images are its cards: the pages that the site drew.
func (f *form) imageCount() int {
	if f.note.Type == post.Article {
		return f.cardCount
	}
	return len(f.note.Files)
}

func (f *form) compareMedia(ctx context.Context) (messages.Text, error) {
	if f.note.Type == post.Video {
		return f.compareVideo(ctx)
	}
	tiles, err := f.readTiles(ctx)
	if !tiles.done || tiles.count != f.imageCount() {
		return messages.New("the form holds %d images, not %d finished ones", tiles.count, f.imageCount()), err
	}
	return messages.Text{}, nil
}
