package sandbox

// RemovedComments returns the ids of the deleted comments, oldest first. Their replies were deleted with them.
func (s *Site) RemovedComments() []string { return s.copyOf(&s.state.RemovedComments) }

// RemoveComment deletes a comment as its author would, in the app.
func (s *Site) RemoveComment(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.save()
	s.state.RemovedComments = append(s.state.RemovedComments, id)
}

func (s *Site) deleteComment(c *call, n *Note, comment Comment) reply {
	if comment.Author != c.user && n.Author != c.user {
		return refuse(-1, "没有权限")
	}
	s.state.RemovedComments = append(s.state.RemovedComments, comment.ID)
	return succeed(nil)
}
