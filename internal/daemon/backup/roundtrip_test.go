package backup_test

import (
	"flag"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// trickyWords have a special meaning in a post file, in Markdown or YAML, or to the code that cleans typed input.
var trickyWords = []string{
	"咖啡", "a", "1.", " ", "\u3000", "**", "*", "_", "# ", "#甲", "＃乙", "- ", "> ", "%%", "<!--", "-->", "<b>", "`", "```", "~~", "==",
	"$", "[", "](", ")", "![[", "]]", "&amp;", `\`, `\n`,
	`"`, "'", "：", "标题", "正文", "配图建议", "---", "title: x", "visibility: private", "[笑哭R]", "👩‍👩‍👧", "|", "^",
	"???", "true", "\ufffd", "\u2028", "\ufeff",
}

// drawText generates a note's text as the site stores it, and the post that would produce that text.
func drawText(rt *rapid.T) (stored string, want post.Post) {
	phrase := rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom(trickyWords), 0, 4),
		func(parts []string) string { return strings.Join(parts, "") },
	)
	topics := rapid.Permutation([]string{"手冲", "v60", "V60", "C++", "加油，打工人", "1", "☕"}).Draw(rt, "topics")
	lines := rapid.IntRange(0, 4).Draw(rt, "lines")
	for i := range lines {
		if i > 0 {
			stored, want.Body = stored+"\n", want.Body+"\n"
		}
		if rapid.IntRange(0, 3).Draw(rt, "inline") == 0 {
			beforeRead, name := phrase.Draw(rt, "before"), topics[len(want.Topics)]
			want.Topics, want.InlineTopics = append(want.Topics, name), append(want.InlineTopics, len(want.Body+beforeRead))
			stored, want.Body = stored+beforeRead+"#"+name+"[话题]#。", want.Body+beforeRead+"#"+name+"。"
		}
		line := strings.TrimRight(phrase.Draw(rt, "line"), " ")
		if line == "" && (i == 0 || i == lines-1) {
			line = "字"
		}
		stored, want.Body = stored+line, want.Body+line
		if strings.HasSuffix(stored, "\n") {
			stored += "\t"
		}
	}
	for range rapid.IntRange(0, 3).Draw(rt, "closing") {
		name := topics[len(want.Topics)]
		stored, want.Topics = stored+" #"+name+"[话题]#", append(want.Topics, name)
	}
	want.Title = phrase.Draw(rt, "title")
	return stored, want
}

func TestPostFileRoundTripsOrIsReportedInexact(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	f := newFixture(t)
	rapid.Check(t, func(rt *rapid.T) {
		stored, want := drawText(rt)
		want.Type, want.Original = post.Image, rapid.Bool().Draw(rt, "original")
		want.Visibility = rapid.SampledFrom([]post.Visibility{post.Public, post.Private, post.Friends}).Draw(rt, "visibility")
		want.Declaration = rapid.SampledFrom([]post.Declaration{"", post.AI, post.Fiction, post.Ad}).Draw(rt, "declaration")
		if rapid.Bool().Draw(rt, "scheduled") {
			want.ScheduledAt = time.Now().Add(7 * 24 * time.Hour).Truncate(time.Minute).In(xhs.Beijing)
		}
		f.notes, f.dir = nil, t.TempDir()
		n := f.add(want.Title, stored)
		n.Visibility, n.ScheduledAt = string(want.Visibility), want.ScheduledAt
		n.labels.Declaration, n.labels.Original = want.Declaration, want.Original

		reported := len(f.backUp().Inexact) > 0
		got, err := f.parsePostFile(n)
		blank := func(text string) bool { return strings.Trim(text, " \n\u3000\u2028\ufeff") == "" }
		unpublishable := blank(want.Title) || post.TitleLength(want.Title) > post.TitleLimit || blank(want.Body) && want.Topics == nil
		if reported != unpublishable || (err != nil) != unpublishable {
			rt.Fatalf("unfit: %v, reported: %v, refused: %v\n%s", unpublishable, reported, err, f.files(n, "post.md"))
		}
		if diff := cmp.Diff(want, got); diff != "" && !unpublishable {
			rt.Fatalf("(-want +got):\n%s\n%s", diff, f.files(n, "post.md"))
		}
	})
}

func TestUnpublishableNoteIsReportedOnEveryRun(t *testing.T) {
	f := newFixture(t)
	untitled, empty, reposted := f.add("", "短的第一行\n第二行"), f.add("题", ""), f.add("题", "文")
	reposted.labels.HasOtherDeclaration = true
	onlyTopics := f.add("题", "#茶[话题]# #咖啡[话题]#")
	for range 2 {
		got := map[string]string{}
		for _, inexact := range f.backUp().Inexact {
			got[inexact.ID] = messages.Join(" ", inexact.Problems...).String()
		}
		if len(got) != 3 || !strings.Contains(got[untitled.ID], "title is blank") || !strings.Contains(got[empty.ID], "content is blank") ||
			!strings.Contains(got[reposted.ID], "declaration") {
			t.Errorf("the inexact notes are %q", got)
		}
	}
	if p, err := f.parsePostFile(untitled); err == nil {
		t.Errorf("the note with no title is published as %+v", p)
	}
	if p := must(f.parsePostFile(onlyTopics)); p.Body != "" || !slices.Equal(p.Topics, []string{"茶", "咖啡"}) {
		t.Errorf("the note that has only topics is %+v", p)
	}
}

func TestPostFileIsNeverMoreVisibleThanItsNote(t *testing.T) {
	f := newFixture(t)
	hidden, customAudience, undated, overdue := f.add("题", "文"), f.add("题", "文"), f.add("题", "文"), f.add("题", "文")
	customAudience.Visibility, undated.Review, overdue.ScheduledAt = "unknown", xhs.Scheduled, time.Now().Add(-time.Hour)
	f.backUp()
	hidden.Visibility, hidden.unopenable = "private", true
	f.backUp()
	for n, want := range map[*fakeNote]post.Visibility{
		hidden: post.Private, customAudience: post.Private, undated: post.Private, overdue: post.Public,
	} {
		if p := must(f.parsePostFile(n)); p.Visibility != want || !p.ScheduledAt.IsZero() || p.Body != "文" {
			t.Errorf("note %s is %+v", n.ID, p)
		}
	}
}

func TestMentionsAreKeptOrTheNoteIsInexact(t *testing.T) {
	const first, second = "600000010000000000000001", "600000010000000000000002"
	f := newFixture(t)
	exact, renamed, withoutID := f.add("题", "和 @甲 @乙 喝茶"), f.add("题", "和 @甲 @旧名 喝茶"), f.add("题", "和 @甲 喝茶")
	exact.mentions = []xhs.User{{UserID: second, Nickname: "乙"}, {UserID: first, Nickname: "甲"}, {UserID: first, Nickname: "甲"}}
	renamed.mentions, withoutID.mentions = exact.mentions, []xhs.User{{Nickname: "甲"}}
	inexact := f.backUp().Inexact
	for n, want := range map[*fakeNote][]string{exact: {first, second}, renamed: {first}, withoutID: nil} {
		isInexact := slices.ContainsFunc(inexact, func(other protocol.InexactNote) bool { return other.ID == n.ID })
		p := must(f.parsePostFile(n))
		if !slices.Equal(post.MentionedIDs(p.Mentions), want) || p.Body != n.text || isInexact == (n == exact) {
			t.Errorf("%q is published as %+v; inexact: %t", n.text, p, isInexact)
		}
	}
}

func TestLongArticleIsInexact(t *testing.T) {
	f := newFixture(t)
	article, photos := f.add("题", "文"), f.add("题", "文")
	for n, kind := range map[*fakeNote]post.Type{article: post.Article, photos: post.Image} {
		request := must(xhs.EncodeJSON(map[string]post.Post{"note": {Type: kind}}))
		job := xhs.Job{ID: n.ID, CallID: n.ID, Action: "post", Status: xhs.StatusDone, Subject: n.ID, Request: request}
		if err := f.db.SaveJob(t.Context(), job); err != nil {
			t.Fatal(err)
		}
	}
	got := f.backUp().Inexact
	if len(got) != 1 || got[0].ID != article.ID || !strings.Contains(got[0].Problems[0].String(), "long article") {
		t.Errorf("the inexact notes are %v", got)
	}
}

func TestNoteWithImageSizeOfLongArticleIsInexact(t *testing.T) {
	f := newFixture(t)
	article, photos := f.add("题", "文"), f.add("题", "文")
	article.imageSize, photos.imageSize = image.Pt(1440, 2400), image.Pt(1440, 1920)
	got := f.backUp().Inexact
	if len(got) != 1 || got[0].ID != article.ID || !strings.Contains(got[0].Problems[0].String(), "may be a long article") {
		t.Errorf("the inexact notes are %v", got)
	}
}

func TestNoteWithLivePhotoIsInexact(t *testing.T) {
	f := newFixture(t)
	f.add("题", "文").clipURL = "https://video.test/clip"
	if got := f.backUp().Inexact; len(got) != 1 || !strings.Contains(got[0].Problems[0].String(), "live photos") {
		t.Errorf("the inexact notes are %v", got)
	}
}
