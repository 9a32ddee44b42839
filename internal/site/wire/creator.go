package wire

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// ReadCreatorUser decodes the user of the creator site's session.
// UserID can differ from the id on the main site, so compare only RedID.
func ReadCreatorUser(data json.RawMessage) xhs.Identity {
	user, _ := decode[struct{ UserID, RedID, UserName string }](data)
	return xhs.Identity{UserID: user.UserID, RedID: user.RedID, Nickname: user.UserName}
}

// OwnPage is one page of the list of the user's own notes. Its HasMore may be true even after the last note.
type OwnPage struct {
	xhs.Batch[xhs.OwnNote]
	// Total is the number of notes on all pages. Only the first page gives it.
	Total *int
}

// reviewByTabStatus maps the site's tabStatus to a review status.
var reviewByTabStatus = map[int]xhs.ReviewStatus{1: xhs.Published, 2: xhs.InReview, 3: xhs.Rejected, 4: xhs.Scheduled}

func ReadOwnNotes(data json.RawMessage) (OwnPage, error) {
	what := messages.New("the list of the user's notes")
	list, _ := decode[struct {
		Notes []json.RawMessage
		Page  *int
		Tags  []struct {
			ID         string
			NotesCount *int
		}
	}](data)
	if list.Notes == nil && list.Page == nil {
		return OwnPage{}, errEmptyOrUnreadable(data, what)
	}
	isLastPage := list.Page != nil && *list.Page < 0
	hasMore := len(list.Notes) > 0 && !isLastPage
	batch, err := batchOf(what, list.Notes, hasMore, readOwnNote)
	page := OwnPage{Batch: batch}
	for _, tag := range list.Tags {
		// This tag stands for all notes, newest first, so its count is the total.
		if tag.ID == "special.note_time_desc" {
			page.Total = tag.NotesCount
		}
	}
	return page, err
}

const privacyPublic, privacyPrivate, privacyFriends = 0, 1, 4

func readOwnNote(raw json.RawMessage) (xhs.OwnNote, bool) {
	n, _ := decode[struct {
		ID, XsecToken, XsecSource, DisplayTitle, Type, Time, PermissionMsg string
		ImagesList                                                         []struct{ URL string }
		ViewCount, Likes, CommentsCount, CollectedCount, SharedCount       *int
		Sticky                                                             bool
		PermissionCode, TabStatus                                          int
		SchedulePostTime                                                   int64
	}](raw)
	note := xhs.OwnNote{
		Ref:   xhs.Ref{ID: n.ID, Token: n.XsecToken, Source: cmp.Or(n.XsecSource, "pc_creatormng")},
		Title: n.DisplayTitle, Type: n.Type, Images: []string{}, Pinned: n.Sticky,
		Review: cmp.Or(reviewByTabStatus[n.TabStatus], xhs.ReviewUnknown),
		Views:  n.ViewCount, Likes: n.Likes, Comments: n.CommentsCount, Collects: n.CollectedCount, Shares: n.SharedCount,
	}
	note.Time, _ = time.ParseInLocation("2006-01-02 15:04", n.Time, xhs.Beijing) // Zero if unreadable.
	if n.SchedulePostTime > 0 {
		note.ScheduledAt = time.UnixMilli(n.SchedulePostTime).In(xhs.Beijing)
	}
	// A scheduled note's tabStatus has never been seen in a response, so a future time overrides the status Published.
	if note.Review == xhs.Published && note.ScheduledAt.After(time.Now()) {
		note.Review = xhs.Scheduled
	}
	if note.Review == xhs.Rejected {
		note.RejectReason = findRejectReason(readTree(raw))
	}
	for _, image := range n.ImagesList {
		note.Images = append(note.Images, image.URL)
	}
	switch {
	case n.PermissionCode == privacyPublic:
		note.Visibility, note.VisibilityText = "public", "公开"
	case n.PermissionCode == privacyPrivate:
		note.Visibility, note.VisibilityText = "private", "仅自己可见"
	case n.PermissionMsg == "仅互关好友可见", n.PermissionMsg == "" && n.PermissionCode == privacyFriends:
		// The code privacyFriends has never been seen in a response, so it counts only if the site's label is missing.
		note.Visibility, note.VisibilityText = "friends", "朋友可见"
	default:
		note.Visibility, note.VisibilityText = "unknown", n.PermissionMsg
	}
	return note, note.ID != ""
}

// findRejectReason returns the text of any member whose key ends in "reason".
// The exact key is unknown, since no response with a rejected note has been seen.
func findRejectReason(entry tree) (reason string) {
	entry.contains(func(node tree) bool {
		object, _ := node.value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if text, _ := object[key].(string); strings.HasSuffix(strings.ToLower(key), "reason") {
				reason = cmp.Or(reason, text)
			}
		}
		return reason != ""
	})
	return reason
}

// Creation holds the parameters of a request to create a note.
type Creation struct {
	Title  string
	Topics []string
	// Privacy is 0 for public, 1 for private and 4 for friends.
	Privacy int
	// PostTime is zero unless the note is scheduled.
	PostTime time.Time
	// Declaration is 0 for none, 1 for fiction, 2 for AI and 3 for advertising.
	Declaration int
	ImageCount  int
	Original    bool
	// CollectionID is empty if the note is in no collection.
	CollectionID string
	// Mentioned holds the ids of the users that the note mentions, sorted.
	Mentioned []string
	// HasGoods is set if the request seems to list products. The format of that list is not known.
	HasGoods bool
	PlaceID  string
}

// ReadCreation decodes the body of the page's create request, and reports whether it has the known format.
func ReadCreation(body []byte) (Creation, bool) {
	request := decodeRequest[struct {
		Common *struct {
			Title                   string
			HashTag                 []struct{ Name string }
			PrivacyInfo             struct{ Type int }
			PostLoc                 struct{ PoiID string }
			GoodsInfo, BizRelations json.RawMessage
			// BusinessBinds holds more settings, as JSON inside a string.
			BusinessBinds string
		}
		ImageInfo struct{ Images []struct{} }
	}](body)
	if request.Common == nil {
		return Creation{}, false
	}
	binds, _ := decode[struct {
		NotePostTiming     looseObject
		NoteCollectionBind struct{ ID string }
		// NoteSketchCollectionBind is the collection of a long article.
		NoteSketchCollectionBind struct{ ID string }
		UserDeclarationBind      struct{ Origin int }
		OptionRelationList       []struct{ Type string }
	}](json.RawMessage(request.Common.BusinessBinds))

	c := Creation{
		Title: request.Common.Title, Privacy: request.Common.PrivacyInfo.Type, ImageCount: len(request.ImageInfo.Images),
		Declaration: binds.UserDeclarationBind.Origin, CollectionID: cmp.Or(binds.NoteCollectionBind.ID, binds.NoteSketchCollectionBind.ID),
		Mentioned: readTree(body).at("common").at("ats").userIDs(),
		PostTime:  binds.NotePostTiming.timestamp("postTime"), PlaceID: request.Common.PostLoc.PoiID,
		HasGoods: holdsAnything(request.Common.GoodsInfo) || holdsAnything(request.Common.BizRelations),
	}
	for _, topic := range request.Common.HashTag {
		c.Topics = append(c.Topics, topic.Name)
	}
	for _, relation := range binds.OptionRelationList {
		c.Original = c.Original || relation.Type == "ORIGINAL_STATEMENT"
	}
	return c, true
}

func holdsAnything(value json.RawMessage) bool {
	return !slices.Contains([]string{"", "null", `""`, "{}", "[]"}, string(value))
}

func CreatedID(data json.RawMessage) string {
	created, _ := decode[struct{ ID string }](data)
	return created.ID
}

// WriteTarget holds the parameters of a request that posts a comment or deletes a note. TargetCommentID is set only for a reply.
type WriteTarget struct {
	NoteID, Content, TargetCommentID string
}

// ReadWriteTarget decodes a request's parameters, and reports whether they have the known format.
func ReadWriteTarget(body []byte) (WriteTarget, bool) {
	target := decodeRequest[WriteTarget](body)
	return target, target.NoteID != ""
}

// ReadPrivacy reads a request to change a note's visibility. code is as in [Creation].Privacy, or -1 if the request has none.
func ReadPrivacy(parameters []byte) (noteID string, code int) {
	target, _ := ReadWriteTarget(parameters)
	m, _ := decode[looseObject](parameters)
	return target.NoteID, *cmp.Or(m.count("privacy"), new(-1))
}

func ReadPostedComment(data json.RawMessage) xhs.SingleComment {
	response, _ := decode[struct{ Comment json.RawMessage }](data)
	comment, _ := readSingleComment(response.Comment)
	return comment
}

// TopicKeyword returns the keyword in the editor's search for topics, without its #.
func TopicKeyword(parameters []byte) string {
	search, _ := decode[struct{ Keyword string }](parameters)
	return strings.TrimSpace(strings.TrimPrefix(search.Keyword, "#"))
}

// ReadTopicNames returns the names of the topics that exist. A row with an empty id only offers to create a topic.
func ReadTopicNames(data json.RawMessage) (names []string) {
	for _, topic := range readTree(data).at("topicInfoDtos").items() {
		_, hasID := topic.find("id")
		offersNewTopic := hasID && topic.at("id").text() == ""
		if !offersNewTopic {
			names = append(names, topic.at("name").text())
		}
	}
	return names
}

// ArticleCardCount returns the number of images that the site drew for an article, or 0 if the response does not say.
func ArticleCardCount(data json.RawMessage) int {
	return len(readTree(data).at("articleImages").items())
}
