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

// words are what a post file, Markdown, YAML or the cleaner of typed input could take for something else.
var words = []string{
	"咖啡", "a", "1.", " ", "\u3000", "**", "*", "_", "# ", "#甲", "＃乙", "- ", "> ", "%%", "<!--", "-->", "<b>", "`", "```", "~~", "==",
	"$", "[", "](", ")", "![[", "]]", "&amp;", `\`, `\n`,
	`"`, "'", "：", "标题", "正文", "配图建议", "---", "title: x", "visibility: private", "[笑哭R]", "👩‍👩‍👧", "|", "^",
	"???", "true", "\ufffd", "\u2028", "\ufeff",
}

// drawText returns a note's text as the site stores it, and the post that it stands for.
func drawText(rt *rapid.T) (stored string, want post.Post) {
	phrase := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 0, 4), func(parts []string) string { return strings.Join(parts, "") })
	topics := rapid.Permutation([]string{"手冲", "v60", "V60", "C++", "加油，打工人", "1", "☕"}).Draw(rt, "topics")
	lines := rapid.IntRange(0, 4).Draw(rt, "lines")
	for i := range lines {
		if i > 0 {
			stored, want.Body = stored+"\n", want.Body+"\n"
		}
		if rapid.IntRange(0, 3).Draw(rt, "inline") == 0 {
			before, name := phrase.Draw(rt, "before"), topics[len(want.Topics)]
			want.Topics, want.InlineTopics = append(want.Topics, name), append(want.InlineTopics, len(want.Body+before))
			stored, want.Body = stored+before+"#"+name+"[话题]#。", want.Body+before+"#"+name+"。"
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

func TestAPostFilePublishesAsTheSameNoteOrTheBackupSaysWhyNot(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	r := newRig(t)
	rapid.Check(t, func(rt *rapid.T) {
		stored, want := drawText(rt)
		want.Type, want.Original = post.Image, rapid.Bool().Draw(rt, "original")
		want.Visibility = rapid.SampledFrom([]post.Visibility{post.Public, post.Private, post.Friends}).Draw(rt, "visibility")
		want.Declaration = rapid.SampledFrom([]post.Declaration{"", post.AI, post.Fiction, post.Ad}).Draw(rt, "declaration")
		if rapid.Bool().Draw(rt, "scheduled") {
			want.ScheduledAt = time.Now().Add(7 * 24 * time.Hour).Truncate(time.Minute).In(xhs.Beijing)
		}
		r.notes, r.dir = nil, t.TempDir()
		n := r.add(want.Title, stored)
		n.Visibility, n.ScheduledAt = string(want.Visibility), want.ScheduledAt
		n.labels.Declaration, n.labels.Original = want.Declaration, want.Original

		reported := len(r.backUp().Inexact) > 0
		got, err := r.republished(n)
		blank := func(text string) bool { return strings.Trim(text, " \n\u3000\u2028\ufeff") == "" }
		unfit := blank(want.Title) || post.TitleLength(want.Title) > post.TitleLimit || blank(want.Body) && want.Topics == nil
		if reported != unfit || (err != nil) != unfit {
			rt.Fatalf("unfit: %v, reported: %v, refused: %v\n%s", unfit, reported, err, r.files(n, "post.md"))
		}
		if diff := cmp.Diff(want, got); diff != "" && !unfit {
			rt.Fatalf("(-want +got):\n%s\n%s", diff, r.files(n, "post.md"))
		}
	})
}

func TestANoteThatCannotBePublishedIsNamedAtEveryRun(t *testing.T) {
	r := newRig(t)
	untitled, empty, reposted := r.add("", "短的第一行\n第二行"), r.add("题", ""), r.add("题", "文")
	reposted.labels.HasOtherDeclaration = true
	onlyTopics := r.add("题", "#茶[话题]# #咖啡[话题]#")
	for range 2 {
		got := map[string]string{}
		for _, inexact := range r.backUp().Inexact {
			got[inexact.ID] = messages.Join(" ", inexact.Problems...).String()
		}
		if len(got) != 3 || !strings.Contains(got[untitled.ID], "title is blank") || !strings.Contains(got[empty.ID], "content is blank") ||
			!strings.Contains(got[reposted.ID], "declaration") {
			t.Errorf("it names %q", got)
		}
	}
	if p, err := r.republished(untitled); err == nil {
		t.Errorf("the note with no title is published as %+v", p)
	}
	if p := must(r.republished(onlyTopics)); p.Body != "" || !slices.Equal(p.Topics, []string{"茶", "咖啡"}) {
		t.Errorf("the note of only topics is %+v", p)
	}
}

func TestAPostFileNeverReachesMorePeopleThanItsNote(t *testing.T) {
	r := newRig(t)
	hidden, forSome, undated, due := r.add("题", "文"), r.add("题", "文"), r.add("题", "文"), r.add("题", "文")
	forSome.Visibility, undated.Review, due.ScheduledAt = "unknown", xhs.Scheduled, time.Now().Add(-time.Hour)
	r.backUp()
	hidden.Visibility, hidden.closed = "private", true
	r.backUp()
	for n, want := range map[*note]post.Visibility{hidden: post.Private, forSome: post.Private, undated: post.Private, due: post.Public} {
		if p := must(r.republished(n)); p.Visibility != want || !p.ScheduledAt.IsZero() || p.Body != "文" {
			t.Errorf("note %s is %+v", n.ID, p)
		}
	}
}

func TestMentionsAreKeptOrTheNoteIsInexact(t *testing.T) {
	const first, second = "600000010000000000000001", "600000010000000000000002"
	r := newRig(t)
	whole, renamed, withoutID := r.add("题", "和 @甲 @乙 喝茶"), r.add("题", "和 @甲 @旧名 喝茶"), r.add("题", "和 @甲 喝茶")
	whole.mentions = []xhs.User{{UserID: second, Nickname: "乙"}, {UserID: first, Nickname: "甲"}, {UserID: first, Nickname: "甲"}}
	renamed.mentions, withoutID.mentions = whole.mentions, []xhs.User{{Nickname: "甲"}}
	inexact := r.backUp().Inexact
	for n, want := range map[*note][]string{whole: {first, second}, renamed: {first}, withoutID: nil} {
		isInexact := slices.ContainsFunc(inexact, func(other protocol.InexactNote) bool { return other.ID == n.ID })
		p := must(r.republished(n))
		if !slices.Equal(post.MentionedIDs(p.Mentions), want) || p.Body != n.text || isInexact == (n == whole) {
			t.Errorf("%q is published as %+v; inexact: %t", n.text, p, isInexact)
		}
	}
}

func TestALongArticleIsInexact(t *testing.T) {
	r := newRig(t)
	article, photos := r.add("题", "文"), r.add("题", "文")
	for n, kind := range map[*note]post.Type{article: post.Article, photos: post.Image} {
		request := must(xhs.JSON(map[string]post.Post{"note": {Type: kind}}))
		job := xhs.Job{ID: n.ID, CallID: n.ID, Action: "post", Status: xhs.StatusDone, Subject: n.ID, Request: request}
		must(0, r.db.SaveJob(t.Context(), job))
	}
	got := r.backUp().Inexact
	if len(got) != 1 || got[0].ID != article.ID || !strings.Contains(got[0].Problems[0].String(), "long article") {
		t.Errorf("it names %v", got)
	}
}

func TestANoteWithTheImageSizeOfALongArticleIsInexact(t *testing.T) {
	r := newRig(t)
	article, photos := r.add("题", "文"), r.add("题", "文")
	article.imageSize, photos.imageSize = image.Pt(1440, 2400), image.Pt(1440, 1920)
	got := r.backUp().Inexact
	if len(got) != 1 || got[0].ID != article.ID || !strings.Contains(got[0].Problems[0].String(), "may be a long article") {
		t.Errorf("it names %v", got)
	}
}

func TestANoteWithALivePhotoIsInexact(t *testing.T) {
	r := newRig(t)
	r.add("题", "文").clipURL = "https://video.test/clip"
	if got := r.backUp().Inexact; len(got) != 1 || !strings.Contains(got[0].Problems[0].String(), "live photos") {
		t.Errorf("it names %v", got)
	}
}
