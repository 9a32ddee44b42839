package sandbox

import (
	"fmt"
	"slices"
	"strconv"
)

const region = "上海"

type userRef struct {
	UserID   string `json:"user_id"`
	Nickname string `json:"nickname"`
	NickName string `json:"nick_name,omitempty"`
	Avatar   string `json:"avatar"`
	Token    string `json:"xsec_token"`
}

func refTo(a Account) userRef {
	return userRef{UserID: a.UserID, Nickname: a.Nickname, Avatar: avatarURL(a), Token: newToken("AB", a.UserID)}
}

type imageScene struct {
	Scene string `json:"image_scene"`
	URL   string `json:"url"`
}

type imageInfo struct {
	Width    int          `json:"width"`
	Height   int          `json:"height"`
	URL      *string      `json:"url,omitempty"`
	FileID   *string      `json:"file_id,omitempty"`
	Default  string       `json:"url_default,omitempty"`
	Preview  string       `json:"url_pre,omitempty"`
	InfoList []imageScene `json:"info_list,omitempty"`
}

func imageOf(fileID, full, preview string) imageInfo {
	img := imageInfo{
		Width: pictureWidth, Height: pictureHeight, URL: new(""), FileID: new(""),
		Default: pictureURL(fileID, full), Preview: pictureURL(fileID, preview),
	}
	img.InfoList = []imageScene{{"WB_PRV", img.Preview}, {"WB_DFT", img.Default}}
	if pick(2, fileID) == 1 {
		slices.Reverse(img.InfoList)
	}
	return img
}

// interactInfo has different keys on each kind of card. An absent key does not mean zero.
type interactInfo struct {
	Liked          bool   `json:"liked"`
	LikedCount     string `json:"liked_count"`
	Sticky         *bool  `json:"sticky,omitempty"`
	Collected      *bool  `json:"collected,omitempty"`
	CollectedCount string `json:"collected_count,omitempty"`
	CommentCount   string `json:"comment_count,omitempty"`
	SharedCount    string `json:"shared_count,omitempty"` // on search cards
	ShareCount     string `json:"share_count,omitempty"`  // on notes
	Followed       *bool  `json:"followed,omitempty"`
	Relation       string `json:"relation,omitempty"`
}

// tally returns the seeded count plus the number of accounts whose list contains id.
func tally(seeded int, lists map[string][]string, id string) int {
	for _, list := range lists {
		if slices.Contains(list, id) {
			seeded++
		}
	}
	return seeded
}

func (s *Site) likeInfo(n *Note, viewer Account) interactInfo {
	return interactInfo{
		Liked:      slices.Contains(s.state.Liked[viewer.UserID], n.ID),
		LikedCount: strconv.Itoa(tally(n.Likes, s.state.Liked, n.ID)),
	}
}

func (s *Site) fullInfo(n *Note, viewer Account) interactInfo {
	info := s.likeInfo(n, viewer)
	info.Collected = new(slices.Contains(s.state.Collected[viewer.UserID], n.ID))
	info.CollectedCount = strconv.Itoa(tally(n.Collects, s.state.Collected, n.ID))
	info.CommentCount = strconv.Itoa(s.commentCount(n))
	return info
}

type cornerTag struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type noteCard struct {
	Type       string       `json:"type"`
	Title      string       `json:"display_title,omitempty"`
	User       userRef      `json:"user"`
	Interact   interactInfo `json:"interact_info"`
	Cover      imageInfo    `json:"cover"`
	Images     []imageInfo  `json:"image_list,omitempty"`
	CornerTags []cornerTag  `json:"corner_tag_info,omitempty"`
}

func (s *Site) cardOf(n *Note, viewer Account) noteCard {
	user := refTo(n.Author)
	user.NickName = user.Nickname
	return noteCard{
		Type: n.wireType(), Title: n.Title, User: user, Interact: s.likeInfo(n, viewer),
		Cover: imageOf(n.Images[0], styleCard, styleCardPreview),
	}
}

type feedItem struct {
	ID        string    `json:"id"`
	ModelType string    `json:"model_type"`
	Token     string    `json:"xsec_token,omitempty"`
	Card      *noteCard `json:"note_card,omitempty"`
	Index     *int      `json:"index,omitempty"` // in page state only
}

func (s *Site) itemOf(n *Note, viewer Account) feedItem {
	return feedItem{ID: n.ID, ModelType: "note", Token: newToken("AB", n.ID), Card: new(s.cardOf(n, viewer))}
}

type stream struct {
	MasterURL  string   `json:"master_url"`
	BackupURLs []string `json:"backup_urls"`
	Width      int      `json:"width,omitempty"`
	Height     int      `json:"height,omitempty"`
	Size       int      `json:"size,omitempty"`
	Duration   int      `json:"duration,omitempty"`
	Codec      string   `json:"video_codec,omitempty"`
	Format     string   `json:"format,omitempty"`
}

func streamOf(id, variant string) stream {
	path := "/stream/1/110/" + hexDigest(34, id) + "_" + variant + ".mp4"
	return stream{
		MasterURL:  "http://sns-video-qc.xhscdn.com" + path + "?sign=" + hexDigest(32, path) + "&t=7fffffff",
		BackupURLs: []string{"http://sns-bak-v1.xhscdn.com" + path},
	}
}

type video struct {
	Capa struct {
		Duration int `json:"duration"`
	} `json:"capa"`
	Media struct {
		VideoID int64               `json:"video_id"`
		Stream  map[string][]stream `json:"stream"`
	} `json:"media"`
	MediaV2 string `json:"media_v2"`
}

func videoOf(n *Note) *video {
	bucket := func(codec string) []stream {
		st := streamOf(n.ID, codec)
		st.Width, st.Height, st.Size, st.Duration = clipWidth, clipHeight, len(Clip), clipSeconds*1000
		st.Codec, st.Format = codec, "mp4"
		return []stream{st}
	}
	v := &video{MediaV2: fmt.Sprintf(
		`{"video":{"subtitles":{"zh-CN":[{"url":"https://sns-subtitle-s1.xhscdn.com/subtitle/%s.srt"}]}}}`, n.ID)}
	v.Capa.Duration = clipSeconds
	v.Media.VideoID = 137000000000000001 + int64(pick(1e6, n.ID))*2
	v.Media.Stream = map[string][]stream{"EF4": bucket("EF4"), "EF5": bucket("EF5"), "EF6": {}, "EF7": {}}
	return v
}

type noteImage struct {
	imageInfo
	LivePhoto bool                `json:"live_photo"`
	Stream    map[string][]stream `json:"stream"`
}

type topicTag struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
}

func topicID(name string) string { return "5f00000000000000" + hexDigest(8, "topic", name) }

type noteDetail struct {
	NoteID     string       `json:"note_id"`
	Token      string       `json:"xsec_token,omitempty"` // in page state only
	Type       string       `json:"type"`
	Title      string       `json:"title"`
	Desc       string       `json:"desc"`
	Time       int64        `json:"time"`
	UpdateTime int64        `json:"last_update_time"`
	IPLocation string       `json:"ip_location"`
	User       userRef      `json:"user"`
	Interact   interactInfo `json:"interact_info"`
	Images     []noteImage  `json:"image_list"`
	Tags       []topicTag   `json:"tag_list"`
	AtUsers    [0]userRef   `json:"at_user_list"`
	Video      *video       `json:"video,omitempty"`
	ShareInfo  struct {
		UnShare bool `json:"un_share"`
	} `json:"share_info"`
}

func (s *Site) detailOf(n *Note, viewer Account) noteDetail {
	d := noteDetail{
		NoteID: n.ID, Type: n.wireType(), Title: n.Title, Desc: n.Desc, IPLocation: region,
		Time: n.Time.UnixMilli(), UpdateTime: n.Time.UnixMilli(),
		User: refTo(n.Author), Interact: s.fullInfo(n, viewer),
		Tags: convert(n.Topics, func(name string) topicTag { return topicTag{topicID(name), name, "topic"} }),
		Images: convert(n.Images, func(fileID string) noteImage {
			img := noteImage{imageOf(fileID, styleFull, stylePreview), n.Kind == LivePhotoNote, map[string][]stream{}}
			if img.LivePhoto {
				img.Stream = map[string][]stream{"h264": {streamOf(fileID, "19")}, "h265": {}, "h266": {}, "av1": {}}
			}
			return img
		}),
	}
	d.Interact.ShareCount, d.Interact.Followed, d.Interact.Relation = strconv.Itoa(n.Shares), new(false), "none"
	if n.Kind == VideoNote {
		d.Video = videoOf(n)
	}
	return d
}
