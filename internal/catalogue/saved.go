package catalogue

import (
	"math"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
)

type maxAgeOption struct {
	MaxAge int `json:"max_age" about:"Use the library's copy instead of the site if it is at most this many seconds old." hint:"Seconds; allows a saved copy."`
}

// maxAge returns how old the library's copy may be. If needsSite is set, it returns 0, which rules the copy out.
// Raw objects and pictures need the site: the library stores neither, and picture URLs expire.
func (o maxAgeOption) maxAge(needsSite bool) (time.Duration, error) {
	switch {
	case o.MaxAge < 0:
		return 0, xhs.Invalid(xhs.Problemf("max_age", "must be 0 or more seconds, not %d", o.MaxAge))
	case needsSite:
		return 0, nil
	}
	return time.Duration(min(o.MaxAge, math.MaxInt32)) * time.Second, nil // min prevents overflow.
}

// libraryOrigin marks a result that came from the library.
type libraryOrigin struct {
	FromLibrary bool      `json:"fromLibrary,omitempty"`
	SeenAt      time.Time `json:"seenAt,omitzero" about:"when the library's copy was read"`
}

// originAt returns the origin of a copy that the library saved at seenAt. A zero time means that the result came from the site.
func originAt(seenAt time.Time) libraryOrigin {
	return libraryOrigin{!seenAt.IsZero(), seenAt.Truncate(time.Second)}
}

func originOfCards(cards reads.FeedCardPage) libraryOrigin {
	if !cards.FromLibrary {
		return libraryOrigin{}
	}
	return originAt(cards.LoadedAt)
}
