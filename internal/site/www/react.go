package www

import (
	"context"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

type Reaction struct {
	Note xhs.Ref `json:"note"`
	// CommentID, if set, is the comment to like instead of the note.
	CommentID string `json:"commentId,omitempty"`
	// Collect is set to collect the note instead of liking it.
	Collect bool `json:"collect,omitempty"`
	// On is false to undo the reaction.
	On bool `json:"on"`
}

// toggle is a like or collect button, with the requests that it sends to turn on and off.
type toggle struct {
	button  site.Control
	on, off site.Endpoint
	// isOn points into the [openedNote], at the state that the site last reported. The button itself changes before the site answers.
	isOn *bool
}

// toggleFor returns the toggle for a reaction. Results that were returned earlier may share memory with opened,
// so it first gives opened its own copy of the state that isOn will point to.
func (d *Driver) toggleFor(ctx context.Context, p *site.Page, opened *openedNote, r Reaction) (toggle, error) {
	t, info := &d.table.React, &opened.note.InteractInfo
	if r.CommentID != "" {
		thread, err := d.locateComment(ctx, p, opened, r.CommentID)
		if err != nil {
			return toggle{}, err
		}
		thread.SubComments = slices.Clone(thread.SubComments)
		comment, _ := opened.findComment(r.CommentID)
		heart := t.CommentHeart.In(d.commentControl(r.CommentID))
		return toggle{button: heart, on: t.LikeComment, off: t.UnlikeComment, isOn: &comment.Liked}, nil
	}
	chosen, noteFlag := toggle{button: t.Heart, on: t.Like, off: t.Unlike}, &info.Liked
	if r.Collect {
		chosen, noteFlag = toggle{button: t.Star, on: t.Collect, off: t.Uncollect}, &info.Collected
	}
	if *noteFlag == nil {
		return chosen, p.Unexpected(ctx, messages.New("reading the note"), "it does not say whether the user has reacted to it")
	}
	chosen.isOn = new(**noteFlag) // a pointer to a copy of the flag
	*noteFlag = chosen.isOn
	return chosen, nil
}

// React likes or collects a note, likes a comment, or undoes one of these. It reports whether a click was needed.
func (d *Driver) React(ctx context.Context, r Reaction, userID string, attempt xhs.Attempt) (changed bool, err error) {
	step := messages.New("pressing the button")
	attempt.Step(messages.New("opening the note"), 0.1)
	err = d.writeOnNote(ctx, r.Note, userID, func(p *site.Page, opened *openedNote) error {
		t, err := d.toggleFor(ctx, p, opened, r)
		if err != nil || *t.isOn == r.On {
			return err
		}
		s := site.Submission{
			Step: step, Button: t.button, Request: t.on, Opposite: t.off,
			Check: func(body []byte) error { return checkReaction(body, r, attempt) },
		}
		if !r.On {
			s.Request, s.Opposite = t.off, t.on
		}
		_, err = p.Submit(ctx, attempt, s)
		if err == nil {
			*t.isOn, changed = r.On, true
		}
		return err
	})
	return changed, err
}

func checkReaction(body []byte, r Reaction, attempt xhs.Attempt) error {
	sent, readable := wire.ReadNoteAndCommentID(body)
	if !readable {
		return checkUnreadableRequest(r.CommentID, attempt)
	}
	if sent != (wire.ReactionTarget{NoteID: r.Note.ID, CommentID: r.CommentID}) {
		return xhs.Errorf(xhs.SiteChanged, "the page was about to react to something else, so the request was stopped; nothing was sent").
			Then("Do this in the app instead, and report this error as a bug in xhs-mcp.")
	}
	return nil
}

// ReactionTookEffect reloads the note and reports whether the reaction is in the wanted state.
func (d *Driver) ReactionTookEffect(ctx context.Context, r Reaction) (reacted bool, err error) {
	err = d.reloadNote(ctx, r.Note, d.watch, func(p *site.Page, opened *openedNote) error {
		if opened.viewer.Known && !opened.viewer.LoggedIn {
			// A guest sees no reactions, which must not be mistaken for a successful undo.
			return d.loggedOutError(ctx, p)
		}
		t, err := d.toggleFor(ctx, p, opened, r)
		reacted = err == nil && *t.isOn == r.On
		return err
	})
	return reacted, err
}
