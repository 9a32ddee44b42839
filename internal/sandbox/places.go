package sandbox

import (
	"slices"
	"strings"
)

type Place struct {
	ID      string `json:"poi_id"`
	Name    string `json:"name"`
	City    string `json:"city_name"`
	Street  string `json:"address"`
	Address string `json:"full_address"`
	Type    int    `json:"poi_type"`
}

// 47 places are named CommonPlace, and only one is named UniquePlace. A search for either first lists a place with a longer name.
const (
	CommonPlace = "人民公园"
	UniquePlace = "示例书店"
)

// Places returns every place, in the order in which a search lists them.
func Places() []Place { return fromTemplate[[]Place]("places", nil) }

func placeByID(id string) Place {
	if found := filter(Places(), func(p Place) bool { return p.ID == id }); len(found) > 0 {
		return found[0]
	}
	return Place{}
}

// searchPlaces returns the places whose name contains the keyword. If there are none, it returns the first three places.
func searchPlaces(_ *call, req keywordRequest) response {
	found := slices.DeleteFunc(Places(), func(p Place) bool { return !strings.Contains(p.Name, req.Keyword) })
	if len(found) == 0 {
		found = Places()[:3]
	}
	return succeed(map[string][]Place{"poi_list": found})
}
