package creator

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site/wire"
)

// noteRecord holds everything known about a note that is being edited.
// The save request replaces the whole note, so the request is checked against all of these fields.
type noteRecord struct {
	// listed is the note as the note manager lists it.
	listed xhs.OwnNote
	// loaded is the note as the edit page loaded it.
	loaded wire.EditableNote
	// shownSettings holds the settings that the form showed as set. The loaded note may omit them.
	shownSettings map[wire.Setting]bool
	// mentionedIDs holds the sorted ids of the users that a rewritten text mentions.
	mentionedIDs []string
	xhs.Revision
}

func snapshotOf(loaded wire.EditableNote, listed xhs.OwnNote) xhs.NoteSnapshot {
	s := xhs.NoteSnapshot{NoteState: xhs.NoteState{Title: loaded.Title, Visibility: listed.Visibility}, Type: listed.Type}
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

// requestDifferences lists the ways in which the body of the save request differs from the note that should be saved.
func (r *noteRecord) requestDifferences(body []byte) (differences []messages.Text) {
	sent, readable := wire.ReadUpdate(body)
	if !readable {
		return []messages.Text{messages.New("it could not be read")}
	}
	// require records the message as a difference if ok is false.
	require := func(ok bool, format string, args ...any) {
		if !ok {
			differences = append(differences, messages.New(format, args...))
		}
	}
	require(sent.ID == r.listed.ID, "it is for note %s", sent.ID)
	sendsVideo, wantsVideo := sent.Type == string(post.Video), r.After.Type == string(post.Video)
	require(sendsVideo == wantsVideo, "a different type of note")
	require(equalCollapsed(sent.Title, r.After.Title), "a different title")

	text, topicsInText := wire.SplitDesc(sent.Desc)
	require(sameText(text, r.After.Content), "different text")
	wantedTopicList := r.After.Topics
	keptSettings := maps.Clone(r.loaded.Settings)
	isTextRewritten := post.TextDiffers(r.Before, r.After)
	if !isTextRewritten && r.loaded.Topics != nil {
		wantedTopicList = r.loaded.Topics
	}
	// The request has the topics twice: in the text, and as a separate list.
	require(sameTopics(topicsInText, r.After.Topics) && slices.Equal(topicSet(wantedTopicList), topicSet(sent.Topics)), "different topics")
	if wantsVideo {
		require(sent.HasVideo, "no video")
		// The loaded note may describe its video under other keys, so do not compare video settings that were loaded as empty.
		maps.DeleteFunc(keptSettings, func(s wire.Setting, value string) bool {
			return value == "" && (s == wire.VideoFile || s == wire.VideoCover)
		})
	} else {
		require(post.SameImages(xhs.NoteSnapshot{Files: sent.Images}, r.After), "different images, or a different order")
	}

	visibilityCode, _ := strconv.Atoi(sent.Settings[wire.Visibility])
	require(visibilityCode == visibilityCodes[post.Visibility(r.listed.Visibility)],
		"the visibility code %d for a note that is %s", visibilityCode, messages.Term(r.listed.Visibility))
	creation, _ := wire.ReadCreation(body)
	// The note manager may still list a scheduled time for a note that has already been published, so that time is allowed too.
	sentTime := formatTime(creation.PostTime)
	require(sentTime == formatTime(r.After.ScheduledAt) || sentTime == formatTime(r.listed.ScheduledAt),
		"the time %s instead of %s", sentTime, formatTime(r.After.ScheduledAt))

	for _, setting := range wire.Settings {
		want, wasLoaded := keptSettings[setting]
		switch got := sent.Settings[setting]; {
		case setting == wire.Mentions && isTextRewritten:
			require(got == strings.Join(r.mentionedIDs, " "), "it changes the %s", setting)
		case setting == wire.Collection && r.After.Collection != r.Before.Collection:
			require(isTargetCollection(got, r.Revision), "a different collection")
		case want == "" && r.shownSettings[setting]:
			require(got != "", "it drops the %s", setting)
		case wasLoaded:
			require(got == want, "it changes the %s", setting)
		}
	}
	return differences
}

// topicSet returns the words of the names in lower case, sorted and without duplicates.
func topicSet(names []string) []string {
	return slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(strings.Join(names, " ")))))
}

// isTargetCollection reports whether id is the collection that a revision moves the note to. If the site gave no id for that
// collection, any id except the old one counts.
func isTargetCollection(id string, r xhs.Revision) bool {
	return id != "" && id != r.Before.CollectionID && (r.After.CollectionID == "" || id == r.After.CollectionID)
}

// sameText compares two texts, ignoring spaces and blank lines. The editor changes both when it loads a note.
func sameText(a, b string) bool {
	lines := func(text string) []string {
		return strings.Fields(strings.Map(func(c rune) rune {
			const byteOrderMark = '\ufeff'
			if c != '\n' && unicode.IsSpace(c) || c == byteOrderMark {
				return -1
			}
			return c
		}, text))
	}
	return slices.Equal(lines(a), lines(b))
}

// IsSaved reports whether the note's current state shows that the revision was saved.
func IsSaved(current xhs.NoteSnapshot, r xhs.Revision) bool {
	isMoved := r.After.Collection != r.Before.Collection
	if isMoved && !isTargetCollection(current.CollectionID, r) {
		return false
	}
	current.Collection = r.Before.Collection // Leave the collection out of the comparison with r.Before below.
	// sameText ignores spacing, so after an edit of the spacing alone, the old note would match r.After too.
	hasChanged := isMoved || post.EditableFieldsDiffer(r.Before, current)
	return hasChanged && equalCollapsed(current.Title, r.After.Title) && sameText(current.Content, r.After.Content) &&
		sameTopics(current.Topics, r.After.Topics) && post.SameImages(current, r.After)
}
