package creator

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
)

// textAround splits the body at its inline topics, and returns the text before, between and after them.
func (f *form) textAround() []string {
	var parts []string
	from := 0
	for i, at := range f.note.InlineTopics {
		parts = append(parts, f.note.Body[from:at])
		from = at + len("#"+f.note.Topics[i])
	}
	return append(parts, f.note.Body[from:])
}

// lineStarts returns the editor's paragraphs, each cut off at its first inline topic.
func (f *form) lineStarts() []string {
	lines := f.lines()
	for i := range slices.Backward(f.note.InlineTopics) {
		lines[f.paragraphOfTopic(i)-1] = f.textBeforeTopic(i)
	}
	return lines
}

// paragraphOfTopic returns the number of the paragraph that holds inline topic i, counting paragraphs from 1.
func (f *form) paragraphOfTopic(i int) int {
	if i >= len(f.note.InlineTopics) {
		return len(f.lines())
	}
	return 1 + strings.Count(f.note.Body[:f.note.InlineTopics[i]], "\n")
}

// textBeforeTopic returns the text that precedes inline topic i in its paragraph, without other topics.
func (f *form) textBeforeTopic(i int) string {
	before := strings.Join(f.textAround()[:i+1], "")
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// continueAfterTopic enters the text that follows an inline topic, replacing the space that the editor puts there.
func (f *form) continueAfterTopic(ctx context.Context, step messages.Text, i int) error {
	paragraph := f.paragraphOfTopic(i)
	text, _, _ := strings.Cut(f.textAround()[i+1], "\n")
	typed, err := f.readParagraph(ctx, paragraph)
	if err != nil {
		return err
	}
	editorAddedSpace := utf8.RuneCountInString(typed) > utf8.RuneCountInString(f.textBeforeTopic(i))
	if editorAddedSpace && strings.HasPrefix(text, " ") {
		text = text[1:]
	} else if editorAddedSpace {
		if err := f.caretTo(ctx, step, paragraph); err != nil {
			return err
		}
		if err := f.Press(ctx, browser.Backspace); err != nil {
			return err
		}
	}
	if text == "" {
		return nil
	}
	return f.append(ctx, step, paragraph, text)
}

func (f *form) readParagraph(ctx context.Context, paragraph int) (string, error) {
	body, err := f.readEditor(ctx)
	if paragraph > len(body.Lines) {
		return "", err
	}
	return body.Lines[paragraph-1], err
}
