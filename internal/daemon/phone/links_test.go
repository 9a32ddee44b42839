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

type rig struct {
	*Links
	t *testing.T
}

func (rig) LastUser() (string, bool)                         { return "", false }
func (rig) CancelJobsOfDraft(context.Context, string, error) {}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T) rig {
	home, log := t.TempDir(), slog.New(slog.DiscardHandler)
	c := must(config.Load(nil, func(name string) string { return map[string]string{"XHS_HOME": home}[name] }))
	must(0, c.CreateAccountDir())
	db, content := must(store.Open(t.Context(), c.DatabaseFile(), log)), draft.New(c, func() bool { return false }, log)
	l := &Links{Config: c, Content: content, Log: log}
	l.Drafts = &drafts.Service{
		Config: c, Store: db, Content: content, Jobs: rig{}, Session: rig{}, Limits: drafts.DefaultLimits, Log: log, OnDiscard: l.Revoke,
	}
	t.Cleanup(func() {
		l.Close()
		_, _ = content.Close(), db.Close()
	})
	return rig{l, t}
}

func (r rig) save(request drafts.Save) drafts.Draft {
	request.CallID = rand.Text()
	d, _, err := r.Drafts.Save(r.t.Context(), request)
	return must(d, err)
}

// draftWith stores a draft with one picture of each width.
func (r rig) draftWith(content draft.Content, widths ...int) drafts.Draft {
	for _, width := range widths {
		var data bytes.Buffer
		must(0, png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 40))))
		content.Media = append(content.Media, filepath.Join(r.t.TempDir(), "a.png"))
		must(0, os.WriteFile(content.Media[len(content.Media)-1], data.Bytes(), 0o600))
	}
	return r.save(drafts.Save{Input: draft.Input{Change: draft.Change{Set: content}}})
}

func (r rig) link(d drafts.Draft) string {
	return must(r.Send(r.t.Context(), draft.Input{DraftID: d.ID}, Route{ConsoleURL: new("")})).URL
}

func (r rig) request(method, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	r.ServeHTTP(response, httptest.NewRequest(method, path, nil))
	return response
}

var plain = draft.Content{Title: "标题", Text: "正文"}

func TestALinkReachesOneRevisionOfOneDraft(t *testing.T) {
	r := newRig(t)
	d, other := r.draftWith(plain, 30), r.draftWith(plain, 31, 32)
	link, otherLink := r.link(d), r.link(other)
	r.save(drafts.Save{Input: draft.Input{DraftID: d.ID, Change: draft.Change{Set: draft.Content{Text: "改过的"}}}})
	if page := r.request(http.MethodGet, link).Body.String(); !strings.Contains(page, ">正文<") || strings.Contains(page, "改过的") {
		t.Errorf("the page is %s", page)
	}
	if width := must(png.DecodeConfig(r.request(http.MethodGet, link+"01.png").Body)).Width; width != 30 {
		t.Errorf("the picture is %d wide", width)
	}

	otherFile := other.Document.Content.Copies[other.Document.Content.Media[1]].Path
	for _, path := range []string{
		link + "02.png", link + otherFile, link + "../../drafts/" + otherFile, link + ".." + otherLink + "02.png", link + "qr.png",
		link + "01.png/", link + "%2e%2e/account.db", "/", Prefix, Prefix + rand.Text() + "/", strings.ToLower(link),
	} {
		if got := r.request(http.MethodGet, path); got.Code != http.StatusNotFound || strings.Contains(got.Body.String(), "正文<") {
			t.Errorf("%s gave %d", path, got.Code)
		}
	}
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if got := r.request(method, link).Code; got != http.StatusMethodNotAllowed {
			t.Errorf("%s gave %d", method, got)
		}
	}
	r.save(drafts.Save{Input: draft.Input{DraftID: other.ID}, Discard: new(true)})
	if got := r.request(http.MethodGet, otherLink).Code; got != http.StatusNotFound {
		t.Errorf("the link of a discarded draft gave %d", got)
	}
}

func TestALinkDoesNotWorkWhileAJobHasItsDraft(t *testing.T) {
	r := newRig(t)
	d := r.draftWith(plain, 30)
	link := r.link(d)
	for status, want := range map[xhs.Status]int{xhs.StatusQueued: 404, xhs.StatusDone: 404, xhs.StatusCancelled: 200} {
		must(0, r.Drafts.Store.SaveJob(t.Context(), xhs.Job{ID: "job-1", Status: status, Index: xhs.Index{DraftID: d.ID}}))
		if got := r.request(http.MethodGet, link).Code; got != want {
			t.Errorf("with a job that is %s, the link gave %d", status, got)
		}
	}
}

func TestALinkExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		link := r.link(r.draftWith(plain, 30))
		time.Sleep(xhs.PhoneLinkLifetime - time.Second)
		before := r.request(http.MethodGet, link+"01.png").Code
		time.Sleep(time.Second)
		synctest.Wait()
		after, files := r.request(http.MethodGet, link+"01.png").Code, must(os.ReadDir(r.Config.JobMediaDir()))
		if before != http.StatusOK || after != http.StatusNotFound || len(files) > 0 || r.Busy() {
			t.Errorf("got %d and then %d, with %d folders left", before, after, len(files))
		}
	})
}

func TestAListenerServesOnlyItsLinksAndClosesWithTheLast(t *testing.T) {
	r := newRig(t)
	first, second := r.draftWith(plain, 30), r.draftWith(plain, 31)
	route := Route{ListenAddr: netip.MustParseAddr("127.0.0.1")}
	must(r.Send(t.Context(), draft.Input{DraftID: first.ID}, route))
	link := must(url.Parse(must(r.Send(t.Context(), draft.Input{DraftID: second.ID}, route)).URL))
	status := func(path string) int {
		response, err := http.Get("http://" + link.Host + path)
		must(0, err)
		defer response.Body.Close()
		must(io.Copy(io.Discard, response.Body))
		return response.StatusCode
	}
	r.Revoke(first.ID)
	if own, consoles := status(
		strings.TrimSuffix(link.Path, "/"),
	), status(
		r.link(first),
	); own != http.StatusOK ||
		consoles != http.StatusNotFound {
		t.Errorf("its own link gave %d, and the console's gave %d", own, consoles)
	}
	r.Revoke(second.ID)
	if connection, err := net.Dial("tcp", link.Host); err == nil {
		connection.Close()
		t.Error("the port is still open")
	}
}

func TestTheChinesePageHasNoEnglishAndMarkupStaysText(t *testing.T) {
	r := newRig(t)
	const markup = `</title><b>粗</b>`
	d := r.draftWith(draft.Content{
		Title:        markup,
		Text:         markup,
		Tags:         "话题",
		FirstComment: markup,
		Options:      post.RawOptions{"visibility": {"private"}, "original": {"true"}},
	}, 30)
	for _, path := range []string{r.link(d), "/"} {
		page := r.request(http.MethodGet, path).Body.String()
		if strings.Contains(page, "<b>") {
			t.Errorf("markup got into the page: %s", page)
		}
		ours := regexp.MustCompile(`(?s)<script.*?</script>|<style.*?</style>|<nav>.*?</nav>|“.*?”|&lt;.*?&gt;|<[^>]*>|App|AI`).
			ReplaceAllString(page, " ")
		if english := regexp.MustCompile(`[A-Za-z]{2,}`).FindAllString(ours, -1); english != nil {
			t.Errorf("the page has %q", english)
		}
	}
}

func TestADraftWithAProblemGetsNoLink(t *testing.T) {
	r := newRig(t)
	d := r.draftWith(draft.Content{Title: strings.Repeat("长", 21), Text: "正文"}, 30)
	_, err := r.Send(t.Context(), draft.Input{DraftID: d.ID}, Route{ConsoleURL: new("")})
	if !xhs.IsKind(err, xhs.InvalidInput) || r.Busy() {
		t.Errorf("got %v", err)
	}
}

func TestAnArticleWithNoPicturesHasALink(t *testing.T) {
	r := newRig(t)
	link := r.link(r.draftWith(draft.Content{Type: "article", Title: "标题", Text: "正文", Markdown: "长文的全文"}))
	if page := r.request(http.MethodGet, link).Body.String(); !strings.Contains(page, "长文的全文") {
		t.Errorf("the page is %s", page)
	}
}
