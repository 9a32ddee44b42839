// Package names caches the names of notes, comments and users, so that a request for approval can show a name instead of an id.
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

// New returns the Name of a note or a comment.
func New(text string, author xhs.User) Name {
	return Name{Text: text, Author: author.Nickname, AuthorID: author.UserID}
}

// OfNote returns a note's Name. If the note has no title, the start of its text is used instead.
func OfNote(note xhs.Note) Name {
	return New(cmp.Or(note.Title, fmt.Sprintf("%.40s", xhs.CollapseSpaces(note.Desc))), note.User)
}

// maxNames is the size at which the cache is emptied. It is far more than a user reads in a day.
const maxNames = 20_000

// Cache holds names by id while the daemon runs. The zero value is ready to use.
type Cache struct {
	mu   sync.Mutex
	byID map[string]Name
}

// Add caches a name, and shortens a long text. An empty field does not replace a cached value.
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
		Text:     cmp.Or(fmt.Sprintf("%.200s", name.Text), known.Text),
		Author:   cmp.Or(name.Author, known.Author),
		AuthorID: cmp.Or(name.AuthorID, known.AuthorID),
	}
}

func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byID = nil
}

// AddThreads caches the names of comments, replies and their authors.
func (c *Cache) AddThreads(threads []xhs.Comment) {
	for _, comment := range xhs.FlattenComments(threads) {
		c.Add(comment.ID, New(comment.Content, comment.UserInfo))
		c.Add(comment.UserInfo.UserID, Name{Text: comment.UserInfo.Nickname})
	}
}

// Lookup returns the zero Name if the id is not cached.
func (c *Cache) Lookup(id string) Name {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byID[id]
}
