package wire

import (
	"encoding/json"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// State is the part that we read of a web page's state, the object in [stateGlobal].
// Every page has all these sections, even those that it does not use, so an empty list means "not loaded".
// The zero State represents a page with no state.
type State struct {
	User struct {
		LoggedIn   *bool
		UserInfo   currentUser
		BannedInfo struct {
			ServerBanned bool
			ShowAlert    bool
			Code         int
			Reason       string
		}
		UserPageData userPageJSON
		ActiveTab    struct {
			Index int
			Query string
		}
		Notes       [][]json.RawMessage
		NoteQueries []struct{ HasMore bool }
	}
	Feed struct {
		Feeds          []json.RawMessage
		CurrentChannel string
	}
	Note struct {
		NoteDetailMap map[string]struct {
			Note     json.RawMessage
			Comments struct {
				List               []json.RawMessage
				HasMore            bool
				FirstRequestFinish bool
			}
		}
	}
}

// StateOfDocument reads the state that the server rendered into a page.
func StateOfDocument(document []byte) (State, error) {
	script := stateScript(document)
	if script == nil {
		return State{}, nil
	}
	return decodeState(stateLiteral(script))
}

func StateOfJSON(data []byte) (State, error) { return decodeState(canonicalJSON(data)) }

func decodeState(data json.RawMessage, err error) (State, error) {
	if err != nil {
		return State{}, errUnreadable(messages.New("the page's state"))
	}
	state, _ := decode[State](data)
	return state, nil
}

// Viewer is the user that a page was served to.
type Viewer struct {
	xhs.Identity
	// Known is false if the payload does not say whether anyone is logged in.
	Known    bool
	LoggedIn bool
}

type currentUser struct {
	xhs.Identity
	Guest bool
}

// Viewer returns the user for whom the page was rendered. Guests have a user id too.
func (s State) Viewer() Viewer {
	if s.User.LoggedIn == nil {
		return Viewer{}
	}
	if !*s.User.LoggedIn {
		return Viewer{Known: true}
	}
	return s.User.UserInfo.viewer()
}

// ReadViewer decodes the response that says who is logged in.
func ReadViewer(data json.RawMessage) Viewer {
	info, _ := decode[currentUser](data)
	return info.viewer()
}

func (u currentUser) viewer() Viewer {
	if u.Guest {
		return Viewer{Known: true}
	}
	return Viewer{Identity: u.Identity, Known: u.UserID != "", LoggedIn: u.UserID != ""}
}

// Ban returns an error if the site says that the account is banned or muted.
func (s State) Ban() error {
	if ban := s.User.BannedInfo; ban.ServerBanned || ban.ShowAlert {
		e := ErrBanned(ban.Reason)
		e.Context.SiteCode = ban.Code
		return e
	}
	return nil
}

func (s State) HomeFeed() []xhs.FeedCard { return decodeEach(s.Feed.Feeds, readCard) }

func (s State) NoteByID(id string) (xhs.Note, bool) {
	note, ok := readNote(s.Note.NoteDetailMap[id].Note)
	return note, ok && note.NoteID == id
}

// HasEmptyNote reports whether the state lists the note's id, but not its content.
func (s State) HasEmptyNote(id string) bool {
	_, listed := s.Note.NoteDetailMap[id]
	_, hasContent := s.NoteByID(id)
	return listed && !hasContent
}

// Comments returns a note's comments, once the page has loaded them.
func (s State) Comments(id string) (xhs.Batch[xhs.Comment], bool) {
	comments := s.Note.NoteDetailMap[id].Comments
	return xhs.Batch[xhs.Comment]{Items: decodeEach(comments.List, readThread), HasMore: comments.HasMore}, comments.FirstRequestFinish
}

type QRStatus int

const (
	QRWaiting QRStatus = iota
	QRScanned
	QRConfirmed
	QRExpired
)

// ReadQRPoll decodes the response that gives the status of the login QR code.
func ReadQRPoll(data json.RawMessage) QRStatus {
	poll, _ := decode[struct{ CodeStatus QRStatus }](data)
	return poll.CodeStatus
}
