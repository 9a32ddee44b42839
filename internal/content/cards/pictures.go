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
	// MaxImages is the limit for one draft.
	MaxImages = 36
	// maxImageBytes limits the embedded images, so that the whole HTML page fits in one message to the browser.
	maxImageBytes = 48 << 20
)

// readPictures reads the draft's images. It returns their data: URLs twice: keyed by source, and as a list in the draft's order.
func (c *composer) readPictures(sources []string) (bySource map[string]string, inOrder []template.URL) {
	if len(sources) > MaxImages {
		c.report(xhs.Problemf("markdown", "has %d images, and the limit is %d; remove some", len(sources), MaxImages))
		return nil, nil
	}
	bySource = map[string]string{}
	rules := c.rules
	rules.PathsOnly = true
	for _, source := range sources {
		imageURL := c.readPicture(messages.Identifier("markdown"), source, rules)
		bySource[source], inOrder = string(imageURL), append(inOrder, imageURL)
	}
	return bySource, inOrder
}

// readPicture returns an image as a data: URL. On failure, it reports a problem and returns "".
func (c *composer) readPicture(field messages.Text, source string, rules media.Rules) template.URL {
	if c.imageBytes > maxImageBytes {
		return "" // reserveRoomFor has already reported this problem.
	}
	source, rules = c.preferCopy(source, rules)
	picture, err := readImage(c.ctx, source, c.draft.Dir, rules)
	if err != nil {
		c.reportUnreadable(field, err)
		return ""
	}
	imageURL := dataURL(picture.MIME, picture.Data)
	if !c.reserveRoomFor(field, imageURL) {
		return ""
	}
	if picture.SourceSHA256 != "" {
		c.sourceHashes[imageURL] = picture.SourceSHA256
	}
	return imageURL
}

// reserveRoomFor adds an image's size to c.imageBytes, and returns false if that total is over the limit. It reports the problem once.
func (c *composer) reserveRoomFor(field messages.Text, imageURL template.URL) bool {
	if c.imageBytes > maxImageBytes {
		return false
	}
	c.imageBytes += base64.StdEncoding.DecodedLen(len(imageURL))
	if c.imageBytes > maxImageBytes {
		c.report(xhs.ProblemIn(field, "has more than %d MiB of images; scale them down, since a card is %d pixels wide",
			maxImageBytes>>20, Width))
	}
	return c.imageBytes <= maxImageBytes
}

// preferCopy returns a file's copy from [Draft.Copies], and rules that allow reading the copy. Without a copy, it returns its arguments.
func (c *composer) preferCopy(source string, rules media.Rules) (string, media.Rules) {
	if path := c.draft.Copies[source]; path != "" {
		return path, media.Rules{Cache: rules.Cache}
	}
	return source, rules
}

func readImage(ctx context.Context, source, dir string, rules media.Rules) (media.Picture, error) {
	if media.IsDataURL(source) && !rules.PathsOnly {
		return rules.ReadImage(ctx, source)
	}
	path, err := LocateImage(source, dir, rules)
	if err != nil {
		return media.Picture{}, err
	}
	return rules.ReadImage(ctx, path)
}

// LocateImage returns the path of an image that a draft in dir refers to.
// It tries the source as written, and then percent-decoded, as editors write it: my%20photo.jpg.
func LocateImage(source, dir string, rules media.Rules) (string, error) {
	path := media.Absolute(source, dir)
	if media.IsUpload(path) {
		return path, nil
	}
	if strings.HasPrefix(source, "//") || !filepath.IsAbs(path) {
		return "", messages.Errorf("the image %.120q is not a file on this machine, and images for cards are not downloaded; "+
			"save it and give its path, or send it to POST /files", source)
	}
	path = rules.Attachment(source, dir)
	if decoded, err := url.PathUnescape(source); err == nil && decoded != source && !rules.CanOpen(path) {
		return rules.Attachment(decoded, dir), nil
	}
	return path, nil
}

func dataURL(mime string, data []byte) template.URL {
	return template.URL("data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data))
}
