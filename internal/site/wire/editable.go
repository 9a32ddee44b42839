package wire

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// Setting names a part of a note that an edit must keep, unless the user asked to change that part.
type Setting string

// IsEnum implements [messages.Enum].
func (Setting) IsEnum() {}

const (
	Visibility  Setting = "visibility"
	Location    Setting = "place"
	Collection  Setting = "collection"
	Declaration Setting = "content declaration"
	Originality Setting = "originality statement"
	Relations   Setting = "campaign or quoted note"
	Goods       Setting = "products"
	Mentions    Setting = "mentions"
	VideoFile   Setting = "video"
	VideoCover  Setting = "video's cover"
)

var Settings = []Setting{Visibility, Location, Collection, Declaration, Originality, Relations, Goods, Mentions, VideoFile, VideoCover}

// EditableNote is a note in the form that the edit page loads and saves.
type EditableNote struct {
	ID, Type, Title string
	// Desc is the note's text, with each topic written as #name[话题]#.
	Desc     string
	Images   []xhs.StoredImage
	HasVideo bool
	// Topics holds the payload's separate list of topics, or nil if it has no such list.
	Topics []string
	// Settings has an entry for each setting in the payload. An unset setting has the value "".
	Settings map[Setting]string
	// CollectionName is empty unless the payload names the collection.
	CollectionName string
	AppOnly        []xhs.AppOnlyPart
}

// ReadLoadedNote decodes the note that the edit page loaded, and the separate settings response, if any.
// It is not known where these responses keep each setting, so every depth is searched for the keys that the save request uses.
func ReadLoadedNote(detail, settings json.RawMessage) (EditableNote, error) {
	note, found := readEditable(readTree(detail))
	lacksImages := note.Type != "video" && len(note.Images) == 0
	if !found || lacksImages {
		return note, errUnreadable(messages.New("the note to edit"))
	}
	bothResponses := tree{[]any{readTree(detail).value, readTree(settings).value}}
	collection, _ := bothResponses.find("noteCollectionBind")
	note.CollectionName = collection.at("name").text()
	note.AppOnly = bothResponses.appOnlyParts()
	for setting, value := range readTree(settings).settings() {
		note.Settings[setting] = cmp.Or(note.Settings[setting], value)
	}
	return note, nil
}

// ReadUpdate reads the body of the request that saves an edit, and reports whether it has the known format.
func ReadUpdate(body []byte) (EditableNote, bool) {
	request := readTree(body)
	note, _ := readEditable(request)
	common := request.at("common")
	note.ID, note.Type = common.at("noteId").text(), common.at("type").text()
	note.Title, note.Desc = common.at("title").text(), common.at("desc").text()
	return note, note.ID != ""
}

func readEditable(t tree) (_ EditableNote, found bool) {
	// The object that holds the note's text may be at any depth.
	object, found := t.objectWith("desc", "title", "imagesList")
	note := EditableNote{
		Type:     object.at("type").text(),
		Title:    object.at("title").text(),
		Desc:     object.at("desc").text(),
		Settings: t.settings(),
	}
	images, listed := t.find("imagesList")
	if !listed {
		info, _ := t.find("imageInfo")
		images = info.at("images")
	}
	for _, image := range images.items() {
		id := cmp.Or(image.at("fileid").fileID(), image.at("fileId").fileID())
		note.Images = append(note.Images, xhs.StoredImage{ID: id, URL: image.at("url").text()})
	}
	video, _ := t.find("videoInfo")
	note.HasVideo = video.hasValue()
	if topics, listed := t.find("hashTag"); listed {
		note.Topics = topics.distinctValues("name")
	}
	return note, found
}

func (t tree) settings() map[Setting]string {
	found := map[Setting]string{}
	read := func(setting Setting, key string, value func(tree) string) {
		if member, present := t.find(key); present {
			found[setting] = cmp.Or(found[setting], value(member))
		}
	}
	field := func(key string) func(tree) string { return func(t tree) string { return t.at(key).textIfSet() } }
	read(Visibility, "privacyInfo", field("type"))
	read(Location, "postLoc", field("poiId"))
	read(Location, "poiId", tree.textIfSet)
	read(Collection, "noteCollectionBind", field("id"))
	read(Collection, "noteSketchCollectionBind", field("id"))
	read(Declaration, "userDeclarationBind", field("origin"))
	read(Mentions, "ats", func(t tree) string { return strings.Join(t.userIDs(), " ") })
	read(VideoFile, "videoInfo", func(t tree) string { return t.at("fileId").fileID() })
	read(VideoCover, "videoInfo", func(t tree) string { return t.at("cover").at("fileId").fileID() })
	if relations, present := t.find("optionRelationList"); present {
		types := relations.distinctValues("type")
		otherTypes := slices.DeleteFunc(slices.Clone(types), func(name string) bool { return name == "ORIGINAL_STATEMENT" })
		found[Relations] = strings.Join(otherTypes, " ")
		found[Originality] = ""
		if slices.Contains(types, "ORIGINAL_STATEMENT") {
			found[Originality] = "true"
		}
	}
	// The format of the products is unknown, so only their presence can be detected.
	for _, key := range []string{"goodsInfo", "bizRelations"} {
		if goods, _ := t.find(key); goods.hasValue() {
			found[Goods] = "some"
		}
	}
	return found
}

// SplitDesc returns a note's text without its trailing topics, and a list of all its topics. A topic inside the text becomes #name.
func SplitDesc(desc string) (text string, topics []string) {
	p := post.ReadSiteText(desc)
	return p.Body, append([]string{}, p.Topics...)
}

// WithoutTopics returns a note's text without topics, and the number of topics removed.
func WithoutTopics(desc string) (text string, count int) {
	return post.MarkedTopicPattern().ReplaceAllString(desc, ""), len(post.MarkedTopicPattern().FindAllStringIndex(desc, -1))
}
