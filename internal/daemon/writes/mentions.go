package writes

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/reads"
)

// mentionLookup records the users that a text mentions. It is stored with the job, so that a retry need not ask the site again.
type mentionLookup struct {
	// TextHash identifies the text as the caller sent it.
	TextHash string          `json:"textHash"`
	Users    []mentionedUser `json:"users"`
}

type mentionedUser struct {
	post.Mention
	// Number is set if the caller named the user by their Xiaohongshu number.
	Number string `json:"number,omitempty"`
}

// lookUpMentions finds the id and nickname of each user that the caller named, and returns them in the order of the text.
// The fingerprint uses the ids, so a retry matches even if the caller names the users in another way.
func (w *Writer) lookUpMentions(
	ctx context.Context, caller protocol.Caller, action xhs.Action, text string, given []post.Mention,
) (_ []post.Mention, lookup mentionLookup, _ error) {
	if len(given) == 0 {
		return nil, lookup, nil
	}
	// Refuse a read-only or revoked caller now, so that its call causes no request to the site.
	if _, err := w.checkPolicy(ctx, caller.Policy); err != nil {
		return nil, lookup, err
	}
	lookup.TextHash = xhs.SHA256(text)
	known, err := w.usersMentionedBefore(ctx, action, lookup.TextHash)
	if err != nil {
		return nil, lookup, err
	}
	ctx = w.guard.AsOneOperation(ctx)
	var users []post.Mention
	for _, mention := range given {
		user, err := w.lookUpUser(ctx, mention.User, known)
		if err != nil {
			return nil, lookup, asMentionsProblem(err)
		}
		lookup.Users = append(lookup.Users, user)
		if !slices.Contains(users, user.Mention) {
			users = append(users, user.Mention)
		}
	}
	_, notInText := post.FindMentions(text, users)
	var problems []xhs.Problem
	for _, user := range notInText {
		problems = append(problems, xhs.Problemf("mentions", "the user %s is not in the text; write %s there", user.User, user.Text()))
	}
	return post.MentionsIn(text, users), lookup, errIfProblems(problems)
}

// usersMentionedBefore returns the users that were looked up for pending and recent jobs with the same text.
func (w *Writer) usersMentionedBefore(ctx context.Context, action xhs.Action, textHash string) (users []mentionedUser, _ error) {
	userID, _ := w.session.LastUser()
	pending := w.ledger.Pending()
	sent, err := w.store.JobsSentSince(ctx, action, userID, time.Now().Add(-repeatWindow))
	for _, job := range slices.Concat(pending, sent) {
		var request struct{ MentionLookup mentionLookup }
		if json.Unmarshal(job.Request, &request) == nil && request.MentionLookup.TextHash == textHash {
			users = append(users, request.MentionLookup.Users...)
		}
	}
	return users, err
}

// lookUpUser finds a user by id, link or Xiaohongshu number. The site is not asked about a user who is in known.
func (w *Writer) lookUpUser(ctx context.Context, given string, known []mentionedUser) (mentionedUser, error) {
	if number, isNumber := reads.ParseUserNumber(given); isNumber {
		if i := slices.IndexFunc(known, func(user mentionedUser) bool { return strings.EqualFold(user.Number, number) }); i >= 0 {
			return known[i], nil
		}
		user, err := w.reads.UserByNumber(ctx, number)
		return mentionedUser{Mention: post.Mention{User: user.ID, Nickname: user.Nickname}, Number: number}, err
	}
	ref, err := w.reads.ResolveUser(ctx, reads.Target{Text: given})
	if err != nil {
		return mentionedUser{}, err
	}
	if i := slices.IndexFunc(known, func(user mentionedUser) bool { return user.User == ref.ID }); i >= 0 {
		return known[i], nil
	}
	nickname, err := w.nicknameOf(ctx, ref)
	if err == nil && nickname == "" {
		err = xhs.Invalid(xhs.Problemf("mentions", "the site gives no nickname for the user %s", ref.ID))
	}
	return mentionedUser{Mention: post.Mention{User: ref.ID, Nickname: nickname}}, err
}

// nicknameOf returns a user's nickname. It loads their profile unless an earlier read has cached the nickname.
func (w *Writer) nicknameOf(ctx context.Context, user xhs.Ref) (_ string, err error) {
	cached := w.reads.Names.Lookup(user.ID)
	isNoteOrComment := cached.AuthorID != "" // The cache also names notes and comments, and only those have an author.
	if cached.Text == "" || isNoteOrComment {
		const defaultTab = ""
		_, err = w.reads.UserPage(ctx, reads.Target{Text: user.ID, Token: user.Token}, defaultTab, xhs.PageRequest{Limit: 1})
	}
	return w.reads.Names.Lookup(user.ID).Text, err
}

// asMentionsProblem reports an invalid user as a problem of the mentions argument.
func asMentionsProblem(err error) error {
	if !xhs.IsKind(err, xhs.InvalidInput) {
		return err
	}
	problems := slices.Clone(xhs.AsError(err).Context.Problems)
	for i := range problems {
		problems[i].Field = "mentions"
	}
	return xhs.Invalid(problems...).
		Then("A nickname is not enough, since several users can have the same nickname. Find the user's id with %v.", messages.SearchUsers)
}

// mentionFacts shows whom each @nickname stands for, with a link to their profile.
func (w *Writer) mentionFacts(mentions []post.Mention) (facts []Fact) {
	for _, mention := range mentions {
		fact := newFact(messages.New("Mentions"), mention.Label())
		fact.Link = w.mainSite.ProfileURL(xhs.Ref{ID: mention.User})
		facts = append(facts, fact)
	}
	return facts
}
