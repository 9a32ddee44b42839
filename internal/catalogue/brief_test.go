package catalogue

import (
	"strings"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

func TestBriefProfileOmitsOwnersAuthorID(t *testing.T) {
	cards := rawOption{}.rawOrTrimmedCards([]xhs.FeedCard{{NoteCard: xhs.CardContent{User: xhs.User{UserID: "u"}}}})
	for _, areOwn := range []bool{true, false} {
		brief := string(must(xhs.EncodeJSON(profileResult{Feeds: cards, listsOwnersNotes: areOwn}.brief())))
		if strings.Contains(brief, "authorId") == areOwn {
			t.Errorf("got %s", brief)
		}
	}
}

func TestBriefRowHasNoDateIfSiteGaveNoTime(t *testing.T) {
	result := notificationsResult{Notifications: []xhs.Notification{{ID: "n"}}, paged: &paged{}}
	if brief := string(must(xhs.EncodeJSON(result.brief()))); !strings.Contains(brief, `"day":""`) {
		t.Errorf("got %s", brief)
	}
}
