package sandbox

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"
)

type Kind int

const (
	ImageNote Kind = iota
	VideoNote
	LivePhotoNote
)

// Status is a note's review status. The values are the site's tab_status.
type Status int

const (
	Published Status = iota + 1
	InReview
	Rejected
	Scheduled
)

// Privacy is who can see a note. The numbers are the real site's.
type Privacy int

const (
	Public  Privacy = 0
	Private Privacy = 1
	Mutual  Privacy = 4
)

// Label returns the site's words for the privacy, or "" for an unknown value.
func (p Privacy) Label() string {
	return map[Privacy]string{Public: "公开可见", Private: "仅自己可见", Mutual: "仅互关好友可见"}[p]
}

type Note struct {
	ID         string
	Token      string // a valid xsec_token, the URL parameter without which the note's page does not open
	Author     Account
	Kind       Kind
	Title      string
	Desc       string // as the site stores it, with topics as #name[话题]#
	Topics     []string
	Images     []string  // file ids (see [Picture]); a video has only its cover
	Time       time.Time // when the note was created
	Channel    string    // home feed channel id
	Pinned     bool
	Status     Status
	Privacy    Privacy
	PostTime   time.Time // when a scheduled note will be published; otherwise zero
	ListedAt   time.Time // the note appears in no list before this time
	ReviewedAt time.Time // when the review will end and change Status; zero if no change is due

	// RejectReason is what the dialog of a rejected note says.
	RejectReason string

	// These settings show only on the edit page. Collection and Goods hold display names, not ids.
	Place       Place
	Collection  string
	Declaration Declaration
	Original    bool
	Goods       []string
	Mentions    []Mention

	// These counts leave out the likes and collects of [Site.Account] and [Site.OtherAccount], which [currentCount] adds.
	Views, Likes, Collects, Shares int
	Threads                        int // the number of generated top-level comments
}

func (n Note) URL() string {
	return "https://" + mainland.WWW + "/explore/" + n.ID + "?xsec_token=" + n.Token + "&xsec_source=pc_feed"
}

func (n *Note) apiType() string {
	if n.Kind == VideoNote {
		return "video"
	}
	return "normal"
}

func copyWithToken(n *Note) Note {
	out := *n
	out.Token = newToken(pageTokenPrefix, n.ID)
	out.Topics, out.Images, out.Goods = slices.Clone(n.Topics), slices.Clone(n.Images), slices.Clone(n.Goods)
	out.Mentions = slices.Clone(n.Mentions)
	return out
}

// Notes returns other people's notes in the order of the home feed. There are 440: 44 per channel and 44 per author.
// Search results are separate notes.
func (s *Site) Notes() []Note {
	s.mu.Lock()
	defer s.mu.Unlock()
	return mapSlice(s.catalogue.feed, copyWithToken)
}

// Samples are the first notes of the home feed. Each demonstrates one feature. None starts out liked or collected.
type Samples struct {
	Image        Note // three pictures; 3 top-level comments, the second with 3 replies
	Video        Note // subtitles, and two streams (the site calls their codecs "EF4" and "EF5")
	LivePhoto    Note
	NoComments   Note
	ManyComments Note // 45 top-level comments, the fifth with 14 replies
	OddText      Note // "undefined", markup, a raw control character and error wording in its text
	Untitled     Note // no title and no body
}

func (s *Site) Samples() Samples {
	n := s.Notes()
	return Samples{Image: n[0], Video: n[1], LivePhoto: n[2], NoComments: n[3], ManyComments: n[4], OddText: n[5], Untitled: n[6]}
}

// Note looks up any note, including search results and own notes.
func (s *Site) Note(id string) (Note, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := s.note(id); n != nil {
		return copyWithToken(n), true
	}
	return Note{}, false
}

// OwnNotes returns the notes of [Site.Account] in the note manager's order: pinned first, then newest first.
// A new site has 25, in all four statuses.
func (s *Site) OwnNotes() []Note {
	s.mu.Lock()
	defer s.mu.Unlock()
	return mapSlice(s.notesBy(s.Account()), copyWithToken)
}

// AddOwnNote adds a note as if it were posted in the app, and returns the note with the defaults filled in.
// The default is a published picture note by [Site.Account], created now.
func (s *Site) AddOwnNote(n Note) Note {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.save()
	return copyWithToken(s.addOwnNote(copyWithToken(&n)))
}

func (s *Site) addOwnNote(n Note) *Note {
	if n.Time.IsZero() {
		n.Time = time.Now()
	}
	n.ID = cmp.Or(n.ID, objectID(n.Time, rand.Text()))
	n.Author = cmp.Or(n.Author, s.Account())
	n.Status = cmp.Or(n.Status, Published)
	if len(n.Images) == 0 {
		n.Images = fileIDs(n.ID, 1)
	}
	s.state.Own = slices.Insert(s.state.Own, 0, &n)
	return &n
}

func (s *Site) note(id string) *Note {
	if i := slices.IndexFunc(s.state.Own, func(n *Note) bool { return n.ID == id }); i >= 0 {
		return s.state.Own[i]
	}
	return s.catalogue.byID[id]
}

func (s *Site) notesBy(author Account) []*Note {
	notes := filter(slices.Concat(s.state.Own, s.catalogue.feed), func(n *Note) bool { return n.Author == author })
	slices.SortStableFunc(notes, func(a, b *Note) int {
		switch {
		case a.Pinned == b.Pinned:
			return b.Time.Compare(a.Time)
		case a.Pinned:
			return -1
		}
		return 1
	})
	return notes
}

func (n *Note) isListed() bool { return !n.ListedAt.After(time.Now()) }

func (n *Note) isVisibleTo(viewer Account) bool {
	return n.Author == viewer || (n.Status == Published && n.Privacy == Public)
}
