package xhs

// NodeDetails holds the keys that the earlier Node.js version of xhs-mcp put in a failure's context. Older clients still read them.
type NodeDetails struct {
	Operation     string        `json:"operation,omitempty"`
	FeedID        string        `json:"feedId,omitempty"`
	NoteID        string        `json:"noteId,omitempty"`
	Keyword       string        `json:"keyword,omitempty"`
	OriginalError string        `json:"originalError,omitempty"`
	Limit         *int          `json:"limit,omitempty"`
	Title         string        `json:"title,omitempty"`
	Width         int           `json:"width,omitempty"`
	MaxWidth      int           `json:"maxWidth,omitempty"`
	TitleDetails  *TitleDetails `json:"details,omitempty"`
	Suggestion    string        `json:"suggestion,omitempty"`
	Path          string        `json:"path,omitempty"`
	FailedURLs    []string      `json:"failedUrls,omitempty"`
	TotalCount    int           `json:"totalCount,omitempty"`
	FailedCount   int           `json:"failedCount,omitempty"`
	SuccessCount  *int          `json:"successCount,omitempty"`
}

// TitleDetails gives the length of a title that is too long, in display columns: a Chinese character counts as two.
type TitleDetails struct {
	TitleLength     int `json:"titleLength"`
	DisplayWidth    int `json:"displayWidth"`
	MaxDisplayWidth int `json:"maxDisplayWidth"`
	Exceeded        int `json:"exceeded"`
}
