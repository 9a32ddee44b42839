package wire

import (
	"cmp"
	"encoding/json"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

type FoundPlace struct {
	xhs.Place
	// City and Street are parts of the address. The full address may spell them differently.
	City, Street string
}

func ReadPlaces(data json.RawMessage) []FoundPlace {
	found, _ := decode[struct{ PoiList []json.RawMessage }](data)
	return decodeEach(found.PoiList, func(raw json.RawMessage) (FoundPlace, bool) {
		p, _ := decode[struct{ PoiID, Name, FullAddress, CityName, Address string }](raw)
		place := xhs.Place{ID: p.PoiID, Name: p.Name, Address: cmp.Or(p.FullAddress, p.CityName+p.Address)}
		return FoundPlace{Place: place, City: p.CityName, Street: p.Address}, p.PoiID != ""
	})
}

// HasParameterValue reports whether any of a request's parameters equals text.
// Use it when the parameter's name is unknown, as in the place search.
func HasParameterValue(parameters []byte, text string) bool {
	return readTree(parameters).contains(func(node tree) bool { return strings.TrimSpace(node.text()) == text })
}
