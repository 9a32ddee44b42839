package sandbox

import (
	"strconv"
)

// Deleted returns the ids of the notes deleted so far, oldest first.
func (s *Site) Deleted() []string { return s.copyOf(&s.state.Deleted) }

type imageURL struct {
	URL string `json:"url"`
}

type videoLength struct {
	Duration int `json:"duration"`
}

type postedNote struct {
	ID            string       `json:"id"`
	Title         string       `json:"display_title"`
	Type          string       `json:"type"`
	Images        []imageURL   `json:"images_list"`
	Video         *videoLength `json:"video_info,omitempty"`
	Time          string       `json:"time"`
	VisibleTime   int64        `json:"visible_time"`
	Views         int          `json:"view_count"`
	Likes         int          `json:"likes"`
	Comments      int          `json:"comments_count"`
	Collects      int          `json:"collected_count"`
	Shares        int          `json:"shared_count"`
	Sticky        bool         `json:"sticky"`
	Permission    Privacy      `json:"permission_code"`
	PermissionMsg string       `json:"permission_msg"`
	Status        Status       `json:"tab_status"`
	ScheduleTime  int64        `json:"schedule_post_time"`
	PostTiming    bool         `json:"post_timing,omitempty"`
	Token         string       `json:"xsec_token"`
	Source        string       `json:"xsec_source"`
}

func (s *Site) postedNote(n *Note) postedNote {
	p := postedNote{
		ID: n.ID, Title: n.Title, Type: n.wireType(), Sticky: n.Pinned, Status: n.Status, Permission: n.Privacy,
		Time: n.Time.In(beijing).Format("2006-01-02 15:04"), VisibleTime: n.Time.Unix() + 60,
		Views: n.Views, Likes: tally(n.Likes, s.state.Liked, n.ID), Comments: s.commentCount(n),
		Collects: tally(n.Collects, s.state.Collected, n.ID), Shares: n.Shares,
		Token: newToken("YB", n.ID), Source: "pc_creatormng",
		Images: convert(n.Images, func(fileID string) imageURL {
			return imageURL{"http://sns-na-i2.xhscdn.com/" + fileID + "?imageView2/2/w/1080/format/webp&origin=0"}
		}),
	}
	switch n.Privacy {
	case Private:
		p.PermissionMsg = "仅自己可见"
	case Mutual:
		p.PermissionMsg = "仅互关好友可见"
	}
	if n.Kind == VideoNote {
		p.Video = &videoLength{clipSeconds}
	}
	if !n.PostTime.IsZero() {
		p.ScheduleTime, p.PostTiming = n.PostTime.UnixMilli(), true
	}
	return p
}

type totalTag struct {
	named
	Count   int  `json:"notes_count"`
	Checked bool `json:"checked"`
}

// postedNotes copies the real site's odd paging: 11 notes and then 10 at a time, with the cursors 0, 1, 3, 5.
// The cursor is -1 only after a page that is not full.
func (s *Site) postedNotes(c *call) reply {
	tab, _ := strconv.Atoi(c.param("tab"))
	cursor, _ := strconv.Atoi(c.param("page"))
	all := filter(s.notesBy(c.user), func(n *Note) bool { return n.listed() && (tab == 0 || n.Status == Status(tab)) })

	offset, size, next, tags := 11+cursor/2*10, 10, cursor+2, []totalTag{}
	if cursor == 0 {
		offset, size, next = 0, 11, 1
		tags = append(tags, totalTag{named{"special.note_time_desc", "所有笔记"}, len(all), true})
	}
	notes, _ := window(all, offset, size)
	if len(notes) < size {
		next = -1
	}
	return succeed(struct {
		Notes []postedNote `json:"notes"`
		Tags  []totalTag   `json:"tags"`
		Page  int          `json:"page"`
	}{convert(notes, s.postedNote), tags, next})
}

type deleteRequest struct {
	NoteID string `json:"note_id"`
}

// deleteByQueryOrBody deletes the note whose id is in the request's query or body.
func (s *Site) deleteByQueryOrBody(c *call) reply {
	if id := c.param("note_id"); id != "" {
		return s.deleteNote(c, deleteRequest{id})
	}
	return withBody(s.deleteNote)(c)
}

func (s *Site) deleteNote(c *call, req deleteRequest) reply {
	n := s.note(req.NoteID)
	if n == nil || n.Author != c.user {
		return ReplyNoteMissing.reply()
	}
	s.state.Own = filter(s.state.Own, func(other *Note) bool { return other != n })
	s.state.Deleted = append(s.state.Deleted, n.ID)
	return succeed(nil)
}
