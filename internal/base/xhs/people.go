package xhs

import "time"

// Profile holds the details at the top of a user's profile page.
type Profile struct {
	UserID     string         `json:"userId"`
	RedID      string         `json:"redId"`
	Nickname   string         `json:"nickname"`
	Desc       string         `json:"desc"`
	Gender     string         `json:"gender,omitempty"`
	IPLocation string         `json:"ipLocation,omitempty"`
	Avatar     string         `json:"avatar,omitempty"`
	Follows    DisplayedCount `json:"follows,omitempty"`
	Fans       DisplayedCount `json:"fans,omitempty"`
	// Interaction is the total of the likes and collects that the user's notes have received.
	Interaction DisplayedCount `json:"interaction,omitempty"`
	Tags        []string       `json:"tags,omitempty"`
	// Relation is the site's value for who follows whom, such as "none" or "both".
	Relation string `json:"relation,omitempty"`
}

// FoundUser is a user in search results.
type FoundUser struct {
	ID       string         `json:"id"`
	Nickname string         `json:"nickname"`
	RedID    string         `json:"redId"`
	Fans     DisplayedCount `json:"fans,omitempty"`
	Notes    *int           `json:"notes,omitempty"`
	Followed bool           `json:"followed,omitempty"`
	// Token is needed to open the profile. It is stored, but not included in results.
	Token string `json:"-"`
}

// Quote is a short form of a comment.
type Quote struct {
	ID     string `json:"id"`
	Author string `json:"author,omitempty"`
	Text   string `json:"text,omitempty"`
}

// InboxComment is a received comment that the user has not answered yet.
type InboxComment struct {
	ID         string    `json:"id"`
	NoteID     string    `json:"noteId"`
	NoteTitle  string    `json:"noteTitle"`
	Author     string    `json:"author"`
	AuthorID   string    `json:"authorId"`
	Text       string    `json:"text"`
	Time       time.Time `json:"time"`
	ReplyTo    *Quote    `json:"replyTo,omitempty"`
	New        bool      `json:"new" about:"not listed before"`
	Checked    bool      `json:"checked" about:"its thread was read; otherwise it may have been answered in the app"`
	Suggestion string    `json:"suggestion,omitempty" about:"a reply that waits for the user's review"`
	DraftID    string    `json:"draftId,omitempty" about:"the stored draft that its note was made from"`
}

// MaxCommentLength is our own limit on a comment's length, well above what people write. The site's limit is not known.
const MaxCommentLength = 2000

type CommentState string

// The states of a comment. These values are stored in the database.
const (
	Unanswered CommentState = "waiting"
	Answered   CommentState = "answered"
	Removed    CommentState = "removed"
	Dismissed  CommentState = "dismissed"
)

// UnreadCounts counts the notifications that the user has not seen.
type UnreadCounts struct {
	Total       int `json:"total"`
	Mentions    int `json:"mentions"`
	Likes       int `json:"likes"`
	Connections int `json:"connections"`
}

func (u UnreadCounts) Of(tab string) int {
	return map[string]int{"mentions": u.Mentions, "likes": u.Likes, "connections": u.Connections}[tab]
}

// Notification is one message on the site's notifications page. Its JSON keys match the tools' argument names.
type Notification struct {
	// ID is a string, since a JSON reader may round a number with 19 digits.
	ID    string `json:"id"`
	Type  string `json:"type"`
	Title string `json:"title"`
	// Time is in Unix milliseconds, like a note's time.
	Time      int64  `json:"time"`
	User      User   `json:"user"`
	FeedID    string `json:"feedId,omitempty"`
	XsecToken string `json:"xsecToken,omitempty"`
	NoteTitle string `json:"noteTitle,omitempty"`
	CommentID string `json:"commentId,omitempty"`
	Content   string `json:"content,omitempty"`
	// Liked is set if the user has liked the comment.
	Liked bool `json:"liked,omitempty"`
	// ReplyTo is the comment that this one answers.
	ReplyTo *Quote `json:"replyTo,omitempty"`
	// Removed is set when the note or the comment can no longer be seen.
	Removed bool `json:"removed,omitempty"`
}
