package postfile

import "testing"

func TestFrontMatterNeedsKnownKey(t *testing.T) {
	known := []Key{{Name: "title"}}
	for text, want := range map[string]bool{
		"---\ntitle: 晨跑\n---\n五公里":    true,
		"---\r\ntitle: 晨跑\r\n---\r\n": true,
		"---\nlayout: wide\n---\n五公里": false,
		"五公里\n\ntitle: 晨跑":            false,
	} {
		if got := HasFrontMatter(text, known); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
