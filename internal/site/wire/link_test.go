package wire

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
)

// The links and payloads in this file are made up.

var (
	anyID              = rapid.StringMatching(`[0-9a-f]{24}`)
	anyToken           = rapid.StringMatching(`[A-Za-z0-9_-]{45}=`)
	anySurroundingText = rapid.SampledFrom([]string{
		"%s", " %s\r\n", "25 【标题 - 作者 | 小红书 - 你的生活兴趣社区】 😆 AbC123 😆 %s", "快来看吧！%s，复制本条信息，打开【小红书】App", "（%s）",
		"标题… %s 跳转【小红书】看看笔记详情~", "see [this](%s), or not", "Look at %s.", "<%s>", `"%s"`,
	})
)

func TestEveryFormOfLinkGivesItsIDAndToken(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ref, owner := xhs.Ref{ID: anyID.Draw(t, "id"), Token: anyToken.Draw(t, "token"), Source: "app_share"}, anyID.Draw(t, "owner")
		forms := []struct {
			path string
			want Link
		}{
			{"/explore/", Link{Note: ref}}, {"/discovery/item/", Link{Note: ref}}, {"/search_result/", Link{Note: ref}},
			{"/user/profile/" + owner + "/", Link{Note: ref, User: xhs.Ref{ID: owner}}}, {"/user/profile/", Link{User: ref}},
		}
		form := rapid.SampledFrom(forms).Draw(t, "form")
		site := rapid.SampledFrom([]string{"https://www.xiaohongshu.com", "http://xiaohongshu.com", "HTTPS://WWW.rednote.com"}).
			Draw(t, "site")
		query := rapid.Permutation([]string{
			"xsec_token=" + rapid.SampledFrom([]string{ref.Token, url.QueryEscape(ref.Token)}).
				Draw(t, "spelling"),
			"xsec_source=app_share",
			"shareRedId=ODk=",
			"share_id=1f",
		}).Draw(t, "query")
		inner := form.path + ref.ID + "?" + strings.Join(query, "&")
		address := rapid.SampledFrom([]string{
			site + inner,
			"www.xiaohongshu.com" + inner,
			"链接:www.xiaohongshu.com" + inner,
			strings.ReplaceAll(site+inner, "&", "&amp;"),
			site + "/login?redirectPath=" + url.QueryEscape(site+inner),
			site + "/website-login/captcha?verifyType=124&redirectPath=" + url.QueryEscape(inner),
		}).Draw(t, "address")
		text := fmt.Sprintf(anySurroundingText.Draw(t, "frame"), address)
		if links := FindLinks(text + " " + text); len(links) != 1 || links[0] != form.want {
			t.Fatalf("%s gave %+v", text, links)
		}
	})
}

func TestShortLinksAreFoundInSurroundingText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		short := rapid.StringMatching(`https?://xhslink\.(com|cn)/([aom]/)?[A-Za-z0-9]{4,12}`).Draw(t, "short")
		links := FindLinks(fmt.Sprintf(anySurroundingText.Draw(t, "frame"), short))
		if len(links) != 1 || links[0] != (Link{Short: strings.Replace(short, "http:", "https:", 1)}) {
			t.Fatalf("%s gave %+v", short, links)
		}
	})
}

func TestOtherHostsAreNotLinks(t *testing.T) {
	const note = "/explore/0123456789abcdef01234567"
	for _, text := range []string{
		"https://xiaohongshu.com.other.invalid" + note, "https://notxiaohongshu.com" + note,
		"https://www.xiaohongshu.com@other.invalid" + note,
		"https://other.invalid/?to=https://www.xiaohongshu.com" + note,
		"https://www.xiaohongshu.com/login?redirectPath=//other.invalid" + note,
		"http://xhslink.com.other.invalid/a/b", "http://xhslink.com:8080/a/b", "http://xhslink.com/",
		"https://www.xiaohongshu.com" + note + "8",
		"https://www.xiaohongshu.com/board/0123456789abcdef01234567",
	} {
		expectEqual(t, FindLinks(text), nil)
	}
}

func TestCountsKeepTheSitesFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 1<<30).Draw(t, "figure")
		suffix := rapid.SampledFrom([]string{"", ".2万", "万", "+", "千+", "万+", "K+", "亿"}).Draw(t, "suffix")
		text := strconv.Itoa(n) + suffix
		card, _ := readCard(
			fmt.Appendf(nil, `{"id":"n","noteCard":{"interactInfo":{"likedCount":%q,"collectedCount":%d,"commentCount":""}}}`, text, n),
		)
		shown, _ := json.Marshal(card.NoteCard.InteractInfo)
		figure, exact := card.NoteCard.InteractInfo.LikedCount.Exact()
		want := fmt.Sprintf(`{"likedCount":%q,"collectedCount":"%d"}`, text, n)
		if string(shown) != want || exact != (suffix == "") || exact && figure != n {
			t.Fatalf("%s is shown as %s, and as the figure %d (%v)", text, shown, figure, exact)
		}
	})
}

func TestNineteenDigitIDsStayExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := strconv.FormatInt(rapid.Int64Min(1e18).Draw(t, "id"), 10)
		data, _ := UnwrapResponse(200, fmt.Appendf(nil, `{"success":true,"data":{"message_list":[{"id":%s},{"id":%[1]q}]}}`, id))
		if batch, err := ReadNotifications(data); err != nil || batch.Items[0].ID != id || batch.Items[1].ID != id {
			t.Fatalf("%s gave %+v, %v", id, batch, err)
		}
	})
}

func TestSubtitleTextDropsNumbersAndTimestamps(t *testing.T) {
	expectEqual(
		t,
		SubtitleText(
			[]byte("\ufeff1\r\n00:00:00,000 --> 00:00:01,500\r\n一\r\n2026\r\n\r\n2\r\n00:00:01,500 --> 00:00:03,000\r\na --> b\r\n"),
		),
		"一\n2026\na --> b",
	)
}

func TestPastedLinkKeepsItsToken(t *testing.T) {
	const id, token = "6b3000a000000000d4ea4c82", "AB_c-d="
	const link = "https://www.xiaohongshu.com/explore/" + id + "?xsec_token=" + token
	for _, text := range []string{
		"https://www.xiaohongshu.com/explore?xsec_token=AB_c-d%3D&target_note_id=" + id,
		"https://creator.xiaohongshu.com/publish/update?noteType=normal&xsec_token=AB_c-d%3D&id=" + id,
		strings.ReplaceAll(link, "_", `\_`),
		"[" + link[:len(link)-4] + "…](" + link + ")",
		strings.NewReplacer("/", `\/`, "?", `?a=b\u0026`).Replace(link),
	} {
		if got := FindLinks(text); len(got) != 1 || got[0].Note.ID != id || got[0].Note.Token != token {
			t.Errorf("%s gave %+v", text, got)
		}
	}
}

func TestCardsWithOtherScenesOrNoIDs(t *testing.T) {
	batch, err := ReadFeedCards([]byte(`{"notes":[{"noteId":"","type":"video"},{"noteId":"a","cover":{"url":"","infoList":[
		{"imageScene":"FD_PRV_WEBP","url":"small"},{"imageScene":"FD_WM_WEBP","url":"large"}]}}]}`))
	if err != nil || batch.Withheld != 1 || batch.Items[0].NoteCard.Cover.URLDefault != "large" {
		t.Errorf("got %+v, %v", batch, err)
	}
}
