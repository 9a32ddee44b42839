package writes

import (
	"context"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/reads"
)

// lookUpMentions finds the id and nickname of each user that the caller named, and returns them in the order of the text.
// It runs before a write is fingerprinted, so that a retry is the same write however it names them.
func (w *Writer) lookUpMentions(ctx context.Context, caller protocol.Caller, text string, given []post.Mention) ([]post.Mention, error) {
	if len(given) == 0 {
		return nil, nil
	}
	if _, err := w.permit(ctx, caller.Policy); err != nil {
		return nil, err
	}
	ctx = w.guard.AsOneOperation(ctx)
	var users []post.Mention
	for _, mention := range given {
		user, err := w.lookUpUser(ctx, mention.User)
		if err != nil {
			return nil, asProblemOfMentions(err)
		}
		if !slices.Contains(users, user) {
			users = append(users, user)
		}
	}
	_, missing := post.PlaceMentions(text, users)
	var problems []xhs.Problem
	for _, user := range missing {
		problems = append(problems, xhs.Problemf("mentions", "the user %s is not in the text; write %s there", user.User, user.Text()))
	}
	return post.MentionsIn(text, users), invalid(problems)
}

func (w *Writer) lookUpUser(ctx context.Context, given string) (post.Mention, error) {
	if number, isNumber := reads.ParseUserNumber(given); isNumber {
		user, err := w.reads.UserByNumber(ctx, number)
		return post.Mention{User: user.ID, Nickname: user.Nickname}, err
	}
	user, err := w.reads.ResolveUser(ctx, reads.Target{Text: given})
	if err != nil {
		return post.Mention{}, err
	}
	nickname, err := w.nicknameOf(ctx, user)
	if err == nil && nickname == "" {
		err = xhs.Invalid(xhs.Problemf("mentions", "the site gives no nickname for the user %s", user.ID))
	}
	return post.Mention{User: user.ID, Nickname: nickname}, err
}

// nicknameOf loads the user's profile, unless an earlier read has shown their nickname.
func (w *Writer) nicknameOf(ctx context.Context, user xhs.Ref) (_ string, err error) {
	// A name with an author is that of a note or a comment.
	if known := w.reads.Names.Of(user.ID); known.Text == "" || known.AuthorID != "" {
		_, err = w.reads.UserPage(ctx, reads.Target{Text: user.ID, Token: user.Token}, "", xhs.Window{Limit: 1})
	}
	return w.reads.Names.Of(user.ID).Text, err
}

// asProblemOfMentions renames the argument in an error about a user that was given.
func asProblemOfMentions(err error) error {
	if !xhs.IsKind(err, xhs.InvalidInput) {
		return err
	}
	problems := slices.Clone(xhs.AsError(err).Context.Problems)
	for i := range problems {
		problems[i].Field = "mentions"
	}
	return xhs.Invalid(problems...).
		Then("A nickname is not enough, since nicknames repeat. Find the user's id with %v.", messages.SearchUsers)
}

// mentionFacts shows whom each @nickname stands for, with a link to their profile.
func (w *Writer) mentionFacts(mentions []post.Mention) (facts []Fact) {
	for _, mention := range mentions {
		facts = append(facts, Fact{
			Label: messages.New("Mentions"), Values: []messages.Text{mention.Label()}, Link: w.main.ProfileURL(xhs.Ref{ID: mention.User}),
		})
	}
	return facts
}
