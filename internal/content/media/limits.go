package media

import (
	"io"
	"time"

	"xhs-mcp/internal/base/messages"

	"github.com/dustin/go-humanize"
)

const (
	// maxPixels admits a 200-megapixel photo in the encodings that phones use.
	maxPixels = 210_000_000
	// maxWhole is the most that is uploaded without scaling, and that other encodings may have. It bounds what decoding allocates.
	maxWhole = 120_000_000
	// progressBytes is how much a download must bring within each stall period,
	// so that a trickle counts as a stall.
	progressBytes = 8 << 10
)

type limit struct {
	// bytes is the most that is read of one source.
	bytes int64
	// stall and total bound a download: without progress, and in all.
	stall, total time.Duration
}

// limits is a variable so that tests can shorten them.
var limits = map[Kind]limit{
	Image: {bytes: 128 << 20, stall: 15 * time.Second, total: 5 * time.Minute},
	Video: {bytes: 20 << 30, stall: 30 * time.Second, total: 6 * time.Hour},
}

// maxUpload is the site's limit on the bytes of an image. Tests lower it.
var maxUpload = 32 << 20

// tooLarge describes a file over the limit. Its size is negative if unknown.
func tooLarge(kind Kind, size int64) error {
	most := humanize.IBytes(uint64(limits[kind].bytes))
	if size < 0 {
		return messages.Errorf("is larger than the limit of %s for one %s; compress it", most, kind)
	}
	return messages.Errorf("is %s bytes, over the limit of %s for one %s; compress it", humanize.Comma(size), most, kind)
}

// capped fails, rather than ends, once src has given more than the kind's limit.
func capped(kind Kind, src io.Reader) io.Reader {
	left := limits[kind].bytes
	return readerFunc(func(p []byte) (int, error) {
		n, err := src.Read(p)
		left -= int64(n)
		if left < 0 {
			return 0, tooLarge(kind, -1)
		}
		return n, err
	})
}
