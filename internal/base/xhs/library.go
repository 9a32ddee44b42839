package xhs

import (
	"cmp"
	"time"
)

type ItemKind string

// The kinds of library item. These values are stored in the database.
const (
	NoteItem    ItemKind = "note"
	CommentItem ItemKind = "comment"
	AuthorItem  ItemKind = "author"
)

// LibraryItem is a note, comment or author that the user has read, or a note seen only in a list. The database stores it as JSON.
type LibraryItem struct {
	ID       string   `json:"id"`
	Kind     ItemKind `json:"kind"`
	NoteID   string   `json:"noteId"`
	Title    string   `json:"title"`
	Author   string   `json:"author"`
	AuthorID string   `json:"authorId"`
	// Text is the searchable text besides the title and the author. A search result has Snippet instead.
	Text     string         `json:"text,omitempty" arg:"unlisted"`
	Snippet  string         `json:"snippet"`
	Likes    DisplayedCount `json:"likes,omitempty"`
	Collects DisplayedCount `json:"collects,omitempty"`
	// Opened says whether the note's text was read. In storage, nil means true. In a search result, it is never nil for a note.
	Opened *bool `json:"opened,omitempty" about:"false if a list only showed the note, so that its text is not known"`
	// RedID is an author's Xiaohongshu number.
	RedID string `json:"redId,omitempty"`
	// Mine marks the user's own notes and the comments on them.
	Mine     bool       `json:"mine,omitempty"`
	SeenAt   time.Time  `json:"seenAt"`
	OpenedAt time.Time  `json:"openedAt,omitzero" about:"when the note's text was read, if a list has shown the note since"`
	Copy     *SavedNote `json:"-"`
}

// IsListedOnly reports whether the item is a note that was seen only in a list.
func (i LibraryItem) IsListedOnly() bool { return i.Opened != nil && !*i.Opened }

// ReadAt returns when the item's text was read. SeenAt may be later, since seeing a note in a list updates SeenAt but not the text.
func (i LibraryItem) ReadAt() time.Time { return cmp.Or(i.OpenedAt, i.SeenAt) }

// CardList holds the first notes of a search or of a profile's tab, as the site showed them at SeenAt. The database stores it as JSON.
type CardList struct {
	// Profile is set for a profile's tab.
	Profile *Profile   `json:"profile,omitempty"`
	Cards   []FeedCard `json:"cards"`
	HasMore bool       `json:"hasMore"`
	SeenAt  time.Time  `json:"seenAt"`
}

// SavedNote is a saved copy of a note and its comments, as they were read at SeenAt.
type SavedNote struct {
	Note      Note      `json:"note"`
	Comments  []Comment `json:"comments"`
	HasMore   bool      `json:"hasMore"`
	Subtitles string    `json:"subtitles,omitempty"`
	SeenAt    time.Time `json:"seenAt"`
}

type Order string

// ByRelevance puts title matches first, and then sorts by likes. The other [Orders] are named after the value that they sort by.
const ByRelevance Order = "relevance"

var Orders = []Order{ByRelevance, "likes", "collects", "recent"}

// LibraryQuery is a search of the library. Empty text matches everything. An empty kind matches notes and comments.
type LibraryQuery struct {
	Text string
	Kind ItemKind
	Mine bool
	Sort Order
	// Author, unless empty, is an author's id, nickname or Xiaohongshu number.
	Author string
	// Since excludes the items that were last seen before this time.
	Since time.Time
}

type LibraryStats struct {
	Notes    int `json:"notes"`
	OwnNotes int `json:"ownNotes"`
	// ListedNotes counts the notes that were seen only in a list. Notes does not include them.
	ListedNotes int    `json:"listedNotes"`
	Lists       int    `json:"lists"`
	Comments    int    `json:"comments"`
	Authors     int    `json:"authors"`
	Bytes       int64  `json:"bytes"`
	MaxBytes    int64  `json:"maxBytes"`
	File        string `json:"file"`
}
