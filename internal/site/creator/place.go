package creator

import (
	"context"
	"slices"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const maxPlacesInError = 12

// choosePlace sets the note's location. It relies on the site's search response, since rows from an earlier search can stay visible.
func (f *form) choosePlace(ctx context.Context, step messages.Text) error {
	name, area, _ := strings.Cut(f.note.Location, ", ")
	places, err := f.searchPlaces(ctx, step, name)
	if err == nil && area != "" && len(matchingPlaces(places, f.note.Location)) == 0 {
		// A common name matches more places than fit in one response, so search again with the area.
		var narrowed []wire.FoundPlace
		narrowed, err = f.searchPlaces(ctx, step, name+" "+area)
		if len(matchingPlaces(narrowed, f.note.Location)) > 0 {
			places = narrowed
		}
	}
	if err != nil {
		return err
	}
	place, err := findOnlyPlace(places, f.note.Location)
	if err != nil {
		return err
	}
	t := &f.table.Place
	rows := t.Row.Having(t.Name.Labelled(xhs.CollapseSpaces(place.Name)))
	f.place = place.Place
	isChosen, err := f.RetryUntil(ctx, func(try int) error {
		isOpen, err := f.IsVisible(ctx, t.Row)
		if err != nil {
			return err
		}
		if try > 0 && !isOpen {
			// A click during the list's fade-in has closed the list, so search again.
			if _, err := f.searchPlaces(ctx, step, f.placeQuery); err != nil {
				return err
			}
		}
		return f.Expect(ctx, step, func() (bool, error) {
			shown, err := f.Find(ctx, rows)
			if i := indexOfPlaceRow(shown, place); i >= 0 {
				return f.TryClick(ctx, rows.At(i+1))
			}
			return false, err
		}, "the list has no row for the place that the site found")
	}, f.placeShown(ctx))
	if !isChosen && err == nil {
		return f.Unexpected(ctx, step, "the form did not accept the location")
	}
	return err
}

func (f *form) placeShown(ctx context.Context) func() (bool, error) {
	return func() (bool, error) {
		return f.IsVisible(ctx, f.table.Place.Chosen.Labelled(xhs.CollapseSpaces(f.place.Name)))
	}
}

func (f *form) searchPlaces(ctx context.Context, step messages.Text, keyword string) ([]wire.FoundPlace, error) {
	t, beforeTyping := &f.table.Place, f.Mark()
	isThisSearch := isSearchFor(t.Search, keyword)
	open, earlierTries := f.ClickOpener(ctx, step, t.Select), 0
	if f.placeQuery != "" {
		earlierTries = 1 // An earlier search has opened the dropdown, so this click is a retry. See [site.Page.ClickOpener].
	}
	f.placeQuery = keyword
	requested, err := f.RetryUntil(ctx, func(try int) error {
		isOpen, err := f.IsVisible(ctx, t.Row)
		if !isOpen && err == nil {
			err = open(try + earlierTries)
		}
		if err == nil {
			// If the dropdown has no text field of its own, the click has already focused the element that takes the text.
			_, err = f.SelectAll(ctx, t.Field)
		}
		if err != nil {
			return err
		}
		return f.Insert(ctx, keyword)
	}, f.RequestedSince(beforeTyping, isThisSearch))
	if err != nil {
		return nil, err
	}
	if !requested {
		return nil, f.Unexpected(ctx, step, "the page does not search for the place")
	}
	response, err := f.AwaitLastResponse(ctx, step, beforeTyping, isThisSearch)
	if err != nil {
		return nil, err
	}
	data, err := site.ResponseData(response)
	return wire.ReadPlaces(data), err
}

func isSearchFor(endpoint site.Endpoint, keyword string) func(browser.Exchange) bool {
	return func(x browser.Exchange) bool {
		return endpoint.Matches(x) && wire.HasParameterValue(wire.MergeParameters(x.URL.Query(), x.RequestBody), keyword)
	}
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// normalizeName makes comparisons ignore case, spaces, and full-width brackets and commas.
func normalizeName(text string) string {
	return strings.NewReplacer("（", "(", "）", ")", "，", ",").Replace(strings.ToLower(withoutSpaces(text)))
}

// matchingPlaces returns the places that match a location of the form "name, address words".
// The name must match exactly, and the place's address must contain every word. An exact address match wins over partial matches.
func matchingPlaces(found []wire.FoundPlace, location string) (matches []wire.FoundPlace) {
	name, area, _ := strings.Cut(location, ", ")
	for _, p := range found {
		addressLacks := func(word string) bool {
			return !strings.Contains(normalizeName(p.Address+"|"+p.City+p.Street), normalizeName(word))
		}
		if normalizeName(p.Name+","+p.Address) == normalizeName(location) {
			return []wire.FoundPlace{p}
		}
		isInArea := !slices.ContainsFunc(strings.Fields(strings.ReplaceAll(area, ",", " ")), addressLacks)
		placeName := normalizeName(p.Name)
		isWholeLocationTheName := placeName == normalizeName(location) // A name can itself contain a comma.
		isMatch := isWholeLocationTheName || (placeName == normalizeName(name) && isInArea)
		isSamePlace := func(other wire.FoundPlace) bool { return other.Name == p.Name && other.Address == p.Address }
		if isMatch && !slices.ContainsFunc(matches, isSamePlace) {
			matches = append(matches, p)
		}
	}
	return matches
}

// findOnlyPlace returns the only place that matches the location.
// If none or several match, the error lists the candidates in the format that the caller should use.
func findOnlyPlace(found []wire.FoundPlace, location string) (wire.FoundPlace, error) {
	nextStep := messages.New("Give location as one of those, or as the name, a comma and its city or street; nothing was posted.")
	describePlaces := func(places []wire.FoundPlace) messages.Text {
		var names []messages.Text
		for _, p := range places[:min(len(places), maxPlacesInError)] {
			names = append(names, messages.New("%.100q", p.Name+", "+p.Address))
		}
		if len(places) > maxPlacesInError {
			names = append(names, messages.New("and %d more", len(places)-maxPlacesInError))
		}
		return messages.Join("; ", names...)
	}
	switch matches := matchingPlaces(found, location); len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		return wire.FoundPlace{}, xhs.Invalid(xhs.Problemf("location", "the site has no place that is exactly %q; it offers [%s]",
			location, describePlaces(found))).
			Then("%v", nextStep)
	default:
		return wire.FoundPlace{}, xhs.Invalid(xhs.Problemf("location", "%q matches %d places: %s",
			location, len(matches), describePlaces(matches))).
			Then("%v", nextStep)
	}
}

// indexOfPlaceRow returns the index of the place's row, or -1. All rows show the same name, so the address decides.
func indexOfPlaceRow(rows []browser.Element, place wire.FoundPlace) int {
	for _, address := range []string{place.Address, place.Street} {
		wanted := normalizeName(place.Name + address)
		if i := slices.IndexFunc(rows, func(row browser.Element) bool { return normalizeName(row.Text) == wanted }); i >= 0 {
			return i
		}
	}
	return slices.IndexFunc(rows, func(row browser.Element) bool {
		return strings.Contains(normalizeName(row.Text), normalizeName(place.Address))
	})
}
