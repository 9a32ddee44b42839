package sandbox

import "cmp"

const feedPageSize = 24

type feedRequest struct {
	Category  string `json:"category"`
	NoteIndex int    `json:"note_index"`
}

func (s *Site) feedItems(c *call, req feedRequest) []noteView {
	notes := filter(s.catalogue.feed, func(n *Note) bool {
		return req.Category == recommendedChannel || n.Channel == req.Category
	})
	notes, _ = pageAt(notes, req.NoteIndex, feedPageSize)
	return s.viewNotes(notes, c.user)
}

func (s *Site) homeFeed(c *call, req feedRequest) response {
	return succeed(render("home feed", s.feedItems(c, req)))
}

func (s *Site) explorePage(c *call) page {
	p := s.mainPage(c, "explore", "小红书 - 你的生活兴趣社区")
	p.Config.Channels = append([]channel{{recommendedChannel, "推荐"}}, channels()...)
	p.State.Channel = cmp.Or(c.param("channel_id"), recommendedChannel)
	if !s.faults.FeedByRequest {
		p.State.Feeds = s.feedItems(c, feedRequest{Category: p.State.Channel})
	}
	return p.page()
}

func (s *Site) notePage(c *call) page {
	id, token := c.PathValue("note"), c.param("xsec_token")
	n, fault := s.note(id), s.pageFault(c)
	switch {
	case token != "" && len(token) != tokenLength:
		return errorRedirect(c, PageMalformedLink)
	case fault == PageUnavailable, !isTokenFor(token, id):
		return badTokenRedirect()
	case fault == PageAppOnly:
		return s.noticePage(c, "access-wrapper", "当前笔记暂时无法在网页浏览", "请打开小红书App扫码查看")
	case fault == PageDeleted, n == nil:
		return s.noticePage(c, "error-wrapper", "该笔记已被删除", "")
	case fault == PagePrivate, !n.isVisibleTo(c.user):
		return s.noticePage(c, "access-wrapper", "私密笔记", "因用户设置，你无法查看")
	}
	p := s.mainPage(c, "note", cmp.Or(n.Title, "无标题")+" - 小红书")
	p.State.Note = new(s.viewNote(n, c.user))
	p.State.Note.Token = token
	return p.page()
}

// openNote returns a note if the token is valid and the sender may see the note. Otherwise it returns nil and the refusal to send.
func (s *Site) openNote(c *call, id, token string) (*Note, response) {
	n := s.note(id)
	switch {
	case n == nil:
		return nil, ResponseNoteMissing.response()
	case !isTokenFor(token, id), !n.isVisibleTo(c.user):
		return nil, refuse(-510001, "当前内容无法展示")
	}
	return n, response{}
}

type overlayRequest struct {
	NoteID string `json:"source_note_id"`
	Token  string `json:"xsec_token"`
}

// noteOverlay serves a note that opens on top of a list.
func (s *Site) noteOverlay(c *call, req overlayRequest) response {
	n, refusal := s.openNote(c, req.NoteID, req.Token)
	if n == nil {
		return refusal
	}
	return succeed(render("note overlay", s.viewNote(n, c.user)))
}
