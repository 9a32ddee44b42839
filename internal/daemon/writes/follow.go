package writes

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
)

type Followed struct {
	Message   messages.Text `json:"message"`
	UserID    string        `json:"userId"`
	Nickname  string        `json:"nickname,omitempty"`
	Following bool          `json:"following"`
	Changed   bool          `json:"changed" about:"false if the user was already followed (or not followed), so nothing was sent"`
}

func (f Followed) completion() Completion { return completionOfChange(f.Changed) }

type followRequest struct {
	User xhs.Ref `json:"user"`
	Name string  `json:"name,omitempty"`
	Undo bool    `json:"undo,omitempty"`
}

var FollowKind = declare(Kind[followRequest, Followed]{
	Traits: Traits{Action: "follow", Label: messages.New("Follow"), Budget: xhs.Reactions, Effect: Changes},
	Describe: func(w *Writer, f followRequest) Proposal {
		target := describeByName(messages.Term("user"), f.Name, f.User.ID)
		p := Proposal{
			Verb: messages.New("follow %v", target), Summary: target,
			Facts: []Fact{{Label: messages.New("Profile"), Link: w.mainSite.ProfileURL(f.User)}},
		}
		if f.Undo {
			p.Label, p.Verb = messages.New("Unfollow"), messages.New("unfollow %v", target)
			p.Summary = p.Verb
		}
		return p
	},
	Preview: func(ctx context.Context, w *Writer, f followRequest, _ string) (_ followRequest, err error) {
		f.Name, err = w.nicknameOf(ctx, f.User)
		return f, err
	},
	Perform: func(ctx context.Context, w *Writer, f followRequest, run Run) (_ string, _ Followed, err error) {
		var changed bool
		f.Name, changed, err = w.mainSite.Follow(ctx, f.User, !f.Undo, run.Job.UserID, run)
		return "", f.result(changed), err
	},
	FindOnSite: func(ctx context.Context, w *Writer, f followRequest, job xhs.Job) (string, bool, error) {
		isFollowing, err := w.mainSite.IsFollowing(ctx, f.User, job.UserID)
		shouldFollow := !f.Undo
		return "", err == nil && isFollowing == shouldFollow, err
	},
	BuildResult: func(_ context.Context, _ *Writer, f followRequest, _ xhs.Job, _ string) Followed {
		return f.result(didChange)
	},
})

func (f followRequest) result(changed bool) Followed {
	result := Followed{UserID: f.User.ID, Nickname: f.Name, Following: !f.Undo, Changed: changed}
	switch {
	case f.Undo && changed:
		result.Message = messages.New("The user is no longer followed.")
	case f.Undo:
		result.Message = messages.New("The user was not followed, so nothing was sent.")
	case changed:
		result.Message = messages.New("The user is now followed.")
	default:
		result.Message = messages.New("The user was already followed, so nothing was sent.")
	}
	return result
}

// FollowUser queues a job that follows a user or, with undo, unfollows them.
func (w *Writer) FollowUser(ctx context.Context, caller protocol.Caller, user reads.Target, undo bool) (Ticket, error) {
	ref, err := w.reads.ResolveUser(ctx, user)
	if err != nil {
		return Ticket{}, err
	}
	ownID, err := w.session.User(ctx)
	if err != nil {
		return Ticket{}, err
	}
	if ownID == ref.ID {
		return Ticket{}, xhs.Invalid(xhs.Problemf("user_id", "is the id of the logged-in user"))
	}
	request := followRequest{User: ref, Name: w.reads.Names.Lookup(ref.ID).Text, Undo: undo}
	return FollowKind.submit(ctx, w, submission[followRequest]{caller: caller, request: request})
}
