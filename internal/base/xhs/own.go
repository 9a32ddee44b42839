package xhs

import "time"

// ReviewStatus is the moderation state of one of the user's notes.
type ReviewStatus string

func (ReviewStatus) IsEnum() {}

// The review states. ReviewUnknown stands for a status code from the site whose meaning is not known.
const (
	Published     ReviewStatus = "published"
	InReview      ReviewStatus = "in_review"
	Rejected      ReviewStatus = "rejected"
	Scheduled     ReviewStatus = "scheduled"
	ReviewUnknown ReviewStatus = "unknown"
)

// OwnNote is one of the user's notes as the creator site lists it.
type OwnNote struct {
	Ref
	Title  string
	Type   string
	Images []string
	// Time is when the note was posted, to the minute. It is zero if the site gave no readable time.
	Time        time.Time
	ScheduledAt time.Time
	Pinned      bool
	Review      ReviewStatus
	// RejectReason is the site's explanation for a rejected note, if it has been read.
	RejectReason string
	// Visibility is public, private, friends or unknown. VisibilityText is the site's label for it.
	Visibility, VisibilityText string
	// A count that the site did not give is nil.
	Views, Likes, Comments, Collects, Shares *int
}

// IsPublic reports whether anyone can read the note.
func (n OwnNote) IsPublic() bool { return n.Review == Published && n.Visibility == "public" }

// FirstPageCoversFrom returns how far back the first page of the user's notes is complete: it has every note posted since that time.
// The time is zero if that page is the whole list.
func FirstPageCoversFrom(firstPage []OwnNote, isOnlyPage bool) (from time.Time) {
	if isOnlyPage {
		return time.Time{}
	}
	from = time.Now()
	for _, note := range firstPage {
		// note.Time has no seconds, and the next page may have notes from the same minute. So use the exact time in the note's id.
		// If that is before note.Time, it is not the time of posting, so assume the end of the minute.
		postedAt, _ := IDTime(note.ID)
		if postedAt.Before(note.Time) {
			postedAt = note.Time.Add(time.Minute)
		}
		isInTimeOrder := !note.Pinned && note.ScheduledAt.IsZero() && !note.Time.IsZero()
		if isInTimeOrder && postedAt.Before(from) {
			from = postedAt.Add(time.Second)
		}
	}
	return from
}

// MaxListingDelay is how long the site may take to list a new note.
const MaxListingDelay = 10 * time.Minute

// PhoneLinkLifetime is how long a link that opens a draft on the user's phone stays valid.
const PhoneLinkLifetime = 15 * time.Minute

// NoteState holds the parts of a note that an edit can change, and those that an edit must keep.
type NoteState struct {
	Title string `json:"title"`
	// Content is the body without its trailing topics.
	Content     string    `json:"content"`
	Topics      []string  `json:"topics"`
	Images      int       `json:"images"`
	Visibility  string    `json:"visibility"`
	ScheduledAt time.Time `json:"scheduledAt,omitzero"`
	// Collection is the name of the note's collection, if it is in one and the site gives the name.
	Collection string `json:"collection,omitempty"`
}

// NoteSnapshot is one of the user's notes as its edit page loads it.
type NoteSnapshot struct {
	NoteState
	// Type is the site's value: normal or video.
	Type string `json:"type"`
	// Files are the images in order. A video has none.
	Files []StoredImage `json:"files,omitempty"`
	// CollectionID is empty if the note is in no collection.
	CollectionID string `json:"collectionId,omitempty"`
	// AppOnly are the parts of the note that only the phone app can make.
	AppOnly []AppOnlyPart `json:"appOnly,omitempty"`
}

// AppOnlyPart is a part of a note that the web editor cannot edit. Saving there may drop the part.
type AppOnlyPart string

const (
	LivePhoto AppOnlyPart = "live_photo"
	Music     AppOnlyPart = "music"
	Stickers  AppOnlyPart = "stickers"
	Poll      AppOnlyPart = "poll"
	Route     AppOnlyPart = "route"
)

type StoredImage struct {
	ID  string `json:"id"`
	URL string `json:"url,omitempty"`
}

// Revision is a note before and after an edit.
type Revision struct {
	Before NoteSnapshot `json:"before"`
	After  NoteSnapshot `json:"after"`
}

// Place is a location that a note can be tagged with.
type Place struct {
	ID      string `json:"-"`
	Name    string `json:"name"`
	Address string `json:"address"`
}
