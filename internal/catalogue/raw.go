package catalogue

import (
	"encoding/json"
	"reflect"

	"xhs-mcp/internal/base/xhs"
)

// rawOption is the argument that asks for the site's untrimmed objects.
type rawOption struct {
	Raw bool `json:"raw" about:"Return the site's untrimmed objects, which are several times larger." hint:"Untrimmed."`
}

// rawOr encodes as a T, or as the site's raw object if the caller asked for that.
type rawOr[T any] struct {
	trimmed T
	whole   json.RawMessage
}

func rawOrTrimmed[T any](r rawOption, trimmed T, whole json.RawMessage) rawOr[T] {
	if r.Raw {
		return rawOr[T]{trimmed, whole}
	}
	return rawOr[T]{trimmed: trimmed}
}

func (r rawOr[T]) MarshalJSON() ([]byte, error) {
	if r.whole != nil {
		return r.whole, nil
	}
	return xhs.JSON(r.trimmed)
}

func (rawOr[T]) UsualType() reflect.Type { return reflect.TypeFor[T]() }

func (r rawOption) cards(cards []xhs.Card) []rawOr[xhs.Card] {
	return rowsOf(cards, func(card xhs.Card) rawOr[xhs.Card] { return rawOrTrimmed(r, card, card.Raw) })
}

func (r rawOption) comments(comments []xhs.Comment) []rawOr[xhs.Comment] {
	return rowsOf(comments, func(c xhs.Comment) rawOr[xhs.Comment] { return rawOrTrimmed(r, c, c.Raw) })
}
