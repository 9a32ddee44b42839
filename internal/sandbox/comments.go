package sandbox

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"
)

const commentPageSize = 10

type Comment struct {
	ID       string
	RootID   string // the top-level comment of its thread; "" for a top-level comment
	TargetID string // the comment that it replies to
	Author   Account
	Content  string
	// Mentions are kept as the page sent them, so each user id is followed by "_" and a token.
	Mentions []Mention
	Time     time.Time
	Likes    int  // the initial count, without likes made through the page
	Posted   bool // posted through the page, and not generated or added by a test
}

// Comments returns a note's comments and replies, oldest first. The note page shows ten threads at a time in this order, except that
// comments posted through the page come first. Until a thread is expanded, it shows only its first reply.
func (s *Site) Comments(noteID string) []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := s.note(noteID); n != nil {
		return s.comments(n)
	}
	return nil
}

// PostedComments returns only the comments written through the page.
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

// AddComment adds a comment and returns it with an id. Time defaults to now, and Author to one of [Site.Authors]. For a reply, set RootID.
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
	c.Author = cmp.Or(c.Author, authorAt(hashMod(authorCount, c.ID)))
	c.TargetID = cmp.Or(c.TargetID, c.RootID)
	s.state.Comments[noteID] = append(s.state.Comments[noteID], c)
	return c
}

// generatedReplyCount returns how many replies a generated thread has. Threads are numbered from 0.
// The counts cover each way in which the page shows replies.
func generatedReplyCount(thread int) int {
	switch {
	case thread == 1:
		return 3 // One click expands them all.
	case thread == 4:
		return 14 // They take more than one request to load; see commentPageSize.
	case thread%10 == 7:
		return 1 // A single reply is shown without a button to expand it.
	}
	return 0
}

// commentCount counts a note's comments and replies. Generating them is slow, so it does that only if some may have been deleted.
func (s *Site) commentCount(n *Note) int {
	hasComments := n.Threads+len(s.state.Comments[n.ID]) > 0
	if hasComments && len(s.state.RemovedComments) > 0 {
		return len(s.comments(n))
	}
	count := len(s.state.Comments[n.ID])
	for thread := range n.Threads {
		count += 1 + generatedReplyCount(thread)
	}
	return count
}

// comments returns a note's generated comments and then those that were added, without the deleted ones.
func (s *Site) comments(n *Note) []Comment {
	var all []Comment
	add := func(c Comment) Comment {
		i := len(all)
		c.Time = n.Time.Add(time.Duration(i+1) * time.Second)
		c.ID, c.Likes = objectID(c.Time, n.ID, i), hashMod(50, n.ID, i)
		c.Author = cmp.Or(c.Author, authorAt(i))
		all = append(all, c)
		return c
	}
	for thread := range n.Threads {
		root := add(Comment{Content: fmt.Sprint("示例评论", thread+1)})
		target := root
		for i := range generatedReplyCount(thread) {
			reply := Comment{RootID: root.ID, TargetID: target.ID, Content: fmt.Sprintf("示例回复%d-%d", thread+1, i+1)}
			if i == 0 { // the note's author replies first, and the others answer the author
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

func topLevelComments(all []Comment) []Comment {
	return filter(all, func(c Comment) bool { return c.RootID == "" })
}

// postedFirst moves the comments that were posted through the page to the front, newest first.
func postedFirst(comments []Comment) []Comment {
	posted := filter(comments, func(c Comment) bool { return c.Posted })
	slices.Reverse(posted)
	return slices.Concat(posted, filter(comments, func(c Comment) bool { return !c.Posted }))
}

func repliesInThread(all []Comment, rootID string) []Comment {
	return filter(all, func(c Comment) bool { return c.RootID == rootID })
}

// commentView is a comment as one viewer sees it, for the response templates.
type commentView struct {
	Comment
	NoteID          string
	LikeCount       int
	Liked, ByAuthor bool
	Target          *Comment
	ReplyCount      int
	FirstReply      *commentView
}

// viewComment looks up c's target and replies in all, the note's comments. The caller passes them in because generating them is slow.
func (s *Site) viewComment(n *Note, all []Comment, c Comment, viewer Account) commentView {
	view := commentView{
		Comment: c, NoteID: n.ID, ByAuthor: c.Author == n.Author, LikeCount: currentCount(c.Likes, s.state.LikedComments, c.ID),
		Liked: slices.Contains(s.state.LikedComments[viewer.UserID], c.ID),
	}
	if target, ok := findComment(all, c.TargetID); ok {
		view.Target = &target
	}
	if replies := repliesInThread(all, c.ID); len(replies) > 0 {
		view.ReplyCount, view.FirstReply = len(replies), new(s.viewComment(n, all, replies[0], viewer))
	}
	return view
}

// commentList serves a page of threads, or of one thread's replies.
func (s *Site) commentList(c *call) response {
	n, refusal := s.openNote(c, c.param("note_id"), c.param("xsec_token"))
	if n == nil {
		return refusal
	}
	all := s.comments(n)
	var list []Comment
	if rootID := c.param("root_comment_id"); rootID == "" {
		list = postedFirst(topLevelComments(all))
	} else {
		list = repliesInThread(all, rootID)
	}
	list, cursor, more := pageAfter(list, c.param("cursor"), commentPageSize, commentID)
	views := mapSlice(list, func(comment Comment) commentView { return s.viewComment(n, all, comment, c.user) })
	return succeed(render("comments", listPage[commentView]{Items: views, Cursor: cursor, HasMore: more}))
}

type commentRequest struct {
	NoteID   string    `json:"note_id"`
	Content  string    `json:"content"`
	TargetID string    `json:"target_comment_id"`
	Mentions []Mention `json:"at_users"`
}

func (s *Site) postComment(c *call, req commentRequest) response {
	n := s.note(req.NoteID)
	if n == nil {
		return ResponseNoteMissing.response()
	}
	all := s.comments(n)
	target, found := findComment(all, req.TargetID)
	switch {
	case strings.TrimSpace(req.Content) == "":
		return refuse(-1, "评论内容不能为空")
	case req.TargetID != "" && !found:
		return refuse(-1, "评论不存在")
	}
	posted := s.addComment(n.ID, Comment{
		RootID: cmp.Or(target.RootID, target.ID), TargetID: target.ID, Author: c.user, Content: req.Content, Mentions: req.Mentions,
		Posted: true,
	})
	return succeed(render("posted comment", s.viewComment(n, all, posted, c.user)))
}

// RemovedComments returns the ids of the deleted comments, oldest first. Their replies were deleted with them.
func (s *Site) RemovedComments() []string { return s.copyUnderLock(&s.state.RemovedComments) }

// RemoveComment deletes a comment as its author would, in the app.
func (s *Site) RemoveComment(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.save()
	s.state.RemovedComments = append(s.state.RemovedComments, id)
}

func (s *Site) deleteComment(c *call, n *Note, comment Comment) response {
	if comment.Author != c.user && n.Author != c.user {
		return refuse(-1, "没有权限")
	}
	s.state.RemovedComments = append(s.state.RemovedComments, comment.ID)
	return succeed(nil)
}
