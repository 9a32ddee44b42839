package post

import (
	"fmt"
	"strings"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

func TestChangeKeepsOtherFields(t *testing.T) {
	before := xhs.NoteSnapshot{
		NoteState: xhs.NoteState{Title: "题", Content: "文", Topics: []string{"甲"}, Images: 2},
		Files:     []xhs.StoredImage{{ID: "a"}, {ID: "b"}},
	}
	for _, test := range []struct {
		raw         RawEdit
		addedImages int
		want        string
	}{
		{RawEdit{Title: "新"}, 0, "新 文 [甲] 2"},
		{RawEdit{Content: "新"}, 0, "题 新 [甲] 2"},
		{RawEdit{Content: "喝 #甲[话题]# 去\n#乙 #甲"}, 0, "题 喝 #甲 去 [甲 乙] 2"},
		{RawEdit{Tags: "乙"}, 0, "题 文 [乙] 2"},
		{RawEdit{ClearTags: true}, 0, "题 文 [] 2"},
		{RawEdit{Content: "新\n#甲[话题]# ", ClearTags: true}, 0, "题 新 [] 2"},
		{RawEdit{Content: "新\n#甲[话题]# ", Tags: "乙"}, 0, "题 新 [乙] 2"},
		{RawEdit{Content: "新 #丙", Tags: "乙"}, 0, "题 新 [丙 乙] 2"},
		{RawEdit{RemoveImages: []string{"2", "1", "2"}}, 1, "题 文 [甲] 1"},
		{RawEdit{RemoveImages: []string{"1", "2"}}, 0, "would leave no image"},
		{RawEdit{RemoveImages: []string{"3"}}, 0, "last image is number 2"},
		{RawEdit{RemoveImages: []string{"0"}}, 0, "count from 1"},
		{RawEdit{}, 17, "the note 19 images"},
		{RawEdit{Tags: "乙", ClearTags: true}, 0, "cannot be used with tags"},
		{RawEdit{Content: strings.Repeat("字", 999)}, 0, "length 1002, but the limit is 1000"},
	} {
		change, problems, _ := CheckEdit(test.raw)
		after, applyProblems := change.Apply(before, test.addedImages)
		got := fmt.Sprintln(after.Title, after.Content, after.Topics, after.Images)
		problems = append(problems, applyProblems...)
		if len(problems) > 0 {
			got = xhs.Invalid(problems...).Error()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%.80v gave %.200s, want %s", fmt.Sprint(test.raw), got, test.want)
		}
	}
}

func TestImagePositionsReferToImagesAtRequestTime(t *testing.T) {
	images := func(ids string) (all []xhs.StoredImage) {
		for _, id := range ids {
			all = append(all, xhs.StoredImage{ID: string(id)})
		}
		return all
	}
	for current, want := range map[string]string{"abc": "[2 3]", "bc": "[1 2]", "xcb": "[2 3]", "ac": "[2]", "a": "[]"} {
		change, problems := (Edit{Remove: []int{2, 3}}).Rebased(images("abc"), images(current))
		if fmt.Sprint(change.Remove) != want || problems != nil {
			t.Errorf("with the images %s, the change removes %v (%v), want %s", current, change.Remove, problems, want)
		}
	}
	if _, problems := (Edit{Remove: []int{2}}).Rebased(images("a"), images("ab")); len(problems) != 1 {
		t.Error("the change can remove an image that was added after it was requested")
	}
}
