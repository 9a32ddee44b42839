package protocol

import (
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Backup asks for the user's notes to be saved in a folder.
type Backup struct {
	// ID is the same in every request of one command.
	ID     string        `json:"id"`
	Dir    string        `json:"dir"`
	Policy config.Policy `json:"policy"`
	// Reread has every note read again, whatever the list shows.
	Reread bool `json:"reread,omitempty"`
}

type BackupProgress struct {
	Folder   string        `json:"folder"`
	Finished bool          `json:"finished"`
	Step     messages.Text `json:"step,omitzero"`
	// Notes are all that the site lists. Each is saved, unchanged, unopened or still to come.
	Notes     int        `json:"notes"`
	Saved     int        `json:"saved"`
	Unchanged int        `json:"unchanged"`
	Unopened  []Unopened `json:"unopened,omitempty"`
	// NotCompared counts the unchanged notes that were judged by the list alone, which does not show their text.
	NotCompared int             `json:"notCompared"`
	Inexact     []Inexact       `json:"inexact,omitempty"`
	Warnings    []messages.Text `json:"-"`
}

// Inexact is a note whose post.md does not publish as the same note, and why.
type Inexact struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Problems []messages.Text `json:"problems"`
}

// Unopened is a note that is not public, and that the site would not open. Only its figures are saved.
type Unopened struct {
	ID     string     `json:"id"`
	Title  string     `json:"title"`
	Review xhs.Review `json:"reviewStatus"`
}

type Forgotten struct {
	Message   messages.Text `json:"message"`
	Forgotten int           `json:"forgotten"`
}
