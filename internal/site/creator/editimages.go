package creator

import (
	"context"
	"path"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// changeImages removes and adds images. It removes the last position first, so that the other positions stay valid.
// The form cannot remove its only image, so when all are replaced, the first image stays until a new image is uploaded.
func (f *editForm) changeImages(ctx context.Context) error {
	imageCount := f.Before.Images
	toRemove := slices.Clone(f.change.Remove)
	removeWhatIsPossible := func() error {
		for len(toRemove) > 0 && imageCount > 1 {
			last := len(toRemove) - 1
			if err := f.removeImage(ctx, toRemove[last], imageCount); err != nil {
				return err
			}
			toRemove = toRemove[:last]
			imageCount--
		}
		return nil
	}
	for i, file := range f.args.Add {
		if err := removeWhatIsPossible(); err != nil {
			return err
		}
		since := f.Mark()
		if err := f.addImage(ctx, file, i, len(f.args.Add), imageCount); err != nil {
			return err
		}
		uploads := f.uploadsSince(since)
		fileID := path.Base(uploads[len(uploads)-1].URL.Path)
		f.After.Files = append(f.After.Files, xhs.StoredImage{ID: fileID})
		imageCount++
	}
	return removeWhatIsPossible()
}

// removeImage removes the image at a position, counting from 1. It clicks only once:
// a second click would remove the image that has moved into this position.
func (f *editForm) removeImage(ctx context.Context, position, imageCount int) error {
	step := messages.New("removing image %d", position)
	f.beginStep(step, progressUpload)
	tile := f.table.Upload.Tile.At(position)
	if err := f.expandImageList(ctx, step, position); err != nil {
		return err
	}
	if err := f.HoverWhenReady(ctx, step, tile); err != nil {
		return err
	}
	if err := f.ClickWhenReady(ctx, step, f.table.Edit.RemoveImage.In(tile)); err != nil {
		return err
	}
	return f.Expect(ctx, step, func() (bool, error) {
		tiles, err := f.readTiles(ctx)
		return tiles.count == imageCount-1, err
	}, "the image stays in the form")
}

// expandImageList unfolds the form's collapsed list of images, unless the image at the position can be clicked already.
func (f *editForm) expandImageList(ctx context.Context, step messages.Text, position int) error {
	if target, err := f.FindClickTarget(ctx, f.table.Upload.Tile.At(position)); err != nil || target.IsClickable() {
		return err
	}
	controls, err := f.Find(ctx, f.table.Edit.Unfold)
	if len(controls) == 0 {
		return err
	}
	// The control's wrapper elements have the same text and come first, so click the last match.
	return f.ClickWhenReady(ctx, step, f.table.Edit.Unfold.At(len(controls)))
}
