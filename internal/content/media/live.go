package media

import (
	"archive/zip"
	"bytes"
	"io"
	"path"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

const zipType = "application/zip"

// openLivpStill opens the picture in a .livp file, which is how cloud drives store a Live Photo: a zip of the picture and its clip.
func openLivpStill(src io.Reader) (io.ReadCloser, error) {
	data, err := io.ReadAll(src)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err == nil && len(archive.File) == 2 {
		for i, still := range archive.File {
			if other := archive.File[1-i]; HasImageName(still.Name) && strings.EqualFold(path.Ext(other.Name), ".mov") {
				return still.Open()
			}
		}
	}
	return nil, wrongTypeError(Image, zipType)
}

// motionFlag matches the XMP property by which an Android phone marks a picture that has a clip appended.
var motionFlag = xhs.LazyRegexp(`:(?:MotionPhoto|MicroVideo)(?:=["']|>)1`)

func hasMotion(data []byte) bool {
	const headBytes, xmpBytes = 256 << 10, 8 << 10
	head := data[:min(len(data), headBytes)]
	// Find the XMP first, since bytes.Index is much faster than running motionFlag over all of head.
	start := bytes.Index(head, []byte("<x:xmpmeta"))
	return start >= 0 && motionFlag().Match(head[start:min(len(head), start+xmpBytes)])
}
