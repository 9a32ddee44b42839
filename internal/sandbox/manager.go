package sandbox

import (
	"cmp"
	"strconv"
)

// Deleted returns the ids of the notes deleted so far, oldest first.
func (s *Site) Deleted() []string { return s.copyUnderLock(&s.state.Deleted) }

// managerList serves the note manager's list, with the real site's odd paging. Cursor 0 gets 11 notes, and cursors 1, 3, 5 and so on
// get 10 each. A next cursor of -1 marks the end, but it is sent only with a page that is not full.
func (s *Site) managerList(c *call) response {
	tab, _ := strconv.Atoi(c.param("tab")) // a [Status], or 0 for all notes
	cursor, _ := strconv.Atoi(c.param("page"))
	all := filter(s.notesBy(c.user), func(n *Note) bool { return n.isListed() && (tab == 0 || n.Status == Status(tab)) })

	const firstPageSize, laterPageSize = 11, 10
	laterPagesSkipped := cursor / 2
	offset, size, next := firstPageSize+laterPagesSkipped*laterPageSize, laterPageSize, cursor+2
	if cursor == 0 {
		offset, size, next = 0, firstPageSize, 1
	}
	notes, _ := pageAt(all, offset, size)
	if len(notes) < size {
		next = -1
	}
	return succeed(render("own notes", listPage[noteView]{
		Items: s.viewNotes(notes, c.user), Number: cursor, Cursor: strconv.Itoa(next), Total: len(all),
	}))
}

const defaultRejectReason = "该篇笔记已不可被他人查看。笔记存在推广第三方平台的内容。"

// rejectionReason serves the text for a rejected note's dialog. The real site's endpoint is not known.
func (s *Site) rejectionReason(c *call) response {
	if n := s.requestedOwnNote(c); n != nil {
		return succeed(cmp.Or(n.RejectReason, defaultRejectReason))
	}
	return ResponseNoteMissing.response()
}

type deleteRequest struct {
	NoteID string `json:"note_id"`
}

func (s *Site) deleteByQueryOrBody(c *call) response {
	if id := c.param("note_id"); id != "" {
		return s.deleteNote(c, deleteRequest{id})
	}
	return withBody(s.deleteNote)(c)
}

func (s *Site) deleteNote(c *call, req deleteRequest) response {
	n := s.note(req.NoteID)
	if n == nil || n.Author != c.user {
		return ResponseNoteMissing.response()
	}
	s.state.Own = filter(s.state.Own, func(other *Note) bool { return other != n })
	s.state.Deleted = append(s.state.Deleted, n.ID)
	return succeed(nil)
}
