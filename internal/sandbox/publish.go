package sandbox

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// Declaration is a note's content declaration. The numbers are the real site's; zero means none.
type Declaration int

const (
	DeclaredFiction Declaration = iota + 1
	DeclaredAI
	DeclaredAdvertising
	DeclaredSelfShot
	DeclaredRepost
)

// Post is the content of an accepted request to create a note.
type Post struct {
	NoteID string
	Author Account
	Title  string
	// Desc is the body as the page sent it. Each topic is "#name[话题]#" plus a space. An empty paragraph is a line holding one tab.
	Desc     string
	Topics   []string
	Mentions []Mention
	// Article is set if the images were drawn from a long article.
	Article     *Article
	Privacy     Privacy
	PostTime    time.Time // when a scheduled note will be published; otherwise zero
	Declaration Declaration
	Original    bool
	// Collection is a name. Like the real site, the mock site silently drops the collection of a private note.
	Collection string
	Goods      []string // names
	Place      Place
	Images     []Upload
	Video      Upload // zero for a picture note
	Cover      Upload // zero unless a video's cover was replaced
}

// Posts returns the accepted create requests, oldest first.
func (s *Site) Posts() []Post {
	s.mu.Lock()
	defer s.mu.Unlock()
	return mapSlice(s.state.Posts, func(p Post) Post {
		p.Topics, p.Goods, p.Images = slices.Clone(p.Topics), slices.Clone(p.Goods), slices.Clone(p.Images)
		p.Mentions = slices.Clone(p.Mentions)
		return p
	})
}

// resultEnvelope is like [envelope], with the code under "result".
type resultEnvelope struct {
	Result    int    `json:"result"`
	Success   bool   `json:"success"`
	Msg       string `json:"msg"`
	Data      any    `json:"data,omitempty"`
	ShareLink string `json:"share_link,omitempty"`
	NeedRetry *bool  `json:"need_retry,omitempty"`
}

func refusePost(result int, msg string) response {
	return response{body: resultEnvelope{Result: result, Msg: msg, NeedRetry: new(false)}}
}

type fileRef struct {
	FileID string `json:"file_id"`
}

// noteRequest is the body of a request that creates a note or saves an edit.
type noteRequest struct {
	Common struct {
		Type     string                 `json:"type"`
		Title    string                 `json:"title"`
		Desc     string                 `json:"desc"`
		Topics   []namedItem            `json:"hash_tag"`
		Mentions []Mention              `json:"ats"`
		Binds    string                 `json:"business_binds"`
		NoteID   string                 `json:"note_id"`
		Privacy  struct{ Type Privacy } `json:"privacy_info"`
		Place    Place                  `json:"post_loc"`
		Goods    struct {
			Items []namedItem `json:"sandbox_goods"` // the real shape is not known
		} `json:"goods_info"`
	} `json:"common"`
	Images struct {
		Files []fileRef `json:"images"`
	} `json:"image_info"`
	Video struct {
		fileRef
		Cover fileRef `json:"cover"`
	} `json:"video_info"`
}

type relation struct {
	Type string `json:"type"`
}

// businessBinds holds a note's settings. The request carries them as JSON inside a string.
type businessBinds struct {
	Timing struct {
		PostTime any `json:"postTime"` // a number, or "" from older pages
	} `json:"notePostTiming"`
	Collection        namedItem `json:"noteCollectionBind"`
	ArticleCollection namedItem `json:"noteSketchCollectionBind"`
	Declaration       struct {
		Origin Declaration `json:"origin"`
	} `json:"userDeclarationBind"`
	Relations []relation `json:"optionRelationList"`
}

// decodePost reports false if the request is malformed, or if one of its files was never uploaded.
func (s *Site) decodePost(req noteRequest) (Post, bool) {
	var binds businessBinds
	if err := json.Unmarshal([]byte(req.Common.Binds), &binds); err != nil {
		return Post{}, false
	}
	p := Post{
		Title: req.Common.Title, Desc: req.Common.Desc, Mentions: req.Common.Mentions, Privacy: req.Common.Privacy.Type,
		Declaration: binds.Declaration.Origin, Place: placeByID(req.Common.Place.ID),
		Original: slices.Contains(binds.Relations, relation{"ORIGINAL_STATEMENT"}),
		Video:    s.state.Uploads[req.Video.FileID], Cover: s.state.Uploads[req.Video.Cover.FileID],
	}
	for _, topic := range req.Common.Topics {
		p.Topics = append(p.Topics, topic.Name)
	}
	for _, item := range req.Common.Goods.Items {
		p.Goods = append(p.Goods, item.Name)
	}
	for _, file := range req.Images.Files {
		p.Images = append(p.Images, s.state.Uploads[file.FileID])
	}
	if milliseconds, _ := binds.Timing.PostTime.(float64); milliseconds != 0 {
		p.PostTime = time.UnixMilli(int64(milliseconds))
	}
	if p.Privacy != Private {
		collections := s.collections()
		if req.Common.NoteID != "" { // The edit page treats an article like any other note.
			collections = append(slices.Clip(collections), ArticleCollection)
		}
		// The page sends at most one of the two collections, so at least one of these names is empty.
		p.Collection = nameOf(binds.Collection.ID, collections) + nameOf(binds.ArticleCollection.ID, []string{ArticleCollection})
	}
	p.Article = s.articleOf(p.Images)
	if req.Common.Type == "video" {
		return p, p.Video != Upload{}
	}
	return p, len(p.Images) > 0 && !slices.Contains(p.Images, Upload{})
}

func (s *Site) createNote(c *call, req noteRequest) response {
	p, ok := s.decodePost(req)
	if !ok {
		return refusePost(-1, "参数错误")
	}
	if p.PostTime.After(s.scheduleLimit()) {
		// A time beyond the limit is not refused: the note is silently scheduled for an hour from now.
		p.PostTime = time.Now().Add(time.Hour).Truncate(time.Minute)
	}
	n := Note{
		Author:   c.user,
		Images:   mapSlice(p.Images, func(u Upload) string { return u.FileID }),
		ListedAt: time.Now().Add(s.unlessRegularTiming(usualListingDelay) + s.faults.ListingDelay),
		Status:   InReview, ReviewedAt: time.Now().Add(s.unlessRegularTiming(reviewDuration)),
	}
	n.applyPost(p)
	if p.Video.FileID != "" {
		n.Kind = VideoNote
	}
	if p.Cover.FileID != "" {
		n.Images = []string{p.Cover.FileID}
	}
	p.NoteID, p.Author = s.addOwnNote(n).ID, c.user
	s.state.Posts = append(s.state.Posts, p)
	return acceptPost(c, p.NoteID)
}

// scheduleLimit returns the end of the last day that can be scheduled.
func (s *Site) scheduleLimit() time.Time {
	const usualScheduleDays = 13
	year, month, today := time.Now().In(beijing).Date()
	return time.Date(year, month, today+cmp.Or(s.faults.ScheduleDays, usualScheduleDays), 23, 59, 59, 0, beijing)
}

func (n *Note) applyPost(p Post) {
	n.Mentions = p.Mentions
	n.Title, n.Desc, n.Topics, n.Privacy, n.PostTime = p.Title, p.Desc, p.Topics, p.Privacy, p.PostTime
	n.Place, n.Collection, n.Declaration, n.Original, n.Goods = p.Place, p.Collection, p.Declaration, p.Original, p.Goods
}

func acceptPost(c *call, noteID string) response {
	link := "https://" + c.hosts.WWW + "/discovery/item/" + noteID
	return response{body: resultEnvelope{Success: true, ShareLink: link, Data: render("new note", noteID)}}
}
