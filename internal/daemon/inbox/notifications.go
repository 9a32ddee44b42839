package inbox

import (
	"cmp"
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/site/www"
)

type Notifications = www.Inbox

func (s *Service) Unread(ctx context.Context) (xhs.UnreadCounts, error) { return s.Site.Unread(ctx) }

// Notifications reads one tab of the notifications, which the site then marks as read.
func (s *Service) Notifications(ctx context.Context, tabName string, pageRequest xhs.PageRequest) (www.Inbox, error) {
	page, _, err := s.readAndSaveTab(ctx, tabName, nil, pageRequest)
	return page, err
}

// UnhandledNotifications is like [Service.Notifications], but leaves out the comments that need no answer:
// those that are answered, dismissed or removed, and those whose id or note id is in handledIDs.
func (s *Service) UnhandledNotifications(
	ctx context.Context,
	tabName string,
	handledIDs map[string]bool,
	pageRequest xhs.PageRequest,
) (www.Inbox, error) {
	userID, _ := s.Session.LastUser()
	inbox := s.Store.InboxOf(userID)
	handledStates, err := inbox.Handled(ctx)
	if err != nil {
		return www.Inbox{}, err
	}
	isUnhandled := func(n xhs.Notification) bool {
		isHandled := n.Removed || handledIDs[n.CommentID] || handledIDs[n.FeedID] || handledStates[n.CommentID] != ""
		isComment := n.CommentID != ""
		return !isComment || !isHandled
	}
	page, added, err := s.readAndSaveTab(ctx, tabName, isUnhandled, pageRequest)
	if err != nil || !slices.ContainsFunc(page.Items, func(n xhs.Notification) bool { return n.CommentID != "" }) {
		return page, err
	}
	// Some of these comments may have been answered in the app. Check that, and filter the page again.
	_, staleErr, err := s.checkThreads(ctx, userID, handledIDs, added > 0)
	if err == nil {
		handledStates, err = inbox.Handled(context.WithoutCancel(ctx))
	}
	page.Items = slices.DeleteFunc(page.Items, func(n xhs.Notification) bool { return !isUnhandled(n) })
	page.CutShort = cmp.Or(page.CutShort, staleErr)
	return page, err
}

// readAndSaveTab reads one tab of the site's notifications, saves its comments, and counts the comments that are new to the inbox.
func (s *Service) readAndSaveTab(
	ctx context.Context, tabName string, wanted func(xhs.Notification) bool, pageRequest xhs.PageRequest,
) (_ www.Inbox, added int, _ error) {
	tab, err := s.Site.InboxTabNamed(tabName)
	if err != nil {
		return www.Inbox{}, 0, err
	}
	page, err := s.Site.Notifications(ctx, tab, wanted, pageRequest)
	var refs []xhs.Ref
	var comments []xhs.InboxComment
	removed := map[string]xhs.CommentState{}
	for _, n := range page.Items {
		refs = append(refs,
			xhs.Ref{ID: n.FeedID, Token: n.XsecToken, Source: inboxTokenSource},
			xhs.Ref{ID: n.User.UserID, Token: n.User.Token, Source: inboxTokenSource})
		s.Reads.Names.Add(n.FeedID, names.Name{Text: n.NoteTitle})
		switch {
		case tab.Name != www.MentionsTab || n.CommentID == "" || n.FeedID == "":
			// This notification is not a comment on a note.
		case n.Removed:
			removed[n.CommentID] = xhs.Removed
		default:
			s.Reads.Names.Add(n.CommentID, names.New(n.Content, n.User))
			comments = append(comments, xhs.InboxComment{
				ID: n.CommentID, NoteID: n.FeedID, NoteTitle: n.NoteTitle, Author: n.User.Nickname, AuthorID: n.User.UserID,
				Text: n.Content, Time: time.UnixMilli(n.Time).In(xhs.Beijing), ReplyTo: n.ReplyTo,
			})
		}
	}
	s.Reads.SaveTokens(ctx, refs...)
	userID, loggedIn := s.Session.LastUser()
	if loggedIn && err == nil {
		ctx, inbox := context.WithoutCancel(ctx), s.Store.InboxOf(userID)
		added, err = inbox.Receive(ctx, comments)
		err = cmp.Or(err, inbox.SetStates(ctx, removed))
	}
	return page, added, err
}
