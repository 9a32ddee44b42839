package reads

import (
	"cmp"
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/www"
)

// Unread counts the unread notifications without marking any as read.
func (r *Reader) Unread(ctx context.Context) (xhs.Unread, error) { return r.main.Unread(ctx) }

// Notifications reads one tab of the notifications, which the site then takes as read.
func (r *Reader) Notifications(ctx context.Context, tabName string, window xhs.Window) (www.Inbox, error) {
	inbox, _, err := r.notifications(ctx, tabName, nil, window)
	return inbox, err
}

// OpenNotifications is [Reader.Notifications] without the comments that are settled, removed, or answered on the site.
func (r *Reader) OpenNotifications(ctx context.Context, tabName string, settled map[string]bool, window xhs.Window) (www.Inbox, error) {
	userID, _ := r.session.LastUser()
	box := r.store.InboxOf(userID)
	handled, err := box.Handled(ctx)
	if err != nil {
		return www.Inbox{}, err
	}
	isOpen := func(n xhs.Notification) bool {
		return n.CommentID == "" || !n.Removed && !settled[n.CommentID] && !settled[n.FeedID] && handled[n.CommentID] == ""
	}
	inbox, added, err := r.notifications(ctx, tabName, isOpen, window)
	if err != nil || !slices.ContainsFunc(inbox.Items, func(n xhs.Notification) bool { return n.CommentID != "" }) {
		return inbox, err
	}
	_, cutShort, err := r.checkThreads(ctx, userID, settled, added > 0)
	if err == nil {
		handled, err = box.Handled(context.WithoutCancel(ctx))
	}
	inbox.Items = slices.DeleteFunc(inbox.Items, func(n xhs.Notification) bool { return !isOpen(n) })
	inbox.CutShort = cmp.Or(inbox.CutShort, cutShort)
	return inbox, err
}

// notifications also puts the comments that it reads into the inbox, and counts those that are new there.
func (r *Reader) notifications(
	ctx context.Context, tabName string, wanted func(xhs.Notification) bool, window xhs.Window,
) (_ www.Inbox, added int, _ error) {
	tab, err := r.main.InboxTabNamed(tabName)
	if err != nil {
		return www.Inbox{}, 0, err
	}
	inbox, err := r.main.Notifications(ctx, tab, wanted, window)
	var refs []xhs.Ref
	var comments []xhs.Waiting
	removed := map[string]xhs.Handling{}
	for _, n := range inbox.Items {
		refs = append(refs, xhs.Ref{ID: n.FeedID, Token: n.XsecToken, Source: fromInbox}, userRef(n.User, fromInbox))
		r.names.add(n.FeedID, Name{Text: n.NoteTitle})
		switch {
		case tab.Name != www.MentionsTab || n.CommentID == "" || n.FeedID == "":
		case n.Removed:
			removed[n.CommentID] = xhs.Removed
		default:
			r.names.add(n.CommentID, nameOf(n.Content, n.User))
			comments = append(comments, xhs.Waiting{
				ID: n.CommentID, NoteID: n.FeedID, NoteTitle: n.NoteTitle, Author: n.User.Nickname, AuthorID: n.User.UserID,
				Text: n.Content, Time: time.UnixMilli(n.Time).In(xhs.Beijing), ReplyTo: n.ReplyTo,
			})
		}
	}
	r.remember(ctx, refs...)
	if userID, loggedIn := r.session.LastUser(); loggedIn && err == nil {
		ctx, box := context.WithoutCancel(ctx), r.store.InboxOf(userID)
		added, err = box.Receive(ctx, comments)
		err = cmp.Or(err, box.Check(ctx, removed))
	}
	return inbox, added, err
}

// Notices are a page of one tab of the notifications.
type Notices = www.Inbox
