package writes

import (
	"context"
	"fmt"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
)

// about is how the person knows a write's target. It is stored with the request, and is no part of its identity.
type about struct {
	NoteName    reads.Name `json:"noteName,omitzero"`
	CommentName reads.Name `json:"commentName,omitzero"`
}

// knownAbout names a note and one of its comments from what has been read.
func (w *Writer) knownAbout(noteID, commentID string) about {
	return about{w.reads.NameOf(noteID), w.reads.NameOf(commentID)}
}

// readAbout is [Writer.knownAbout], but asks the site for a name that has not been read.
func (w *Writer) readAbout(ctx context.Context, note xhs.Ref, commentID string) (_ about, err error) {
	known := w.knownAbout(note.ID, commentID)
	if known.NoteName == (reads.Name{}) || commentID != "" && known.CommentName == (reads.Name{}) {
		_, _, err = w.reads.Glance(ctx, note, commentID)
	}
	return w.knownAbout(note.ID, commentID), err
}

// facts show the note and, under the given label, the comment.
func (a about) facts(w *Writer, note xhs.Ref, commentID string, label words) []Fact {
	facts := []Fact{w.noteFact(note)}
	if a.NoteName != (reads.Name{}) {
		facts[0].Values = []words{byline(a.NoteName)}
	}
	if a.CommentName != (reads.Name{}) {
		return append(facts, Fact{Label: label, Values: []words{byline(a.CommentName)}})
	} else if commentID != "" {
		return append(facts, fact(label, commentID))
	}
	return facts
}

// target names the comment if there is one, and else the note.
func (a about) target(noteID, commentID string) words {
	if commentID != "" {
		return named(words{En: "comment", Zh: "评论"}, a.CommentName, commentID)
	}
	return named(words{En: "note", Zh: "笔记"}, a.NoteName, noteID)
}

func named(kind words, name reads.Name, id string) words {
	if name.Text == "" {
		return words{En: kind.En + " " + id, Zh: kind.Zh + " " + id}
	}
	short := fmt.Sprintf("%.40s", name.Text)
	return words{En: kind.En + " “" + short + "”", Zh: kind.Zh + "「" + short + "」"}
}

func byline(name reads.Name) words {
	if name.Author == "" {
		return words{En: "“" + name.Text + "”", Zh: "「" + name.Text + "」"}
	}
	return words{En: "“" + name.Text + "” by " + name.Author, Zh: name.Author + "：「" + name.Text + "」"}
}
