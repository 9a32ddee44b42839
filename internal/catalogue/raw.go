package catalogue

import (
	"encoding/json"
	"reflect"

	"xhs-mcp/internal/base/xhs"
)

// rawness is the argument that asks for the site's whole objects.
type rawness struct {
	Raw bool `json:"raw" about:"Return the site's whole objects, which are several times larger." hint:"Whole objects."`
}

// rawOr is a T or, if it was asked for, the site's whole object in its place.
type rawOr[T any] struct {
	trimmed T
	whole   json.RawMessage
}

func chosen[T any](r rawness, trimmed T, whole json.RawMessage) rawOr[T] {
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

func (r rawness) cards(cards []xhs.Card) []rawOr[xhs.Card] {
	views := make([]rawOr[xhs.Card], len(cards))
	for i, card := range cards {
		views[i] = chosen(r, card, card.Raw)
	}
	return views
}

func (r rawness) comments(comments []xhs.Comment) []rawOr[xhs.Comment] {
	views := make([]rawOr[xhs.Comment], len(comments))
	for i, comment := range comments {
		views[i] = chosen(r, comment, comment.Raw)
	}
	return views
}
