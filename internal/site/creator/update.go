package creator

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site/wire"
)

// update holds everything known about a note that is being edited.
// The save request replaces the whole note, so the request is checked against all of these fields.
type update struct {
	// listed is the note as the note manager lists it.
	listed xhs.OwnNote
	loaded wire.EditableNote
	// shown holds the settings that were turned on in the form. The loaded note may omit them.
	shown map[wire.Setting]bool
	// mentioned holds the sorted ids of the users that a rewritten text mentions.
	mentioned []string
	xhs.Revision
}

func snapshotOf(loaded wire.EditableNote, listed xhs.OwnNote) xhs.Snapshot {
	s := xhs.Snapshot{NoteState: xhs.NoteState{Title: loaded.Title, Visibility: listed.Visibility}, Type: listed.Type}
	s.AppOnly, s.Collection, s.CollectionID = loaded.AppOnly, loaded.CollectionName, loaded.Settings[wire.Collection]
	s.Content, s.Topics = wire.SplitDesc(loaded.Desc)
	if listed.ScheduledAt.After(time.Now()) {
		s.ScheduledAt = listed.ScheduledAt
	}
	if s.Type != string(post.Video) {
		s.Files, s.Images = loaded.Images, len(loaded.Images)
	}
	return s
}

// differences lists the ways in which the page's request body differs from the note that should be saved.
func (u *update) differences(body []byte) (found []messages.Text) {
	sent, readable := wire.ReadUpdate(body)
	if !readable {
		return []messages.Text{messages.New("it could not be read")}
	}
	// unless records the message as a difference if ok is false.
	unless := func(ok bool, id string, args ...any) {
		if !ok {
			found = append(found, messages.New(id, args...))
		}
	}
	unless(sent.ID == u.listed.ID, "it is for note %s", sent.ID)
	unless((sent.Type == string(post.Video)) == (u.After.Type == string(post.Video)), "another type of note")
	unless(xhs.CollapseSpaces(sent.Title) == xhs.CollapseSpaces(u.After.Title), "another title")

	text, marked := wire.SplitDesc(sent.Desc)
	unless(sameText(text, u.After.Content), "another text")
	topics, kept := u.After.Topics, maps.Clone(u.loaded.Settings)
	rewritten := post.TextDiffers(u.Before, u.After)
	if !rewritten && u.loaded.Topics != nil {
		topics = u.loaded.Topics
	}
	unless(sameTopics(marked, u.After.Topics) && slices.Equal(topicSet(topics), topicSet(sent.Topics)), "other topics")
	if u.After.Type == string(post.Video) {
		unless(sent.HasVideo, "no video")
		// The loaded note may describe its video under other keys.
		maps.DeleteFunc(kept, func(s wire.Setting, value string) bool {
			return value == "" && (s == wire.VideoFile || s == wire.VideoCover)
		})
	} else {
		unless(post.SameImages(xhs.Snapshot{Files: sent.Images}, u.After), "other images, or another order")
	}

	code, _ := strconv.Atoi(sent.Settings[wire.Audience])
	unless(code == privacyCodes[post.Visibility(u.listed.Visibility)],
		"the visibility code %d for a note that is %s", code, messages.Term(u.listed.Visibility))
	creation, _ := wire.ReadCreation(body)
	// The list may still show a scheduled time for a note that has already been published.
	due := describeTime(creation.PostTime)
	unless(due == describeTime(u.After.ScheduledAt) || due == describeTime(u.listed.ScheduledAt),
		"the time %s instead of %s", due, describeTime(u.After.ScheduledAt))

	for _, setting := range wire.Settings {
		want, wasLoaded := kept[setting]
		switch got := sent.Settings[setting]; {
		case setting == wire.Mentions && rewritten:
			unless(got == strings.Join(u.mentioned, " "), "it changes the %s", setting)
		case setting == wire.Collection && u.After.Collection != u.Before.Collection:
			unless(isNewCollection(got, u.Revision), "another collection")
		case want == "" && u.shown[setting]:
			unless(got != "", "it drops the %s", setting)
		case wasLoaded:
			unless(got == want, "it changes the %s", setting)
		}
	}
	return found
}

func topicSet(names []string) []string {
	return slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(strings.Join(names, " ")))))
}

// isNewCollection reports whether id is the collection that a revision moves the note to. If the site gave no id for that
// collection, any id except the old one counts.
func isNewCollection(id string, r xhs.Revision) bool {
	return id != "" && id != r.Before.CollectionID && (r.After.CollectionID == "" || id == r.After.CollectionID)
}

// sameText compares two texts, ignoring spaces and blank lines, which change when a note is loaded into the editor.
func sameText(a, b string) bool {
	lines := func(text string) []string {
		return strings.Fields(strings.Map(func(c rune) rune {
			if c != '\n' && withoutSpaces(string(c)) == "" || c == '\ufeff' {
				return -1
			}
			return c
		}, text))
	}
	return slices.Equal(lines(a), lines(b))
}

// IsSaved reports whether a note is now as the revision would have made it.
func IsSaved(now xhs.Snapshot, r xhs.Revision) bool {
	isMoved := r.After.Collection != r.Before.Collection
	if isMoved && !isNewCollection(now.CollectionID, r) {
		return false
	}
	now.Collection = r.Before.Collection
	return xhs.CollapseSpaces(now.Title) == xhs.CollapseSpaces(r.After.Title) && sameText(now.Content, r.After.Content) &&
		sameTopics(now.Topics, r.After.Topics) && post.SameImages(now, r.After) && (isMoved || post.Differs(r.Before, now))
}
