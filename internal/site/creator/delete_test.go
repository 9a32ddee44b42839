package creator

import (
	"testing"

	"xhs-mcp/internal/site"
)

func TestDeleteDialogMustQuoteTitle(t *testing.T) {
	d := &Driver{table: &site.SelectorTable{}}
	d.table.Manager.Untitled.Any = []string{"无笔记标题"}
	for _, test := range []struct {
		title, quoted string
		want          bool
	}{
		{"周末", "周末", true},
		{"周末", "周末...", true},
		{"周末去哪儿", "周末", false},
		{"周末", "周末去哪儿", false},
		{"等等..........", "等等........", true},
		{"一二三四五六七八九十百", "一二三四五六七八九十…", true},
		{"一二三四五六七八九😀", "一二三四五六七八九\ufffd...", true},
		{"《书》…", "《书》…", true},
		{"", "无笔记标题", true},
		{"", "周末", false},
		{"周末", "", false},
	} {
		if got := d.quotesTitle("确定要删除《"+test.quoted+"》这篇笔记吗", test.title); got != test.want {
			t.Errorf("a dialog quoting %q matches the title %q: %v, want %v", test.quoted, test.title, got, test.want)
		}
	}
}
