package sandbox

import (
	"slices"
	"strconv"
)

type message struct {
	ID       string          `json:"id"`
	Score    int64           `json:"score"`
	Type     string          `json:"type"`
	Title    string          `json:"title"`
	Time     int64           `json:"time"`
	UserInfo *messageUser    `json:"user_info,omitempty"`
	Follower *messageUser    `json:"user,omitempty"`
	Item     *messageItem    `json:"item_info,omitempty"`
	Comment  *messageComment `json:"comment_info,omitempty"`
}

type messageUser struct {
	UserID   string `json:"userid"`
	Nickname string `json:"nickname"`
	Image    string `json:"image,omitempty"`
	Images   string `json:"images,omitempty"` // for a follower
	Relation string `json:"fstatus"`
	Token    string `json:"xsec_token"`
}

type legality struct {
	Status string `json:"illegal_status"`
}

type messageItem struct {
	Type     string       `json:"type"`
	ID       string       `json:"id"`
	Content  string       `json:"content"`
	Image    string       `json:"image"`
	Link     string       `json:"link"`
	Token    string       `json:"xsec_token"`
	Legality legality     `json:"illegal_info"`
	Attached *messageItem `json:"attach_item_info,omitempty"`
}

type messageComment struct {
	ID        string         `json:"id"`
	Content   string         `json:"content"`
	Liked     bool           `json:"liked"`
	LikeCount int            `json:"like_count"`
	Legality  legality       `json:"illegal_info"`
	Target    *messageTarget `json:"target_comment,omitempty"`
}

type messageTarget struct {
	ID      string      `json:"id"`
	Content string      `json:"content"`
	User    messageUser `json:"user_info"`
}

func (s *Site) messageOf(m Notification) message {
	out := message{ID: strconv.FormatInt(m.ID, 10), Score: m.ID, Type: m.Type, Time: m.Time.Unix()}
	out.Title = map[string]string{
		"mention/comment": "在评论中@了你", "comment/comment": "回复了你的评论", "comment/item": "评论了你的笔记",
		"liked/item": "赞了你的笔记", "faved/item": "收藏了你的笔记", "follow/you": "开始关注你了",
	}[m.Type]
	from := &messageUser{UserID: m.From.UserID, Nickname: m.From.Nickname, Relation: "none", Token: newToken("AB", m.From.UserID)}
	if m.NoteID == "" {
		from.Images, out.Follower = avatarURL(m.From), from
		return out
	}
	from.Image, out.UserInfo = avatarURL(m.From), from

	n, normal := s.note(m.NoteID), legality{"NORMAL"}
	out.Item = &messageItem{
		Type: "note_info", ID: n.ID, Content: n.Title, Token: newToken("LB", n.ID), Legality: normal,
		Image: "http://ci.xiaohongshu.com/" + n.Images[0] + "?imageView2/2/w/1080/format/webp",
		Link:  "xhsdiscover://item/discovery." + n.ID + "?type=" + n.wireType(),
	}
	if m.Type == "faved/item" {
		board := *out.Item
		board.Type, board.ID, board.Content = "board_info", hexDigest(24, "board", m.From.UserID), "默认专辑"
		board.Token, board.Attached = newToken("AB", board.ID), out.Item
		out.Item = &board
	}
	if c := m.Comment; c.ID != "" {
		out.Item.Link += "&anchorCommentId=" + c.ID
		out.Comment = &messageComment{
			ID: c.ID, Content: c.Content, Legality: normal, LikeCount: tally(c.Likes, s.state.LikedComments, c.ID),
			Liked: slices.Contains(s.state.LikedComments[s.Account().UserID], c.ID),
		}
		if c.TargetID != "" {
			if target, found := findComment(s.comments(n), c.TargetID); found {
				author := messageUser{UserID: target.Author.UserID, Nickname: target.Author.Nickname}
				out.Comment.Target = &messageTarget{target.ID, target.Content, author}
			}
		}
		if m.Removed {
			out.Comment.Legality = legality{"DELETE"}
		}
	}
	return out
}
