package wire

import (
	"fmt"
	"testing"
)

func TestDetectsAppOnlyFeatures(t *testing.T) {
	for _, test := range []struct{ image, note, want string }{
		{`"live_photo":false,"stickers":{"version":2,"floating":[]}`, `"music_info":{"volume":50},"hash_tag":[{"type":"topic"}]`, "[]"},
		{`"stickers":"{\"version\":2,\"floating\":[]}"`, `"music":null,"desc":"{\"livePhoto\":true}"`, "[]"},
		{`"live_photo":true`, `"desc":""`, "[live_photo]"},
		{`"livePhotoFileId":"clip"`, `"desc":""`, "[live_photo]"},
		{`"stickers":{"version":2,"floating":[{"type":"text"}]}`, `"desc":""`, "[stickers]"},
		{`"extra_info_json":"{\"stickers\":[{\"id\":1}]}"`, `"desc":""`, "[stickers]"},
		{`"url":""`, `"music_info":{"music_id":"7"}`, "[music]"},
		{`"url":""`, `"hash_tag":[{"type":"topic"},{"type":"interact_vote"},{"type":"map_traver"}]`, "[poll route]"},
	} {
		detail := fmt.Sprintf(`{"title":"题","images_list":[{"fileid":"a",%s}],%s}`, test.image, test.note)
		note, err := ReadLoadedNote([]byte(detail), nil)
		if got := fmt.Sprint(note.AppOnly); got != test.want || err != nil {
			t.Errorf("%s has %s (%v), want %s", detail, got, err, test.want)
		}
	}
}
