package creator

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
)

// InspectEditor opens the empty publish page and looks at it. It chooses no
// file, so the form, which appears only after an upload, is not met.
func (d *Driver) InspectEditor(ctx context.Context, in *site.Inspection) error {
	expected := site.Expectation{Shown: []any{&d.table.Upload.Images, &d.table.Creator.User}}
	return d.env.Alone(ctx, d.trouble, func(p *site.Page) error {
		return d.visit(ctx, p, editorPath(post.Image), func() error {
			if err := in.Look(ctx, p, messages.New("checking the publish page"), expected); err != nil {
				return err
			}
			return d.confirmUser(ctx, p)
		})
	})
}
