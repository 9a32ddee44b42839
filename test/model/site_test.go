package model

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

const (
	me       = "00000000000000000000aaaa"
	stranger = "00000000000000000000bbbb"
	reader   = "00000000000000000000cccc"
)

// pictures are all the pictures that the model uses. Tests refer to them by index.
var pictures = func() (all [][]byte) {
	for i := range 4 {
		picture := image.NewGray(image.Rect(0, 0, 6, 8))
		picture.SetGray(0, 0, color.Gray{Y: uint8(i + 1)})
		var encoded bytes.Buffer
		if err := png.Encode(&encoded, picture); err != nil {
			panic(err)
		}
		all = append(all, encoded.Bytes())
	}
	return all
}()

// upload is a picture that the site holds.
type upload struct {
	id      string
	picture int
}

// content is the editable part of a note.
type content struct {
	title, body string
	topics      []string
	images      []upload
	visibility  post.Visibility
	collection  string
}

func (c content) String() string {
	return fmt.Sprintf("%q %q %v %s %v", c.title, c.body, c.topics, c.visibility, c.images)
}

func (u upload) String() string {
	return fmt.Sprint(u.picture, "@", strings.TrimLeft(u.id[len(u.id)-6:], "0"))
}

func (c content) pictures() (indexes []int) {
	for _, image := range c.images {
		indexes = append(indexes, image.picture)
	}
	return indexes
}

func (c content) equal(other content) bool {
	return c.title == other.title && c.body == other.body && c.visibility == other.visibility && c.collection == other.collection &&
		slices.Equal(c.topics, other.topics) && slices.Equal(c.images, other.images)
}

type note struct {
	content
	id, owner           string
	postedAt, scheduled time.Time
	// listPage is the page of the user's note list that shows the note, from 1.
	listPage         int
	appOnly          []xhs.AppOnlyPart
	liked, collected bool
	// rejection is the site's reason, if it has rejected the note. hasPaused is set once that has paused the account.
	rejection string
	hasPaused bool
	deleted   bool
	comments  []*comment

	// createdBy is the call that posted the note. editedBy is the last call that changed or deleted it.
	createdBy, editedBy *call
	// draftID is the draft that the user has posted by hand as this note.
	draftID string
	// changedInApp is set once the note was changed or deleted in the phone app, which the product cannot see.
	changedInApp bool
}

type comment struct {
	id, author, text, replyTo string
	postedAt                  time.Time
	liked, deleted            bool
	createdBy, deletedBy      *call
}

// site is the state of the site. The world's lock guards it.
type site struct {
	notes       []*note
	following   bool
	collections []string
	lastID      int
}

func newSite() *site {
	s := &site{collections: collections[:1:1]}
	for i, owner := range []string{me, me, stranger} {
		n := &note{id: s.newID(), owner: owner, postedAt: time.Now().Add(-time.Duration(i+1) * 72 * time.Hour), listPage: 1 + 19*i}
		n.content = content{title: fmt.Sprint("旧笔记", i), body: "旧的正文", topics: []string{"咖啡"}, visibility: post.Public}
		for picture := range 3 {
			n.images = append(n.images, s.upload(picture))
		}
		s.notes = append(s.notes, n)
		s.addComment(n)
	}
	s.notes[0].visibility = post.Private
	return s
}

// newID returns an id that begins with a timestamp, as the real site's ids do.
func (s *site) newID() string {
	s.lastID++
	return fmt.Sprintf("%08x%016x", time.Now().Unix(), s.lastID)
}

func (s *site) upload(picture int) upload { return upload{"file" + s.newID(), picture} }

// addComment adds a reader's comment with a unique text.
func (s *site) addComment(n *note) {
	id := s.newID()
	n.comments = append(n.comments, &comment{id: id, author: reader, text: fmt.Sprintf("remark%dzq", s.lastID), postedAt: time.Now()})
}

// find returns a note that has not been deleted, or nil.
func (s *site) find(id string) *note {
	if i := slices.IndexFunc(s.notes, func(n *note) bool { return n.id == id && !n.deleted }); i >= 0 {
		return s.notes[i]
	}
	return nil
}

// ownNotes returns the user's notes, the newest first.
func (s *site) ownNotes() []*note {
	notes := slices.DeleteFunc(slices.Clone(s.notes), func(n *note) bool { return n.owner != me || n.deleted })
	slices.SortStableFunc(notes, func(a, b *note) int { return b.postedAt.Compare(a.postedAt) })
	return notes
}

func (n *note) comment(id string) *comment {
	if i := slices.IndexFunc(n.comments, func(c *comment) bool { return c.id == id && !c.deleted }); i >= 0 {
		return n.comments[i]
	}
	return nil
}

func (n *note) isScheduled() bool { return n.scheduled.After(time.Now()) }

const imageHost = "https://images.example/"

func (n *note) listed() xhs.OwnNote {
	listed := xhs.OwnNote{
		Ref: xhs.Ref{ID: n.id, Token: "token"}, Title: n.title, Type: "normal", Time: n.postedAt.Truncate(time.Minute),
		Review: xhs.Published, Visibility: string(n.visibility), Comments: new(len(n.threads())),
	}
	if n.isScheduled() {
		listed.Review, listed.ScheduledAt = xhs.Scheduled, n.scheduled
	}
	for _, image := range n.images {
		listed.Images = append(listed.Images, imageHost+image.id)
	}
	return listed
}

func (n *note) snapshot() xhs.NoteSnapshot {
	s := xhs.NoteSnapshot{Type: "normal", AppOnly: n.appOnly, NoteState: xhs.NoteState{
		Title: n.title, Content: n.body, Topics: append([]string{}, n.topics...), Images: len(n.images),
		Visibility: string(n.visibility), ScheduledAt: n.listed().ScheduledAt, Collection: n.collection,
	}}
	s.CollectionID = n.collection
	for _, image := range n.images {
		// The site signs an image's URL again for each load.
		s.Files = append(s.Files, xhs.StoredImage{ID: image.id, URL: fmt.Sprint(imageHost, image.id, "?at=", time.Now().UnixMilli())})
	}
	return s
}

// page is the note as the main site shows it.
func (n *note) page() xhs.Note {
	page := xhs.Note{
		NoteID: n.id, Type: "normal", Title: n.title, Desc: n.body, Time: n.postedAt.UnixMilli(),
		User: xhs.User{UserID: n.owner, Nickname: "作者"},
	}
	var marks []string
	for _, topic := range n.topics {
		page.TagList, marks = append(page.TagList, xhs.Tag{Name: topic, Type: "topic"}), append(marks, "#"+topic+"[话题]#")
	}
	if marks != nil {
		page.Desc += "\n" + strings.Join(marks, " ")
	}
	for _, image := range n.images {
		page.ImageList = append(page.ImageList, xhs.Image{URLDefault: imageHost + image.id})
	}
	return page
}

func (n *note) threads() (threads []xhs.Comment) {
	for _, c := range n.comments {
		if !c.deleted {
			threads = append(threads, xhs.Comment{SingleComment: c.single()})
		}
	}
	return threads
}

func (c *comment) single() xhs.SingleComment {
	return xhs.SingleComment{
		ID:         c.id,
		Content:    c.text,
		CreateTime: c.postedAt.UnixMilli(),
		UserInfo:   xhs.User{UserID: c.author, Nickname: "读者"},
	}
}
