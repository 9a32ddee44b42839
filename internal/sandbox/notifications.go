package sandbox

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Tab is a tab of the notifications page.
type Tab string

const (
	Mentions    Tab = "mentions"
	Likes       Tab = "likes"
	Connections Tab = "connections"
)

const (
	notificationPageSize = 20
	initialUnreadPerTab  = 3
	// likeOrFollowCount is how many notifications are generated for each of the likes and connections tabs.
	likeOrFollowCount = 26
)

// Notification is sent to [Site.Account]. [Site.OtherAccount] gets none.
type Notification struct {
	ID      int64  // 19 digits; also its cursor
	Type    string // the site's name for the type, such as "comment/item"
	From    Account
	Time    time.Time
	NoteID  string
	Comment Comment
	Removed bool // the comment has been deleted
	Unread  bool
}

// Notifications returns a tab's notifications, newest first. Each tab starts with more than one API response holds, and three are
// unread. While any are unread, the first response holds only the unread ones, and fetching it marks them as read.
//
// The mentions tab is derived from the comments, so [Site.AddComment] on one of the account's notes adds a notification.
// On a new site, that tab includes a collapsed reply on the account's own note, an @ on someone else's note,
// and a comment that has been deleted.
func (s *Site) Notifications(tab Tab) []Notification {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.notifications(tab, s.Account())
}

func (s *Site) notifications(tab Tab, viewer Account) []Notification {
	if viewer != s.Account() {
		return nil
	}
	var all []Notification
	if tab == Mentions {
		all = s.mentions()
	} else {
		all = s.generateLikesOrFollows(tab)
	}
	for i := range all {
		item := &all[i]
		// Ids grow with time, so they also give the order. The hash separates notifications that have the same time.
		tieBreaker := hashMod(1000, item.Type, item.NoteID, item.Comment.ID)
		item.ID = (item.Time.Unix() << 32) + int64(item.Time.Nanosecond()+tieBreaker)
		item.Unread = item.ID > s.state.ReadUpTo[tab]
	}
	slices.SortFunc(all, func(a, b Notification) int { return cmp.Compare(b.ID, a.ID) })
	return all
}

func (s *Site) mentions() []Notification {
	me := s.Account()
	deleted := Comment{Author: authorAt(0), Content: "原评论已删除", Time: s.state.Epoch.Add(-3 * time.Hour)}
	deleted.ID = objectID(deleted.Time, "deleted")
	all := []Notification{{
		Type: "mention/comment", From: deleted.Author, Time: deleted.Time, NoteID: s.catalogue.feed[8].ID, Comment: deleted, Removed: true,
	}}

	notes := s.notesBy(me)
	for id := range s.state.Comments {
		if n := s.note(id); n != nil && n.Author != me {
			notes = append(notes, n)
		}
	}
	for _, n := range notes {
		comments := s.comments(n)
		for _, c := range comments {
			item := Notification{From: c.Author, Time: c.Time, NoteID: n.ID, Comment: c}
			target, _ := findComment(comments, c.TargetID)
			switch {
			case c.Author == me:
				continue // Nobody is notified of their own comment.
			case target.Author == me:
				item.Type = "comment/comment"
			case n.Author == me:
				item.Type = "comment/item"
			case strings.Contains(c.Content, "@"+me.Nickname):
				item.Type = "mention/comment"
			default:
				continue
			}
			all = append(all, item)
		}
	}
	return all
}

func (s *Site) generateLikesOrFollows(tab Tab) []Notification {
	notes := filter(s.notesBy(s.Account()), func(n *Note) bool { return n.Time.Before(s.state.Epoch.Add(-day)) })
	var all []Notification
	for i := range likeOrFollowCount {
		item := Notification{
			Type: "follow/you", From: authorAt(i),
			Time: s.state.Epoch.Add(-time.Duration(i+1) * 30 * time.Minute),
		}
		if tab == Likes {
			if len(notes) == 0 {
				break
			}
			item.Type, item.NoteID = []string{"liked/item", "faved/item"}[i%2], notes[i%len(notes)].ID
		}
		all = append(all, item)
	}
	return all
}

// seedNotifications adds the comments that cause the initial mentions, and leaves the newest notifications of each tab unread.
func (s *Site) seedNotifications() {
	me := s.Account()
	mostCommented := filter(s.state.Own, func(n *Note) bool { return n.Threads == newestOwnNoteThreads })[0]
	ownReply := filter(s.comments(mostCommented), func(c Comment) bool { return c.Author == me })[0]
	s.addComment(mostCommented.ID, Comment{
		RootID: ownReply.RootID, TargetID: ownReply.ID, Content: "这条示例回复被折叠了", Time: s.state.Epoch.Add(-time.Hour),
	})
	s.addComment(s.catalogue.feed[10].ID, Comment{Content: "@" + me.Nickname + " 来看看", Time: s.state.Epoch.Add(-2 * time.Hour)})
	for _, tab := range []Tab{Mentions, Likes, Connections} {
		s.state.ReadUpTo[tab] = s.notifications(tab, me)[initialUnreadPerTab].ID
	}
}

func countUnread(all []Notification) int {
	return len(filter(all, func(item Notification) bool { return item.Unread }))
}

func (s *Site) unreadCounts(c *call) response {
	count := func(tab Tab) int { return countUnread(s.notifications(tab, c.user)) }
	counts := struct{ Mentions, Likes, Connections int }{count(Mentions), count(Likes), count(Connections)}
	return succeed(render("unread counts", counts))
}

func (s *Site) notificationPage(c *call) page {
	if s.faults.RedirectNotifications && c.hosts == mainland && c.Referer() == "" {
		return redirect("https://" + international.WWW + "/notification")
	}
	return s.mainPage(c, "notifications", "通知 - 小红书").page()
}

func (s *Site) notificationList(c *call) response {
	tab := Tab(c.PathValue("tab"))
	if !slices.Contains([]Tab{Mentions, Likes, Connections}, tab) {
		return refuse(-1, "参数错误")
	}
	all := s.notifications(tab, c.user)
	size := notificationPageSize
	if unread := countUnread(all); unread > 0 && c.param("cursor") == "" {
		size = min(size, unread)
		s.state.ReadUpTo[tab] = all[0].ID
		s.save()
	}
	list, next, more := pageAfter(all, c.param("cursor"), size, func(item Notification) string { return strconv.FormatInt(item.ID, 10) })
	views := mapSlice(list, s.viewNotification)
	return succeed(render("notifications", listPage[notificationView]{Items: views, Cursor: next, HasMore: more}))
}

// notificationView is a notification with its note and comment as [Site.Account] sees them, for the response templates.
type notificationView struct {
	Notification
	Note    noteView
	Comment commentView
}

func (s *Site) viewNotification(item Notification) notificationView {
	view := notificationView{Notification: item}
	if n := s.note(item.NoteID); n != nil {
		var all []Comment
		if item.Comment.TargetID != "" { // Generating the comments is slow, so do it only to find the target of a reply.
			all = s.comments(n)
		}
		view.Note, view.Comment = s.viewNote(n, s.Account()), s.viewComment(n, all, item.Comment, s.Account())
	}
	return view
}
