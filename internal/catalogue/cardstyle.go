package catalogue

// cardStyle declares the fields of cards.Style as tool arguments. It is converted to that type, so the fields must stay the same.
type cardStyle struct {
	Theme         string   `json:"theme" enum:"paper,bright,night,journal,magazine,memo,ink" about:"paper (the default) is warm and bookish, bright is coral and playful, night is dark and suits code, journal is a taped notebook, magazine is black serif on white, memo is a phone's notes app, ink is classical Chinese." hint:"night suits code."`
	CoverLayout   string   `json:"cover_layout" enum:"plain,marker,poster,outline,photo,frame,collage" about:"plain is the theme's own; marker puts the title's **marked** words on a block; poster is huge type; outline lists the headings; photo is a full-bleed picture under the title; frame is a picture above it; collage has two to four. By default it follows cover_image." hint:"The last three take photos."`
	CoverImages   []string `json:"cover_image" arg:"path,long" about:"Paths or data: URLs of the cover's pictures: one for photo or frame, two to four for collage. By default, the draft's first pictures." hint:"Cover photos."`
	TitlePosition string   `json:"title_position" enum:"top,middle,bottom" about:"Where the title goes on a cover with photos, to keep it off the subject." hint:"On a photo."`
	Accent        string   `json:"accent" about:"A colour in place of the theme's, as #ff2442 or a CSS name." hint:"A CSS colour."`
	Font          string   `json:"font" about:"sans, serif or an installed family for all text; smiley (slanted) or kuaile (round) for the title and headings." hint:"sans, serif, smiley or kuaile."`
	Author        string   `json:"author" arg:"prose" about:"A name to sign each card with." hint:"Shown on each card."`
	CSS           string   `json:"css" arg:"path" about:"The path of a .css file whose rules override the theme's. It cannot load other files." hint:"A .css file's path."`
}
