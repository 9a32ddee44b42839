package writes

import (
	"cmp"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
)

var (
	noteLabel       = messages.New("Note")
	visibilityLabel = messages.New("Visible to")
	noneLabel       = messages.New("(none)")
)

func describeChange(from, to messages.Text) messages.Text { return messages.New("%v → %v", from, to) }

// describeEdit shows what changes. If the edit has no ShownSnapshot to compare with, only the call's arguments are shown.
func describeEdit(w *Writer, e edit) Proposal {
	note := describeNote(e.NoteID, e.Title)
	p := Proposal{
		Verb: messages.New("edit %v", note), Summary: note, Media: w.withCurrentPaths(e.Dir, e.Add...),
		Title: e.Change.Title, Text: e.newBody(), Topics: e.Change.Topics,
		advice: e.advice(cmp.Or(e.ShownSnapshot, new(xhs.NoteSnapshot)).Content),
		Facts:  []Fact{ownNoteFact(e.NoteID, e.Title)}, IsDryRun: e.Mode == draft.DryRun, NeedsNoteLoaded: e.ShownSnapshot == nil,
	}
	if p.IsDryRun {
		p.Verb = messages.New("fill in, without saving, an edit of %v", note)
	}
	if e.ShownSnapshot == nil {
		return p
	}
	before := *e.ShownSnapshot
	after, _ := e.Change.Apply(before, len(e.Add)) // The job itself reports any problems.
	p.Title, p.Text, p.Topics, p.Images = after.Title, after.Content, after.Topics, before.Files
	p.Removed, p.thumbnailDir = e.Change.Remove, w.thumbnailDir(e.Dir)
	p.Facts = slices.Concat(
		p.Facts,
		textFacts(before, after),
		imageFacts(before, after, e.Change.Remove, len(e.Add)),
		collectionFacts(before, e.Change),
		keptSettingFacts(after),
	)
	return p
}

func textFacts(before, after xhs.NoteSnapshot) (facts []Fact) {
	addIfChanged := func(label messages.Text, from, to string) {
		if from != to {
			change := describeChange(messages.Untranslated(from).Or(noneLabel), messages.Untranslated(to).Or(noneLabel))
			facts = append(facts, newFact(label, change))
		}
	}
	addIfChanged(messages.New("Title"), before.Title, after.Title)
	if before.Content != after.Content {
		removed, added := linesOnlyIn(before.Content, after.Content), linesOnlyIn(after.Content, before.Content)
		if removed != nil {
			facts = append(facts, newFact(messages.New("Old text"), removed...))
		}
		if added != nil {
			facts = append(facts, newFact(messages.New("New text"), added...))
		}
		if removed == nil && added == nil {
			facts = append(facts, newFact(messages.New("Text"), messages.New("the same lines, in another order or spacing")))
		}
	}
	addIfChanged(messages.New("Topics"), formatHashtags(before.Topics), formatHashtags(after.Topics))
	return facts
}

// linesOnlyIn returns the lines that are in text but not in otherText. Each line of otherText matches at most once.
func linesOnlyIn(text, otherText string) (lines []messages.Text) {
	others := strings.Split(otherText, "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if i := slices.Index(others, line); i >= 0 {
			others = slices.Delete(others, i, i+1)
		} else if line != "" {
			lines = append(lines, messages.Untranslated(line))
		}
	}
	return lines
}

func imageFacts(before, after xhs.NoteSnapshot, removedNumbers []int, addedCount int) (facts []Fact) {
	for _, n := range removedNumbers {
		if n > len(before.Files) {
			break
		}
		imageName := messages.New("image %d", n)
		if n == 1 {
			imageName = messages.New("image 1, the cover")
		}
		facts = append(facts, Fact{Label: messages.New("Removes"), Values: []messages.Text{imageName}, Link: before.Files[n-1].URL})
	}
	count := messages.New("%d → %d", before.Images, after.Images)
	if addedCount > 0 {
		count = messages.New("%v, with %d new at the end", count, addedCount)
	} else if len(removedNumbers) == 0 {
		return nil
	}
	return append(facts, newFact(messages.New("Images"), count))
}

func collectionFacts(before xhs.NoteSnapshot, change post.Edit) []Fact {
	if change.Collection == "" || change.Collection == before.Collection {
		return nil
	}
	from := messages.Untranslated(cmp.Or(before.Collection, before.CollectionID)).Or(noneLabel)
	fact := newFact(messages.New("Collection"), describeChange(from, messages.Untranslated(change.Collection)))
	if change.CreateCollection {
		fact.Values = append(fact.Values, post.CreateCollectionLabel)
	}
	return []Fact{fact}
}

// keptSettingFacts shows the settings that an edit never changes.
func keptSettingFacts(note xhs.NoteSnapshot) []Fact {
	stays := func(label, value messages.Text) Fact {
		return newFact(label, messages.New("stays %v", value))
	}
	facts := []Fact{stays(visibilityLabel, post.Visibility(note.Visibility).Label())}
	if !note.ScheduledAt.IsZero() {
		facts = append(facts, stays(messages.New("When"), post.TimeLabel(note.ScheduledAt)))
	}
	return facts
}
