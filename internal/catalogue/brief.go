package catalogue

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/analytics"
	"xhs-mcp/internal/daemon/insights"
)

// A briefer is a result that has a brief form: one flat row per item, without xsec tokens or URLs.
// A key has the same type in the brief and full forms, so that both fit one schema.
type briefer interface{ brief() any }

type briefPage struct {
	Brief bool `json:"brief"`
	paged
}

func (p paged) asBrief() briefPage { return briefPage{Brief: true, paged: p} }

func mapSlice[In, Out any](items []In, convert func(In) Out) []Out {
	out := make([]Out, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

// excerptOf returns the first 100 characters of a text, on one line.
func excerptOf(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if start := fmt.Sprintf("%.100s", text); start != text {
		return start + "…"
	}
	return text
}

func beijingDate(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.In(xhs.Beijing).Format(time.DateOnly)
}

// cardRow is the brief form of an [xhs.FeedCard], which is a note as the site shows it in a list.
type cardRow struct {
	ID        string             `json:"id"`
	Title     string             `json:"title"`
	Author    string             `json:"author"`
	AuthorID  string             `json:"authorId,omitempty"`
	Type      string             `json:"type"`
	Likes     xhs.DisplayedCount `json:"likes,omitempty"`
	Collects  xhs.DisplayedCount `json:"collects,omitempty"`
	Comments  xhs.DisplayedCount `json:"comments,omitempty"`
	Published string             `json:"published,omitempty"`
}

type cardRows struct {
	Feeds []cardRow `json:"feeds"`
	briefPage
}

func briefCards(cards []rawOr[xhs.FeedCard], page paged) cardRows {
	return cardRows{mapSlice(cards, func(card rawOr[xhs.FeedCard]) cardRow {
		c, counts := card.trimmed.NoteCard, card.trimmed.NoteCard.InteractInfo
		return cardRow{
			ID: card.trimmed.ID, Title: excerptOf(c.DisplayTitle), Author: c.User.Nickname, AuthorID: c.User.UserID, Type: c.Type,
			Likes: counts.LikedCount, Collects: counts.CollectedCount, Comments: counts.CommentCount, Published: card.trimmed.Date(),
		}
	}), page.asBrief()}
}

func (r feedsResult) brief() any { return briefCards(r.Feeds, r.paged) }

func (r searchResult) brief() any {
	return struct {
		Keyword string            `json:"keyword"`
		Filters xhs.SearchFilters `json:"filters"`
		cardRows
		libraryOrigin
	}{r.Keyword, r.Filters, briefCards(r.Feeds, r.paged), r.libraryOrigin}
}

func (r profileResult) brief() any {
	if r.Profile != nil {
		r.Profile = new(*r.Profile) // Change only a copy.
		r.Profile.Avatar = ""
	}
	rows := briefCards(r.Feeds, r.paged)
	if r.listsOwnersNotes {
		for i := range rows.Feeds {
			rows.Feeds[i].AuthorID = "" // The author is the user in r.Profile, so the id need not be repeated.
		}
	}
	return struct {
		Profile *xhs.Profile      `json:"profile,omitempty"`
		Summary *insights.Summary `json:"summary,omitempty"`
		Tab     string            `json:"tab"`
		cardRows
		libraryOrigin
	}{r.Profile, r.Summary, r.Tab, rows, r.libraryOrigin}
}

type commentRow struct {
	ID      string             `json:"id"`
	Text    string             `json:"text"`
	Author  string             `json:"author"`
	Likes   xhs.DisplayedCount `json:"likes,omitempty"`
	Replies xhs.DisplayedCount `json:"replies,omitempty"`
	ReplyTo string             `json:"replyTo,omitempty"`
}

func commentRowOf(c xhs.Comment) commentRow {
	return commentRow{ID: c.ID, Text: c.Content, Author: c.UserInfo.Nickname, Likes: c.LikeCount, Replies: c.SubCommentCount}
}

func (r commentsResult) brief() any {
	rows := []commentRow{}
	for _, thread := range r.Comments {
		if !thread.Continued { // A continued thread's first comment was on an earlier page of results.
			rows = append(rows, commentRowOf(thread))
		}
		for _, reply := range thread.SubComments {
			row := commentRowOf(xhs.Comment{SingleComment: reply})
			row.ReplyTo = thread.ID
			if reply.TargetComment != nil {
				row.ReplyTo = reply.TargetComment.ID
			}
			rows = append(rows, row)
		}
	}
	return struct {
		FeedID   string             `json:"feedId"`
		Comments []commentRow       `json:"comments"`
		Total    xhs.DisplayedCount `json:"total,omitempty"`
		Returned int                `json:"returned"`
		briefPage
	}{r.FeedID, rows, r.Total, r.Returned, r.asBrief()}
}

const maxBriefComments = 3

func (r detailResult) brief() any {
	type briefNote struct {
		cardRow
		Text   string             `json:"text"`
		Topics []string           `json:"topics,omitempty"`
		Shares xhs.DisplayedCount `json:"shares,omitempty"`
		Images int                `json:"images"`
	}
	n, threads := r.Detail.Note.trimmed, r.Detail.Comments.List
	note := briefNote{
		cardRow: cardRow{
			ID:        n.NoteID,
			Title:     n.Title,
			Author:    n.User.Nickname,
			AuthorID:  n.User.UserID,
			Type:      n.Type,
			Likes:     n.InteractInfo.LikedCount,
			Collects:  n.InteractInfo.CollectedCount,
			Comments:  n.InteractInfo.CommentCount,
			Published: beijingDate(xhs.TimeOfMillis(n.Time)),
		},
		Text: n.PlainText(), Topics: n.Topics(), Shares: n.InteractInfo.ShareCount, Images: len(n.ImageList),
	}
	comments := mapSlice(threads[:min(maxBriefComments, len(threads))], func(thread rawOr[xhs.Comment]) commentRow {
		return commentRowOf(thread.trimmed)
	})
	return struct {
		FeedID    string       `json:"feedId"`
		Note      briefNote    `json:"note"`
		Subtitles string       `json:"subtitles,omitempty"`
		Comments  []commentRow `json:"comments"`
		Brief     bool         `json:"brief"`
		libraryOrigin
	}{FeedID: r.FeedID, Note: note, Subtitles: r.Subtitles, Comments: comments, Brief: true, libraryOrigin: r.libraryOrigin}
}

func (r notificationsResult) brief() any {
	if r.paged == nil { // The result has only the unread counts.
		return r
	}
	type row struct {
		ID        string `json:"id"`
		Title     string `json:"title"`
		Author    string `json:"author"`
		Content   string `json:"content,omitempty"`
		Day       string `json:"day"`
		UserID    string `json:"userId"`
		FeedID    string `json:"feedId,omitempty"`
		CommentID string `json:"commentId,omitempty"`
		Removed   bool   `json:"removed,omitempty"`
	}
	return struct {
		Unread        *xhs.UnreadCounts `json:"unread,omitempty"`
		Notifications []row             `json:"notifications"`
		briefPage
	}{r.Unread, mapSlice(r.Notifications, func(n xhs.Notification) row {
		date := beijingDate(xhs.TimeOfMillis(n.Time))
		return row{n.ID, n.Title, n.User.Nickname, excerptOf(n.Content), date, n.User.UserID, n.FeedID, n.CommentID, n.Removed}
	}), r.asBrief()}
}

func (r inboxResult) brief() any {
	type row struct {
		ID         string `json:"id"`
		Text       string `json:"text"`
		Author     string `json:"author"`
		NoteID     string `json:"noteId"`
		NoteTitle  string `json:"noteTitle"`
		New        bool   `json:"new,omitempty"`
		Suggestion string `json:"suggestion,omitempty"`
		DraftID    string `json:"draftId,omitempty"`
	}
	return struct {
		Waiting int   `json:"waiting"`
		Items   []row `json:"items"`
		briefPage
	}{r.Waiting, mapSlice(r.Items, func(c xhs.InboxComment) row {
		return row{c.ID, c.Text, c.Author, c.NoteID, c.NoteTitle, c.New, c.Suggestion, c.DraftID}
	}), r.asBrief()}
}

func (r peopleResult) brief() any { return r }

func (r libraryResult) brief() any { return r }

func (r ownNotesResult) brief() any {
	type row struct {
		ID           string           `json:"id"`
		Title        string           `json:"title"`
		Day          string           `json:"day,omitempty"`
		Views        *int             `json:"views,omitempty"`
		Likes        *int             `json:"likes,omitempty"`
		ReviewStatus xhs.ReviewStatus `json:"reviewStatus"`
		RejectReason messages.Text    `json:"rejectReason,omitzero"`
		Visibility   string           `json:"visibility"`
	}
	return struct {
		Data  []row `json:"data"`
		Total int   `json:"total"`
		briefPage
	}{mapSlice(r.Data, func(n ownNote) row {
		at := n.ScheduledAt
		if at.IsZero() {
			at = xhs.TimeOfMillis(n.PublishTime)
		}
		return row{n.ID, n.Title, beijingDate(at), n.ViewCount, n.LikeCount, n.ReviewStatus, n.RejectReason, n.Visibility}
	}), r.Total, r.asBrief()}
}

func (r analyticsResult) brief() any {
	if r.Report != notesReport {
		return r
	}
	type row struct {
		ID        string   `json:"id"`
		Title     string   `json:"title"`
		Views     *int     `json:"views,omitempty"`
		Likes     *int     `json:"likes,omitempty"`
		Collects  *int     `json:"collects,omitempty"`
		Comments  *int     `json:"comments,omitempty"`
		ClickRate *float64 `json:"clickRate,omitempty"`
	}
	return struct {
		Report string           `json:"report"`
		Notes  []row            `json:"notes"`
		Change *xhs.StatsChange `json:"change,omitempty"`
		briefPage
	}{r.Report, mapSlice(r.Notes, func(n analytics.NoteReport) row {
		return row{n.ID, n.Title, n.Views, n.Likes, n.Collects, n.Comments, n.ClickRate}
	}), r.Change, r.asBrief()}
}

func (r jobsResult) brief() any {
	if r.report != nil { // The caller asked for one job.
		return r
	}
	type row struct {
		ID      string     `json:"id"`
		Summary string     `json:"summary"`
		Action  xhs.Action `json:"action"`
		Status  string     `json:"status"`
	}
	return struct {
		Jobs []row `json:"jobs"`
		briefPage
	}{mapSlice(r.Jobs, func(j jobEntry) row {
		return row{j.JobID, j.Summary, j.Action, cmp.Or(string(j.Outcome), string(j.Status))}
	}), r.asBrief()}
}
