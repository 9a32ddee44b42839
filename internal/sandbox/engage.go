package sandbox

import "slices"

// Liked returns the ids of the notes that [Site.Account] likes, newest first. On a new site there are 40.
func (s *Site) Liked() []string { return s.copyAccountList(s.state.Liked) }

// Collected is like [Site.Liked] for collected notes. On a new site there are 35.
func (s *Site) Collected() []string { return s.copyAccountList(s.state.Collected) }

// LikedComments is like [Site.Liked] for comments. It starts empty.
func (s *Site) LikedComments() []string { return s.copyAccountList(s.state.LikedComments) }

// copyAccountList copies the list that belongs to [Site.Account].
func (s *Site) copyAccountList(lists map[string][]string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(lists[s.Account().UserID])
}

// engageRequest is the body for likes, collects and comment deletions. Each endpoint takes the note's id from only one of the Note fields.
type engageRequest struct {
	NoteOID   string `json:"note_oid"`
	NoteID    string `json:"note_id"`
	NoteIDs   string `json:"note_ids"`
	CommentID string `json:"comment_id"`
}

func (s *Site) like(on bool) apiHandler {
	return withBody(func(c *call, req engageRequest) response {
		n := s.note(req.NoteOID)
		if n == nil {
			return ResponseNoteMissing.response()
		}
		s.state.Liked[c.user.UserID] = setMembership(s.state.Liked[c.user.UserID], n.ID, on)
		if on {
			return succeed(map[string]bool{"new_like": true})
		}
		return succeed(map[string]int{"like_count": currentCount(n.Likes, s.state.Liked, n.ID)})
	})
}

func (s *Site) collect(on bool) apiHandler {
	return withBody(func(c *call, req engageRequest) response {
		id := req.NoteIDs
		if on {
			id = req.NoteID
		}
		if s.note(id) == nil {
			return ResponseNoteMissing.response()
		}
		s.state.Collected[c.user.UserID] = setMembership(s.state.Collected[c.user.UserID], id, on)
		return succeed(nil)
	})
}

// withComment passes h the note and the comment that the request names.
func (s *Site) withComment(h func(*call, *Note, Comment) response) apiHandler {
	return withBody(func(c *call, req engageRequest) response {
		n := s.note(req.NoteID)
		if n == nil {
			return ResponseNoteMissing.response()
		}
		comment, found := findComment(s.comments(n), req.CommentID)
		if !found {
			return refuse(-1, "评论不存在")
		}
		return h(c, n, comment)
	})
}

func (s *Site) likeComment(on bool) apiHandler {
	return s.withComment(func(c *call, _ *Note, comment Comment) response {
		s.state.LikedComments[c.user.UserID] = setMembership(s.state.LikedComments[c.user.UserID], comment.ID, on)
		return succeed(nil)
	})
}
