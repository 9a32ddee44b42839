package drafts

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/draft"
)

const userID = "00000000000000000000aaaa"

type fixture struct {
	*Service
	t   *testing.T
	dir string
}

func (fixture) LastUser() (string, bool)                                     { return userID, true }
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
	s := &Service{
		Config: c, Store: must(store.Open(t.Context(), c.DatabaseFile(), log)), Content: draft.New(c, func() bool { return false }, log),
		Jobs: fixture{}, Session: fixture{}, Limits: DefaultLimits, Log: log, OnDiscard: func(string) {},
	}
	t.Cleanup(func() { _, _ = s.Content.Close(), s.Store.Close() })
	return fixture{s, t, t.TempDir()}
}

// writePhoto writes a PNG file and returns its path. Different widths give files with different content.
func (f fixture) writePhoto(name string, width int) string {
	var data bytes.Buffer
	mustDo(png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 40))))
	mustDo(os.WriteFile(filepath.Join(f.dir, name), data.Bytes(), 0o600))
	return filepath.Join(f.dir, name)
}

func (f fixture) trySave(request Save) (Draft, error) {
	if request.CallID == "" {
		request.CallID = rand.Text()
	}
	d, _, err := f.Save(f.t.Context(), request)
	return d, err
}

func (f fixture) change(id string, change draft.Change) Draft {
	return must(f.trySave(Save{Input: draft.Input{DraftID: id, Change: change}}))
}

func (f fixture) set(id string, content draft.Content) Draft {
	return f.change(id, draft.Change{Set: content})
}

func (f fixture) savePhotoDraft(title string) Draft {
	return f.set("", draft.Content{Title: title, Text: "正文", Media: []string{f.writePhoto("a.png", 30)}})
}

func (f fixture) review(d Draft) (media []string, problems string) {
	review := must(f.Review(f.t.Context(), config.Policy{}, d, 0, 0))
	return review.Checked.Interpretation(review.Request).Post.Media, fmt.Sprint(review.Checked.Problems)
}

func (f fixture) countCopies() int { return len(must(os.ReadDir(f.Config.DraftMediaDir()))) }

func TestDraftKeepsCopiesOfItsMedia(t *testing.T) {
	f := newFixture(t)
	a, b := f.writePhoto("a.png", 30), f.writePhoto("b.png", 31)
	d := f.set("", draft.Content{Title: "题", Text: "文", Media: []string{a, b}})
	f.set("", draft.Content{Title: "另一篇", Media: []string{b}})
	mustDo(os.RemoveAll(f.dir))

	media, problems := f.review(f.change(d.ID, draft.Change{Dir: "/elsewhere", Set: draft.Content{Media: []string{"b.png", a}}}))
	if !slices.Equal(media, []string{"b.png", "a.png"}) || problems != "[]" || f.countCopies() != 2 {
		t.Errorf("reordering by name gave %v and %s, in %d copies", media, problems, f.countCopies())
	}
}

func TestFileNameWithoutPathRefersToDraftsCopy(t *testing.T) {
	f, other := newFixture(t), fixture{dir: t.TempDir()}
	d := f.set(
		"",
		draft.Content{Title: "题", Media: []string{f.writePhoto("1.png", 30), other.writePhoto("1.png", 31), f.writePhoto("2.png", 32)}},
	)
	if names, _ := f.review(d); !slices.Equal(names, []string{"1.png", "1.png (2)", "2.png"}) {
		t.Fatalf("the names are %v", names)
	}
	other.writePhoto("2.png", 40)
	other.writePhoto("3.png", 33)
	reorder := draft.Change{Dir: other.dir, Set: draft.Content{Media: []string{"card 1", "2.png", "1.png (2)", "1.png", "3.png"}}}
	var widths []int
	c := f.change(d.ID, reorder).Document.Content
	for _, key := range c.Media {
		widths = append(widths, c.Copies[key].Width)
	}
	if !slices.Equal(widths, []int{32, 31, 30, 33}) {
		t.Errorf("the pictures are %v wide", widths)
	}
	if _, problems := f.review(f.set(d.ID, draft.Content{Media: []string{"/mistyped/2.png"}})); !strings.Contains(problems, "mistyped") {
		t.Errorf("the path of a missing file gives the problems %s", problems)
	}
}

func TestPhotosFromDataURLsAndExpiredUploadsCanBeReordered(t *testing.T) {
	f := newFixture(t)
	photo := func(width int) []byte { return must(os.ReadFile(f.writePhoto("a.png", width))) }
	dataURL := func(width int) string {
		return "data:image/png;base64," + base64.StdEncoding.EncodeToString(photo(width))
	}
	uploads := f.Config.UploadStoreDir("")
	id, _, err := files.Store(uploads).Put(bytes.NewReader(photo(32)), ".png")
	mustDo(err)
	d := f.set("", draft.Content{Title: "题", Media: []string{dataURL(30), dataURL(31), files.UploadPrefix + id}})
	mustDo(os.RemoveAll(uploads))

	names, _ := f.review(d)
	reorder := draft.Change{Dir: f.dir, Set: draft.Content{Media: []string{files.UploadPrefix + id, names[1], names[0]}}}
	var widths []int
	c := f.change(d.ID, reorder).Document.Content
	for _, key := range c.Media {
		widths = append(widths, c.Copies[key].Width)
	}
	if !slices.Equal(widths, []int{32, 31, 30}) || len(c.Unreadable) > 0 {
		t.Errorf("the pictures are %v wide, with the problems %v", widths, c.Unreadable)
	}
}

func TestUploadedVideoMakesVideoDraft(t *testing.T) {
	f := newFixture(t)
	video := must(os.ReadFile(filepath.Join("..", "writes", "testdata", "post", "clip.mp4")))
	id, _, err := files.Store(f.Config.UploadStoreDir("")).Put(bytes.NewReader(video), ".mp4")
	mustDo(err)
	d := f.set("", draft.Content{Title: "题", Text: "文", Media: []string{files.UploadPrefix + id}})
	if names, problems := f.review(d); len(names) != 1 || problems != "[]" || d.Document.Content.Request().Type != "video" {
		t.Errorf("the draft has the media %v and the problems %s", names, problems)
	}
}

func TestImageIsReadWithPolicyOfCallerWhoAddedIt(t *testing.T) {
	f := newFixture(t)
	text := draft.Source{Text: "文字\n\n![](" + filepath.ToSlash(f.writePhoto("secret.png", 30)) + ")", IsMarkdown: true}
	client := config.Policy{ClientID: "client", MediaRestricted: true}
	d := must(f.trySave(Save{Input: draft.Input{Policy: client, Change: draft.Change{Source: text}}}))
	if c := f.set(d.ID, draft.Content{Title: "用户改的"}).Document.Content; len(c.Copies) > 0 || len(c.Unreadable) != 1 {
		t.Errorf("after the user's change, the draft has %v and %v", c.Copies, c.Unreadable)
	}
	if c := f.change(d.ID, draft.Change{Source: text}).Document.Content; len(c.Copies) != 1 || len(c.Unreadable) > 0 {
		t.Errorf("after the user gave the text, the draft has %v and %v", c.Copies, c.Unreadable)
	}
}

func TestSettingCaptionKeepsLongText(t *testing.T) {
	f := newFixture(t)
	essay := strings.Repeat("很长的文章。", 300) + "周六去露营"
	d := f.set("", draft.Content{Title: "长文", Text: essay + "\n#露营"})
	f.set(d.ID, draft.Content{Text: "周六去露营"})
	c := f.change(d.ID, draft.Change{Replace: []draft.Replacement{{Old: "周六", New: "周日"}}}).Document.Content
	if c.Text != "周日去露营" || c.Markdown != strings.Replace(essay, "周六", "周日", 1) || !strings.Contains(c.Tags, "露营") {
		t.Errorf("the draft has the caption %q, the topics %q and %d bytes of cards", c.Text, c.Tags, len(c.Markdown))
	}
}

func TestRelativeDayAcceptsTime(t *testing.T) {
	want := StartOfDay(time.Now()).AddDate(0, 0, 1).Add(19 * time.Hour)
	for _, text := range []string{"Tomorrow 19:00", "明天19:00"} {
		if got, err := ParseDay("planned_at", text); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestFileGivenAgainIsReadAgain(t *testing.T) {
	f := newFixture(t)
	d := f.savePhotoDraft("题")
	c := f.set(d.ID, draft.Content{Media: []string{f.writePhoto("a.png", 50)}}).Document.Content
	if width := c.Copies[c.Media[0]].Width; width != 50 {
		t.Errorf("the picture is %d wide", width)
	}
}

func TestMissingImageIsReportedUntilMediaAreSetAgain(t *testing.T) {
	f := newFixture(t)
	a := f.writePhoto("a.png", 30)
	d := f.set("", draft.Content{Title: "题", Text: "文", Media: []string{a, filepath.Join(f.dir, "gone.png")}})
	if _, problems := f.review(f.set(d.ID, draft.Content{Title: "新"})); !strings.Contains(problems, "gone.png") {
		t.Errorf("after another change, the problems are %s", problems)
	}
	if _, problems := f.review(f.set(d.ID, draft.Content{Media: []string{a}})); problems != "[]" {
		t.Errorf("after setting the media, the problems are %s", problems)
	}
}

func TestRevisions(t *testing.T) {
	f := newFixture(t)
	d := f.savePhotoDraft("一")
	if again := f.set(d.ID, draft.Content{Title: "一"}); again.Revision != 1 {
		t.Errorf("a save that changes nothing made revision %d", again.Revision)
	}
	patch := Save{
		CallID: "retried",
		Input:  draft.Input{DraftID: d.ID, Change: draft.Change{Replace: []draft.Replacement{{Old: "文", New: "文文"}}}},
	}
	must(f.trySave(patch))
	if again := must(f.trySave(patch)); again.Revision != 2 || again.Document.Content.Text != "正文文" {
		t.Errorf("a retried call gave %+v", again)
	}
	_, err := f.trySave(Save{Input: draft.Input{DraftID: d.ID, Revision: 1, Change: draft.Change{Set: draft.Content{Title: "旧"}}}})
	if xhs.ReasonOf(err) != xhs.ReasonDraftChanged {
		t.Errorf("a save for an old revision gave %v", err)
	}
	if first := must(f.Get(t.Context(), "", strings.ToUpper(d.ID), 1)); first.Document.Content.Text != "正文" {
		t.Errorf("revision 1 is %+v", first.Document.Content)
	}
}

func TestParallelPatchesAllTakeEffect(t *testing.T) {
	f := newFixture(t)
	d := f.set(f.savePhotoDraft("题").ID, draft.Content{Text: "abcdefgh"})
	var writers sync.WaitGroup
	for letter := range strings.SplitSeq("abcdefgh", "") {
		patch := draft.Change{Replace: []draft.Replacement{{Old: letter, New: strings.ToUpper(letter)}}}
		writers.Go(func() { must(f.trySave(Save{Input: draft.Input{DraftID: d.ID, Change: patch}})) })
	}
	writers.Wait()
	if got := must(f.Get(t.Context(), "", d.ID, 0)); got.Document.Content.Text != "ABCDEFGH" || got.Revision != 10 {
		t.Errorf("got %q at revision %d", got.Document.Content.Text, got.Revision)
	}
}

func TestAPIClientSeesOnlyItsOwnDrafts(t *testing.T) {
	f := newFixture(t)
	userDraft := f.savePhotoDraft("用户的")
	client := config.Policy{ClientID: "client", MediaRestricted: true}
	own := must(
		f.trySave(Save{PlannedAt: "today", Input: draft.Input{Policy: client, Change: draft.Change{Set: draft.Content{Title: "客户端的"}}}}),
	)
	must(f.trySave(Save{PlannedAt: "today", Input: draft.Input{DraftID: userDraft.ID}}))

	today := StartOfDay(time.Now())
	for clientID, want := range map[string]int{"": 2, "client": 1, "other": 0} {
		listed := must(f.List(t.Context(), clientID, "", xhs.PageRequest{Limit: 9})).Items
		planned := must(f.Calendar(t.Context(), Viewer{ClientID: clientID}, today, today.AddDate(0, 0, 1))).Items
		if len(listed) != want || len(planned) != want {
			t.Errorf("%q sees %v and %v", clientID, listed, planned)
		}
	}
	_, saveErr := f.trySave(Save{Input: draft.Input{Policy: client, DraftID: userDraft.ID}, Discard: new(true)})
	_, publishErr := f.BuildPost(t.Context(), draft.Input{Policy: client, DraftID: userDraft.ID}, draft.DrawCards)
	if !xhs.IsKind(saveErr, xhs.NotFound) || !xhs.IsKind(publishErr, xhs.NotFound) {
		t.Errorf("using the user's draft gave %v and %v", saveErr, publishErr)
	}
	userContent := userDraft.Document.Content
	sources := []string{userContent.Media[0], filepath.Join(f.Config.DraftMediaDir(), userContent.Copies[userContent.Media[0]].Path)}
	own = must(
		f.trySave(Save{Input: draft.Input{Policy: client, DraftID: own.ID, Change: draft.Change{Set: draft.Content{Media: sources}}}}),
	)
	if len(own.Document.Content.Copies) > 0 {
		t.Errorf("the client got the user's picture: %v", own.Document.Content.Copies)
	}
}

func TestSaveOverLimitIsRefusedUntilBinIsEmptied(t *testing.T) {
	// Each key is a part of the expected error message.
	for name, limits := range map[string]Limits{
		"1 drafts": {Drafts: 1, TextBytes: 1 << 20, MediaBytes: 1 << 20},
		"of text":  {Drafts: 9, TextBytes: 700, MediaBytes: 1 << 20},
		"of media": {Drafts: 9, TextBytes: 1 << 20, MediaBytes: 120},
	} {
		f := newFixture(t)
		f.Limits = limits
		first := f.savePhotoDraft("唯一的标题")
		second := Save{Input: draft.Input{Change: draft.Change{Set: draft.Content{Title: "二", Media: []string{f.writePhoto("b.png", 31)}}}}}
		if _, err := f.trySave(second); xhs.ReasonOf(err) != xhs.ReasonDraftLimit || !strings.Contains(err.Error(), name) {
			t.Fatalf("%s: got %v", name, err)
		}
		must(f.trySave(Save{Input: draft.Input{DraftID: first.ID}, Discard: new(true)}))
		if listed := must(f.List(t.Context(), "", "Discarded", xhs.PageRequest{Limit: 9})); len(listed.Items) != 1 {
			t.Errorf("%s: the bin holds %v", name, listed.Items)
		}
		if count := must(f.EmptyBin(t.Context())); count != 1 || f.countCopies() != 0 {
			t.Errorf("%s: erased %d drafts, and left %d files", name, count, f.countCopies())
		}
		for _, path := range must(filepath.Glob(f.Config.DatabaseFile() + "*")) {
			if bytes.Contains(must(os.ReadFile(path)), []byte("唯一的标题")) {
				t.Errorf("%s still holds the erased draft", path)
			}
		}
		must(f.trySave(second))
	}
}

func TestCalendarShowsEachPostOnce(t *testing.T) {
	f := newFixture(t)
	now, notes := time.Now(), f.Store.ReadingsOf(userID)
	note := func(n int, title string, at time.Time, review xhs.ReviewStatus) xhs.OwnNote {
		return xhs.OwnNote{Ref: xhs.Ref{ID: fmt.Sprintf("%024d", n)}, Title: title, Time: at, Review: review}
	}
	postedManually, deletedInApp := note(1, "手发", now.Add(-3*time.Hour), xhs.Published), note(2, "已删", now.Add(-2*time.Hour), xhs.Published)
	justPosted, scheduled := note(3, "刚发", now, ""), note(4, "定时", now.Add(time.Hour), xhs.Scheduled)
	mustDo(notes.SaveListed(t.Context(), []xhs.OwnNote{postedManually, deletedInApp, justPosted, scheduled}))
	mustDo(notes.SaveFirstPage(t.Context(), []xhs.OwnNote{postedManually, scheduled}, true))

	plan := now.Add(2 * time.Hour).Format(time.RFC3339)
	must(f.trySave(Save{Input: draft.Input{DraftID: f.savePhotoDraft("手发的草稿").ID}, PlannedAt: plan, NoteID: postedManually.ID}))
	must(f.trySave(Save{Input: draft.Input{DraftID: f.savePhotoDraft("计划").ID}, PlannedAt: plan}))
	must(f.trySave(Save{Input: draft.Input{DraftID: f.savePhotoDraft("丢弃").ID}, PlannedAt: plan, Discard: new(true)}))
	f.savePhotoDraft("没有计划")

	calendar := must(f.Calendar(t.Context(), Viewer{}, now.AddDate(0, 0, -1), now.AddDate(0, 0, 1)))
	var got []string
	for _, item := range calendar.Items {
		got = append(got, fmt.Sprint(item.Title, " ", item.Status, " ", item.DraftID != ""))
	}
	if want := []string{"手发 posted true", "刚发 posted false", "定时 scheduled false", "计划 draft true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := f.trySave(Save{Input: draft.Input{DraftID: f.savePhotoDraft("另一篇").ID}, NoteID: postedManually.ID}); err == nil {
		t.Error("two drafts were linked to the same note")
	}
}

func TestEmptyingTheBinErasesItsCardsAndPreparedFolders(t *testing.T) {
	f := newFixture(t)
	discarded, edited, kept := f.savePhotoDraft("一").ID, f.savePhotoDraft("二").ID, f.savePhotoDraft("三").ID
	for _, id := range []string{discarded, edited, kept} {
		request := must(f.BuildManualPost(t.Context(), draft.Input{DraftID: id}))
		must(draft.Prepare(t.Context(), f.Config, request, f.Content.PreparedFolder(id)))
		must(f.Content.SaveDeck(filepath.Join(f.Config.CardsDir(), id), cards.Deck{SourceHash: "source", Cards: [][]byte{[]byte("card")}}))
		must(f.trySave(Save{Input: draft.Input{DraftID: id}, Discard: new(id != kept)}))
	}
	mustDo(os.WriteFile(filepath.Join(f.Content.PreparedFolder(edited), "caption.txt"), []byte("我改的"), 0o600))
	must(f.EmptyBin(t.Context()))
	for folder, want := range map[string][]string{f.Config.CardsDir(): {kept}, f.Config.PreparedDir(): {edited, kept}} {
		var left []string
		for _, entry := range must(os.ReadDir(folder)) {
			left = append(left, entry.Name())
		}
		slices.Sort(want)
		if !slices.Equal(left, want) {
			t.Errorf("%s has %v, want %v", folder, left, want)
		}
	}
}
