package creator

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
)

// NoteChoice selects one of the user's notes.
type NoteChoice struct {
	// ID is empty for the newest note.
	ID string
	// JustPostedID is the id of a note that was just posted, if any.
	// The site lists new notes after a delay, during which an older note would look like the newest.
	JustPostedID string
}

// maxListLoads is the maximum number of times that the list is loaded to find a just-posted note.
const maxListLoads = 6

func (d *Driver) FindNote(ctx context.Context, choice NoteChoice) (note xhs.OwnNote, err error) {
	err = d.env.Read(ctx, managerTab, d.watch, func(p *site.Page) (err error) {
		note, _, err = d.locate(ctx, p, choice)
		return err
	})
	return note, err
}

// locate opens the note manager, and returns a note with its position in the list.
func (d *Driver) locate(ctx context.Context, p *site.Page, choice NoteChoice) (note xhs.OwnNote, position int, err error) {
	l, err := d.openManagerUntilListed(ctx, p, choice.JustPostedID, maxListLoads)
	if err == nil {
		position, err = l.choose(ctx, p, choice.ID)
	}
	if err != nil {
		return note, 0, err
	}
	return l.Items[position], position, nil
}

// openManagerUntilListed loads the note manager up to maxLoads times, until the list has the just-posted note.
// If justPostedID is empty, one load is enough.
func (d *Driver) openManagerUntilListed(ctx context.Context, p *site.Page, justPostedID string, maxLoads int) (*noteList, error) {
	for try := range maxLoads {
		if try > 0 {
			p.BeginStep(messages.New("waiting for the site to list the new note"))
			// The page requests the list only when it loads. Pause before reloading the page, and watch for errors meanwhile.
			pause := p.OptionalUpdateTimeout() << (try - 1) // Doubles with each try.
			if _, err := p.AwaitWithin(ctx, pause, func() (bool, error) { return false, nil }); err != nil {
				return nil, err
			}
		}
		l, err := d.openManager(ctx, p)
		if err != nil || justPostedID == "" {
			return l, err
		}
		createdAt, _ := xhs.IDTime(justPostedID)
		err = l.ExtendUntil(ctx, p, func() bool {
			// Listed times have no seconds, so a note counts as older only if it is more than a minute older.
			reachedOlderNotes := includesNewest(l.Items) && l.Items[len(l.Items)-1].Time.Before(createdAt.Add(-time.Minute))
			return l.index(justPostedID) >= 0 || reachedOlderNotes
		})
		if err != nil || l.index(justPostedID) >= 0 {
			return l, err
		}
	}
	return nil, xhs.Errorf(xhs.NotFound, "the site does not list note %s, which was posted a moment ago; nothing was changed",
		justPostedID).Because(xhs.ReasonNotListedYet).
		Then("A new note can take minutes to be listed. Check with %v, and then give its id as note_id.", messages.OwnNotes)
}

// choose returns the position of the note with this id or, if id is empty, of the newest published note.
func (l *noteList) choose(ctx context.Context, p *site.Page, id string) (int, error) {
	if id != "" {
		position, err := l.seek(ctx, p, id)
		if err == nil && position < 0 {
			err = xhs.Errorf(xhs.NotFound, "the user has no note %s", id).
				Then("Use %v for the ids; it may be deleted already.", messages.OwnNotes)
		}
		return position, err
	}
	if err := l.ExtendUntil(ctx, p, func() bool { return includesNewest(l.Items) }); err != nil {
		return 0, err
	}
	posted := slices.DeleteFunc(slices.Clone(l.Items), isScheduled)
	if len(posted) == 0 {
		return 0, xhs.Errorf(xhs.NotFound, "the user has no published note").Then("Use %v to list the user's notes.", messages.OwnNotes)
	}
	if slices.ContainsFunc(posted, func(note xhs.OwnNote) bool { return note.Time.IsZero() }) {
		return 0, p.Unexpected(ctx, messages.New("choosing the newest note"), "the list does not give every note's time; "+
			"give note_id instead")
	}
	return l.index(slices.MaxFunc(posted, byTime).ID), nil
}

// isScheduled reports whether a note is to be published later. The site may list a scheduled note as in review.
func isScheduled(note xhs.OwnNote) bool {
	return note.Review == xhs.Scheduled || note.ScheduledAt.After(time.Now())
}

// byTime orders notes by time. Listed times have no seconds, so ties are broken by the id, which starts with a timestamp in seconds.
func byTime(a, b xhs.OwnNote) int { return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.ID, b.ID)) }

// includesNewest reports whether the notes loaded so far are certain to include the newest note.
// That is so once at least two notes are neither pinned nor scheduled, and those notes run from newest to oldest.
func includesNewest(notes []xhs.OwnNote) bool {
	ordinary := slices.DeleteFunc(slices.Clone(notes), func(note xhs.OwnNote) bool { return note.Pinned || isScheduled(note) })
	return len(ordinary) > 1 && slices.IsSortedFunc(ordinary, func(a, b xhs.OwnNote) int { return b.Time.Compare(a.Time) })
}

var anyNoteID = xhs.LazyRegexp(`[0-9a-f]{24}`)

// cardOf finds a note's card (its entry in the note manager) by the note id in the card's attribute. The id can be missing or late.
// In that case cardOf uses the card at the note's position, if that card shows the note's title.
func (d *Driver) cardOf(ctx context.Context, p *site.Page, note xhs.OwnNote, position int) (site.Control, error) {
	t := &d.table.Manager
	var card site.Control
	err := p.Expect(ctx, messages.New("finding the note's card"), func() (bool, error) {
		cards, err := p.FindWithAttribute(ctx, t.Card, "data-impression")
		if i := slices.IndexFunc(cards, func(e browser.Element) bool { return strings.Contains(e.Attribute, note.ID) }); i >= 0 {
			card = t.Card.At(i + 1)
			return true, nil
		}
		if err != nil || position >= len(cards) || anyNoteID().MatchString(cards[position].Attribute) {
			return false, err
		}
		card = t.Card.At(position + 1)
		titles, err := p.Find(ctx, t.CardTitle.In(card))
		shown := browser.JoinText(titles)
		untitled := t.Untitled.Match(shown)
		return shown == xhs.CollapseSpaces(note.Title) || untitled && note.Title == "", err
	}, "cannot tell which card belongs to “%s”", note.Title)
	return card, err
}
