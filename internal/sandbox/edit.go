package sandbox

import (
	"slices"
	"strconv"
	"time"
)

// Edits returns the ids of the notes that were saved from the edit page, once for each save.
func (s *Site) Edits() []string { return s.copyOf(&s.state.Edited) }

// VisibilityChanges is [Site.Edits] for the note manager's dialog.
func (s *Site) VisibilityChanges() []string { return s.copyOf(&s.state.Rescoped) }

type loadedImage struct {
	FileID string `json:"fileid"`
	URL    string `json:"url"`
}

// noteToEdit serves a note for the edit page. The keys reported from the real site come first.
// The real names of the other keys are unknown, so they use the request's names.
func (s *Site) noteToEdit(c *call) reply {
	n := s.ownNote(c)
	if n == nil {
		return ReplyNoteMissing.reply()
	}
	return succeed(struct {
		Type    string        `json:"type"`
		Title   string        `json:"title"`
		Desc    string        `json:"desc"`
		Images  []loadedImage `json:"images_list"`
		Topics  []named       `json:"hash_tag"`
		Privacy privacyInfo   `json:"privacy_info"`
		Place   placeRef      `json:"post_loc"`
		Goods   []named       `json:"sandbox_goods"`
		Video   string        `json:"sandbox_video,omitempty"`
	}{
		n.wireType(), n.Title, n.Desc,
		convert(n.Images, func(id string) loadedImage { return loadedImage{id, "https://sns-na-i2.xhscdn.com/" + id} }),
		convert(n.Topics, func(name string) named { return named{topicID(name), name} }),
		privacyInfo{n.Privacy}, placeRef{n.Place.ID, n.Place.Name, n.Place.Address, n.Place.Type}, convert(n.Goods, withID), n.videoID(),
	})
}

func (n *Note) videoID() string {
	if n.Kind != VideoNote {
		return ""
	}
	return "spectrum/video" + n.ID
}

func (s *Site) bindsToEdit(c *call) reply {
	n := s.ownNote(c)
	if n == nil {
		return ReplyNoteMissing.reply()
	}
	var binds businessBinds
	binds.Declaration.Origin = n.Declaration
	if !n.PostTime.IsZero() {
		binds.Timing.PostTime = n.PostTime.UnixMilli()
	}
	if n.Collection != "" {
		binds.Collection = withID(n.Collection)
	}
	if n.Original {
		binds.Relations = []relation{{"ORIGINAL_STATEMENT"}}
	}
	return succeed(binds)
}

// updateNote replaces the whole note: anything that the request omits is lost.
func (s *Site) updateNote(c *call, req createRequest) reply {
	n := s.note(req.Common.NoteID)
	if n == nil || n.Author != c.user {
		return refusePost(-1, "笔记不存在")
	}
	p, _ := s.decodePost(req)
	images := convert(req.Images.Files, func(file fileRef) string { return file.FileID })
	unknown := func(id string) bool { return !slices.Contains(n.Images, id) && s.state.Uploads[id] == Upload{} }
	if req.Video.FileID != n.videoID() || n.Kind != VideoNote && (len(images) == 0 || slices.ContainsFunc(images, unknown)) {
		return refusePost(-1, "参数错误")
	}
	n.take(p)
	if n.Kind != VideoNote {
		n.Images = images
	}
	n.Status, n.ReviewedAt = InReview, time.Now().Add(s.uneven(reviewTime))
	s.state.Edited = append(s.state.Edited, n.ID)
	return accepted(c, n.ID)
}

// setPrivacy reads its parameters only from the query.
func (s *Site) setPrivacy(c *call) reply {
	n := s.ownNote(c)
	code, err := strconv.Atoi(c.param("privacy"))
	label, known := map[Privacy]string{Public: "公开可见", Private: "仅自己可见", Mutual: "仅互关好友可见"}[Privacy(code)]
	if n == nil {
		return ReplyNoteMissing.reply()
	}
	if err != nil || !known {
		return refuse(-1, "参数错误")
	}
	if !s.faults.ForgetVisibility {
		n.Privacy, s.state.Rescoped = Privacy(code), append(s.state.Rescoped, n.ID)
	}
	return succeed(struct {
		Msg string `json:"msg"`
	}{"笔记已设置为" + label})
}
