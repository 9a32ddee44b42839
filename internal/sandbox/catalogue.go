package sandbox

import (
	"fmt"
	"sync"
	"time"
)

const (
	feedSize          = 440
	resultsPerKeyword = 240
	day               = 24 * time.Hour
	// newestOwnNoteThreads is the number of comment threads on the newest note that [Site.Account] starts with. The others have fewer.
	newestOwnNoteThreads = 30
)

// beijing is the time zone of every time that the site formats as text.
var beijing = time.FixedZone("CST", 8*60*60)

type channel struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

const recommendedChannel = "homefeed_recommend"

var channels = sync.OnceValue(func() []channel { return fromTemplate[[]channel]("channels", nil) })

// catalogue holds other people's notes, which never change.
type catalogue struct {
	epoch   time.Time
	feed    []*Note
	results map[string][]*Note // by keyword
	byID    map[string]*Note
}

func newCatalogue(epoch time.Time) catalogue {
	c := catalogue{epoch: epoch, results: map[string][]*Note{}, byID: map[string]*Note{}}
	for i := range feedSize {
		ch := channels()[i%len(channels())]
		n := c.add("feed", ch.Name, i)
		n.Channel = ch.ID
		c.feed = append(c.feed, n)
	}
	// Turn the first notes into the [Samples]. The indexes must match those in [Site.Samples]. feed[1] is already a video.
	image, live, noComments, manyComments, odd, untitled := c.feed[0], c.feed[2], c.feed[3], c.feed[4], c.feed[5], c.feed[6]
	image.Images, image.Threads = fileIDs(image.ID, 3), 3
	live.Kind, live.Images = LivePhotoNote, fileIDs(live.ID, 2)
	noComments.Threads = 0
	manyComments.Threads = 45
	oddText := fromTemplate[Note]("odd text", odd.Topics[0])
	odd.Title, odd.Desc = oddText.Title, oddText.Desc
	untitled.Title, untitled.Desc, untitled.Topics = "", "", nil
	return c
}

func (c *catalogue) addResults(keyword string) {
	for i := range resultsPerKeyword {
		c.results[keyword] = append(c.results[keyword], c.add("search", keyword, i))
	}
}

// add generates note i of a list. The origin is "feed" or "search". The subject is a channel name or a keyword.
func (c *catalogue) add(origin, subject string, i int) *Note {
	// The notes' ages vary, so that each of the search's time filters (a day, a week, half a year) keeps some notes and drops others.
	maxAges := []time.Duration{day, 6 * day, 150 * day, 150 * day, 500 * day}
	maxMinutes := int(maxAges[i%len(maxAges)].Minutes()) * 9 / 10
	created := c.epoch.Add(-time.Duration(5+hashMod(maxMinutes, origin, subject, i)) * time.Minute)
	id := objectID(created, origin, subject, i)
	n := &Note{
		ID:     id,
		Author: authorAt(i + i/authorCount), // The order of the authors shifts by one in each cycle.
		Title:  fmt.Sprintf("%s示例笔记%d", subject, i+1),
		Desc:   fmt.Sprintf("这是一篇关于%s的示例笔记。\n\t\n内容均为虚构，仅供试用。\n#%[1]s[话题]#", subject),
		Topics: []string{subject},
		Images: fileIDs(id, 1+i%4),
		Time:   created,
		Status: Published,
		Likes:  1 + hashMod(9000, id, "likes"), Collects: 1 + hashMod(3000, id, "collects"),
		Shares: hashMod(200, id, "shares"), Threads: hashMod(30, id, "threads"),
	}
	if i%3 == 1 {
		n.Kind, n.Images = VideoNote, n.Images[:1]
	}
	c.byID[id] = n
	return n
}

func fileIDs(noteID string, count int) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = "notes_pre_post/1040g" + hexDigest(35, noteID, i)
	}
	return ids
}

// seedAccounts adds the initial notes of [Site.Account] and [Site.OtherAccount], and the first account's likes and collects.
func (s *Site) seedAccounts() {
	addNote := func(author Account, title string, i int) *Note {
		created := s.state.Epoch.Add(-time.Duration(i+1) * 2 * day)
		return s.addOwnNote(Note{
			ID: objectID(created, author.UserID, i), Author: author, Time: created,
			Title: fmt.Sprint(title, i+1), Desc: "这是一篇示例笔记，内容均为虚构。",
			Views: 100 + 37*i, Likes: 5 + i, Collects: i % 7, Shares: i % 3,
		})
	}
	notes := make([]*Note, 25)
	for i := range notes {
		notes[i] = addNote(s.Account(), "我的示例笔记", i)
	}
	notes[0].Threads = newestOwnNoteThreads
	notes[1].Status = InReview
	notes[2].Status = Rejected
	notes[3].Status, notes[3].PostTime = Scheduled, s.state.Epoch.Add(7*day).Truncate(time.Hour)
	notes[4].Kind, notes[4].Threads = VideoNote, 3
	notes[5].Privacy = Private
	notes[6].Title = ""
	notes[12].Pinned, notes[20].Pinned = true, true
	for i := range 3 {
		addNote(s.OtherAccount(), "另一个账号的笔记", i)
	}
	me := s.Account().UserID
	s.state.Liked[me] = mapSlice(s.catalogue.feed[300:340], noteID)
	s.state.Collected[me] = mapSlice(s.catalogue.feed[340:375], noteID)
}

func noteID(n *Note) string { return n.ID }
