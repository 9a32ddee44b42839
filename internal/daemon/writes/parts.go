package writes

import (
	"context"
	"log/slog"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/creator"
	"xhs-mcp/internal/site/www"
)

type Parts struct {
	Config  *config.Config
	Store   *store.Store
	Guard   *guard.Guard
	Reads   *reads.Reader
	Content ContentChecker
	Clients Clients
	Session Session
	Main    MainSite
	Creator CreatorSite
	Log     *slog.Logger
}

// Session says who is logged in, and whether the site may be used.
type Session interface {
	reads.Session
	// AwaitResume returns once the account is not paused.
	AwaitResume(context.Context) error
	// NicknameOf returns "" unless userID is the user who was last logged in.
	NicknameOf(userID string) string
}

type Clients interface {
	Exists(ctx context.Context, id string) (bool, error)
}

// ContentChecker checks text and media, and keeps each job's copy of its media in a folder.
type ContentChecker interface {
	CheckText(draft.Request) draft.Checked
	CheckStored(draft.Request) draft.Checked
	CheckAndCopyMedia(ctx context.Context, c draft.Checked, r draft.Request, policy config.Policy, dir string) (draft.Checked, error)
	CheckAndCopyAddedImages(ctx context.Context, c draft.Checked, e draft.Edit, policy config.Policy, dir string) (draft.Checked, error)
	RemoveJobMedia(dir string)
	RemoveJobMediaExcept(keep []string) error
}

// MainSite is what a writer needs of [www.Driver].
// A method that takes an [xhs.Attempt] calls its Commit, which records on disk what is about to be sent, before sending the write.
type MainSite interface {
	PostComment(ctx context.Context, c www.NewComment, userID string, attempt xhs.Attempt) (id string, err error)
	FindComment(ctx context.Context, c www.NewComment, userID string, sent xhs.Intent, isClaimed func(id string) bool) (string, bool, error)
	DeleteComment(ctx context.Context, note xhs.Ref, commentID, userID string, attempt xhs.Attempt) error
	ReviewComments(ctx context.Context, note xhs.Ref, ids []string, userID string, known xhs.DisplayedCount) (www.CommentReview, error)
	React(ctx context.Context, r www.Reaction, userID string, attempt xhs.Attempt) (changed bool, err error)
	ReactionTookEffect(context.Context, www.Reaction) (bool, error)
	Follow(ctx context.Context, user xhs.Ref, wanted bool, userID string, attempt xhs.Attempt) (name string, changed bool, err error)
	IsFollowing(ctx context.Context, user xhs.Ref, userID string) (bool, error)

	CostOfOpening(noteID string) []xhs.Activity
	ProfileURL(user xhs.Ref, queryPairs ...string) string
}

// CreatorSite is what a writer needs of [creator.Driver], and commits attempts as [MainSite] does.
type CreatorSite interface {
	Publish(context.Context, creator.FormContent, xhs.Attempt) (creator.PublishResult, error)
	HandOver(ctx context.Context, note creator.FormContent, attempt xhs.Attempt, timeout time.Duration) (creator.PublishResult, error)
	DryRun(context.Context, creator.FormContent, xhs.Attempt) (creator.PublishResult, error)
	Edit(context.Context, creator.Edit, xhs.Attempt) (creator.Edited, error)
	SetVisibility(context.Context, creator.NoteChoice, post.Visibility, xhs.Attempt) (before xhs.OwnNote, err error)
	Delete(context.Context, creator.NoteChoice, xhs.Attempt) (xhs.OwnNote, error)

	FindNote(context.Context, creator.NoteChoice) (xhs.OwnNote, error)
	EditableSnapshot(context.Context, creator.NoteChoice) (xhs.NoteSnapshot, error)
	Snapshot(context.Context, xhs.OwnNote) (xhs.NoteSnapshot, error)
	EditorURL(post.Type) string
}
