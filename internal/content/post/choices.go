package post

import (
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

type Type string

const (
	Image Type = "image"
	Video Type = "video"
	// Article is a long text, which the site draws as the pictures of a note.
	Article Type = "article"
)

// TypeChoices lists the types, for an error message.
var TypeChoices = messages.New("image, video or article")

// ParseType returns the type that a word names, such as "video" or "视频". It returns "" for an unknown word.
func ParseType(given string) Type { return types[foldChoice(given)] }

type Visibility string

// The visibility values. Friends are mutual followers.
const (
	Public  Visibility = "public"
	Private Visibility = "private"
	Friends Visibility = "friends"
)

// Label describes v to the user. It accepts any value, since a note on the site may have a visibility that xhs-mcp does not know.
func (v Visibility) Label() messages.Text {
	switch v {
	case Public:
		return messages.New("public")
	case Private:
		return messages.New("private (only you)")
	case Friends:
		return messages.New("friends (mutual followers)")
	}
	return messages.New("another setting (see the app)")
}

// ParseVisibility parses a required visibility. A blank value is an error here, though in a draft it means public.
func ParseVisibility(given string) (Visibility, error) {
	if v, known := visibilities[foldChoice(given)]; known && tidy(given) != "" {
		return v, nil
	}
	return "", xhs.Invalid(xhs.Problemf("visibility", "%.40q is not a choice; use public, private or friends", given))
}

// Declaration is the label that the site shows on a note, such as "made with AI". Empty means no label.
type Declaration string

const (
	AI      Declaration = "ai"
	Fiction Declaration = "fiction"
	Ad      Declaration = "ad"
)

// The accepted spellings of each value, in lower case: our own names and the site's labels.
var (
	types = map[string]Type{
		"image": Image, "图文": Image, "图片": Image, "上传图文": Image,
		"video": Video, "视频": Video, "上传视频": Video,
		"article": Article, "长文": Article, "写长文": Article,
	}
	visibilities = map[string]Visibility{
		"": Public, "public": Public, "公开": Public, "公开可见": Public,
		"private": Private, "私密": Private, "仅自己可见": Private,
		"friends": Friends, "互关好友": Friends, "仅互关好友可见": Friends, "朋友可见": Friends,
	}
	declarations = map[string]Declaration{
		"": "", "none": "",
		"ai": AI, "笔记含ai合成内容": AI,
		"fiction": Fiction, "虚构演绎": Fiction, "虚构演绎，仅供娱乐": Fiction, "虚构演绎,仅供娱乐": Fiction,
		"ad": Ad, "营销广告": Ad, "内容包含营销广告": Ad,
	}
)

func foldChoice(given string) string { return Simplified(strings.ToLower(tidy(given))) }

// choose returns the value for a spelling that the caller gave. An unknown spelling adds a problem that lists the choices.
func choose[T ~string](r *Report, field, given string, spellings map[string]T, choices messages.Text) T {
	value, ok := spellings[foldChoice(given)]
	switch {
	case ok:
	case tidy(given) == "":
		r.refuse(field, "is missing; use %s", choices)
	default:
		r.refuse(field, "%.40q is not a choice; use %s", given, choices)
	}
	return value
}

func (r *Report) readType(given string, hasCover bool) {
	r.Post.Type = choose(r, "type", given, types, TypeChoices)
	if hasCover && r.Post.Type == Image {
		r.refuse("cover", "is only for a video; an image note's cover is its first image, so put it first in media_paths")
	} else if hasCover && r.Post.Type == Article {
		r.refuse("cover", "is only for a video; the site's template draws an article's cover")
	}
}
