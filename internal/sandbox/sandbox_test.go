package sandbox_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	_ "image/png"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"golang.org/x/image/webp"

	"xhs-mcp/internal/sandbox"
)

const api = "https://edith.xiaohongshu.com/api/sns/web"

// siteClient sends requests in the same way as the site's pages.
type siteClient struct {
	t       *testing.T
	client  http.Client
	cookies []*http.Cookie
}

func startSite(t *testing.T, opts sandbox.Options) (*sandbox.Site, *siteClient) {
	t.Helper()
	site, err := sandbox.Start(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := site.Close(); err != nil {
			t.Error(err)
		}
	})
	return site, &siteClient{t: t, client: http.Client{Transport: site.Transport()}}
}

// tryFetch returns the URL after any redirects, and the response body. It uses POST if body is not empty.
func (c *siteClient) tryFetch(url, body string) (finalURL, text string, err error) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(c.t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		return "", "", err
	}
	req.Header.Set("X-S", "test")
	for _, cookie := range c.cookies {
		req.AddCookie(cookie)
	}
	resp, err := c.client.Do(req)
	if err != nil {
		return "", "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return resp.Request.URL.String(), string(data), err
}

func (c *siteClient) fetch(url, body string) (finalURL, text string) {
	c.t.Helper()
	finalURL, text, err := c.tryFetch(url, body)
	if err != nil {
		c.t.Fatal(err)
	}
	return finalURL, text
}

func TestNoteOpensOnlyWithItsOwnToken(t *testing.T) {
	site, c := startSite(t, sandbox.Options{})
	note, other := site.Samples().Image, site.Samples().Video
	if _, text := c.fetch(note.URL(), ""); !strings.Contains(text, `"noteId":"`+note.ID) {
		t.Error("the note's own link does not show the note")
	}
	for token, want := range map[string]string{other.Token: "300031", "": "300031", note.Token[:30]: "300017"} {
		note.Token = token
		if finalURL, _ := c.fetch(note.URL(), ""); !strings.Contains(finalURL, "error_code="+want) {
			t.Errorf("token %q ended at %s, want error %s", token, finalURL, want)
		}
	}
}

func TestPicturesAreRealWebP(t *testing.T) {
	site, c := startSite(t, sandbox.Options{})
	note := site.Samples().Image
	_, text := c.fetch(note.URL(), "")
	url := regexp.MustCompile(`"urlDefault":"(.*?)"`).FindStringSubmatch(text)[1]
	_, file := c.fetch(strings.ReplaceAll(url, `\u002F`, "/"), "")
	if file != string(sandbox.Picture(note.Images[0])) {
		t.Error("the first picture differs from sandbox.Picture for its file id")
	}
	if _, err := webp.Decode(strings.NewReader(file)); err != nil {
		t.Error(err)
	}
}

func TestLoginQRDecodes(t *testing.T) {
	site, c := startSite(t, sandbox.Options{})
	_, text := c.fetch(api+"/v1/login/qrcode/create", `{"qr_type":1}`)
	data, err := base64.StdEncoding.DecodeString(regexp.MustCompile(`base64,(.*?)"`).FindStringSubmatch(text)[1])
	if err != nil {
		t.Fatal(err)
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	bitmap, err := gozxing.NewBinaryBitmapFromImage(img)
	if err != nil {
		t.Fatal(err)
	}
	got, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	if err != nil || got.GetText() != site.QRText() {
		t.Errorf("decoded %v, %v; want %s", got, err, site.QRText())
	}
}

func TestSecondLoginDisplacesFirst(t *testing.T) {
	site, c := startSite(t, sandbox.Options{})
	c.cookies = site.NewSession(site.Account())
	site.NewSession(site.Account())
	if _, text := c.fetch("https://www.xiaohongshu.com/explore", ""); !strings.Contains(text, "电脑设备登录超限") {
		t.Error("the first login was not told that it had been displaced")
	}
}

func TestWriteFaults(t *testing.T) {
	for _, tc := range []struct {
		fault           sandbox.WriteFault
		replied, posted bool
	}{
		{"", true, true},
		{sandbox.WriteRefused, true, false},
		{sandbox.WriteDropResponse, false, true},
		{sandbox.WriteDropRequest, false, false},
	} {
		site, c := startSite(t, sandbox.Options{})
		c.cookies = site.NewSession(site.Account())
		site.SetFaults(sandbox.Faults{Write: tc.fault})
		id := site.Samples().Image.ID
		_, _, err := c.tryFetch(api+"/v1/comment/post", `{"note_id":"`+id+`","content":"你好"}`)
		if posted := len(site.PostedComments(id)) == 1; (err == nil) != tc.replied || posted != tc.posted {
			t.Errorf("%+v: error %v, posted %v", tc, err, posted)
		}
	}
}

func TestStateSurvivesRestart(t *testing.T) {
	opts := sandbox.Options{Dir: t.TempDir()}
	first, c := startSite(t, opts)
	c.cookies = first.NewSession(first.Account())
	_, text := c.fetch("https://so.xiaohongshu.com/api/sns/web/v2/search/notes", `{"keyword":"咖啡","page":1}`)
	var found struct {
		Data struct{ Items []struct{ ID string } }
	}
	if err := json.Unmarshal([]byte(text), &found); err != nil {
		t.Fatal(err)
	}
	id := found.Data.Items[0].ID
	c.fetch(api+"/v1/note/like", `{"note_oid":"`+id+`"}`)
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}

	second, _ := startSite(t, opts)
	_, known := second.Note(id)
	if liked, loggedIn := slices.Contains(second.Liked(), id), second.LoggedIn(second.Account()); !known || !liked || !loggedIn {
		t.Errorf("after a restart: search result known %v, liked %v, logged in %v", known, liked, loggedIn)
	}
}

func TestFollowInAppSurvivesRestart(t *testing.T) {
	const userID = "600000010000000000000001"
	opts := sandbox.Options{Dir: t.TempDir()}
	first, _ := startSite(t, opts)
	first.Follow(userID)
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if second, _ := startSite(t, opts); !slices.Contains(second.Following(), userID) {
		t.Errorf("after a restart, the account follows %v", second.Following())
	}
}
