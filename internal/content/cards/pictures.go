package cards

import (
	"context"
	"encoding/base64"
	"html/template"
	"net/url"
	"path/filepath"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
)

const (
	maxImages = 36
	// maxImageBytes limits the embedded images, so that the whole page fits in one message to the browser.
	maxImageBytes = 48 << 20
)

// pictures reads the draft's images, and returns their data: URLs by source and in order.
func (c *composer) pictures(sources []string) (bySource map[string]string, inOrder []template.URL) {
	if len(sources) > maxImages {
		c.report(xhs.Problemf("markdown", "has %d images, and the limit is %d; remove some", len(sources), maxImages))
		return nil, nil
	}
	bySource = map[string]string{}
	for _, source := range sources {
		address := c.picture(messages.Literal("markdown"), source, c.rules)
		bySource[source], inOrder = string(address), append(inOrder, address)
	}
	return bySource, inOrder
}

// picture returns an image as a data: URL, or reports why it cannot.
func (c *composer) picture(field messages.Text, source string, rules media.Rules) template.URL {
	if c.imageBytes > maxImageBytes {
		return ""
	}
	picture, err := readImage(c.ctx, source, c.draft.Dir, rules)
	if err != nil {
		c.fail(field, err)
		return ""
	}
	address := dataURL(picture.MIME, picture.Data)
	if !c.hasRoomFor(field, address) {
		return ""
	}
	if picture.SourceSHA256 != "" {
		c.converted[address] = picture.SourceSHA256
	}
	return address
}

// hasRoomFor adds an image to the page's size, and reports a problem when the limit is first passed.
func (c *composer) hasRoomFor(field messages.Text, address template.URL) bool {
	if c.imageBytes > maxImageBytes {
		return false
	}
	c.imageBytes += base64.StdEncoding.DecodedLen(len(address))
	if c.imageBytes > maxImageBytes {
		c.report(xhs.ProblemIn(field, "has more than %d MiB of images; scale them down, since a card is %d pixels wide",
			maxImageBytes>>20, Width))
	}
	return c.imageBytes <= maxImageBytes
}

// readImage tries a path as written, and then percent-decoded, as editors write it: my%20photo.jpg.
func readImage(ctx context.Context, source, dir string, rules media.Rules) (media.Picture, error) {
	path := media.Absolute(source, dir)
	if media.IsUpload(path) {
		return rules.ReadImage(ctx, path)
	}
	if strings.HasPrefix(source, "//") || !filepath.IsAbs(path) {
		return media.Picture{}, messages.Errorf("the image %.120q is not a file on this machine, and cards load nothing from the network; "+
			"save it and give its path, or send it to POST /files", source)
	}
	picture, err := rules.ReadImage(ctx, rules.Attachment(source, dir))
	if decoded, malformed := url.PathUnescape(source); err != nil && ctx.Err() == nil && malformed == nil && decoded != source {
		return rules.ReadImage(ctx, rules.Attachment(decoded, dir))
	}
	return picture, err
}

func dataURL(mime string, data []byte) template.URL {
	return template.URL("data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data))
}
