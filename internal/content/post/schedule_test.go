package post

import (
	"testing"
	"time"
)

func TestTimeThatResultShowsCanBeGivenBack(t *testing.T) {
	want := time.Date(2027, 1, 2, 16, 44, 0, 0, time.UTC)
	for _, text := range []string{
		"1798908240000", "2027-01-03 00:44 Beijing", "2027-01-03 00:44 Beijing time", "北京时间 2027-01-03 00:44", "2027-01-03 00:44（北京时间）",
	} {
		if got, err := ParseTime(text, want); err != nil || !got.Equal(want) {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"北京时间 2027-01-03T00:44Z", "2027-01-03T00:44-05:00 Beijing", "1798908240"} {
		if got, err := ParseTime(text, want); err == nil {
			t.Errorf("%s gave %v", text, got)
		}
	}
}
