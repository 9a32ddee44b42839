package creator

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site/wire"
)

func TestInterceptedEditIsComparedWithLoadedNote(t *testing.T) {
	const (
		commonFields = `"type":"normal","title":"旧","desc":"一\n\t\n二 @乙 \n#甲[话题]# #丙[话题]# "`
		bare         = `{` + commonFields + `,"images_list":[{"fileid":"a"},{"fileid":"b"}]}`
		rich         = `{"note":{` + commonFields + `,"imagesList":[{"fileId":"spectrum/a"},{"fileId":"spectrum/b"}],` +
			`"poi":{"poiId":"P"},"privacyInfo":{"type":1},` +
			`"ats":[{"userId":"u"}],"businessBinds":"{\"noteCollectionBind\":{\"id\":\"C\"},\"userDeclarationBind\":{\"origin\":2}}"}}`
	)
	due := time.Now().Add(48 * time.Hour).Truncate(time.Minute)
	request := fmt.Sprintf(
		`{"common":{"type":"normal","note_id":"n","title":"新","desc":"一\n二 @乙\n#甲[话题]# #丙[话题]#","ats":[{"user_id":"u"}],`+
			`"hash_tag":[{"name":"丙"},{"name":"甲"}],"privacy_info":{"type":1},"post_loc":{"poi_id":"P"},"post_locs":[],"goods_info":{},`+
			`"business_binds":"{\"notePostTiming\":{\"postTime\":%d},\"noteCollectionBind\":{\"id\":\"C\"},\"userDeclarationBind\":{\"origin\":2}}"},`+
			`"image_info":{"images":[{"file_id":"spectrum/a"},{"file_id":"spectrum/b"}]},"video_info":null}`,
		due.UnixMilli(),
	)

	for shape, detail := range map[string]string{"bare": bare, "rich": rich} {
		loaded, err := wire.ReadLoadedNote([]byte(detail), nil)
		if err != nil {
			t.Fatal(err)
		}
		r := noteRecord{listed: xhs.OwnNote{Ref: xhs.Ref{ID: "n"}, Type: "normal", Visibility: "private", ScheduledAt: due}, loaded: loaded}
		if shape == "bare" {
			r.shownSettings = map[wire.Setting]bool{wire.Location: true, wire.Collection: true, wire.Declaration: true, wire.Mentions: true}
		}
		r.Before = snapshotOf(loaded, r.listed)
		r.After, _ = post.Edit{Title: "新"}.Apply(r.Before, 0)
		if found := r.requestDifferences([]byte(request)); found != nil || r.Before.Content != "一\n\n二 @乙" {
			t.Errorf("%s: a correct request for %+v has the differences %q", shape, r.Before, found)
		}
		for _, test := range []struct{ old, new, want string }{
			{`"common"`, `"note"`, "could not be read"},
			{`"note_id":"n"`, `"note_id":"m"`, "for note m"},
			{`"title":"新"`, `"title":"旧"`, "title"},
			{`一\n二`, `一二`, "text"},
			{`{"name":"丙"},`, ``, "topics"},
			{`a"},{"file_id":"spectrum/b`, `b"},{"file_id":"spectrum/a`, "order"},
			{`"privacy_info":{"type":1},`, ``, "visibility code 0"},
			{fmt.Sprint(due.UnixMilli()), `0`, "time now"},
			{`{"poi_id":"P"}`, `{}`, "place"},
			{`\"C\"`, `\"\"`, "collection"},
			{`\"origin\":2`, `\"origin\":0`, "declaration"},
			{`[{"user_id":"u"}]`, `[]`, "mentions"},
		} {
			found := messages.Join("; ", r.requestDifferences([]byte(strings.Replace(request, test.old, test.new, 1)))...).String()
			if !strings.Contains(found, test.want) {
				t.Errorf("%s: with %s in place of %s, the differences are %q, want %q", shape, test.new, test.old, found, test.want)
			}
		}
	}
}

func TestEditCountsAsSavedOnlyIfNoteHasNewContent(t *testing.T) {
	note := func(content string) xhs.NoteSnapshot {
		return xhs.NoteSnapshot{NoteState: xhs.NoteState{Content: content}}
	}
	spaced := xhs.Revision{Before: note("一\n二"), After: note("一\n\n二")}
	if IsSaved(spaced.Before, spaced) || IsSaved(note("三"), spaced) || !IsSaved(spaced.After, spaced) {
		t.Error("IsSaved is wrong about an edit that only adds a blank line")
	}
}

func TestPlaceMustMatchExactly(t *testing.T) {
	newPlace := func(id, name, address string) wire.FoundPlace {
		return wire.FoundPlace{Place: xhs.Place{ID: id, Name: name, Address: address}}
	}
	found := []wire.FoundPlace{
		newPlace("1", "人民公园地铁站", "成都市少城路"), newPlace("2", "人民公园", "成都市少城路12号附1"), newPlace("3", "人民公园", "成都市少城路12号"),
		newPlace("4", "人民公园", "上海市南京西路"), newPlace("5", "Tea (西湖店)", "杭州市"),
	}
	for location, want := range map[string]string{
		"人民公园, 上海": "4", "人民公园, 成都市少城路12号": "3", "人民公园, 成都 附1": "2", "tea（西湖店）": "5",
		"人民公园": "matches 3 places", "人民公园, 北京": `"人民公园, 上海市南京西路"`, "人民": "no place that is exactly",
	} {
		place, err := findOnlyPlace(found, location)
		if place.ID != want && (err == nil || len(want) == 1 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s resolved to %q, %v; want %s", location, place.ID, err, want)
		}
	}
	if row := indexOfPlaceRow([]browser.Element{{Text: "人民公园 成都市少城路12号附1"}, {Text: "人民公园 成都市少城路12号"}}, found[2]); row != 1 {
		t.Errorf("the row is %d", row)
	}
}
