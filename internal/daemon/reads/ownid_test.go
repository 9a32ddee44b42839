package reads

import "testing"

func TestParseNoteIDAcceptsCreatorSiteURL(t *testing.T) {
	const id = "6b3715c90000000084e0ae0e"
	if got, err := ParseNoteID("note_id", "https://creator.xiaohongshu.com/publish/update?id="+id+"&noteType=normal"); got != id {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := ParseNoteID("note_id", "https://www.xiaohongshu.com/user/profile/"+id); err == nil {
		t.Error("a profile URL was parsed as a note")
	}
}
