package creator

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/content/post"
)

// inlineNode is a topic or a mention within the body. A node must be picked from the editor's suggestions: typing gives plain text.
type inlineNode struct {
	// start and end are byte offsets in the body.
	start, end int
	// mention is nil for a topic.
	mention *post.Mention
}

// inlineNodes returns the body's topics and mentions in order.
func (f *form) inlineNodes() (nodes []inlineNode) {
	for i, at := range f.note.InlineTopics {
		nodes = append(nodes, inlineNode{start: at, end: at + len("#"+f.note.Topics[i])})
	}
	placed, _ := post.FindMentions(f.note.Body, f.note.Mentions) // If the body lacks a mention, compareText reports it later.
	for _, m := range placed {
		overlaps := func(other inlineNode) bool { return m.At < other.end && other.start < m.End() }
		if !slices.ContainsFunc(nodes, overlaps) {
			nodes = append(nodes, inlineNode{start: m.At, end: m.End(), mention: &m.Mention})
		}
	}
	slices.SortFunc(nodes, func(a, b inlineNode) int { return cmp.Compare(a.start, b.start) })
	return nodes
}

// textUpTo returns the body up to the offset end, with mentions but without topics, like the text from [form.readEditor].
func (f *form) textUpTo(end int) string {
	var text strings.Builder
	from := 0
	for i, at := range f.note.InlineTopics {
		if at >= end {
			break
		}
		text.WriteString(f.note.Body[from:at])
		from = at + len("#"+f.note.Topics[i])
	}
	return text.String() + f.note.Body[from:end]
}

// paragraphUpTo is the last paragraph of [form.textUpTo].
func (f *form) paragraphUpTo(end int) string {
	text := f.textUpTo(end)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// paragraphAt returns the number, counting from 1, of the paragraph at a byte offset in the body.
func (f *form) paragraphAt(offset int) int { return 1 + strings.Count(f.note.Body[:offset], "\n") }

// paragraphsCutAtNodes returns the editor's paragraphs, each cut off before its first inline node.
func (f *form) paragraphsCutAtNodes() []string {
	paragraphs := f.wantedParagraphs()
	for _, node := range slices.Backward(f.inlineNodes()) {
		paragraphs[f.paragraphAt(node.start)-1] = f.paragraphUpTo(node.start)
	}
	return paragraphs
}

// addTopicsAndMentionsInBody completes the paragraphs that [form.paragraphsCutAtNodes] cut off.
// It inserts each node, and then the text after that node.
func (f *form) addTopicsAndMentionsInBody(ctx context.Context) (err error) {
	step := messages.New("adding the topics and mentions in the text")
	nodes := f.inlineNodes()
	topicIndex := 0
	for i, node := range nodes {
		f.beginStep(step, progressInlineNodes)
		if node.mention != nil {
			err = f.addMention(ctx, step, node)
		} else {
			err = f.addTopic(ctx, step, topicIndex, f.paragraphAt(node.start))
			topicIndex++
		}
		if err != nil {
			return err
		}
		nextNodeStart := len(f.note.Body)
		if i+1 < len(nodes) {
			nextNodeStart = nodes[i+1].start
		}
		if err := f.continueAfter(ctx, step, node, f.note.Body[node.end:nextNodeStart]); err != nil {
			return err
		}
	}
	return nil
}

// continueAfter enters the text that follows a node, up to the end of the paragraph.
// The editor puts a space after a node. That space is deleted unless the text starts with a space too.
func (f *form) continueAfter(ctx context.Context, step messages.Text, node inlineNode, following string) error {
	paragraph := f.paragraphAt(node.start)
	text, _, _ := strings.Cut(following, "\n")
	typed, err := f.readParagraph(ctx, paragraph)
	if err != nil {
		return err
	}
	editorAddedSpace := utf8.RuneCountInString(typed) > utf8.RuneCountInString(f.paragraphUpTo(node.end))
	if editorAddedSpace && strings.HasPrefix(text, " ") {
		text = text[1:]
	} else if editorAddedSpace {
		if err := f.caretToParagraphEnd(ctx, step, paragraph); err != nil {
			return err
		}
		if err := f.Press(ctx, browser.Backspace); err != nil {
			return err
		}
	}
	if text == "" {
		return nil
	}
	return f.appendText(ctx, step, paragraph, text)
}

func (f *form) readParagraph(ctx context.Context, paragraph int) (string, error) {
	body, err := f.readEditor(ctx)
	if paragraph > len(body.Paragraphs) {
		return "", err
	}
	return body.Paragraphs[paragraph-1], err
}
