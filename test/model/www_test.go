package model

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/inbox"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/www"
)

// mainSite is a fake of the main site's driver. The embedded interfaces are nil, and supply the methods that the model never calls.
type mainSite struct {
	reads.MainSite
	inbox.Site
	*browser
}

func (mainSite) NoteURL(note xhs.Ref) string { return "https://www.example/explore/" + note.ID }
func (mainSite) ProfileURL(user xhs.Ref, _ ...string) string {
	return "https://www.example/user/" + user.ID
}
func (mainSite) RefOfOpenNote(id string) xhs.Ref     { return xhs.Ref{ID: id, Token: "token"} }
func (mainSite) CostOfOpening(string) []xhs.Activity { return []xhs.Activity{xhs.NoteOpens, xhs.Reads} }

func (mainSite) ProfileTabNamed(string) (www.ProfileTab, error) { return www.ProfileTab{}, nil }

func (d mainSite) Profile(
	ctx context.Context,
	user xhs.Ref,
	_ www.ProfileTab,
	_ xhs.PageRequest,
) (*xhs.Profile, xhs.Page[xhs.FeedCard], error) {
	defer d.lock()()
	return &xhs.Profile{UserID: user.ID, Nickname: "作者"}, xhs.Page[xhs.FeedCard]{}, d.loadPages(ctx, 1)
}

func (d mainSite) SearchPeople(ctx context.Context, number string, _ xhs.PageRequest) (xhs.Page[xhs.FoundUser], error) {
	defer d.lock()()
	return xhs.Page[xhs.FoundUser]{
			Items: []xhs.FoundUser{{ID: stranger, Nickname: "作者", RedID: number, Token: "token"}},
		}, d.loadPages(
			ctx,
			2,
		)
}

// open loads a note's page and, if its id is given, finds one of its comments.
func (d mainSite) open(ctx context.Context, ref xhs.Ref, commentID string) (*note, *comment, error) {
	if err := d.loadPages(ctx, 1, xhs.NoteOpens); err != nil {
		return nil, nil, err
	}
	n := d.site.find(ref.ID)
	if n == nil {
		return nil, nil, errNoSuch("note")
	} else if commentID != "" && n.comment(commentID) == nil {
		return nil, nil, errNoSuch("comment")
	}
	return n, n.comment(commentID), nil
}

func (d mainSite) Note(ctx context.Context, ref xhs.Ref) (www.Detail, error) {
	defer d.lock()()
	n, _, err := d.open(ctx, ref, "")
	if err != nil {
		return www.Detail{}, err
	}
	return www.Detail{Note: n.page(), Comments: xhs.Page[xhs.Comment]{Items: n.threads()}}, nil
}

func (d mainSite) NoteWithoutComments(ctx context.Context, ref xhs.Ref) (xhs.Note, error) {
	detail, err := d.Note(ctx, ref)
	return detail.Note, err
}

func (d mainSite) ReadComment(ctx context.Context, ref xhs.Ref, id string) (xhs.Note, xhs.SingleComment, error) {
	defer d.lock()()
	n, c, err := d.open(ctx, ref, id)
	if err != nil {
		return xhs.Note{}, xhs.SingleComment{}, err
	}
	return n.page(), c.single(), nil
}

func (d mainSite) Fetch(_ context.Context, address string, _ int64, to io.Writer) error {
	defer d.lock()()
	for _, n := range d.site.notes {
		if i := slices.IndexFunc(n.images, func(image upload) bool { return strings.HasSuffix(address, image.id) }); i >= 0 {
			_, err := to.Write(pictures[n.images[i].picture])
			return err
		}
	}
	return errNoSuch("picture")
}

func (d mainSite) PostComment(ctx context.Context, wanted www.NewComment, _ string, attempt xhs.Attempt) (id string, err error) {
	defer d.lock()()
	n, _, err := d.open(ctx, wanted.Note, wanted.ReplyTo)
	if err != nil {
		return "", err
	}
	err = d.send(ctx, attempt, xhs.Intent{}, func(c *call) {
		made := &comment{id: d.site.newID(), author: me, text: wanted.Text, replyTo: wanted.ReplyTo, postedAt: time.Now(), createdBy: c}
		d.checkComment(c, n, made)
		d.checkMentions(c, wanted.Text, wanted.Mentions)
		n.comments, id, c.createdID = append(n.comments, made), made.id, made.id
	})
	return id, err
}

func (d mainSite) FindComment(
	ctx context.Context, wanted www.NewComment, _ string, sent xhs.Intent, claimed func(string) bool,
) (id string, found bool, err error) {
	defer d.lock()()
	n, _, err := d.open(ctx, wanted.Note, "")
	if err != nil {
		return "", false, err
	}
	matches := slices.DeleteFunc(slices.Clone(n.comments), func(c *comment) bool {
		return c.deleted || c.author != me || c.text != wanted.Text || c.replyTo != wanted.ReplyTo || c.postedAt.Before(sent.SiteTime) ||
			claimed(c.id)
	})
	if len(matches) != 1 {
		return "", false, nil
	}
	return matches[0].id, true, nil
}

func (d mainSite) DeleteComment(ctx context.Context, ref xhs.Ref, id, userID string, attempt xhs.Attempt) error {
	defer d.lock()()
	n, target, err := d.open(ctx, ref, id)
	if err != nil {
		return err
	} else if err := www.CheckMayDelete(userID, n.page(), target.single()); err != nil {
		return err
	}
	return d.send(ctx, attempt, xhs.Intent{CommentID: id}, func(c *call) {
		d.checkTarget(c, deleteCommentTool, n.id, id)
		target.deleted, target.deletedBy = true, c
	})
}

func (d mainSite) ReviewComments(
	ctx context.Context,
	ref xhs.Ref,
	ids []string,
	_ string,
	_ xhs.DisplayedCount,
) (www.CommentReview, error) {
	defer d.lock()()
	review := www.CommentReview{Found: map[string]xhs.CommentState{}}
	n, _, err := d.open(ctx, ref, "")
	for _, id := range ids {
		if err == nil && n.comment(id) == nil {
			review.Found[id] = xhs.Removed
		}
	}
	return review, err
}

// reactionState returns a pointer to the flag that a reaction sets.
func (d mainSite) reactionState(ctx context.Context, r www.Reaction) (*bool, error) {
	switch n, c, err := d.open(ctx, r.Note, r.CommentID); {
	case err != nil:
		return nil, err
	case c != nil:
		return &c.liked, nil
	case r.Collect:
		return &n.collected, nil
	default:
		return &n.liked, nil
	}
}

func (d mainSite) React(ctx context.Context, r www.Reaction, _ string, attempt xhs.Attempt) (changed bool, err error) {
	defer d.lock()()
	state, err := d.reactionState(ctx, r)
	if err != nil || *state == r.On {
		return false, err
	}
	return true, d.send(ctx, attempt, xhs.Intent{}, func(c *call) {
		d.checkTarget(c, map[bool]string{true: collectTool, false: likeTool}[r.Collect], r.Note.ID, r.CommentID)
		if r.On == c.Undo {
			d.addViolation("%v was sent the other way round", c)
		}
		*state = r.On
	})
}

func (d mainSite) ReactionTookEffect(ctx context.Context, r www.Reaction) (bool, error) {
	defer d.lock()()
	state, err := d.reactionState(ctx, r)
	return err == nil && *state == r.On, err
}

func (d mainSite) Follow(ctx context.Context, _ xhs.Ref, wanted bool, _ string, attempt xhs.Attempt) (_ string, changed bool, _ error) {
	defer d.lock()()
	if err := d.loadPages(ctx, 1); err != nil || d.site.following == wanted {
		return "作者", false, err
	}
	return "作者", true, d.send(ctx, attempt, xhs.Intent{}, func(c *call) {
		d.checkTarget(c, followTool, "", "")
		if wanted == c.Undo {
			d.addViolation("%v was sent the other way round", c)
		}
		d.site.following = wanted
	})
}

func (d mainSite) IsFollowing(ctx context.Context, _ xhs.Ref, _ string) (bool, error) {
	defer d.lock()()
	err := d.loadPages(ctx, 1)
	return err == nil && d.site.following, err
}
