package sandbox

import "slices"

// noteView is a note as one viewer sees it, for the response templates. The Count fields are current, not initial, counts.
type noteView struct {
	Note
	Type                                  string
	Liked, Collected                      bool
	LikeCount, CollectCount, CommentCount int
}

func (s *Site) viewNote(n *Note, viewer Account) noteView {
	view := noteView{
		Note: *n, Type: n.apiType(), CommentCount: s.commentCount(n),
		Liked: slices.Contains(s.state.Liked[viewer.UserID], n.ID), LikeCount: currentCount(n.Likes, s.state.Liked, n.ID),
		Collected: slices.Contains(s.state.Collected[viewer.UserID], n.ID), CollectCount: currentCount(n.Collects, s.state.Collected, n.ID),
	}
	view.Token = "" // Callers that need a token set their own.
	return view
}

func (s *Site) viewNotes(notes []*Note, viewer Account) []noteView {
	return mapSlice(notes, func(n *Note) noteView { return s.viewNote(n, viewer) })
}

// currentCount returns the number of likes or collects of a note or comment:
// its initial count, plus one for each account whose list contains its id.
func currentCount(initial int, listsByAccount map[string][]string, id string) int {
	count := initial
	for _, list := range listsByAccount {
		if slices.Contains(list, id) {
			count++
		}
	}
	return count
}

// pictureView holds a picture's file id, and its URLs in two qualities.
type pictureView struct {
	ID, Full, Preview string
	Width, Height     int
}

func viewPicture(fileID, fullStyle, previewStyle string) pictureView {
	return pictureView{
		ID: fileID, Full: pictureURL(fileID, fullStyle), Preview: pictureURL(fileID, previewStyle),
		Width: pictureWidth, Height: pictureHeight,
	}
}

func thumbnail(fileID string) pictureView { return viewPicture(fileID, styleCard, styleCardPreview) }

func (v noteView) Cover() pictureView        { return thumbnail(v.Images[0]) }
func (v noteView) Thumbnails() []pictureView { return mapSlice(v.Images, thumbnail) }
func (v noteView) IsLivePhoto() bool         { return v.Kind == LivePhotoNote }
func (v noteView) VideoID() string           { return v.videoID() }

func (v noteView) Pictures() []pictureView {
	return mapSlice(v.Images, func(fileID string) pictureView { return viewPicture(fileID, styleFull, stylePreview) })
}
