package writes

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// releasedPosts are posts with the fingerprints that database format 4 stored for them.
// The photo and the video clip contain a GPS position.
var releasedPosts = map[string]struct {
	request     draft.Request
	fingerprint string
}{
	"images": {draft.Request{Draft: plainDraft("image"), Media: samplePaths("photo.jpg", "card1.png")},
		"de1cfc81501eef8b9ea70140f9f2ef852a4fdd60ae0d4e71e60c91251517b222"},
	"converted GIF": {draft.Request{Draft: plainDraft("image"), Media: samplePaths("old.gif")},
		"c8728ecc4411493b66618cbe55fa8324d791cb4954a4792f69cdca7c7abab67a"},
	"video with cover": {draft.Request{Draft: plainDraft("video"), Media: samplePaths("clip.mp4"), Cover: samplePaths("photo.jpg")[0]},
		"42e4c6173636da8a6979a7a5b74aeece3d782e8848138cb31ea04152893bcc3b"},
	"repeat key": {draft.Request{Draft: plainDraft("image"), Media: samplePaths("photo.jpg"), RepeatKey: "again"},
		"66f7b84d9613bf589d17ae5a1810996703d9e7389752d7f184e58f3e8d8d2815"},
	"cards": {draft.Request{Draft: plainDraft("image"), Media: samplePaths("card1.png", "card2.png")},
		"b73ec62a7e77d9f910641daf2046b760d6f69c81267603f38b00e4529c935c3c"},
	"every option": {draft.Request{Media: samplePaths("photo.jpg"), Draft: post.Draft{
		Type: "image", Title: "全部 <选项>", Content: "正文\n#探店", Tags: []string{"咖啡,手冲"}, Options: post.RawOptions{
			"visibility": {"friends"}, "schedule_at": {"2027-01-31 19:00"}, "declaration": {"ai"}, "original": {"true"},
			"collection": {"旅行"}, "products": {"杯子", "豆子"},
		},
	}}, "099868b539dc6d86e02e5192dd26514614a4d5cff3f6f265f8414be2cf9d0cc0"},
}

func plainDraft(kind string) post.Draft {
	return post.Draft{Type: kind, Title: "周末", Content: "正文"}
}

func samplePaths(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join("testdata", "post", name))
	}
	return paths
}

func fingerprintOf(t *testing.T, w *Writer, request draft.Request) string {
	t.Helper()
	p := newPublication(request, w.content.CheckText(request))
	defer w.content.RemoveJobMedia(p.Dir)
	p, _, _ = checkPostMedia(t.Context(), w, p, config.Policy{}) // The error for a scheduled time in the past does not matter here.
	if len(p.Note.Files) != len(request.Media) {
		t.Fatalf("of %v, only %v passed the check", request.Media, p.Note.Files)
	}
	return PostKind.withRequest(w, p).fingerprint("me", request.RepeatKey)
}

func TestFingerprintsMatchReleasedBuild(t *testing.T) {
	w := newOfflineWriter(t)
	for name, want := range releasedPosts {
		if got := fingerprintOf(t, w, want.request); got != want.fingerprint {
			t.Errorf("%s: got %s", name, got)
		}
		want.request.KeepMetadata = true
		if fingerprintOf(t, w, want.request) != want.fingerprint {
			t.Errorf("%s: keeping the metadata made it another post", name)
		}
	}
}

func TestCardsAreIdentifiedByTheirSource(t *testing.T) {
	w := newOfflineWriter(t)
	publish := func(source string, drawn ...string) string {
		deck := cards.Deck{SourceHash: source}
		for _, path := range samplePaths(drawn...) {
			card, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			deck.Cards = append(deck.Cards, card)
		}
		if _, err := w.content.(*draft.Service).SaveDeck(w.config.CardsDir(), deck); err != nil {
			t.Fatal(err)
		}
		return fingerprintOf(t, w, draft.Request{Draft: plainDraft("image"), Media: samplePaths(drawn...)})
	}
	for _, run := range []struct {
		name, fingerprint string
		same              bool
	}{
		{"the first run after an upgrade", publish("draft", "card1.png", "card2.png"), true},
		{"a new font, which needs one card fewer", publish("draft", "card2.png"), true},
		{"an edit that does not change the cards", publish("commented", "card2.png"), true},
		{"another draft", publish("other", "card1.png"), false},
	} {
		if same := run.fingerprint == releasedPosts["cards"].fingerprint; same != run.same {
			t.Errorf("%s: counts as the same post: %v", run.name, same)
		}
	}

	post := func(media ...string) string {
		return fingerprintOf(t, w, draft.Request{Draft: plainDraft("image"), Media: samplePaths(media...)})
	}
	if post("card1.png", "card2.png", "photo.jpg") != post("card2.png", "photo.jpg") {
		t.Error("with a photo after its cards, the draft became another post when the font changed")
	}
	if post("card2.png", "photo.jpg") == post("card2.png") {
		t.Error("the photo after the cards was ignored")
	}
}

// The cover shows the title, so editing the title changes a post's cards. Cards drawn by an earlier release also differ.
func TestRedrawnCardsAreNotPostedTwice(t *testing.T) {
	w := newOfflineWriter(t)
	withCards := func(title, sample string) postJob {
		paths := must(cards.Deck{Cards: [][]byte{must(os.ReadFile(samplePaths(sample)[0]))}}.Save(w.config.CardsDir()))
		p := publication{Mode: draft.Publish, MediaIDs: []string{sample}}
		p.Note.Title, p.Note.Files = title, []media.File{{Source: paths[0], SHA256: sample}}
		return postJob{publication: p}
	}
	stored := func(id string, p postJob) postJob {
		p.job = xhs.Job{
			ID:      id,
			Action:  PostKind.Action,
			Status:  xhs.StatusDone,
			Subject: "note-" + id,
			Request: must(json.Marshal(p.publication)),
		}
		p.job.ScheduledAt = time.Now().Add(time.Hour)
		p.Note.ScheduledAt = p.job.ScheduledAt
		return p
	}
	edited, old := stored("edited", withCards("旧标题", "card1.png")), withCards("新标题", "card1.png")
	old.MediaIDs = nil
	retitle := xhs.Job{
		ID:      "edit",
		Action:  EditKind.Action,
		Status:  xhs.StatusQueued,
		Request: must(json.Marshal(edit{Change: post.Edit{Title: "新标题"}})),
	}
	retitle.Target = edited.job.Subject
	if err := w.store.SaveJob(t.Context(), retitle); err != nil {
		t.Fatal(err)
	}
	for earlier, want := range map[*postJob]bool{
		&edited: true, new(stored("old", old)): true, new(stored("series", withCards("新标题", "card1.png"))): false,
	} {
		if got := must(w.isDuplicate(t.Context(), withCards("新标题", "card2.png"), *earlier)); got != want {
			t.Errorf("after the job %s, isDuplicate returned %v", earlier.job.ID, got)
		}
	}
}

func TestFileThatOlderReleaseReadDifferentlyIsNotPostedTwice(t *testing.T) {
	w := newOfflineWriter(t)
	cover := must(cards.Deck{Cards: [][]byte{must(os.ReadFile(samplePaths("card1.png")[0]))}}.Save(w.config.CardsDir()))[0]
	old := publication{Mode: draft.Publish}
	old.Note.Title, old.Note.Body, old.Note.Files = "标题", "正文\n[图片1]", []media.File{{Source: "/a.png", SHA256: "a"}}
	earlier := postJob{old, xhs.Job{Action: PostKind.Action, Status: xhs.StatusDone, Subject: "note", Request: must(json.Marshal(old))}}
	for photo, want := range map[string]bool{"a": true, "b": false} {
		p := postJob{publication: publication{Mode: draft.Publish, MediaIDs: []string{"cover", photo}}}
		p.Note.Title, p.Note.Body, p.Note.Files = "标题", "正文", []media.File{{Source: cover}, {Source: "/a.png", SHA256: photo}}
		if got := must(w.isDuplicate(t.Context(), p, earlier)); got != want {
			t.Errorf("with the photo %s, isDuplicate returned %v", photo, got)
		}
	}
}

func TestDuplicateCheckIgnoresAutomaticCaption(t *testing.T) {
	w := newOfflineWriter(t)
	post := func(caption string, isAutomatic bool) postJob {
		p := publication{Mode: draft.Publish, MediaIDs: []string{"cards"}, HasAutomaticCaption: isAutomatic}
		p.Note.Title, p.Note.Body = "标题", caption
		return postJob{p, xhs.Job{Action: PostKind.Action, Status: xhs.StatusDone, Subject: "note", Request: must(json.Marshal(p))}}
	}
	earlier := post("小标题\n正文", false)
	for _, isAutomatic := range []bool{true, false} {
		if got := must(w.isDuplicate(t.Context(), post("正文", isAutomatic), earlier)); got != isAutomatic {
			t.Errorf("with isAutomatic %v, isDuplicate returned %v", isAutomatic, got)
		}
	}
}

func TestDuplicateErrorSaysPostedOnlyIfEarlierJobSucceeded(t *testing.T) {
	for status, want := range map[xhs.Status]string{xhs.StatusDone: "already been posted", xhs.StatusUnknown: "may have been published"} {
		err := errDuplicate(postJob{job: xhs.Job{ID: "job_1", Status: status, Intent: &xhs.Intent{}}})
		if xhs.ReasonOf(err) != xhs.ReasonAlreadyPosted || !strings.Contains(err.Error(), want) {
			t.Errorf("after a job that is %s: %v", status, err)
		}
	}
}
