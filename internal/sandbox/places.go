package sandbox

import (
	"fmt"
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

// CommonPlace is the name of 47 places. OnlyPlace is the name of a single place, which is listed after a place with a longer name.
const (
	CommonPlace = "人民公园"
	OnlyPlace   = "示例书店"
)

// Places returns every place, in the order in which a search lists them.
func Places() []Place {
	at := func(name, city, street string) Place {
		return Place{"B0" + strings.ToUpper(hexDigest(8, name, city, street)), name, city, street, city + street, 12}
	}
	places := []Place{at(CommonPlace+"地铁站", "示例1市", "公园路口"), at(OnlyPlace+"二店", "示例1市", "河边街9号"), at(OnlyPlace, "示例1市", "河边街1号")}
	for i := range 47 {
		places = append(places, at(CommonPlace, fmt.Sprintf("示例%d市", i+1), fmt.Sprintf("公园路%d号", i+1)))
	}
	return places
}

func placeByID(id string) Place {
	if found := filter(Places(), func(p Place) bool { return p.ID == id }); len(found) > 0 {
		return found[0]
	}
	return Place{}
}

// searchPlaces gives near matches for a name that does not exist.
func searchPlaces(_ *call, req topicSearch) reply {
	found := slices.DeleteFunc(Places(), func(p Place) bool { return !strings.Contains(p.Name, req.Keyword) })
	if len(found) == 0 {
		found = Places()[:3]
	}
	return succeed(map[string][]Place{"poi_list": found})
}
