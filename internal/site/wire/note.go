package wire

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

type image struct {
	URLDefault string
	URL        string
	Width      int
	Height     int
	LivePhoto  bool
	Stream     streamsByCodec
	InfoList   []struct{ ImageScene, URL string }
}

// address returns the image's URL, preferring the full image to a preview. A preview has PRV in its ImageScene.
func (i image) address() string {
	var standard, other, preview string
	for _, info := range i.InfoList {
		switch {
		case info.ImageScene == "WB_DFT":
			standard = info.URL
		case strings.Contains(info.ImageScene, "PRV"):
			preview = info.URL
		default:
			other = cmp.Or(other, info.URL)
		}
	}
	return cmp.Or(i.URLDefault, standard, i.URL, other, preview)
}

func toImages(list []image) []xhs.Image {
	images := make([]xhs.Image, len(list))
	for i, img := range list {
		images[i] = xhs.Image{
			URLDefault: img.address(), Width: img.Width, Height: img.Height, LivePhoto: img.LivePhoto,
			VideoURL: img.Stream.best().MasterURL,
		}
	}
	return images
}

type stream struct {
	MasterURL  string
	BackupURLs []string
	VideoCodec string
	Width      int
	Height     int
	Size       int64
}

// streamsByCodec groups a video's streams by codec. The site sometimes renames the keys, so best also reads each stream's VideoCodec.
type streamsByCodec map[string][]stream

// best prefers H.264, which plays everywhere, and then the higher resolution.
func (streams streamsByCodec) best() stream {
	var best stream
	bestIsH264 := false
	for _, codec := range slices.Sorted(maps.Keys(streams)) {
		for _, s := range streams[codec] {
			if s.MasterURL == "" && len(s.BackupURLs) > 0 {
				s.MasterURL, s.BackupURLs = s.BackupURLs[0], s.BackupURLs[1:]
			}
			isH264 := codec == "h264" || s.VideoCodec == "h264"
			isLarger := s.Width*s.Height > best.Width*best.Height
			isBetter := (isH264 && !bestIsH264) || (isH264 == bestIsH264 && isLarger)
			if s.MasterURL != "" && (best.MasterURL == "" || isBetter) {
				best, bestIsH264 = s, isH264
			}
		}
	}
	return best
}

type video struct {
	Capa  struct{ Duration int }
	Media struct{ Stream streamsByCodec }
	// MediaV2 is JSON inside a string.
	MediaV2 string
}

func (v video) toVideo() *xhs.Video {
	s := v.Media.Stream.best()
	out := &xhs.Video{URL: s.MasterURL, BackupURLs: s.BackupURLs, Codec: s.VideoCodec, Width: s.Width, Height: s.Height, Size: s.Size}
	out.Capa.Duration = v.Capa.Duration

	media, _ := decode[struct {
		Video struct {
			Subtitles map[string][]struct{ URL string }
		}
	}](json.RawMessage(v.MediaV2))
	tracks := media.Video.Subtitles
	// Prefer the video's own language, then Chinese, then any other.
	for _, language := range append([]string{"source", "zh-CN"}, slices.Sorted(maps.Keys(tracks))...) {
		if len(tracks[language]) > 0 {
			out.SubtitleURL = tracks[language][0].URL
			break
		}
	}
	return out
}

func readNote(raw json.RawMessage) (xhs.Note, bool) {
	n, _ := decode[struct {
		NoteID         string
		Type           string
		Title          string
		Desc           string
		Time           int64
		LastUpdateTime int64
		AtUserList     []user
		IPLocation     string
		User           user
		InteractInfo   xhs.Interactions
		TagList        []xhs.Tag
		ImageList      []image
		Video          video
	}](raw)
	note := xhs.Note{
		NoteID: n.NoteID, Type: n.Type, Title: n.Title, Desc: n.Desc, Time: n.Time, IPLocation: n.IPLocation,
		User: n.User.toUser(), InteractInfo: n.InteractInfo, TagList: append([]xhs.Tag{}, n.TagList...),
		ImageList: toImages(n.ImageList), Raw: raw, LastUpdateTime: n.LastUpdateTime,
	}
	for _, mentioned := range n.AtUserList {
		note.AtUserList = append(note.AtUserList, mentioned.toUser())
	}
	// Only the type tells a video note from an image note, since a video's cover is in ImageList too.
	if n.Type == "video" {
		note.Video = n.Video.toVideo()
	}
	return note, note.NoteID != ""
}

// ReadNote reads the response that a page gets when it loads a note by XHR.
func ReadNote(data json.RawMessage) (xhs.Note, error) {
	response, _ := decode[struct {
		Items []struct{ NoteCard json.RawMessage }
	}](data)
	if len(response.Items) == 0 {
		return xhs.Note{}, errRefusal(codeUnopenable, "")
	}
	note, ok := readNote(response.Items[0].NoteCard)
	if !ok {
		return note, errUnreadable(messages.New("the note"))
	}
	return note, nil
}

// ErrEmptyNote returns the error for a note's page that has no note in it.
func ErrEmptyNote() *xhs.Error { return errorAsIfCode(codeUnopenable, "") }

// cueHeader matches the number and the times that begin a cue, which is one subtitle in an SRT file.
var cueHeader = xhs.LazyRegexp(`(?m)^(?:\d+[ \t]*\r?\n)?[\d:,.]+ *--> *[\d:,.]+.*$`)

// SubtitleText returns the text of an SRT file, line by line, without cue numbers and times.
func SubtitleText(srt []byte) string {
	var lines []string
	for line := range strings.Lines(cueHeader().ReplaceAllString(string(xhs.DecodeText(srt)), "")) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
