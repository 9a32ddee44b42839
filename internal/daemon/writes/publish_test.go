package writes

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
)

func TestRetryFindsJobAfterScheduledTimeBecomesTooSoon(t *testing.T) {
	ctx := t.Context()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	w := newOfflineWriter(t)

	var picture bytes.Buffer
	must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 9, 9))))
	request := draft.Request{
		Draft: post.Draft{
			Type:    "image",
			Title:   "定时",
			Content: "正文",
			Options: post.RawOptions{"schedule_at": {time.Now().Add(58 * time.Minute).Format(time.RFC3339)}},
		},
		Media: []string{"data:image/png;base64," + base64.StdEncoding.EncodeToString(picture.Bytes())},
	}
	if _, err := w.Publish(ctx, protocol.Caller{}, request); !xhs.IsKind(err, xhs.InvalidInput) {
		t.Fatalf("a first call got %v", err)
	}

	must(w.store.SaveJob(ctx, xhs.Job{
		ID: "job-first", Action: PostKind.Action, UserID: "me", Status: xhs.StatusDone, Subject: "note", Request: []byte("{}"),
		Fingerprint: fingerprintOf(t, w, request), CreatedAt: time.Now(), UpdatedAt: time.Now(),
	}))
	if ticket, err := w.Publish(ctx, protocol.Caller{}, request); ticket.ID != "job-first" || !ticket.IsRepeat || err != nil {
		t.Errorf("a retry got %+v, %v", ticket, err)
	}
}

func TestApprovalMentionsKeptMetadata(t *testing.T) {
	w := newOfflineWriter(t)
	request := draft.Request{Draft: plainDraft("image"), Media: samplePaths("photo.jpg"), KeepMetadata: true}
	ticket := must(w.Publish(t.Context(), protocol.Caller{Policy: config.Policy{Approval: true}}, request))
	question := must(w.ApprovalQuestion(t.Context(), ticket.ID, messages.Audience{}))
	if !strings.Contains(question.Message.String(), "Metadata:    kept") {
		t.Errorf("the user is asked %q", question.Message)
	}
}

func TestFitChangesFingerprintAndIsShownForApproval(t *testing.T) {
	w := newOfflineWriter(t)
	publish := func(fit string) Ticket {
		request := draft.Request{Draft: plainDraft("image"), Media: samplePaths("photo.jpg"), Fit: fit}
		return must(w.Publish(t.Context(), protocol.Caller{Policy: config.Policy{Approval: true}}, request))
	}
	plain, none, padded, paddedAgain, cropped := publish(""), publish("none"), publish("pad"), publish("pad"), publish("crop")
	if none.ID != plain.ID || padded.IsRepeat || cropped.IsRepeat || paddedAgain.ID != padded.ID {
		t.Errorf("the jobs are %s, %s, %s and %s", plain.ID, none.ID, padded.ID, cropped.ID)
	}
	shown := must(w.DescribeJob(t.Context(), cropped.ID)).Proposal.Media[0]
	header, _, err := image.DecodeConfig(bytes.NewReader(must(os.ReadFile(shown.Path))))
	question := must(w.ApprovalQuestion(t.Context(), cropped.ID, messages.Audience{}))
	if err != nil || 4*header.Width != 3*header.Height || !strings.Contains(question.Message.String(), "cropped to 3:4") {
		t.Errorf("the user sees %d by %d (%v), and is asked %q", header.Width, header.Height, err, question.Message)
	}
}

func TestArticlesWithSameTitleAreNotDuplicates(t *testing.T) {
	w := newOfflineWriter(t)
	publish := func(text string, days int) Ticket {
		request := draft.Request{HasAutomaticCaption: true, Draft: post.Draft{
			Type: "article", Title: "每日读书", Content: text, Article: text,
			Options: post.RawOptions{"schedule_at": {time.Now().AddDate(0, 0, days).Format(time.RFC3339)}},
		}}
		return must(w.Publish(t.Context(), protocol.Caller{Policy: config.Policy{Approval: true}}, request))
	}
	for _, ticket := range []Ticket{publish("第一本书", 1), publish("第二本书", 2)} {
		if job := must(w.DescribeJob(t.Context(), ticket.ID)); job.Status != xhs.StatusAwaitingApproval {
			t.Errorf("%s is %s", ticket.ID, job.Status)
		}
	}
}

func TestCorrectingAnArticlesTitleAlsoCorrectsItsHeading(t *testing.T) {
	var p publication
	p.Note.Post = post.Post{Type: post.Article, Title: "错字", Body: "正文", Article: &post.LongArticle{Title: "错字"}}
	shown := must(PostKind.open(newOfflineWriter(t), must(json.Marshal(p)))).describe()
	typed := shown.Wording()
	typed.Title = "对字"
	p, _, err := correctPost(p, shown, typed)
	if err != nil || p.Note.Article.Title != "对字" || p.Uncorrected.Article.Title != "错字" {
		t.Errorf("got %+v, which was %+v: %v", p.Note.Article, p.Uncorrected.Article, err)
	}
}
