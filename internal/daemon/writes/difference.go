package writes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/reads"
)

var (
	noteLabel     = words{En: "Note", Zh: "笔记"}
	audienceLabel = words{En: "Visible to", Zh: "可见范围"}
	none          = words{En: "(none)", Zh: "（无）"}
)

func namedNote(id, title string) words {
	return named(words{En: "note", Zh: "笔记"}, reads.Name{Text: title}, id)
}

func becomes(from, to words) words {
	return words{En: from.En + " → " + to.En, Zh: from.Zh + " → " + to.Zh}
}

// describeEdit shows the note as it will be, and how that differs. If nobody was asked, only what the call gave is known.
func describeEdit(w *Writer, e edit) Proposal {
	note := namedNote(e.NoteID, e.Title)
	p := Proposal{
		Verb: words{En: "edit " + note.En, Zh: "编辑" + note.Zh}, Summary: note, Media: w.held(e.Dir, e.Add...),
		Title: e.Change.Title, Text: *cmp.Or(e.Change.Body, new("")), Topics: e.Change.Topics,
		Facts: []Fact{fact(noteLabel, e.NoteID)}, Rehearsal: e.Mode == draft.DryRun, Unsettled: e.Seen == nil,
	}
	if p.Rehearsal {
		p.Verb = words{En: "fill in, without saving, an edit of " + note.En, Zh: "试填" + note.Zh + "的修改，不保存"}
	}
	if e.Seen == nil {
		return p
	}
	after, _ := e.Change.Apply(*e.Seen, len(e.Add)) // A change with problems is never sent.
	p.Title, p.Text, p.Topics, p.Images = after.Title, after.Content, after.Topics, e.Seen.Files
	p.Facts = slices.Concat(p.Facts, changedWords(*e.Seen, after), changedImages(*e.Seen, after, e.Change.Remove, len(e.Add)), keptSettings(after))
	return p
}

func changedWords(before, after xhs.Snapshot) (facts []Fact) {
	show := func(label words, from, to string) {
		or := func(text string) words { return cmp.Or(messages.Same(text), none) }
		if from != to {
			facts = append(facts, Fact{Label: label, Values: []words{becomes(or(from), or(to))}})
		}
	}
	show(words{En: "Title", Zh: "标题"}, before.Title, after.Title)
	if before.Content != after.Content {
		gone, come := linesOnlyIn(before.Content, after.Content), linesOnlyIn(after.Content, before.Content)
		if gone != nil {
			facts = append(facts, Fact{Label: words{En: "Old text", Zh: "删去的文字"}, Values: gone})
		}
		if come != nil {
			facts = append(facts, Fact{Label: words{En: "New text", Zh: "新写的文字"}, Values: come})
		}
		if gone == nil && come == nil {
			facts = append(facts, Fact{Label: words{En: "Text", Zh: "正文"}, Values: []words{{En: "the same lines, laid out anew", Zh: "文字不变，只调整顺序或空行"}}})
		}
	}
	hashed := func(topics []string) string {
		return strings.TrimSpace(strings.Join(append([]string{""}, topics...), " #"))
	}
	show(words{En: "Topics", Zh: "话题"}, hashed(before.Topics), hashed(after.Topics))
	return facts
}

// linesOnlyIn returns the lines of a text that the other does not have, or has less often.
func linesOnlyIn(text, other string) (lines []words) {
	others := strings.Split(other, "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if i := slices.Index(others, line); i >= 0 {
			others = slices.Delete(others, i, i+1)
		} else if line != "" {
			lines = append(lines, messages.Same(line))
		}
	}
	return lines
}

func changedImages(before, after xhs.Snapshot, removed []int, added int) (facts []Fact) {
	for _, n := range removed {
		if n > len(before.Files) {
			break
		}
		which := words{En: fmt.Sprintf("image %d", n), Zh: fmt.Sprintf("第 %d 张", n)}
		if n == 1 {
			which = words{En: "image 1, the cover", Zh: "第 1 张（封面）"}
		}
		facts = append(facts, Fact{Label: words{En: "Removes", Zh: "删除图片"}, Values: []words{which}, Link: before.Files[n-1].URL})
	}
	count := words{En: fmt.Sprintf("%d → %d", before.Images, after.Images), Zh: fmt.Sprintf("%d 张 → %d 张", before.Images, after.Images)}
	if added > 0 {
		count = words{En: fmt.Sprintf("%s, with %d new at the end", count.En, added), Zh: fmt.Sprintf("%s，新增的 %d 张排在最后", count.Zh, added)}
	} else if len(removed) == 0 {
		return nil
	}
	return append(facts, Fact{Label: words{En: "Images", Zh: "图片"}, Values: []words{count}})
}

func keptSettings(note xhs.Snapshot) []Fact {
	stays := func(label, value words) Fact {
		return Fact{Label: label, Values: []words{{En: "stays " + value.En, Zh: value.Zh + "，保持不变"}}}
	}
	facts := []Fact{stays(audienceLabel, post.Visibility(note.Visibility).Words())}
	if !note.ScheduledAt.IsZero() {
		facts = append(facts, stays(words{En: "When", Zh: "发布时间"}, post.TimeWords(note.ScheduledAt)))
	}
	return facts
}
