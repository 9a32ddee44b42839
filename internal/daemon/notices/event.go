package notices

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/notify"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// Kind is a reason why the account needs the user's attention. The values are saved in the database, so they must not change.
// The constants are listed from most to least serious.
type Kind string

const (
	Paused         Kind = "paused"
	LoggedOut      Kind = "logged_out"
	UnknownOutcome Kind = "unknown"
	PublishByHand  Kind = "hand_over"
	Approval       Kind = "approval"
)

// Event is one thing that needs the user's attention. It holds no text, so a notice cannot leak a draft or a secret.
type Event struct {
	Kind Kind
	// ID distinguishes events of the same kind. For a write to the site, such as a post, it is the job's id.
	ID string
}

func (e Event) key() string { return string(e.Kind) + " " + e.ID }

// maxEventAge is how long a job with an unknown outcome counts as an event.
// Without this limit, turning notices on would report every old job.
const maxEventAge = 24 * time.Hour

// EventsForWrites returns an event for each write that needs the user's attention now.
func EventsForWrites(ctx context.Context, db *store.Store) (events []Event, err error) {
	jobs, err := db.JobsWithStatus(ctx, xhs.StatusAwaitingApproval, xhs.StatusAwaitingUser, xhs.StatusUnknown)
	for _, job := range jobs {
		switch {
		case job.Status == xhs.StatusAwaitingApproval:
			events = append(events, Event{Kind: Approval, ID: job.ID})
		case job.Status == xhs.StatusAwaitingUser:
			events = append(events, Event{Kind: PublishByHand, ID: job.ID})
		case time.Since(job.UpdatedAt) < maxEventAge:
			events = append(events, Event{Kind: UnknownOutcome, ID: job.ID})
		}
	}
	return events, err
}

// noticeTexts has each kind's text and console page, in the order of a notice's lines.
var noticeTexts = []struct {
	kind Kind
	text messages.Text
	page string
}{
	{Paused, messages.New("The account is paused"), "/"},
	{LoggedOut, messages.New("The login has expired"), "/login"},
	{UnknownOutcome, messages.New("It is not known whether an action succeeded"), "/history"},
	{PublishByHand, messages.New("A post is waiting for you to publish it"), "/live"},
	{Approval, messages.New("An action is waiting for your approval"), "/approvals"},
}

// Format combines the events into one notice, in every language. The console's URL may be empty.
// The notice suggests no command, since a command's flags could reveal local paths to the notification service.
func Format(events []Event, accountName, consoleURL string) notify.Message {
	var lines, pages []string
	for _, entry := range noticeTexts {
		count := len(slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Kind != entry.kind }))
		if count == 0 {
			continue
		}
		line := messages.InEveryLanguage(entry.text)
		if count > 1 {
			line += fmt.Sprintf(" (×%d)", count)
		}
		lines, pages = append(lines, line), append(pages, entry.page)
	}
	m := notify.Message{Text: accountName + ": " + strings.Join(lines, "\n"), Link: consoleURL + "/"}
	switch {
	case consoleURL == "":
		m.Text, m.Link = m.Text+"\n"+messages.InEveryLanguage(messages.New("Open the console on your computer")), ""
	case len(events) == 1 && events[0].Kind == Approval:
		m.Link = consoleURL + pages[0] + "?job=" + events[0].ID
	case len(pages) == 1:
		m.Link = consoleURL + pages[0]
	}
	return m
}
