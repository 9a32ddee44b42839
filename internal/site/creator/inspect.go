package creator

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
)

// InspectEditor checks the publish page as it is before any upload. That leaves out the form, which appears only after an upload.
func (d *Driver) InspectEditor(ctx context.Context, inspection *site.Inspection) error {
	expected := site.Expectation{Shown: []any{&d.table.Upload.Images, &d.table.Creator.User}}
	return d.visitInNewTab(ctx, publishPath(post.Image), func(p *site.Page) error {
		if err := inspection.Check(ctx, p, messages.New("checking the publish page"), expected); err != nil {
			return err
		}
		return d.verifyLoggedInAccount(ctx, p)
	})
}
