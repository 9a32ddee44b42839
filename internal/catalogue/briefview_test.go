package catalogue

import (
	"testing"

	"xhs-mcp/internal/base/messages"
)

func TestBriefRowShowsDateAndVisibility(t *testing.T) {
	for list, want := range map[string]string{
		`"data":[{"id":"i","title":"t","reviewStatus":"published","visibility":"private"}]`: "i  t · published [private]\n",
		`"data":[{"id":"i","title":"t","day":"2027-01-31","visibility":"public"}]`:          "i  t · 2027-01-31\n",
		`"notifications":[{"id":"i","title":"t","day":"2027-01-31","removed":true}]`:        "i  t · 2027-01-31 [removed]\n",
	} {
		if got, err := Render("brief", []byte("{"+list+"}"), messages.Audience{}); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
