package creator

import (
	"context"
	_ "embed"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
)

//go:embed scripts/editor.js
var editorScript browser.Script

func (f *form) enterTitle(ctx context.Context) error {
	step := messages.New("entering the title")
	f.beginStep(step, progressTitle)
	if err := f.d.expectNoDialog(ctx, f.Page, step); err != nil {
		return err
	}
	return f.Fill(ctx, step, f.table.Form.Title, f.note.Title)
}

// wantedParagraphs returns the paragraphs that the editor should have, without their topics.
// If topics follow the body, an empty last paragraph is added for them.
func (f *form) wantedParagraphs() []string {
	var paragraphs []string
	if f.note.Body != "" {
		paragraphs = strings.Split(f.textUpTo(len(f.note.Body)), "\n")
	}
	if len(f.note.TrailingTopics()) > 0 {
		paragraphs = append(paragraphs, "")
	}
	return paragraphs
}

// nthChild counts from 1.
func nthChild(parent site.Control, n int) site.Control {
	return site.Control{CSS: ":scope > *", Hidden: true}.In(parent).At(n)
}

// enterBody creates all the paragraphs first and then fills them, because pressing Enter after #word or @name could pick a suggestion.
// The first paragraph is an exception, since an empty editor may refuse to add paragraphs: it is filled first, unless it has a # or an @.
func (f *form) enterBody(ctx context.Context) error {
	step := messages.New("entering the text")
	f.beginStep(step, progressBody)
	if err := f.ClickWhenReady(ctx, step, f.table.Form.Editor); err != nil {
		return err
	}
	paragraphs := f.paragraphsCutAtNodes()
	if first := paragraphs[0]; first != "" && !strings.ContainsAny(first, "#@") {
		if err := f.appendText(ctx, step, 1, first); err != nil {
			return err
		}
		paragraphs[0] = "" // Do not enter it again below.
	}
	if err := f.makeParagraphs(ctx, step, len(paragraphs)); err != nil {
		return err
	}
	for i, text := range paragraphs {
		if text != "" {
			if err := f.appendText(ctx, step, i+1, text); err != nil {
				return err
			}
		}
	}
	return nil
}

// clearBody empties the editor. Deleting a selection is quick, but leaves topics and can leave text.
// Whatever remains is deleted from the end, with one Backspace per character.
func (f *form) clearBody(ctx context.Context) error {
	step := messages.New("clearing the old text")
	f.beginStep(step, progressClearBody)
	remaining, err := f.deleteUntilStuck(ctx, func(editorContent) (presses int, _ error) {
		_, err := f.SelectAll(ctx, f.table.Form.Editor)
		return 1, err
	})
	if remaining > 0 && err == nil {
		remaining, err = f.deleteUntilStuck(ctx, func(body editorContent) (int, error) {
			return body.size(), f.caretToParagraphEnd(ctx, step, len(body.Paragraphs))
		})
	}
	if remaining > 0 && err == nil {
		return f.Unexpected(ctx, step, "some of the old text stays in the editor; nothing was sent")
	}
	return err
}

// deleteUntilStuck presses Backspace in rounds while the text gets shorter, and returns the remaining length.
// prepareRound selects text or moves the caret before each round, and returns the number of key presses.
func (f *form) deleteUntilStuck(ctx context.Context, prepareRound func(editorContent) (presses int, _ error)) (remaining int, _ error) {
	// One round may have no effect because an onboarding tip captures the keys.
	const maxStuckRounds = 2
	for shortest, stuckRounds := math.MaxInt, 0; ; {
		body, err := f.readEditor(ctx)
		remaining = body.size()
		if remaining < shortest {
			shortest, stuckRounds = remaining, 0
		} else {
			stuckRounds++
		}
		if err != nil || remaining == 0 || stuckRounds == maxStuckRounds {
			return remaining, err
		}
		presses, err := prepareRound(body)
		for ; presses > 0 && err == nil; presses-- {
			err = f.Press(ctx, browser.Backspace)
		}
		if err != nil {
			return remaining, err
		}
	}
}

// makeParagraphs presses Enter until the editor has enough paragraphs. It may retry, since an onboarding tip can capture the keys.
func (f *form) makeParagraphs(ctx context.Context, step messages.Text, wanted int) error {
	paragraphCount := 1
	_, err := f.RetryUntil(ctx, func(try int) error {
		if try > 0 {
			if err := f.caretToParagraphEnd(ctx, step, max(paragraphCount, 1)); err != nil {
				return err
			}
		}
		for range wanted - paragraphCount {
			if err := f.Press(ctx, browser.Enter); err != nil {
				return err
			}
		}
		return nil
	}, func() (bool, error) {
		body, err := f.readEditor(ctx)
		paragraphCount = len(body.Paragraphs)
		return paragraphCount >= wanted, err
	})
	return err
}

func (f *form) caretToParagraphEnd(ctx context.Context, step messages.Text, paragraph int) error {
	return f.Expect(ctx, step, func() (bool, error) {
		if err := f.Dismiss(ctx); err != nil {
			return false, err
		}
		return f.CaretToEnd(ctx, nthChild(f.table.Form.Editor, paragraph))
	}, "the cursor cannot be placed in paragraph %d of the editor", paragraph)
}

func (f *form) appendText(ctx context.Context, step messages.Text, paragraph int, text string) error {
	if err := f.caretToParagraphEnd(ctx, step, paragraph); err != nil {
		return err
	}
	return f.Insert(ctx, text)
}

type editorContent struct {
	Paragraphs []string `json:"lines"`
	Topics     []string
	Mentions   []post.Mention
}

// size counts characters, line breaks and topics.
func (c editorContent) size() int {
	return utf8.RuneCountInString(strings.Join(c.Paragraphs, "\n")) + len(c.Topics)
}

// readEditor returns empty content if the page navigates meanwhile.
func (f *form) readEditor(ctx context.Context) (editorContent, error) {
	content, err := browser.Run[editorContent](ctx, f.Tab, editorScript, struct {
		Editor  site.Control `json:"editor"`
		Topic   site.Control `json:"topic"`
		Mention site.Control `json:"mention"`
	}{Editor: f.table.Form.Editor, Topic: f.table.Form.Topic, Mention: f.table.Edit.Mention})
	if errors.Is(err, browser.ErrNavigated) {
		err = nil
	}
	return content, err
}

func (f *form) compareText(ctx context.Context) (messages.Text, error) {
	// If a paragraph ends in #word, its suggestions may have opened late, so close them.
	if err := f.closePopups(ctx); err != nil {
		return messages.Text{}, err
	}
	found, err := f.FindEach(ctx, f.table.Form.Title, f.table.Form.TooLong)
	if err != nil {
		return messages.Text{}, err
	}
	titles, tooLong := found[0], found[1]
	switch {
	case len(titles) == 0 || titles[0].Value != f.note.Title:
		return messages.New("the title is not the one that was entered"), nil
	case len(tooLong) > 0:
		problem := xhs.Problemf("content", "the site's editor counts it as too long (%s)", browser.JoinText(tooLong))
		return messages.Text{}, xhs.Invalid(problem)
	}

	body, err := f.readEditor(ctx)
	if err != nil {
		return messages.Text{}, err
	}
	if !sameTopics(body.Topics, f.note.Topics) {
		return messages.New("the topics are %q, not %q", body.Topics, f.note.Topics), nil
	}
	if got, want := post.MentionedIDs(body.Mentions), post.MentionedIDs(f.note.Mentions); !slices.Equal(got, want) {
		return messages.New("the mentions are %q, not %q", got, want), nil
	}
	f.topics = body.Topics
	got, want := plainParagraphs(body.Paragraphs), plainParagraphs(f.wantedParagraphs())
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			return messages.New("the text differs from line %d on, where the editor has %.60q",
				i+1, strings.Join(got[min(i, len(got)):], "\n")), nil
		}
	}
	return messages.Text{}, nil
}

// plainParagraphs removes the invisible differences that the editor introduces: different space characters and trailing whitespace.
func plainParagraphs(paragraphs []string) []string {
	plain := make([]string, len(paragraphs))
	for i, text := range paragraphs {
		plain[i] = strings.TrimRight(strings.NewReplacer("\u00a0", " ", "\ufeff", "").Replace(text), " ")
	}
	return strings.Split(strings.TrimRight(strings.Join(plain, "\n"), "\n"), "\n")
}
