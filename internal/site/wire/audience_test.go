package wire

import (
	"testing"

	"xhs-mcp/internal/base/xhs"
)

func TestSharesAreConvertedToPercentages(t *testing.T) {
	want := xhs.Demographics{
		Gender: []xhs.Share{{Name: "女", Percent: 75}, {Name: "男", Percent: 25}},
		City:   []xhs.Share{{Name: "上海", Percent: 0.5}},
	}
	for _, data := range []string{
		`{"gender":[{"title":"女","value":75},{"title":"男","value":25}],"city":[{"title":"上海","value":1,"valueWithDouble":0.5}]}`,
		`{"gender":[{"title":"女","value":0.75},{"title":"男","value":0.25}],"city":[{"title":"上海","value":0.005}],"age":[{"title":"18","value":-1}]}`,
		`{"gender":[{"title":"女","value":"1500"},{"title":"男","value":500}],"city":[{"title":"上海","value":10}]}`,
	} {
		expectEqual(t, ReadDemographics([]byte(data)), want)
	}
	expectEqual(t, ReadDemographics([]byte(`{"noData":true,"gender":[{"title":"女","value":50}]}`)), xhs.Demographics{})
}

func TestPeakHour(t *testing.T) {
	for rows, want := range map[string]*int{
		`{"startPoint":"07:00","count":1},{"startPoint":"21:00","count":3}`:    new(21),
		`{"startPoint":0,"count":5},{"startPoint":1,"count":3}`:                new(0),
		`{"startPoint":86400000,"count":1},{"startPoint":90000000,"count":30}`: new(1),
		`{"startPoint":0,"count":0}`:                                           nil,
	} {
		_, peak := ReadViewingHours([]byte(`{"seven":[`+rows+`]}`), 7)
		expectEqual(t, peak, want)
	}
}

func TestSuggestionSamples(t *testing.T) {
	for _, name := range []string{"more/search-recommend.json", "more/search-trending.json"} {
		expectEqual(t, len(parseSampleResponse(t, name, ReadSuggestions)), 2)
	}
}
