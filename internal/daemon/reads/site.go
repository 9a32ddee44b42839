package reads

import (
	"context"
	"io"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/analytics"
	"xhs-mcp/internal/site/creator"
	"xhs-mcp/internal/site/wire"
	"xhs-mcp/internal/site/www"
)

// Session provides the account's login state.
type Session interface {
	// LastUser returns the user who logged in most recently, without contacting the site.
	LastUser() (id string, loggedIn bool)
	// User returns the logged-in user, and contacts the site if necessary.
	User(context.Context) (id string, err error)
	// ReadyCreator must succeed before the creator site is used.
	ReadyCreator(context.Context) error
}

// MainSite is the part of [www.Driver] that a [Reader] uses.
type MainSite interface {
	listPages
	notePages
	userPages
}

type listPages interface {
	Feed(context.Context, www.Channel, xhs.PageRequest) (xhs.Page[xhs.FeedCard], error)
	FeedURL(www.Channel) string
	CheckFilters(xhs.SearchFilters) (xhs.SearchFilters, []xhs.Problem)
	Search(ctx context.Context, keyword string, filters xhs.SearchFilters, pageRequest xhs.PageRequest) (xhs.Page[xhs.FeedCard], error)
	SearchURL(keyword string) string
	SearchPeople(ctx context.Context, keyword string, pageRequest xhs.PageRequest) (xhs.Page[xhs.FoundUser], error)
	Suggestions(ctx context.Context, keyword string) ([]string, error)
}

type notePages interface {
	Note(context.Context, xhs.Ref) (www.Detail, error)
	NoteURL(xhs.Ref) string
	NoteWithoutComments(context.Context, xhs.Ref) (xhs.Note, error)
	RefOfOpenNote(noteID string) xhs.Ref
	Comments(ctx context.Context, note xhs.Ref, withAllReplies bool, pageRequest xhs.PageRequest) (www.Comments, error)
	ReadComment(ctx context.Context, note xhs.Ref, commentID string) (xhs.Note, xhs.SingleComment, error)
	ResolveShortLink(ctx context.Context, shortLink string) (wire.Link, error)
	Fetch(ctx context.Context, address string, maxBytes int64, to io.Writer) error
}

type userPages interface {
	ProfileTabNamed(string) (www.ProfileTab, error)
	Profile(context.Context, xhs.Ref, www.ProfileTab, xhs.PageRequest) (*xhs.Profile, xhs.Page[xhs.FeedCard], error)
	ProfileURL(user xhs.Ref, queryPairs ...string) string
}

// CreatorSite is the part of [creator.Driver] that a [Reader] uses.
type CreatorSite interface {
	analytics.Site
	Notes(context.Context, xhs.ReviewStatus, xhs.PageRequest) (creator.Listing, error)
	Recent(ctx context.Context, enough func([]xhs.OwnNote) bool) (notes []xhs.OwnNote, complete bool, err error)
	FindNote(context.Context, creator.NoteChoice) (xhs.OwnNote, error)
	Labels(context.Context, xhs.OwnNote) (creator.Labels, error)
	Inspiration(context.Context) ([]xhs.TopicIdea, error)
}
