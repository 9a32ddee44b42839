package sandbox

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"
)

// Edits returns the ids of the notes that were saved from the edit page, once for each save.
func (s *Site) Edits() []string { return s.copyUnderLock(&s.state.Edited) }

// VisibilityChanges is like [Site.Edits], for the note manager's visibility dialog.
func (s *Site) VisibilityChanges() []string { return s.copyUnderLock(&s.state.VisibilityChanged) }

// requestedOwnNote returns the note that the note_id parameter names, or nil if the sender has no such note.
func (s *Site) requestedOwnNote(c *call) *Note {
	if n := s.note(c.param("note_id")); n != nil && n.Author == c.user {
		return n
	}
	return nil
}

func (s *Site) noteToEdit(templateName string) apiHandler {
	return func(c *call) response {
		if n := s.requestedOwnNote(c); n != nil {
			return succeed(render(templateName, s.viewNote(n, c.user)))
		}
		return ResponseNoteMissing.response()
	}
}

func (n *Note) videoID() string {
	if n.Kind != VideoNote {
		return ""
	}
	return "spectrum/video" + n.ID
}

// updateNote replaces the whole note: anything that the request omits is lost.
func (s *Site) updateNote(c *call, req noteRequest) response {
	n := s.note(req.Common.NoteID)
	if n == nil || n.Author != c.user {
		return refusePost(-1, "笔记不存在")
	}
	// decodePost reports false for a generated note, whose files were never uploaded. So ignore that result, and check the files here.
	p, _ := s.decodePost(req)
	images := mapSlice(req.Images.Files, func(file fileRef) string { return file.FileID })
	isUnknownFile := func(id string) bool { return !slices.Contains(n.Images, id) && s.state.Uploads[id] == Upload{} }
	hasBadImages := n.Kind != VideoNote && (len(images) == 0 || slices.ContainsFunc(images, isUnknownFile))
	if req.Video.FileID != n.videoID() || hasBadImages || !json.Valid([]byte(req.Common.Binds)) {
		return refusePost(-1, "参数错误")
	}
	n.applyPost(p)
	if n.Kind != VideoNote {
		n.Images = images
	}
	n.Status, n.ReviewedAt = InReview, time.Now().Add(s.unlessRegularTiming(reviewDuration))
	s.state.Edited = append(s.state.Edited, n.ID)
	return acceptPost(c, n.ID)
}

// setPrivacy changes who can see a note. Although the request is a POST, its parameters are in the query.
func (s *Site) setPrivacy(c *call) response {
	n := s.requestedOwnNote(c)
	code, err := strconv.Atoi(c.param("privacy"))
	label := Privacy(code).Label()
	if n == nil {
		return ResponseNoteMissing.response()
	}
	if err != nil || label == "" {
		return refuse(-1, "参数错误")
	}
	if !s.faults.ForgetVisibility {
		n.Privacy = Privacy(code)
		s.state.VisibilityChanged = append(s.state.VisibilityChanged, n.ID)
	}
	return succeed(map[string]string{"msg": "笔记已设置为" + label})
}
