package site

import (
	"cmp"
	_ "embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

//go:embed table.toml
var builtInTable []byte

// Control says how to find an element of a page, such as a button or a field.
type Control = browser.Locator

// Endpoint identifies a request that the page makes, by the end of its URL path, on any host.
type Endpoint struct{ Path string }

func (e Endpoint) Matches(x browser.Exchange) bool {
	return !x.IsDocument && strings.HasSuffix(strings.TrimSuffix(x.URL.Path, "/"), e.Path)
}

// Phrases lists the site's alternative wordings of one message.
type Phrases struct{ Any []string }

// FindIn returns the first of the phrases that the text contains.
func (p Phrases) FindIn(text string) (phrase string, ok bool) {
	i := slices.IndexFunc(p.Any, func(phrase string) bool { return strings.Contains(text, phrase) })
	if i < 0 {
		return "", false
	}
	return p.Any[i], true
}

func (p Phrases) Match(text string) bool {
	_, ok := p.FindIn(text)
	return ok
}

// SelectorTable holds the site's selectors, API paths and phrases. Each field is a section of table.toml,
// which defines and explains the entries. The user's site.toml can override single entries.
type SelectorTable struct {
	WWW struct {
		Content, Cards, Notice, Alert, Toast, CookieConsent Control
		Channel                                             Control
		MediaHosts, APIHosts                                Phrases
		Me, HomeFeed, FirstFeed                             Endpoint
		Displaced, Banned, SearchCap, AppOnly, Gone         Phrases
	}
	Login struct {
		Dialog, Reason, Open, QR, SecondQR, SMSPhone, SMSCode, SMSSubmit, Menu, LogOut Control
		Create, Poll                                                                   Endpoint
	}
	Search struct {
		Request Endpoint
	}
	Ideas struct {
		Box                                               Control
		Suggestions, Trending, OlderTrending, Inspiration Endpoint
	}
	Filters struct {
		Open, Panel, Group, Chosen                             Control
		Sort, Latest, MostLiked, MostCommented, MostCollected  Control
		NoteType, Image, Video, Published, Day, Week, HalfYear Control
		Among, Seen, Unseen, Following, Distance, City, Nearby Control
		Unset                                                  Phrases // the options that mean "no filter"
	}
	Profile struct {
		NotesTab, CollectedTab, LikedTab, Empty Control
		Own, Other, Notes, Collected, Liked     Endpoint
		Private                                 Phrases
	}
	People struct {
		Tab, Rows, Button, Question Control
		Search, Follow, Unfollow    Endpoint
		Following, NotFollowing     Phrases
	}
	Moderation struct {
		Menu, Delete, Dialog, Confirm Control
		Remove                        Endpoint
	}
	Inbox struct {
		Link, Rows, Current, MentionsTab, LikesTab, ConnectionsTab Control
		Unread, Mentions, Likes, Connections                       Endpoint
	}
	Thread struct {
		Root, Comment, More, Reply Control
		Replies                    Endpoint
	}
	React struct {
		Heart, Star, CommentHeart                                    Control
		Like, Unlike, Collect, Uncollect, LikeComment, UnlikeComment Endpoint
	}
	Note struct {
		Scroller, CommentPrompt, CommentEditor, Send Control
		Request, Comments, PostComment               Endpoint
	}
	Writes struct {
		Toast                     Control
		Area                      Endpoint
		Lookups, Reports, Success Phrases
	}
	Guides struct {
		Video, Other Control
	}
	Creator struct {
		Dialog, Guide, Agree, QR, SMS, Cross, Button Control
		User                                         Endpoint
		Cookies, API, Terms, Dismissals              Phrases
	}
	Upload struct {
		Images, Video, Tile, Counter, Busy, Broken, VideoStatus, VideoFailed Control
		Uploading, Failed, Retry                                             Phrases
	}
	Form struct {
		Title, Editor, TooLong, TopicPopup, TopicRow, TopicName, Topic, SubmitBar, Submit Control
		NewTopic                                                                          Phrases
		Create, TopicSearch                                                               Endpoint
	}
	Options struct {
		Visibility, Public, Private, Friends, Declaration, AI, Fiction, Ad   Control
		Original, OriginalOn, OriginalAgree, OriginalConfirm                 Control
		Collection, CollectionItem, CollectionChosen, Schedule, ScheduleTime Control
	}
	Collections struct {
		Leave, New, Name, Confirm Control
		List, Create              Endpoint
	}
	Mentions struct {
		NoteRow, CommentRow, CommentNode       Control
		NoteSearch, CommentList, CommentSearch Endpoint
	}
	Article struct {
		New, Title, Editor, Tool, PictureTool, PictureInput           Control
		LayOut, Template, TemplateChosen, TemplateName, Drawing, Next Control
		Location                                                      Control
		Preview, Draw                                                 Endpoint
	}
	Place struct {
		Select, Field, Row, Name, Chosen Control
		Search                           Endpoint
	}
	Edit struct {
		Unfold, RemoveImage, Mention, Submit Control
		Load, Settings, Save                 Endpoint
		Unset                                Phrases // the placeholders of fields that have no value, such as 添加地点 (add a place)
	}
	Goods struct {
		Open, Dialog, Search, Loading, Card, Box, Ticked, Save Control
		Discard                                                Phrases
	}
	Cover struct {
		Preview, Edit, Dialog, File, Done Control
	}
	Manager struct {
		Link, Card, CardTitle, Action, Delete, DeleteOff, Dialog, Confirm Control
		List, Permit, Remove                                              Endpoint
		Untitled, Off                                                     Phrases
	}
	Rejection struct {
		Tab, Link, Dialog, Controls Control
		Heading                     Phrases
	}
	Permission struct {
		Dialog, Select, Confirm Control
		Set                     Endpoint
	}
	Analytics struct {
		Table, PageNumber, NextPage Control
		// Standing gives the account's totals, and Portrait the followers' demographics.
		Standing, Overview, Notes, Access   Endpoint
		Note, NoteSources, NoteReaders      Endpoint
		Sources, Hours, Followers, Portrait Endpoint
		NoAccess                            Phrases
	}
}

// LoadTable returns the built-in [SelectorTable]. If the file at overridesPath exists, that file's entries replace the built-in ones.
func LoadTable(overridesPath string) (*SelectorTable, error) {
	table := new(SelectorTable)
	if err := toml.Unmarshal(builtInTable, table); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(overridesPath)
	if errors.Is(err, fs.ErrNotExist) {
		return table, nil
	}
	if err == nil {
		data = xhs.DecodeText(data)
		err = cmp.Or(checkNames(data), toml.Unmarshal(data, table))
	}
	if err != nil {
		return nil, xhs.Invalid(xhs.Problemf(overridesPath, "%v", err)).
			Then(`Correct or remove the file. Each line is like note.send.css = ".new-name".`)
	}
	return table, nil
}

// checkNames rejects unknown entries and fields, since such an override would silently do nothing.
func checkNames(overrides []byte) error {
	known, _ := entryFields(builtInTable) // LoadTable has already parsed this text.
	given, err := entryFields(overrides)
	if err != nil {
		return messages.Errorf(`write each entry under its section, as name = { css = "…" }: %v`, err)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, ok := known[name]; !ok {
			return messages.Errorf("the site table has no entry %s", name)
		}
		for _, field := range given[name] {
			isControl := slices.Contains(known[name], "css")
			isOptionalControlField := isControl && (field == "text" || field == "contains")
			if !slices.Contains(known[name], field) && !isOptionalControlField {
				return messages.Errorf("the entry %s has no field %s", name, field)
			}
		}
	}
	return nil
}

// entryFields lists the fields of each "section.entry", all in lower case.
func entryFields(data []byte) (map[string][]string, error) {
	var sections map[string]map[string]map[string]any
	err := toml.Unmarshal(data, &sections)
	entries := map[string][]string{}
	for section, sectionEntries := range sections {
		for entry, fields := range sectionEntries {
			name := strings.ToLower(section + "." + entry)
			for field := range fields {
				entries[name] = append(entries[name], strings.ToLower(field))
			}
		}
	}
	return entries, err
}
