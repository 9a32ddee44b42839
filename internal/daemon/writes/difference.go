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

// describeEdit shows the edited note and what changes. If the note was not loaded, as for an edit that needs no approval,
// describeEdit shows only the call's arguments.
func describeEdit(w *Writer, e edit) Proposal {
	note := describeNote(e.NoteID, e.Title)
	p := Proposal{
		Verb: messages.New("edit %v", note), Summary: note, Media: w.withCurrentPaths(e.Dir, e.Add...),
		Title: e.Change.Title, Text: *cmp.Or(e.Change.Body, new("")), Topics: e.Change.Topics,
		Facts: []Fact{ownNoteFact(e.NoteID, e.Title)}, IsDryRun: e.Mode == draft.DryRun, NeedsNoteLoaded: e.ApprovalCopy == nil,
	}
	if p.IsDryRun {
		p.Verb = messages.New("fill in, without saving, an edit of %v", note)
	}
	if e.ApprovalCopy == nil {
		return p
	}
	after, _ := e.Change.Apply(*e.ApprovalCopy, len(e.Add)) // A change with problems is never sent.
	p.Title, p.Text, p.Topics, p.Images = after.Title, after.Content, after.Topics, e.ApprovalCopy.Files
	p.Removed, p.thumbnailDir = e.Change.Remove, w.thumbnailDir(e.Dir)
	images := imageFacts(*e.ApprovalCopy, after, e.Change.Remove, len(e.Add))
	p.Facts = slices.Concat(
		p.Facts,
		textFacts(*e.ApprovalCopy, after),
		images,
		collectionFacts(*e.ApprovalCopy, e.Change),
		keptSettingFacts(after),
	)
	return p
}

func textFacts(before, after xhs.Snapshot) (facts []Fact) {
	addIfChanged := func(label messages.Text, from, to string) {
		if from != to {
			change := describeChange(messages.Plain(from).Or(noneLabel), messages.Plain(to).Or(noneLabel))
			facts = append(facts, Fact{Label: label, Values: []messages.Text{change}})
		}
	}
	addIfChanged(messages.New("Title"), before.Title, after.Title)
	if before.Content != after.Content {
		removed, added := linesOnlyIn(before.Content, after.Content), linesOnlyIn(after.Content, before.Content)
		if removed != nil {
			facts = append(facts, Fact{Label: messages.New("Old text"), Values: removed})
		}
		if added != nil {
			facts = append(facts, Fact{Label: messages.New("New text"), Values: added})
		}
		if removed == nil && added == nil {
			facts = append(facts, Fact{Label: messages.New("Text"), Values: []messages.Text{messages.New("the same lines, " +
				"in another order or spacing")}})
		}
	}
	addIfChanged(messages.New("Topics"), formatHashtags(before.Topics), formatHashtags(after.Topics))
	return facts
}

// linesOnlyIn returns the lines of text that other lacks. A repeated line needs a separate match in other for each repetition.
func linesOnlyIn(text, other string) (lines []messages.Text) {
	others := strings.Split(other, "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if i := slices.Index(others, line); i >= 0 {
			others = slices.Delete(others, i, i+1)
		} else if line != "" {
			lines = append(lines, messages.Plain(line))
		}
	}
	return lines
}

func imageFacts(before, after xhs.Snapshot, removed []int, addedCount int) (facts []Fact) {
	for _, n := range removed {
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
	} else if len(removed) == 0 {
		return nil
	}
	return append(facts, Fact{Label: messages.New("Images"), Values: []messages.Text{count}})
}

func collectionFacts(before xhs.Snapshot, change post.Change) []Fact {
	if change.Collection == "" || change.Collection == before.Collection {
		return nil
	}
	from := messages.Plain(cmp.Or(before.Collection, before.CollectionID)).Or(noneLabel)
	fact := Fact{Label: messages.New("Collection"), Values: []messages.Text{describeChange(from, messages.Plain(change.Collection))}}
	if change.CreateCollection {
		fact.Values = append(fact.Values, post.CreateCollectionLabel)
	}
	return []Fact{fact}
}

// keptSettingFacts returns the facts about the settings that an edit leaves unchanged.
func keptSettingFacts(note xhs.Snapshot) []Fact {
	stays := func(label, value messages.Text) Fact {
		return Fact{Label: label, Values: []messages.Text{messages.New("stays %v", value)}}
	}
	facts := []Fact{stays(visibilityLabel, post.Visibility(note.Visibility).Label())}
	if !note.ScheduledAt.IsZero() {
		facts = append(facts, stays(messages.New("When"), post.TimeLabel(note.ScheduledAt)))
	}
	return facts
}
