package protocol

import (
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Backup asks for the user's notes to be saved in a folder.
type Backup struct {
	// ID identifies the backup. Each poll for progress repeats the ID.
	ID     string        `json:"id"`
	Dir    string        `json:"dir"`
	Policy config.Policy `json:"policy"`
	// Reread makes the backup read every note again, even if the site's list of notes shows no change.
	Reread bool `json:"reread,omitempty"`
}

type BackupProgress struct {
	Folder   string        `json:"folder"`
	Finished bool          `json:"finished"`
	Step     messages.Text `json:"step,omitzero"`
	// Notes counts the notes that the site lists. Each is saved, unchanged, unopened or still pending.
	Notes     int            `json:"notes"`
	Saved     int            `json:"saved"`
	Unchanged int            `json:"unchanged"`
	Unopened  []UnopenedNote `json:"unopened,omitempty"`
	// NotCompared counts the notes that were judged unchanged from the site's list alone, which does not show a note's text.
	NotCompared int             `json:"notCompared"`
	Inexact     []InexactNote   `json:"inexact,omitempty"`
	Warnings    []messages.Text `json:"-"`
}

// InexactNote is a note that could not be posted again exactly from its saved post.md. Problems says why.
type InexactNote struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Problems []messages.Text `json:"problems"`
}

// UnopenedNote is a non-public note that the site refused to open. Only its statistics are saved.
type UnopenedNote struct {
	ID     string           `json:"id"`
	Title  string           `json:"title"`
	Review xhs.ReviewStatus `json:"reviewStatus"`
}

// Forgotten is the result of [RouteForgetItems]. It counts the library items that were erased.
type Forgotten struct {
	Message   messages.Text `json:"message"`
	Forgotten int           `json:"forgotten"`
}
