package drafts

import (
	"bytes"
	"context"
	"crypto/rand"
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
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/draft"
)

const user = "00000000000000000000aaaa"

type rig struct {
	*Service
	t   *testing.T
	dir string
}

func (rig) LastUser() (string, bool)                         { return user, true }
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
	s := &Service{
		Config: c, Store: must(store.Open(t.Context(), c.DatabaseFile(), log)), Content: draft.New(c, func() bool { return false }, log),
		Jobs: rig{}, Session: rig{}, Limits: DefaultLimits, Log: log, OnDiscard: func(string) {},
	}
	t.Cleanup(func() { _, _ = s.Content.Close(), s.Store.Close() })
	return rig{s, t, t.TempDir()}
}

// photo writes a picture that differs for each width.
func (r rig) photo(name string, width int) string {
	var data bytes.Buffer
	must(0, png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 40))))
	must(0, os.WriteFile(filepath.Join(r.dir, name), data.Bytes(), 0o600))
	return filepath.Join(r.dir, name)
}

func (r rig) trySave(request Save) (Draft, error) {
	if request.CallID == "" {
		request.CallID = rand.Text()
	}
	d, _, err := r.Save(r.t.Context(), request)
	return d, err
}

func (r rig) change(id string, change draft.Change) Draft {
	return must(r.trySave(Save{Input: draft.Input{DraftID: id, Change: change}}))
}

func (r rig) set(id string, content draft.Content) Draft {
	return r.change(id, draft.Change{Set: content})
}

func (r rig) photoDraft(title string) Draft {
	return r.set("", draft.Content{Title: title, Text: "正文", Media: []string{r.photo("a.png", 30)}})
}

func (r rig) review(d Draft) (media []string, problems string) {
	review := must(r.Review(r.t.Context(), config.Policy{}, d, 0, 0))
	return review.Checked.Interpretation(review.Request).Post.Media, fmt.Sprint(review.Checked.Problems)
}

func (r rig) copies() int { return len(must(os.ReadDir(r.Config.DraftMediaDir()))) }

func TestADraftOwnsItsMedia(t *testing.T) {
	r := newRig(t)
	a, b := r.photo("a.png", 30), r.photo("b.png", 31)
	d := r.set("", draft.Content{Title: "题", Text: "文", Media: []string{a, b}})
	r.set("", draft.Content{Title: "另一篇", Media: []string{b}})
	must(0, os.RemoveAll(r.dir))

	media, problems := r.review(r.change(d.ID, draft.Change{Dir: "/elsewhere", Set: draft.Content{Media: []string{"b.png", a}}}))
	if !slices.Equal(media, []string{"b.png", "a.png"}) || problems != "[]" || r.copies() != 2 {
		t.Errorf("reordering by name gave %v and %s, in %d copies", media, problems, r.copies())
	}
}

func TestABareNameIsTheDraftsOwnPicture(t *testing.T) {
	r, other := newRig(t), rig{dir: t.TempDir()}
	d := r.set("", draft.Content{Title: "题", Media: []string{r.photo("1.png", 30), other.photo("1.png", 31), r.photo("2.png", 32)}})
	if names, _ := r.review(d); !slices.Equal(names, []string{"1.png", "1.png (2)", "2.png"}) {
		t.Fatalf("the names are %v", names)
	}
	other.photo("2.png", 40)
	other.photo("3.png", 33)
	reorder := draft.Change{Dir: other.dir, Set: draft.Content{Media: []string{"card 1", "2.png", "1.png (2)", "1.png", "3.png"}}}
	var widths []int
	c := r.change(d.ID, reorder).Document.Content
	for _, key := range c.Media {
		widths = append(widths, c.Copies[key].Width)
	}
	if !slices.Equal(widths, []int{32, 31, 30, 33}) {
		t.Errorf("the pictures are %v wide", widths)
	}
	if _, problems := r.review(r.set(d.ID, draft.Content{Media: []string{"/mistyped/2.png"}})); !strings.Contains(problems, "mistyped") {
		t.Errorf("a path to no file gives the problems %s", problems)
	}
}

func TestAnImageIsReadOnlyForTheCallerWhoNamesIt(t *testing.T) {
	r := newRig(t)
	text := draft.Source{Text: "文字\n\n![](" + filepath.ToSlash(r.photo("secret.png", 30)) + ")", IsMarkdown: true}
	client := config.Policy{ClientID: "client", MediaRestricted: true}
	d := must(r.trySave(Save{Input: draft.Input{Policy: client, Change: draft.Change{Source: text}}}))
	if c := r.set(d.ID, draft.Content{Title: "用户改的"}).Document.Content; len(c.Copies) > 0 || len(c.Unreadable) != 1 {
		t.Errorf("after the user's change, the draft has %v and %v", c.Copies, c.Unreadable)
	}
	if c := r.change(d.ID, draft.Change{Source: text}).Document.Content; len(c.Copies) != 1 || len(c.Unreadable) > 0 {
		t.Errorf("after the user gave the text, the draft has %v and %v", c.Copies, c.Unreadable)
	}
}

func TestACaptionDoesNotReplaceAnEssay(t *testing.T) {
	r := newRig(t)
	essay := strings.Repeat("很长的文章。", 300) + "周六去露营"
	d := r.set("", draft.Content{Title: "长文", Text: essay + "\n#露营"})
	r.set(d.ID, draft.Content{Text: "周六去露营"})
	c := r.change(d.ID, draft.Change{Replace: []draft.Replacement{{Old: "周六", New: "周日"}}}).Document.Content
	if c.Text != "周日去露营" || c.Markdown != strings.Replace(essay, "周六", "周日", 1) || !strings.Contains(c.Tags, "露营") {
		t.Errorf("the draft has the caption %q, the topics %q and %d bytes of cards", c.Text, c.Tags, len(c.Markdown))
	}
}

func TestARelativeDayTakesATime(t *testing.T) {
	want := StartOfDay(time.Now()).AddDate(0, 0, 1).Add(19 * time.Hour)
	for _, text := range []string{"Tomorrow 19:00", "明天19:00"} {
		if got, err := ParseDay("planned_at", text); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestAFileThatIsGivenAgainIsReadAgain(t *testing.T) {
	r := newRig(t)
	d := r.photoDraft("题")
	c := r.set(d.ID, draft.Content{Media: []string{r.photo("a.png", 50)}}).Document.Content
	if width := c.Copies[c.Media[0]].Width; width != 50 {
		t.Errorf("the picture is %d wide", width)
	}
}

func TestAMissingPictureStaysAProblemUntilTheMediaAreSetAgain(t *testing.T) {
	r := newRig(t)
	a := r.photo("a.png", 30)
	d := r.set("", draft.Content{Title: "题", Text: "文", Media: []string{a, filepath.Join(r.dir, "gone.png")}})
	if _, problems := r.review(r.set(d.ID, draft.Content{Title: "新"})); !strings.Contains(problems, "gone.png") {
		t.Errorf("after another change, the problems are %s", problems)
	}
	if _, problems := r.review(r.set(d.ID, draft.Content{Media: []string{a}})); problems != "[]" {
		t.Errorf("after setting the media, the problems are %s", problems)
	}
}

func TestRevisions(t *testing.T) {
	r := newRig(t)
	d := r.photoDraft("一")
	if again := r.set(d.ID, draft.Content{Title: "一"}); again.Revision != 1 {
		t.Errorf("a save that changes nothing made revision %d", again.Revision)
	}
	patch := Save{
		CallID: "retried",
		Input:  draft.Input{DraftID: d.ID, Change: draft.Change{Replace: []draft.Replacement{{Old: "文", New: "文文"}}}},
	}
	must(r.trySave(patch))
	if again := must(r.trySave(patch)); again.Revision != 2 || again.Document.Content.Text != "正文文" {
		t.Errorf("a retried call gave %+v", again)
	}
	_, err := r.trySave(Save{Input: draft.Input{DraftID: d.ID, Revision: 1, Change: draft.Change{Set: draft.Content{Title: "旧"}}}})
	if xhs.ReasonOf(err) != xhs.ReasonDraftChanged {
		t.Errorf("a save for an old revision gave %v", err)
	}
	if first := must(r.Get(t.Context(), "", strings.ToUpper(d.ID), 1)); first.Document.Content.Text != "正文" {
		t.Errorf("revision 1 is %+v", first.Document.Content)
	}
}

func TestParallelPatchesAllTakeEffect(t *testing.T) {
	r := newRig(t)
	d := r.set(r.photoDraft("题").ID, draft.Content{Text: "abcdefgh"})
	var writers sync.WaitGroup
	for letter := range strings.SplitSeq("abcdefgh", "") {
		patch := draft.Change{Replace: []draft.Replacement{{Old: letter, New: strings.ToUpper(letter)}}}
		writers.Go(func() { must(r.trySave(Save{Input: draft.Input{DraftID: d.ID, Change: patch}})) })
	}
	writers.Wait()
	if got := must(r.Get(t.Context(), "", d.ID, 0)); got.Document.Content.Text != "ABCDEFGH" || got.Revision != 10 {
		t.Errorf("got %q at revision %d", got.Document.Content.Text, got.Revision)
	}
}

func TestAnAPIClientSeesOnlyItsOwnDrafts(t *testing.T) {
	r := newRig(t)
	users := r.photoDraft("用户的")
	client := config.Policy{ClientID: "client", MediaRestricted: true}
	own := must(
		r.trySave(Save{PlannedAt: "today", Input: draft.Input{Policy: client, Change: draft.Change{Set: draft.Content{Title: "客户端的"}}}}),
	)
	must(r.trySave(Save{PlannedAt: "today", Input: draft.Input{DraftID: users.ID}}))

	today := StartOfDay(time.Now())
	for clientID, want := range map[string]int{"": 2, "client": 1, "other": 0} {
		listed := must(r.List(t.Context(), clientID, "", xhs.Window{Limit: 9})).Items
		planned := must(r.Calendar(t.Context(), clientID, today, today.AddDate(0, 0, 1))).Items
		if len(listed) != want || len(planned) != want {
			t.Errorf("%q sees %v and %v", clientID, listed, planned)
		}
	}
	_, saving := r.trySave(Save{Input: draft.Input{Policy: client, DraftID: users.ID}, Discard: new(true)})
	_, publishing := r.BuildPost(t.Context(), draft.Input{Policy: client, DraftID: users.ID}, draft.DrawCards)
	if !xhs.IsKind(saving, xhs.NotFound) || !xhs.IsKind(publishing, xhs.NotFound) {
		t.Errorf("using the user's draft gave %v and %v", saving, publishing)
	}
	theirs := users.Document.Content
	sources := []string{theirs.Media[0], filepath.Join(r.Config.DraftMediaDir(), theirs.Copies[theirs.Media[0]].Path)}
	own = must(
		r.trySave(Save{Input: draft.Input{Policy: client, DraftID: own.ID, Change: draft.Change{Set: draft.Content{Media: sources}}}}),
	)
	if len(own.Document.Content.Copies) > 0 {
		t.Errorf("the client got the user's picture: %v", own.Document.Content.Copies)
	}
}

func TestPastALimitASaveIsRefusedAndTheBinMakesRoom(t *testing.T) {
	for name, limits := range map[string]Limits{
		"1 drafts": {1, 1 << 20, 1 << 20}, "of text": {9, 700, 1 << 20}, "of media": {9, 1 << 20, 120},
	} {
		r := newRig(t)
		r.Limits = limits
		first := r.photoDraft("唯一的标题")
		second := Save{Input: draft.Input{Change: draft.Change{Set: draft.Content{Title: "二", Media: []string{r.photo("b.png", 31)}}}}}
		if _, err := r.trySave(second); xhs.ReasonOf(err) != xhs.ReasonDraftLimit || !strings.Contains(err.Error(), name) {
			t.Fatalf("%s: got %v", name, err)
		}
		must(r.trySave(Save{Input: draft.Input{DraftID: first.ID}, Discard: new(true)}))
		if listed := must(r.List(t.Context(), "", "Discarded", xhs.Window{Limit: 9})); len(listed.Items) != 1 {
			t.Errorf("%s: the bin holds %v", name, listed.Items)
		}
		if count := must(r.EmptyBin(t.Context())); count != 1 || r.copies() != 0 {
			t.Errorf("%s: erased %d drafts, and left %d files", name, count, r.copies())
		}
		for _, path := range must(filepath.Glob(r.Config.DatabaseFile() + "*")) {
			if bytes.Contains(must(os.ReadFile(path)), []byte("唯一的标题")) {
				t.Errorf("%s still holds the erased draft", path)
			}
		}
		must(r.trySave(second))
	}
}

func TestTheCalendarShowsEachPostOnce(t *testing.T) {
	r := newRig(t)
	now, notes := time.Now(), r.Store.ReadingsOf(user)
	note := func(n int, title string, at time.Time, review xhs.Review) xhs.OwnNote {
		return xhs.OwnNote{Ref: xhs.Ref{ID: fmt.Sprintf("%024d", n)}, Title: title, Time: at, Review: review}
	}
	byHand, deletedInApp := note(1, "手发", now.Add(-3*time.Hour), xhs.Published), note(2, "已删", now.Add(-2*time.Hour), xhs.Published)
	justPosted, scheduled := note(3, "刚发", now, ""), note(4, "定时", now.Add(time.Hour), xhs.Scheduled)
	must(0, notes.SaveListed(t.Context(), []xhs.OwnNote{byHand, deletedInApp, justPosted, scheduled}))
	must(0, notes.SaveFirstPage(t.Context(), []xhs.OwnNote{byHand, scheduled}, true))

	plan := now.Add(2 * time.Hour).Format(time.RFC3339)
	must(r.trySave(Save{Input: draft.Input{DraftID: r.photoDraft("手发的草稿").ID}, PlannedAt: plan, NoteID: byHand.ID}))
	must(r.trySave(Save{Input: draft.Input{DraftID: r.photoDraft("计划").ID}, PlannedAt: plan}))
	must(r.trySave(Save{Input: draft.Input{DraftID: r.photoDraft("丢弃").ID}, PlannedAt: plan, Discard: new(true)}))
	r.photoDraft("没有计划")

	calendar := must(r.Calendar(t.Context(), "", now.AddDate(0, 0, -1), now.AddDate(0, 0, 1)))
	var got []string
	for _, item := range calendar.Items {
		got = append(got, fmt.Sprint(item.Title, " ", item.Status, " ", item.DraftID != ""))
	}
	if want := []string{"手发 posted true", "刚发 posted false", "定时 scheduled false", "计划 draft true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := r.trySave(Save{Input: draft.Input{DraftID: r.photoDraft("另一篇").ID}, NoteID: byHand.ID}); err == nil {
		t.Error("two drafts have one note")
	}
}

func TestEmptyingTheBinErasesItsCardsAndPreparedFolders(t *testing.T) {
	r := newRig(t)
	binned, edited, kept := r.photoDraft("一").ID, r.photoDraft("二").ID, r.photoDraft("三").ID
	for _, id := range []string{binned, edited, kept} {
		request := must(r.BuildManualPost(t.Context(), draft.Input{DraftID: id}))
		must(draft.Prepare(t.Context(), r.Config, request, r.Content.PreparedFolder(id)))
		must(r.Content.SaveDeck(filepath.Join(r.Config.CardsDir(), id), cards.Deck{SourceHash: "source", Cards: [][]byte{[]byte("card")}}))
		must(r.trySave(Save{Input: draft.Input{DraftID: id}, Discard: new(id != kept)}))
	}
	must(0, os.WriteFile(filepath.Join(r.Content.PreparedFolder(edited), "caption.txt"), []byte("我改的"), 0o600))
	must(r.EmptyBin(t.Context()))
	for folder, want := range map[string][]string{r.Config.CardsDir(): {kept}, r.Config.PreparedDir(): {edited, kept}} {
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
