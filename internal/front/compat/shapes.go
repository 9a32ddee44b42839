package compat

import (
	"cmp"
	"encoding/json"

	"xhs-mcp/internal/base/xhs"
)

// xpzouying's server returns a fixed subset of the site's JSON keys, and includes each key even if its value is empty.
// Decoding the site's JSON into the types in this file, and encoding it again, gives that subset.

type user struct {
	UserID   string `json:"userId"`
	Nickname string `json:"nickname"`
	NickName string `json:"nickName"`
	Avatar   string `json:"avatar"`
}

// complete fills in both spellings of the nickname, since the site gives only one and callers read either.
func (u *user) complete() {
	u.Nickname = cmp.Or(u.Nickname, u.NickName)
	u.NickName = u.Nickname
}

type interactions struct {
	Liked          bool               `json:"liked"`
	LikedCount     xhs.DisplayedCount `json:"likedCount"`
	SharedCount    xhs.DisplayedCount `json:"sharedCount"`
	CommentCount   xhs.DisplayedCount `json:"commentCount"`
	CollectedCount xhs.DisplayedCount `json:"collectedCount"`
	Collected      bool               `json:"collected"`
}

type image struct {
	Width      int    `json:"width"`
	Height     int    `json:"height"`
	URLDefault string `json:"urlDefault"`
	URLPre     string `json:"urlPre"`
	LivePhoto  bool   `json:"livePhoto,omitempty"`
}

type cover struct {
	image
	URL      string `json:"url"`
	FileID   string `json:"fileId"`
	InfoList []struct {
		ImageScene string `json:"imageScene"`
		URL        string `json:"url"`
	} `json:"infoList"`
}

type videoLength struct {
	Capa struct {
		Duration int `json:"duration"`
	} `json:"capa"`
}

type noteCard struct {
	Type         string       `json:"type"`
	DisplayTitle string       `json:"displayTitle"`
	User         user         `json:"user"`
	InteractInfo interactions `json:"interactInfo"`
	Cover        cover        `json:"cover"`
	Video        *videoLength `json:"video,omitempty"`
}

type feed struct {
	XsecToken string   `json:"xsecToken"`
	ID        string   `json:"id"`
	ModelType string   `json:"modelType"`
	NoteCard  noteCard `json:"noteCard"`
	Index     int      `json:"index"`
}

// siteFeed is a note in a list, as the site sends it. Some lists put its fields in NoteCard, and others put them at the top level.
type siteFeed struct {
	ID       string
	NoteCard *siteCard
	siteCard
}

type siteCard struct {
	NoteID, XsecToken string
	noteCard
}

func feedsOf(items []siteFeed) []feed {
	feeds := make([]feed, len(items))
	for i, item := range items {
		card := cmp.Or(item.NoteCard, &item.siteCard)
		card.User.complete()
		feeds[i] = feed{
			XsecToken: cmp.Or(item.XsecToken, card.XsecToken), ID: cmp.Or(item.ID, card.NoteID),
			ModelType: "note", NoteCard: card.noteCard, Index: i,
		}
	}
	return feeds
}

type note struct {
	NoteID       string       `json:"noteId"`
	XsecToken    string       `json:"xsecToken"`
	Title        string       `json:"title"`
	Desc         string       `json:"desc"`
	Type         string       `json:"type"`
	Time         int64        `json:"time"`
	IPLocation   string       `json:"ipLocation"`
	User         user         `json:"user"`
	InteractInfo interactions `json:"interactInfo"`
	ImageList    []image      `json:"imageList"`
	Video        *video       `json:"video,omitempty"`
}

type video struct {
	videoLength
	Image     json.RawMessage `json:"image,omitempty"`
	Media     json.RawMessage `json:"media,omitempty"`
	Subtitles json.RawMessage `json:"subtitles,omitempty"`
	// MediaV2 is JSON inside a string. Only its subtitles are returned.
	MediaV2 string `json:"mediaV2,omitempty"`
}

// complete fills in a missing token and nickname, and moves a video's subtitles out of MediaV2.
func (n *note) complete(token string) {
	n.XsecToken = cmp.Or(n.XsecToken, token)
	n.User.complete()
	if v := n.Video; v != nil {
		var inner struct{ Video video }
		_ = json.Unmarshal([]byte(v.MediaV2), &inner) // Not every video has subtitles.
		v.Subtitles, v.MediaV2 = inner.Video.Subtitles, ""
	}
}

type commentList struct {
	List []comment `json:"list"`
	// Cursor is always empty, since none of xpzouying's tools takes a cursor.
	Cursor  string `json:"cursor"`
	HasMore bool   `json:"hasMore"`
}

type comment struct {
	ID              string             `json:"id"`
	NoteID          string             `json:"noteId"`
	Content         string             `json:"content"`
	LikeCount       xhs.DisplayedCount `json:"likeCount"`
	CreateTime      int64              `json:"createTime"`
	IPLocation      string             `json:"ipLocation"`
	Liked           bool               `json:"liked"`
	UserInfo        user               `json:"userInfo"`
	SubCommentCount xhs.DisplayedCount `json:"subCommentCount"`
	SubComments     []comment          `json:"subComments"`
	ShowTags        []string           `json:"showTags"`
}

// completeComments fills in the fields that the native tools leave out. It leaves no list nil, since callers loop over the lists.
func completeComments(comments []comment, noteID string) []comment {
	complete := make([]comment, len(comments))
	for i, c := range comments {
		c.UserInfo.complete()
		c.NoteID = noteID
		c.SubComments = completeComments(c.SubComments, noteID)
		c.ShowTags = append([]string{}, c.ShowTags...)
		complete[i] = c
	}
	return complete
}

type profile struct {
	BasicInfo    basicInfo      `json:"userBasicInfo"`
	Interactions []profileCount `json:"interactions"`
	Feeds        []feed         `json:"feeds"`
}

type basicInfo struct {
	Gender     int    `json:"gender"`
	IPLocation string `json:"ipLocation"`
	Desc       string `json:"desc"`
	Imageb     string `json:"imageb"`
	Nickname   string `json:"nickname"`
	Images     string `json:"images"`
	RedID      string `json:"redId"`
}

type profileCount struct {
	Type  string             `json:"type"`
	Name  string             `json:"name"`
	Count xhs.DisplayedCount `json:"count"`
}

var genderCodes = map[string]int{"male": 0, "female": 1, "": 2}

func profileOf(p xhs.Profile, feeds []feed) profile {
	return profile{
		BasicInfo: basicInfo{
			Gender: genderCodes[p.Gender], IPLocation: p.IPLocation, Desc: p.Desc, Nickname: p.Nickname, RedID: p.RedID,
			Imageb: p.Avatar, Images: p.Avatar, // the site's keys for the big and the small avatar
		},
		Interactions: []profileCount{{"follows", "关注", p.Follows}, {"fans", "粉丝", p.Fans}, {"interaction", "获赞与收藏", p.Interaction}},
		Feeds:        feeds,
	}
}
