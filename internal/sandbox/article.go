package sandbox

import (
	"encoding/json"
	"slices"
	"unicode/utf8"
)

// An article is published as cards: pictures of its pages. charactersPerCard is how much text fits on one.
const charactersPerCard = 600

// Templates returns the names of the article templates. The first is the default.
// The first name has the last one as a prefix, to catch a client that matches only part of a name.
func Templates() []string {
	return []string{
		"简约基础（新）", "清晰明朗", "黑白极简", "轻感明快", "黄昏手稿", "手帐书写", "灵感备忘", "文艺清新", "札记集尘", "涂鸦马克",
		"素雅底纹", "理性现代", "优雅几何", "逻辑结构", "大图纯享", "杂志先锋", "平实叙事", "交叉拓扑", "拼接色块", "简约基础",
	}
}

// Article is a long article as it was when its cards were drawn.
type Article struct {
	Title    string
	Template string
	Blocks   []Block
	// Cards holds the file ids of the cards.
	Cards []string
}

// Block is a paragraph or a picture of an article.
type Block struct {
	// Tag is h1, h2, p, ul, ol, blockquote or img. Each item of a list is a block of its own.
	Tag  string `json:"tag"`
	Text string `json:"text,omitempty"`
	// FileID is set for a picture. See [Site.Upload].
	FileID string `json:"fileId,omitempty"`
}

func listTemplates(*call) response {
	return succeed(map[string][]namedItem{"templates": mapSlice(Templates(), withID)})
}

type drawingRequest struct {
	// Content is JSON. Its "cards" key holds the article's blocks, not pictures. That format is made up, since the real one is not known.
	Content string `json:"article_content"`
	AlbumID string `json:"album_id"`
}

// drawArticle turns an article into cards. It stores the text too, because the request that creates the note carries only the cards.
func (s *Site) drawArticle(_ *call, req drawingRequest) response {
	var content struct {
		Config struct{ ThemeID string }
		Title  string
		Cards  []Block
	}
	if err := json.Unmarshal([]byte(req.Content), &content); err != nil || len(content.Cards) == 0 {
		return refuse(-1, "参数错误")
	}
	article := Article{Title: content.Title, Template: nameOf(content.Config.ThemeID, Templates()), Blocks: content.Cards}
	characters := 0
	for _, block := range article.Blocks {
		characters += utf8.RuneCountInString(block.Text)
	}
	const minCards = 2
	for range minCards + characters/charactersPerCard {
		id := "spectrum/1040g" + randomHex(35)
		s.state.Uploads[id] = Upload{FileID: id}
		article.Cards = append(article.Cards, id)
	}
	s.state.Articles = append(s.state.Articles, article)
	return succeed(map[string][]fileRef{"article_images": mapSlice(article.Cards, func(id string) fileRef { return fileRef{id} })})
}

// articleOf returns the article that a note's first image was drawn from, or nil.
func (s *Site) articleOf(images []Upload) *Article {
	i := slices.IndexFunc(s.state.Articles, func(a Article) bool { return len(images) > 0 && a.Cards[0] == images[0].FileID })
	if i < 0 {
		return nil
	}
	return new(s.state.Articles[i])
}
