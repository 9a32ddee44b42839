package writes

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/names"
)

// targetNames holds the display names of the note and comment that a write acts on. The names are not part of the fingerprint.
type targetNames struct {
	NoteName    names.Name `json:"noteName,omitzero"`
	CommentName names.Name `json:"commentName,omitzero"`
}

func (w *Writer) knownNames(noteID, commentID string) targetNames {
	return targetNames{NoteName: w.reads.Names.Lookup(noteID), CommentName: w.reads.Names.Lookup(commentID)}
}

// readNames is like [Writer.knownNames], but asks the site for a name or an author that is not cached.
func (w *Writer) readNames(ctx context.Context, note xhs.Ref, commentID string) (_ targetNames, err error) {
	known := w.knownNames(note.ID, commentID)
	isCached := known.NoteName.Author != ""
	if commentID != "" {
		isCached = known.NoteName != (names.Name{}) && known.CommentName != (names.Name{})
	}
	if !isCached {
		_, _, err = w.reads.NoteOrComment(ctx, note, commentID) // This read fills the cache.
	}
	return w.knownNames(note.ID, commentID), err
}

// facts returns one fact for the note, and one for the comment, if any.
func (n targetNames) facts(w *Writer, note xhs.Ref, commentID string, commentLabel messages.Text) []Fact {
	facts := []Fact{w.noteFact(note)}
	if n.NoteName != (names.Name{}) {
		facts[0].Values = []messages.Text{byline(n.NoteName, messages.New("(no title)"))}
	}
	if n.CommentName != (names.Name{}) {
		return append(facts, newFact(commentLabel, byline(n.CommentName, messages.New("(no text)"))))
	}
	if commentID != "" {
		return append(facts, newFact(commentLabel, messages.Untranslated(commentID)))
	}
	return facts
}

// describeTarget returns a phrase that names the comment or, if commentID is empty, the note.
func (n targetNames) describeTarget(noteID, commentID string) messages.Text {
	if commentID != "" {
		return describeByName(messages.Term("comment"), n.CommentName.Text, commentID)
	}
	return describeNote(noteID, n.NoteName.Text)
}

func describeNote(id, title string) messages.Text {
	return describeByName(messages.Term("note"), title, id)
}

// describeByName refers to a note, comment or user by its name or, if that is not known, by its id.
func describeByName(kind messages.Text, name, id string) messages.Text {
	if name == "" {
		return messages.New("%v %s", kind, id)
	}
	return messages.New("%v “%.40s”", kind, name)
}

func byline(name names.Name, ifNoText messages.Text) messages.Text {
	if name.Text == "" {
		return messages.New("%v by %s", ifNoText, name.Author)
	}
	if name.Author == "" {
		return messages.New("“%s”", name.Text)
	}
	return messages.New("“%s” by %s", name.Text, name.Author)
}
