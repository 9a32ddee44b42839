package reads

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/library"
	"xhs-mcp/internal/site/www"
)

const (
	me, rival = "6000000100000000bf0ff8be", "6000000200000000bf0ff8be"
	oneWeek   = 7 * 24 * time.Hour
)

// listSite is a fake site whose lists have ten notes, loaded four at a time. It counts the visits.
type listSite struct {
	Session
	MainSite
	visits int
	// age is subtracted from the load time that the site reports for a list.
	age          time.Duration
	openedAt     time.Time
	loginExpired bool
	numbers      map[string]string
}

func (s *listSite) LastUser() (string, bool)                                          { return me, !s.loginExpired }
func (*listSite) User(context.Context) (string, error)                                { return me, nil }
func (*listSite) CheckFilters(f xhs.SearchFilters) (xhs.SearchFilters, []xhs.Problem) { return f, nil }
func (*listSite) NoteURL(xhs.Ref) string                                              { return "" }
func (*listSite) SearchURL(string) string                                             { return "" }
func (*listSite) ProfileURL(xhs.Ref, ...string) string                                { return "" }
func (*listSite) ProfileTabNamed(name string) (www.ProfileTab, error) {
	return www.ProfileTab{Name: name}, nil
}

func (s *listSite) page(author string, pageRequest xhs.PageRequest) (page xhs.Page[xhs.FeedCard]) {
	s.visits++
	offset, _ := strconv.Atoi(pageRequest.Cursor)
	for i := 0; i < 10 && (i%4 > 0 || len(page.Items) < pageRequest.Limit); i++ {
		card := xhs.FeedCard{ID: fmt.Sprint(author, "/", i), XsecToken: "token", NoteCard: xhs.CardContent{User: xhs.User{UserID: author}}}
		page.Loaded.Items = append(page.Loaded.Items, card)
		if i >= offset && len(page.Items) < pageRequest.Limit && !slices.Contains(pageRequest.Except, card.ID) {
			page.Items, page.End = append(page.Items, card), i+1
		}
	}
	if pageRequest.Cursor == "" {
		s.openedAt = time.Now().Add(-s.age)
	}
	page.HasMore, page.Loaded.HasMore, page.LoadedAt = page.End < 10, len(page.Loaded.Items) < 10, s.openedAt
	return page
}

func (s *listSite) Search(_ context.Context, _ string, _ xhs.SearchFilters, pageRequest xhs.PageRequest) (xhs.Page[xhs.FeedCard], error) {
	return s.page(rival, pageRequest), nil
}

func (s *listSite) Profile(
	_ context.Context,
	user xhs.Ref,
	tab www.ProfileTab,
	w xhs.PageRequest,
) (*xhs.Profile, xhs.Page[xhs.FeedCard], error) {
	author := user.ID
	if tab.Name != www.NotesTab {
		author = rival
	}
	return &xhs.Profile{UserID: user.ID, RedID: s.numbers[user.ID]}, s.page(author, w), nil
}

func (s *listSite) SearchPeople(context.Context, string, xhs.PageRequest) (page xhs.Page[xhs.FoundUser], _ error) {
	s.visits++
	for id, number := range s.numbers {
		page.Items = append(page.Items, xhs.FoundUser{ID: id, RedID: number, Token: "token"})
	}
	return page, nil
}

type listFixture struct {
	*testing.T
	ctx    context.Context
	site   *listSite
	reader *Reader
}

func newListFixture(t *testing.T, mode config.LibraryMode) listFixture {
	site := &listSite{numbers: map[string]string{me: "100001", rival: "Tea_2026"}}
	return listFixture{t, library.WithMode(t.Context(), mode), site, newReader(t, site)}
}

func (t listFixture) search(keyword string, filters xhs.SearchFilters, pageRequest xhs.PageRequest) FeedCardPage {
	t.Helper()
	found, _, err := t.reader.Search(t.ctx, keyword, filters, pageRequest)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func (t listFixture) profile(user, tab string, maxAge time.Duration) UserPage {
	t.Helper()
	found, err := t.reader.UserPage(t.ctx, Target{Text: user}, tab, xhs.PageRequest{Limit: 2, MaxAge: maxAge})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestSearchUsesLibraryOnlyIfSavedListMatches(t *testing.T) {
	for name, test := range map[string]struct {
		keyword     string
		filters     xhs.SearchFilters
		pageRequest xhs.PageRequest
		want        bool
	}{
		"the same search":           {"hot tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 2, MaxAge: oneWeek}, true},
		"in other case and spacing": {"Hot  TEA", xhs.SearchFilters{}, xhs.PageRequest{Limit: 2, MaxAge: oneWeek}, true},
		"all that was loaded":       {"hot tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 4, MaxAge: oneWeek}, true},
		"more than was loaded":      {"hot tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 5, MaxAge: oneWeek}, false},
		"without max_age":           {"hot tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 2}, false},
		"too old":                   {"hot tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 2, MaxAge: time.Hour}, false},
		"another filter":            {"hot tea", xhs.SearchFilters{Sort: "latest"}, xhs.PageRequest{Limit: 2, MaxAge: oneWeek}, false},
		"another keyword":           {"hot", xhs.SearchFilters{}, xhs.PageRequest{Limit: 2, MaxAge: oneWeek}, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newListFixture(t, config.KeepAll)
			f.site.age = 24 * time.Hour
			f.search("hot tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 2})
			found := f.search(test.keyword, test.filters, test.pageRequest)
			if found.FromLibrary != test.want || (f.site.visits == 1) != test.want || len(found.Items) != test.pageRequest.Limit ||
				found.Items[0].XsecToken != "token" {
				t.Errorf("after %d visits, got %+v", f.site.visits, found)
			}
		})
	}
}

func TestSavedListContinuesOnSite(t *testing.T) {
	f := newListFixture(t, config.KeepAll)
	f.search("tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 1})
	var pages, cursors []string
	pageRequest := xhs.PageRequest{Limit: 3, MaxAge: oneWeek}
	for range 3 {
		found := f.search("tea", xhs.SearchFilters{}, pageRequest)
		var ids []string
		for _, card := range found.Items {
			ids = append(ids, strings.TrimPrefix(card.ID, rival+"/"))
		}
		pages, cursors = append(pages, fmt.Sprint(strings.Join(ids, ""), " ", found.FromLibrary)), append(cursors, found.NextCursor)
		pageRequest.Cursor = found.NextCursor
	}
	if want := []string{"012 true", "3 true", "456 false"}; !slices.Equal(pages, want) {
		t.Errorf("the pages are %q, want %q", pages, want)
	}
	pageRequest.Cursor = cursors[0]
	for _, keyword := range []string{"tea", "coffee"} {
		if _, _, err := f.reader.Search(f.ctx, keyword, xhs.SearchFilters{}, pageRequest); xhs.ReasonOf(err) != xhs.ReasonCursorExpired {
			t.Errorf("the cursor of a replaced list gave %v for %s", err, keyword)
		}
	}
}

func TestLibraryModeAppliesToLists(t *testing.T) {
	for mode, want := range map[config.LibraryMode]string{
		config.KeepAll: "8 notes: true true true true", config.KeepOwn: "4 notes: false false true false",
		config.KeepNothing: "0 notes: false false false false",
	} {
		f, got := newListFixture(t, mode), ""
		for range 2 {
			got = fmt.Sprint(f.search("tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 2, MaxAge: oneWeek}).FromLibrary,
				f.profile(rival, www.NotesTab, oneWeek).FromLibrary, f.profile("", www.NotesTab, oneWeek).FromLibrary,
				f.profile("", www.LikedTab, oneWeek).FromLibrary)
		}
		stats, err := f.reader.Library.Libraries.Of(me).Stats(f.ctx)
		got = fmt.Sprint(stats.ListedNotes, " notes: ", got)
		if got != want || err != nil {
			t.Errorf("with %v, got %s, %v; want %s", mode, got, err, want)
		}
	}
}

func TestSavedProfileSurvivesExpiredLoginButNotForget(t *testing.T) {
	f := newListFixture(t, config.KeepAll)
	f.profile(rival, www.NotesTab, 0)
	f.site.loginExpired = true
	found := f.profile("小红书号：ｔｅａ_2026", www.NotesTab, oneWeek)
	if !found.FromLibrary || found.Profile.UserID != rival || f.site.visits != 1 {
		t.Errorf("after %d visits, got %+v", f.site.visits, found)
	}
	if _, err := store.Forget(f.ctx, f.reader.Library.Libraries.Of(me), f.reader.store.InboxOf(me), rival+"/3"); err != nil {
		t.Fatal(err)
	}
	if f.profile(rival, www.NotesTab, oneWeek).FromLibrary {
		t.Error("a list with a forgotten note was kept")
	}
}

func TestLaterPageExtendsSavedListButDoesNotUndoForget(t *testing.T) {
	f := newListFixture(t, config.KeepAll)
	saved := f.reader.Library.Libraries.Of(me)
	f.search("tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 4})
	f.search("tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 1, Cursor: "4"})
	if !f.search("tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 8, MaxAge: oneWeek}).FromLibrary {
		t.Error("the second page was not saved")
	}
	for _, id := range []string{rival + "/0", rival + "/7"} {
		if _, err := store.Forget(f.ctx, saved, f.reader.store.InboxOf(me), id); err != nil {
			t.Fatal(err)
		}
	}
	f.search("tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 1, Cursor: "5"})
	if stats, err := saved.Stats(f.ctx); stats.Lists != 0 || stats.ListedNotes != 6 || err != nil {
		t.Errorf("the library has %+v, %v", stats, err)
	}
}

func TestSavedListIsUsedIfItFillsMaxBytes(t *testing.T) {
	f := newListFixture(t, config.KeepAll)
	first := f.search("tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 2})
	found := f.search(
		"tea",
		xhs.SearchFilters{},
		xhs.PageRequest{Limit: 100, MaxAge: oneWeek, MaxBytes: xhs.JSONSize(first.Loaded.Items[:3]) + 10},
	)
	if !found.FromLibrary || len(found.Items) != 3 || found.CutShort == nil {
		t.Errorf("got %+v", found)
	}
}

func TestParseAuthor(t *testing.T) {
	for text, want := range map[string]string{
		"@茶 叶": "茶 叶", "小红书号：Tea_2026": "Tea_2026", "Ａｌｉｃｅ": "Ａｌｉｃｅ", "https://www.xiaohongshu.com/user/profile/" + rival: rival,
	} {
		if got := ParseAuthor(text); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestUserNumberFindsItsCurrentOwner(t *testing.T) {
	f := newListFixture(t, config.KeepAll)
	for _, wantVisits := range []int{2, 3} {
		if found := f.profile("Tea_2026", www.NotesTab, 0); found.Profile.UserID != rival || f.site.visits != wantVisits {
			t.Errorf("after %d visits, got %+v", f.site.visits, found.Profile)
		}
	}
	f.site.numbers = map[string]string{me: "Tea_2026", rival: "Tea_2027"}
	if found := f.profile("Tea_2026", www.NotesTab, 0); found.Profile.UserID != me {
		t.Errorf("after another user took the number, got %+v", found.Profile)
	}
	if _, err := f.reader.UserByNumber(f.ctx, "Tea_202"); !xhs.IsKind(err, xhs.NotFound) {
		t.Errorf("a part of a number gave %v", err)
	}
	for _, text := range []string{"", rival, "茶", "a b c d e", "xhslink.com/a/b"} {
		if _, isNumber := ParseUserNumber(text); isNumber {
			t.Errorf("%q was parsed as a user number", text)
		}
	}
}

func TestSavedListWarnsWhenTokensAreMissing(t *testing.T) {
	f := newListFixture(t, config.KeepAll)
	f.search("tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 2})
	imported := newReader(t, f.site)
	imported.Library = f.reader.Library
	warnings := 0
	f.reader, f.ctx = imported, xhs.WithWarnings(f.ctx, func(...messages.Text) { warnings++ })
	if found := f.search(
		"tea",
		xhs.SearchFilters{},
		xhs.PageRequest{Limit: 2, MaxAge: oneWeek},
	); found.Items[0].XsecToken != "" ||
		warnings != 1 {
		t.Errorf("got %+v with %d warnings", found.Items, warnings)
	}
}

func TestSavedNoteIsReadWithoutToken(t *testing.T) {
	f, note := newListFixture(t, config.KeepAll), xhs.Note{NoteID: "6b36ba180000000084e0ae0e", Title: "茶"}
	f.reader.Library.NewRecorder().SaveNote(f.ctx, note, nil, &xhs.SavedNote{Note: note, SeenAt: time.Now().Add(-time.Hour)})
	if found, err := f.reader.CachedNote(f.ctx, Target{Text: note.NoteID}, oneWeek); err != nil || found.Note.Title != note.Title {
		t.Errorf("got %+v, %v", found.Note, err)
	}
	if _, err := f.reader.CachedNote(f.ctx, Target{Text: note.NoteID}, time.Nanosecond); xhs.ReasonOf(err) != xhs.ReasonNoToken {
		t.Errorf("a copy that is too old gave %v", err)
	}
}

func TestWritesInvalidateSavedSearchWithAmongFilter(t *testing.T) {
	// fromLibraryAfter says whether the library still answers the search after each kind of write.
	type fromLibraryAfter map[xhs.Action]bool
	for among, want := range map[string]fromLibraryAfter{
		"": {"like": true, "follow": true}, "following": {"like": true}, "seen": {}, "unseen": {},
	} {
		f, filters := newListFixture(t, config.KeepAll), xhs.SearchFilters{Among: among}
		f.site.age = time.Hour
		f.search("tea", filters, xhs.PageRequest{Limit: 2})
		for _, action := range []xhs.Action{"like", "follow"} {
			job := xhs.Job{ID: string(action), Action: action, UserID: me, Status: xhs.StatusDone, UpdatedAt: time.Now()}
			if err := f.reader.store.SaveJob(t.Context(), job); err != nil {
				t.Fatal(err)
			}
			if got := f.search("tea", filters, xhs.PageRequest{Limit: 2, MaxAge: oneWeek}).FromLibrary; got != want[action] {
				t.Errorf("among %q, after a %s, the library answered: %t", among, action, got)
			}
		}
	}
}

func TestLaterPageWithSkippedNotesSavesTokensOfShownNotes(t *testing.T) {
	f := newListFixture(t, config.KeepAll)
	f.search("tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 4})
	found := f.search("tea", xhs.SearchFilters{}, xhs.PageRequest{Limit: 2, Cursor: "4", Except: []string{rival + "/5"}})
	if len(found.Items) != 2 {
		t.Fatalf("got %+v", found.Items)
	}
	for _, card := range found.Items {
		if ref, err := f.reader.store.SavedToken(f.ctx, card.ID); ref.Token == "" || err != nil {
			t.Errorf("the token of %s was not saved: %v", card.ID, err)
		}
	}
}
