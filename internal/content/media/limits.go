package media

import (
	"io"
	"time"

	"xhs-mcp/internal/base/messages"

	"github.com/dustin/go-humanize"
)

const (
	// maxPhonePixels is the pixel limit for the encodings that phones use: HEIF and sequential JPEG. It allows a 200-megapixel photo.
	maxPhonePixels = 210_000_000
	// maxUnscaledPixels is the most pixels that are uploaded without scaling down.
	// It is also the pixel limit for all other encodings, where it bounds the memory that decoding allocates.
	maxUnscaledPixels = 120_000_000
	// minProgressBytes is the minimum that a download must receive within [limit.stall]. A slower download has stalled.
	minProgressBytes = 8 << 10
)

// limit holds the size and time limits for one kind of media.
type limit struct {
	// bytes is the maximum size of one source.
	bytes int64
	// stall is the timeout for a download that makes no progress. total is the timeout for the whole download.
	stall, total time.Duration
}

// limits is a variable so that tests can lower its values.
var limits = map[Kind]limit{
	Image: {bytes: 128 << 20, stall: 15 * time.Second, total: 5 * time.Minute},
	Video: {bytes: 20 << 30, stall: 30 * time.Second, total: 6 * time.Hour},
}

// maxUploadBytes is the site's limit on the bytes of an image. Tests lower it.
var maxUploadBytes = 32 << 20

// tooLargeError says that a source is over the size limit. size is negative if unknown.
func tooLargeError(kind Kind, size int64) error {
	maxSize := humanize.IBytes(uint64(limits[kind].bytes))
	if size < 0 {
		return messages.Errorf("is larger than the limit of %s for one %s; compress it", maxSize, kind)
	}
	return messages.Errorf("is %s bytes, over the limit of %s for one %s; compress it", humanize.Comma(size), maxSize, kind)
}

// limitSize returns a reader that fails, rather than returning EOF, once src exceeds the kind's size limit.
func limitSize(kind Kind, src io.Reader) io.Reader {
	left := limits[kind].bytes
	return readerFunc(func(p []byte) (int, error) {
		n, err := src.Read(p)
		left -= int64(n)
		if left < 0 {
			return 0, tooLargeError(kind, -1)
		}
		return n, err
	})
}
