// Package names caches display names for the ids seen in reads, so that an approval request can name its target.
package names

import (
	"cmp"
	"fmt"
	"sync"

	"xhs-mcp/internal/base/xhs"
)

// Name describes a note, comment or user for display: its title or text, and its author.
type Name struct {
	Text     string `json:"text,omitempty"`
	Author   string `json:"author,omitempty"`
	AuthorID string `json:"authorId,omitempty"`
}

func By(text string, author xhs.User) Name { return Name{text, author.Nickname, author.UserID} }

// OfNote names a note by its title or, if it has none, by the start of its text.
func OfNote(note xhs.Note) Name {
	return By(cmp.Or(note.Title, fmt.Sprintf("%.40s", xhs.CollapseSpaces(note.Desc))), note.User)
}

// maxNames is far more than a user reads in a day.
const maxNames = 20_000

// Cache holds names by id while the daemon runs. The zero value is ready to use.
type Cache struct {
	mu   sync.Mutex
	byID map[string]Name
}

// Add records the name of an id. An empty field of name keeps its cached value.
func (c *Cache) Add(id string, name Name) {
	if id == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byID == nil || len(c.byID) == maxNames {
		c.byID = map[string]Name{}
	}
	known := c.byID[id]
	c.byID[id] = Name{
		cmp.Or(fmt.Sprintf("%.200s", name.Text), known.Text), cmp.Or(name.Author, known.Author), cmp.Or(name.AuthorID, known.AuthorID),
	}
}

func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byID = nil
}

func (c *Cache) AddThreads(threads []xhs.Comment) {
	for _, comment := range xhs.FlattenComments(threads) {
		c.Add(comment.ID, By(comment.Content, comment.UserInfo))
		c.Add(comment.UserInfo.UserID, Name{Text: comment.UserInfo.Nickname})
	}
}

func (c *Cache) Of(id string) Name {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byID[id]
}
