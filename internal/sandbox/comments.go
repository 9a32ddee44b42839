package sandbox

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const commentPageSize = 10

type Comment struct {
	ID       string
	RootID   string // the top-level comment of its thread; "" for a top-level comment
	TargetID string // the comment it answers
	Author   Account
	Content  string
	Time     time.Time
	Likes    int  // seeded
	Posted   bool // it was written through the page
}

// Comments returns a note's comments and replies, oldest first. The page shows ten threads at a time in this order, except that comments
// posted through the page come first. It collapses all but the first reply of each thread.
func (s *Site) Comments(noteID string) []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := s.note(noteID); n != nil {
		return s.comments(n)
	}
	return nil
}

// PostedComments returns the subset of [Site.Comments] that was written through the page.
func (s *Site) PostedComments(noteID string) []Comment {
	return filter(s.Comments(noteID), func(c Comment) bool { return c.Posted })
}

// AddComments adds n top-level comments by other people, and returns them.
func (s *Site) AddComments(noteID string, n int) []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.save()
	added := make([]Comment, n)
	for i := range added {
		added[i] = s.addComment(noteID, Comment{Content: fmt.Sprint("追加的示例评论", len(s.state.Comments[noteID])+1)})
	}
	return added
}

// AddComment adds c and returns it with its id. By default its time is now and its author is another user. For a reply, set RootID.
func (s *Site) AddComment(noteID string, c Comment) Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.save()
	return s.addComment(noteID, c)
}

func (s *Site) addComment(noteID string, c Comment) Comment {
	if c.Time.IsZero() {
		c.Time = time.Now()
	}
	c.ID = objectID(c.Time, rand.Text())
	c.Author = cmp.Or(c.Author, person(firstAuthor+pick(authors, c.ID)))
	c.TargetID = cmp.Or(c.TargetID, c.RootID)
	s.state.Comments[noteID] = append(s.state.Comments[noteID], c)
	return c
}

func seededReplies(thread int) int {
	switch {
	case thread == 1:
		return 3
	case thread == 4:
		return 14
	case thread%10 == 7:
		return 1
	}
	return 0
}

func (s *Site) commentCount(n *Note) int {
	if len(s.state.RemovedComments) > 0 && n.Threads+len(s.state.Comments[n.ID]) > 0 {
		return len(s.comments(n))
	}
	count := len(s.state.Comments[n.ID])
	for thread := range n.Threads {
		count += 1 + seededReplies(thread)
	}
	return count
}

func (s *Site) comments(n *Note) []Comment {
	var all []Comment
	add := func(c Comment) Comment {
		i := len(all)
		c.Time = n.Time.Add(time.Duration(i+1) * time.Second)
		c.ID, c.Likes = objectID(c.Time, n.ID, i), pick(50, n.ID, i)
		c.Author = cmp.Or(c.Author, person(firstAuthor+i%authors))
		all = append(all, c)
		return c
	}
	for thread := range n.Threads {
		root := add(Comment{Content: fmt.Sprint("示例评论", thread+1)})
		target := root
		for i := range seededReplies(thread) {
			reply := Comment{RootID: root.ID, TargetID: target.ID, Content: fmt.Sprintf("示例回复%d-%d", thread+1, i+1)}
			if i == 0 { // the note's author replies first, and the others reply to that
				reply.Author = n.Author
				target = add(reply)
			} else {
				add(reply)
			}
		}
	}
	return slices.DeleteFunc(append(all, s.state.Comments[n.ID]...), func(c Comment) bool {
		return slices.Contains(s.state.RemovedComments, c.ID) || slices.Contains(s.state.RemovedComments, c.RootID)
	})
}

func commentID(c Comment) string { return c.ID }

func findComment(all []Comment, id string) (Comment, bool) {
	if i := slices.IndexFunc(all, func(c Comment) bool { return c.ID == id }); i >= 0 {
		return all[i], true
	}
	return Comment{}, false
}

func repliesTo(all []Comment, rootID string) []Comment {
	return filter(all, func(c Comment) bool { return c.RootID == rootID })
}

type commenter struct {
	UserID   string `json:"user_id"`
	Nickname string `json:"nickname"`
	Image    string `json:"image"`
	Token    string `json:"xsec_token"`
}

func commenterOf(a Account) commenter {
	return commenter{a.UserID, a.Nickname, avatarURL(a), newToken("AB", a.UserID)}
}

type commentTarget struct {
	ID   string    `json:"id"`
	User commenter `json:"user_info"`
}

type threadInfo struct {
	Replies []commentInfo `json:"sub_comments"`
	Count   string        `json:"sub_comment_count"`
	Cursor  string        `json:"sub_comment_cursor"`
	HasMore bool          `json:"sub_comment_has_more"`
}

type commentInfo struct {
	ID         string         `json:"id"`
	NoteID     string         `json:"note_id"`
	Content    string         `json:"content"`
	CreateTime int64          `json:"create_time"`
	LikeCount  string         `json:"like_count"`
	Liked      bool           `json:"liked"`
	IPLocation string         `json:"ip_location"`
	Status     int            `json:"status"`
	ShowTags   []string       `json:"show_tags"`
	AtUsers    [0]commenter   `json:"at_users"`
	User       commenter      `json:"user_info"`
	Target     *commentTarget `json:"target_comment,omitempty"`
	*threadInfo
}

func (s *Site) commentInfo(n *Note, all []Comment, c Comment, viewer Account) commentInfo {
	info := commentInfo{
		ID: c.ID, NoteID: n.ID, Content: c.Content, CreateTime: c.Time.UnixMilli(), IPLocation: region,
		LikeCount: strconv.Itoa(tally(c.Likes, s.state.LikedComments, c.ID)),
		Liked:     slices.Contains(s.state.LikedComments[viewer.UserID], c.ID),
		ShowTags:  []string{}, User: commenterOf(c.Author),
	}
	if c.Author == n.Author {
		info.ShowTags = []string{"is_author"}
	}
	if target, ok := findComment(all, c.TargetID); ok {
		info.Target = &commentTarget{target.ID, commenterOf(target.Author)}
	}
	if c.RootID == "" {
		replies := repliesTo(all, c.ID)
		first, cursor, more := pageAfter(replies, "", 1, commentID)
		inlined := convert(first, func(r Comment) commentInfo { return s.commentInfo(n, all, r, viewer) })
		info.threadInfo = &threadInfo{inlined, strconv.Itoa(len(replies)), cursor, more}
	}
	return info
}

// commentPage serves a page of threads, or of one thread's replies.
func (s *Site) commentPage(c *call) reply {
	n, refusal := s.openNote(c, c.param("note_id"), c.param("xsec_token"))
	if n == nil {
		return refusal
	}
	all, rootID := s.comments(n), c.param("root_comment_id")
	list := repliesTo(all, rootID)
	if rootID == "" {
		posted := filter(list, func(c Comment) bool { return c.Posted })
		slices.Reverse(posted)
		list = slices.Concat(posted, filter(list, func(c Comment) bool { return !c.Posted }))
	}
	list, cursor, more := pageAfter(list, c.param("cursor"), commentPageSize, commentID)
	return succeed(struct {
		Comments []commentInfo `json:"comments"`
		Cursor   string        `json:"cursor"`
		HasMore  bool          `json:"has_more"`
		Time     int64         `json:"time"`
	}{
		convert(list, func(one Comment) commentInfo { return s.commentInfo(n, all, one, c.user) }),
		cursor, more, time.Now().UnixMilli(),
	})
}

type commentRequest struct {
	NoteID   string `json:"note_id"`
	Content  string `json:"content"`
	TargetID string `json:"target_comment_id"`
}

func (s *Site) postComment(c *call, req commentRequest) reply {
	n := s.note(req.NoteID)
	if n == nil {
		return ReplyNoteMissing.reply()
	}
	all := s.comments(n)
	target, found := findComment(all, req.TargetID)
	switch {
	case strings.TrimSpace(req.Content) == "":
		return refuse(-1, "评论内容不能为空")
	case req.TargetID != "" && !found:
		return refuse(-1, "评论不存在")
	}
	info := s.commentInfo(n, all, s.addComment(n.ID, Comment{
		RootID: cmp.Or(target.RootID, target.ID), TargetID: target.ID,
		Author: c.user, Content: req.Content, Posted: true,
	}), c.user)
	info.Status, info.threadInfo = 2, nil
	return succeed(struct {
		Comment commentInfo `json:"comment"`
		Time    int64       `json:"time"`
		Toast   string      `json:"toast"`
	}{info, time.Now().UnixMilli(), "评论已发布"})
}
