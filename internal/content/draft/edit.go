package draft

import (
	"context"
	"path/filepath"
	"slices"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// Edit is a change to a published note, as the caller asked for it. Its paths are absolute.
type Edit struct {
	post.RawEdit
	Media           []string
	Mode, RepeatKey string
}

// CheckEdit applies the rules that need neither a file nor the existing note. It sets only the Mode, Problems and Warnings of c.
func CheckEdit(e Edit) (change post.Edit, c Checked) {
	change, c.Problems, c.Warnings = post.CheckEdit(e.RawEdit)
	c.Mode = parseMode(e.Mode)
	if c.Mode != Publish && c.Mode != DryRun {
		c.Problems = append(c.Problems, xhs.Problemf("mode", "must be publish or dry_run, not %.40q", e.Mode))
	}
	if len(c.Problems) == 0 && change.IsZero() && len(e.Media) == 0 {
		c.Problems = append(c.Problems, xhs.Problemf("note_id",
			"was given without any change; also give title, content, tags, clear_tags, add_media, remove_images or collection"))
	}
	return change, c
}

// CheckAndCopyAddedImages is like [Service.CheckAndCopyMedia], but for the images that an edit adds.
func (s *Service) CheckAndCopyAddedImages(ctx context.Context, c Checked, e Edit, policy config.Policy, dir string) (Checked, error) {
	if len(e.Media) == 0 {
		return c, nil
	}
	const field = "add_media"
	batch := media.Gather(ctx, field, media.Image, e.Media, filepath.Join(s.config.JobMediaDir(), dir, field), MediaRules(s.config, policy))
	c.Files, c.Problems, c.Warnings = batch.Files, slices.Concat(c.Problems, batch.Problems), slices.Concat(c.Warnings, batch.Warnings)
	return s.withFileHashes(c), ctx.Err()
}
