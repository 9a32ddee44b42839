package draft

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
)

func (s *Service) withFullPaths(copies map[string]media.File) map[string]media.File {
	files := make(map[string]media.File, len(copies))
	for key, file := range copies {
		file.Path = filepath.Join(s.config.DraftMediaDir(), filepath.Base(file.Path))
		files[key] = file
	}
	return files
}

func copiesOf(copies map[string]media.File, sources []string) (files []media.File) {
	for _, source := range sources {
		files = append(files, copies[source])
	}
	return files
}

// gatherCopies is like [media.Gather], but for a stored draft's files. They are already checked and converted,
// so they are processed only to pad or crop them.
func gatherCopies(ctx context.Context, field string, kind media.Kind, files []media.File, dir string, rules media.Rules) media.Batch {
	batch := media.Batch{Files: files, Problems: media.CheckCount(field, kind, len(files))}
	for _, file := range files {
		if file.Kind != kind {
			batch.Problems = append(batch.Problems, xhs.Problemf(field, "%s does not match the post's type, %v; "+
				"change the type or the media", file.Source, kind))
		}
	}
	needsFitting := kind == media.Image && rules.Fit != media.NoFit
	isPostedOrShown := !rules.CheckOnly || rules.PreviewCount > 0
	switch {
	case len(batch.Problems) > 0:
		return batch
	case needsFitting && isPostedOrShown:
		return fitCopies(ctx, field, files, dir, rules)
	case rules.CheckOnly:
		return batch
	}
	// The publishing job gets its own hard links or copies, so that it does not depend on the draft.
	err := os.MkdirAll(dir, 0o700)
	for i, file := range files {
		files[i].Path = filepath.Join(dir, fmt.Sprintf("%02d%s", i+1, filepath.Ext(file.Path)))
		linkErr := os.Link(file.Path, files[i].Path)
		if linkErr != nil {
			err = errors.Join(err, copyFile(files[i].Path, file.Path))
		}
	}
	if err != nil {
		batch.Problems = append(batch.Problems, xhs.Problemf(field, "the draft's copy cannot be read (%v); save the media again", err))
	}
	return batch
}

func fitCopies(ctx context.Context, field string, files []media.File, dir string, rules media.Rules) media.Batch {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	// Lift the limits on paths, because the copies are in the account's own folder, which the rules forbid as a source of media.
	rules.Restricted, rules.Private = false, nil
	batch := media.Gather(ctx, field, media.Image, paths, dir, rules)
	if len(batch.Problems) == 0 {
		for i, file := range files {
			batch.Files[i].Source, batch.Files[i].SourceSHA256 = file.Source, file.Identity()
		}
	}
	return batch
}

// RemoveCopiesExcept removes the drafts' media files, except those named in keep.
func (s *Service) RemoveCopiesExcept(keep []string) (err error) {
	slices.Sort(keep)
	entries, _ := os.ReadDir(s.config.DraftMediaDir()) // The folder does not exist until a draft has media.
	for _, entry := range entries {
		if _, isKept := slices.BinarySearch(keep, entry.Name()); !isKept {
			err = errors.Join(err, os.Remove(filepath.Join(s.config.DraftMediaDir(), entry.Name())))
		}
	}
	return err
}
