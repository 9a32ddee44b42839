package xhs

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// DisplayedCount is a number as the site wrote it: "377", "1.2万" or "10+".
// It stays text so that a rounded number never looks exact. Empty means that the site gave none.
type DisplayedCount string

// UnmarshalJSON accepts a string or a non-negative number, and ignores any other value.
func (c *DisplayedCount) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(c))
	}
	if data[0] >= '0' && data[0] <= '9' {
		*c = DisplayedCount(data)
	}
	return nil
}

// Exact returns the number, if the site did not round it.
func (c DisplayedCount) Exact() (int, bool) {
	n, err := strconv.ParseUint(string(c), 10, 31) // 31 bits fit an int everywhere.
	return int(n), err == nil
}

// LowerBound returns the lowest number that the count can mean, for sorting.
func (c DisplayedCount) LowerBound() int {
	text := strings.TrimSuffix(strings.ToLower(string(c)), "+")
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	value, _ := strconv.ParseFloat(strings.ReplaceAll(number, ",", ""), 64)
	multipliers := map[string]float64{"": 1, "千": 1e3, "k": 1e3, "万": 1e4, "w": 1e4, "m": 1e6, "亿": 1e8}
	suffix := text[len(number):]
	return int(math.Round(value * multipliers[suffix]))
}

// PlainText returns the note's text with each topic as #name, where the site writes #name[话题]#.
func (n Note) PlainText() string { return strings.ReplaceAll(n.Desc, "[话题]#", "") }

func (n Note) Topics() []string {
	names := []string{}
	for _, tag := range n.TagList {
		if tag.Type == "topic" || tag.Type == "" {
			names = append(names, tag.Name)
		}
	}
	return names
}

// IDTime returns the creation time encoded in a note or comment id, whose first 8 hex digits are Unix seconds.
func IDTime(id string) (time.Time, bool) {
	if len(id) < 8 {
		return time.Time{}, false
	}
	seconds, err := strconv.ParseUint(id[:8], 16, 32)
	return time.Unix(int64(seconds), 0), err == nil
}

// Ref holds what is needed to open a note or a profile: its id, a token, and the kind of page that gave the token.
type Ref struct {
	ID     string `json:"id"`
	Token  string `json:"token,omitempty"`
	Source string `json:"source,omitempty"`
}

// User is the author of a note or comment.
type User struct {
	UserID   string `json:"userId"`
	Nickname string `json:"nickname"`
	// Token is needed to open the profile. It is stored, but not included in results.
	Token string `json:"-"`
}

// Interactions are a note's counts and the logged-in user's own reactions to it.
type Interactions struct {
	Liked          *bool          `json:"liked,omitempty"`
	LikedCount     DisplayedCount `json:"likedCount,omitempty"`
	Collected      *bool          `json:"collected,omitempty"`
	CollectedCount DisplayedCount `json:"collectedCount,omitempty"`
	CommentCount   DisplayedCount `json:"commentCount,omitempty"`
	// The site sends shareCount on a note and sharedCount on a search card.
	ShareCount  DisplayedCount `json:"shareCount,omitempty"`
	SharedCount DisplayedCount `json:"sharedCount,omitempty"`
	// Sticky marks a pinned note.
	Sticky bool `json:"sticky,omitempty"`
}

// FeedCard is a note as a list shows it.
type FeedCard struct {
	ID        string          `json:"id"`
	XsecToken string          `json:"xsecToken"`
	ModelType string          `json:"modelType"`
	NoteCard  CardContent     `json:"noteCard"`
	Raw       json.RawMessage `json:"-"`
}

// Date returns the day on which the note was created, in Beijing. A list shows no exact time, so the day comes from the id.
func (c FeedCard) Date() string {
	if at, ok := IDTime(c.ID); ok {
		return at.In(Beijing).Format(time.DateOnly)
	}
	return ""
}

type CardContent struct {
	Type         string       `json:"type"`
	DisplayTitle string       `json:"displayTitle"`
	User         User         `json:"user"`
	InteractInfo Interactions `json:"interactInfo"`
	Cover        Cover        `json:"cover"`
	// Published is the site's date text on a search card, such as "1天前".
	Published string `json:"published,omitempty"`
}

type Cover struct {
	URLDefault string `json:"urlDefault"`
}

type Note struct {
	NoteID         string          `json:"noteId"`
	Type           string          `json:"type"`
	Title          string          `json:"title"`
	Desc           string          `json:"desc"`
	Time           int64           `json:"time"`
	LastUpdateTime int64           `json:"lastUpdateTime,omitempty"`
	AtUserList     []User          `json:"atUserList,omitempty"`
	IPLocation     string          `json:"ipLocation,omitempty"`
	User           User            `json:"user"`
	InteractInfo   Interactions    `json:"interactInfo"`
	TagList        []Tag           `json:"tagList"`
	ImageList      []Image         `json:"imageList"`
	Video          *Video          `json:"video,omitempty"`
	Raw            json.RawMessage `json:"-"`
}

type Tag struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
}

type Image struct {
	URLDefault string `json:"urlDefault"`
	Width      int    `json:"width"`
	Height     int    `json:"height"`
	LivePhoto  bool   `json:"livePhoto,omitempty"`
	// VideoURL is the moving part of a live photo.
	VideoURL string `json:"videoUrl,omitempty"`
}

// Video is the most widely playable stream of a video note.
type Video struct {
	URL        string   `json:"url"`
	BackupURLs []string `json:"backupUrls,omitempty"`
	Codec      string   `json:"codec,omitempty"`
	Width      int      `json:"width,omitempty"`
	Height     int      `json:"height,omitempty"`
	Size       int64    `json:"size,omitempty"`
	Capa       struct {
		// Duration is in seconds.
		Duration int `json:"duration"`
	} `json:"capa,omitzero"`
	// SubtitleURL is an SRT file in the spoken language, where there is one.
	SubtitleURL string `json:"-"`
}

// SingleComment is a comment or a reply, without its thread.
type SingleComment struct {
	ID         string         `json:"id"`
	Content    string         `json:"content"`
	CreateTime int64          `json:"createTime"`
	UserInfo   User           `json:"userInfo"`
	IPLocation string         `json:"ipLocation,omitempty"`
	Liked      bool           `json:"liked,omitempty"`
	LikeCount  DisplayedCount `json:"likeCount,omitempty"`
	ShowTags   []string       `json:"showTags,omitempty"`
	Pictures   []Image        `json:"pictures,omitempty"`
	// TargetComment is what a reply answers.
	TargetComment *ReplyTarget    `json:"targetComment,omitempty"`
	Raw           json.RawMessage `json:"-"`
}

type ReplyTarget struct {
	ID       string `json:"id"`
	UserInfo User   `json:"userInfo"`
}

// Comment is a top-level comment with the replies that have been loaded.
type Comment struct {
	SingleComment
	SubCommentCount   DisplayedCount  `json:"subCommentCount,omitempty"`
	SubCommentHasMore bool            `json:"subCommentHasMore,omitempty"`
	SubComments       []SingleComment `json:"subComments,omitempty"`
	// Continued marks a thread whose earlier replies were on the previous page.
	Continued bool `json:"continued,omitempty"`
}

// FlattenComments returns each top-level comment followed by its replies.
func FlattenComments(threads []Comment) (all []SingleComment) {
	for _, thread := range threads {
		all = append(append(all, thread.SingleComment), thread.SubComments...)
	}
	return all
}

// Batch holds items of a list as the site sends them. A [Page] holds the items that our caller asked for.
type Batch[T any] struct {
	Items   []T
	HasMore bool
	// Withheld counts the items that the site listed without the ids needed to open them.
	Withheld int
}

// PageRequest selects a part of a list: up to Limit items from where Cursor points.
type PageRequest struct {
	Cursor string
	Limit  int
	// MaxBytes, unless zero, bounds the size of the items as JSON.
	MaxBytes int
	// Raw makes MaxBytes apply to [FeedCard.Raw], the site's own JSON.
	Raw bool
	// MaxAge allows a list of cards to come from the library (the local copy of what was read), if the list is at most this old.
	MaxAge time.Duration
	// Except lists the ids of cards to leave out, since earlier pages have shown them.
	// It is read only when a list is opened, and then applies to all of the list's pages.
	Except []string
}

// Page is the part of a list that a [PageRequest] selected.
type Page[T any] struct {
	Items      []T
	HasMore    bool
	NextCursor string
	// End is the position in the whole list at which the next page begins.
	End int
	// CutShort is the reason that the page has fewer items than requested, although more exist.
	CutShort error
	// Loaded holds every item that the site has sent so far. LoadedAt is when the list was opened.
	Loaded   Batch[T]
	LoadedAt time.Time
}

// SearchFilters narrow or order a search. An empty field keeps the site's default.
type SearchFilters struct {
	Sort      string `json:"sort,omitempty"`
	NoteType  string `json:"noteType,omitempty"`
	Published string `json:"published,omitempty"`
	Among     string `json:"among,omitempty"`
	Distance  string `json:"distance,omitempty"`
}
