package phone

import (
	"bytes"
	"context"
	"crypto/rand"
	"image"
	"image/png"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/drafts"
)

type fixture struct {
	*Links
	t *testing.T
}

func (fixture) LastUser() (string, bool)                                     { return "", false }
func (fixture) CancelJobsOfDraft(context.Context, string, error)             {}
func (fixture) CheckNotPostedWithoutID(context.Context, draft.Request) error { return nil }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mustDo(err error) {
	if err != nil {
		panic(err)
	}
}

func newFixture(t *testing.T) fixture {
	home, log := t.TempDir(), slog.New(slog.DiscardHandler)
	c := must(config.Load(nil, func(name string) string { return map[string]string{"XHS_HOME": home}[name] }))
	mustDo(c.CreateAccountDir())
	db, content := must(store.Open(t.Context(), c.DatabaseFile(), log)), draft.New(c, func() bool { return false }, log)
	l := &Links{Config: c, Content: content, Log: log}
	l.Drafts = &drafts.Service{
		Config:    c,
		Store:     db,
		Content:   content,
		Jobs:      fixture{},
		Session:   fixture{},
		Limits:    drafts.DefaultLimits,
		Log:       log,
		OnDiscard: l.Revoke,
	}
	t.Cleanup(func() {
		l.Close()
		_, _ = content.Close(), db.Close()
	})
	return fixture{l, t}
}

func (f fixture) save(request drafts.Save) drafts.Draft {
	request.CallID = rand.Text()
	d, _, err := f.Drafts.Save(f.t.Context(), request)
	return must(d, err)
}

// saveDraft stores a draft with one picture of each width.
func (f fixture) saveDraft(content draft.Content, widths ...int) drafts.Draft {
	for _, width := range widths {
		var data bytes.Buffer
		mustDo(png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 40))))
		content.Media = append(content.Media, filepath.Join(f.t.TempDir(), "a.png"))
		mustDo(os.WriteFile(content.Media[len(content.Media)-1], data.Bytes(), 0o600))
	}
	return f.save(drafts.Save{Input: draft.Input{Change: draft.Change{Set: content}}})
}

func (f fixture) createLink(d drafts.Draft) string {
	return must(f.Send(f.t.Context(), draft.Input{DraftID: d.ID}, Route{ConsoleURL: new("")})).URL
}

func (f fixture) request(method, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	f.ServeHTTP(response, httptest.NewRequest(method, path, nil))
	return response
}

var plainContent = draft.Content{Title: "标题", Text: "正文"}

func TestLinkServesOnlyOneRevisionOfOneDraft(t *testing.T) {
	f := newFixture(t)
	d, other := f.saveDraft(plainContent, 30), f.saveDraft(plainContent, 31, 32)
	link, otherLink := f.createLink(d), f.createLink(other)
	f.save(drafts.Save{Input: draft.Input{DraftID: d.ID, Change: draft.Change{Set: draft.Content{Text: "改过的"}}}})
	if page := f.request(http.MethodGet, link).Body.String(); !strings.Contains(page, ">正文<") || strings.Contains(page, "改过的") {
		t.Errorf("the page is %s", page)
	}
	if width := must(png.DecodeConfig(f.request(http.MethodGet, link+"01.png").Body)).Width; width != 30 {
		t.Errorf("the picture is %d wide", width)
	}

	otherFile := other.Document.Content.Copies[other.Document.Content.Media[1]].Path
	for _, path := range []string{
		link + "02.png", link + otherFile, link + "../../drafts/" + otherFile, link + ".." + otherLink + "02.png", link + "qr.png",
		link + "01.png/", link + "%2e%2e/account.db", "/", Prefix, Prefix + rand.Text() + "/", strings.ToLower(link),
	} {
		if got := f.request(http.MethodGet, path); got.Code != http.StatusNotFound || strings.Contains(got.Body.String(), "正文<") {
			t.Errorf("%s gave %d", path, got.Code)
		}
	}
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if got := f.request(method, link).Code; got != http.StatusMethodNotAllowed {
			t.Errorf("%s gave %d", method, got)
		}
	}
	f.save(drafts.Save{Input: draft.Input{DraftID: other.ID}, Discard: new(true)})
	if got := f.request(http.MethodGet, otherLink).Code; got != http.StatusNotFound {
		t.Errorf("the link of a discarded draft gave %d", got)
	}
}

func TestLinkIsDisabledWhileDraftHasJob(t *testing.T) {
	f := newFixture(t)
	d := f.saveDraft(plainContent, 30)
	link := f.createLink(d)
	for status, want := range map[xhs.Status]int{xhs.StatusQueued: 404, xhs.StatusDone: 404, xhs.StatusCancelled: 200} {
		mustDo(f.Drafts.Store.SaveJob(t.Context(), xhs.Job{ID: "job-1", Status: status, JobIndex: xhs.JobIndex{DraftID: d.ID}}))
		if got := f.request(http.MethodGet, link).Code; got != want {
			t.Errorf("with a job that is %s, the link gave %d", status, got)
		}
	}
}

func TestLinkExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		link := f.createLink(f.saveDraft(plainContent, 30))
		time.Sleep(xhs.PhoneLinkLifetime - time.Second)
		before := f.request(http.MethodGet, link+"01.png").Code
		time.Sleep(time.Second)
		synctest.Wait()
		after, files := f.request(http.MethodGet, link+"01.png").Code, must(os.ReadDir(f.Config.JobMediaDir()))
		if before != http.StatusOK || after != http.StatusNotFound || len(files) > 0 || f.HasLiveLinks() {
			t.Errorf("got %d and then %d, with %d folders left", before, after, len(files))
		}
	})
}

func TestListenerServesOnlyItsLinksAndClosesAfterLastOne(t *testing.T) {
	f := newFixture(t)
	first, second := f.saveDraft(plainContent, 30), f.saveDraft(plainContent, 31)
	route := Route{ListenAddr: netip.MustParseAddr("127.0.0.1")}
	must(f.Send(t.Context(), draft.Input{DraftID: first.ID}, route))
	link := must(url.Parse(must(f.Send(t.Context(), draft.Input{DraftID: second.ID}, route)).URL))
	status := func(path string) int {
		response, err := http.Get("http://" + link.Host + path)
		mustDo(err)
		defer response.Body.Close()
		must(io.Copy(io.Discard, response.Body))
		return response.StatusCode
	}
	f.Revoke(first.ID)
	ownStatus, consoleStatus := status(strings.TrimSuffix(link.Path, "/")), status(f.createLink(first))
	if ownStatus != http.StatusOK || consoleStatus != http.StatusNotFound {
		t.Errorf("the listener's own link gave %d, and a console link gave %d", ownStatus, consoleStatus)
	}
	f.Revoke(second.ID)
	if connection, err := net.Dial("tcp", link.Host); err == nil {
		connection.Close()
		t.Error("the port is still open")
	}
}

func TestChinesePageHasNoEnglishAndEscapesMarkup(t *testing.T) {
	f := newFixture(t)
	const markup = `</title><b>粗</b>`
	d := f.saveDraft(draft.Content{
		Title:        markup,
		Text:         markup,
		Tags:         "话题",
		FirstComment: markup,
		Options:      post.RawOptions{"visibility": {"private"}, "original": {"true"}},
	}, 30)
	for _, path := range []string{f.createLink(d), "/"} {
		page := f.request(http.MethodGet, path).Body.String()
		if strings.Contains(page, "<b>") {
			t.Errorf("markup got into the page: %s", page)
		}
		productText := regexp.MustCompile(`(?s)<script.*?</script>|<style.*?</style>|<nav>.*?</nav>|“.*?”|&lt;.*?&gt;|<[^>]*>|App|AI`).
			ReplaceAllString(page, " ")
		if english := regexp.MustCompile(`[A-Za-z]{2,}`).FindAllString(productText, -1); english != nil {
			t.Errorf("the page has %q", english)
		}
	}
}

func TestInvalidDraftGetsNoLink(t *testing.T) {
	f := newFixture(t)
	d := f.saveDraft(draft.Content{Title: strings.Repeat("长", 21), Text: "正文"}, 30)
	_, err := f.Send(t.Context(), draft.Input{DraftID: d.ID}, Route{ConsoleURL: new("")})
	if !xhs.IsKind(err, xhs.InvalidInput) || f.HasLiveLinks() {
		t.Errorf("got %v", err)
	}
}

func TestArticleWithoutImagesGetsLink(t *testing.T) {
	f := newFixture(t)
	link := f.createLink(f.saveDraft(draft.Content{Type: "article", Title: "标题", Text: "正文", Markdown: "长文的全文"}))
	if page := f.request(http.MethodGet, link).Body.String(); !strings.Contains(page, "长文的全文") {
		t.Errorf("the page is %s", page)
	}
}
