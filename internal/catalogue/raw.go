package catalogue

import (
	"encoding/json"
	"reflect"

	"xhs-mcp/internal/base/xhs"
)

type rawOption struct {
	Raw bool `json:"raw" about:"Return the site's untrimmed objects, which are several times larger." hint:"Untrimmed."`
}

// rawOr is encoded as the site's raw object if the caller asked for that. Otherwise it is encoded as T, the object's trimmed form.
type rawOr[T any] struct {
	trimmed T
	raw     json.RawMessage
}

func rawOrTrimmed[T any](r rawOption, trimmed T, raw json.RawMessage) rawOr[T] {
	if r.Raw {
		return rawOr[T]{trimmed, raw}
	}
	return rawOr[T]{trimmed: trimmed}
}

func (r rawOr[T]) MarshalJSON() ([]byte, error) {
	if r.raw != nil {
		return r.raw, nil
	}
	return xhs.EncodeJSON(r.trimmed)
}

// UsualType tells package schema the type of the trimmed form.
func (rawOr[T]) UsualType() reflect.Type { return reflect.TypeFor[T]() }

func (r rawOption) rawOrTrimmedCards(cards []xhs.FeedCard) []rawOr[xhs.FeedCard] {
	return mapSlice(cards, func(card xhs.FeedCard) rawOr[xhs.FeedCard] { return rawOrTrimmed(r, card, card.Raw) })
}

func (r rawOption) rawOrTrimmedComments(comments []xhs.Comment) []rawOr[xhs.Comment] {
	return mapSlice(comments, func(c xhs.Comment) rawOr[xhs.Comment] { return rawOrTrimmed(r, c, c.Raw) })
}
