package postfile

import (
	"fmt"
	"regexp"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// label describes a line that is formatted like a label, such as "## 标题" or "**标题**：周末去哪".
type label struct {
	// name is the label's words, normalized by [foldName]. value is the rest of the line.
	name, value string
	// style is the line's format without its words: "##" for "## 标题", and "**:" for "**标题**：". It is empty for ordinary text.
	style string
	// role is empty if the name is not a known label.
	role Role
}

// These roles exist only while a draft is being read.
const (
	// roleAltTitle is for a label such as "备选标题" (alternative titles).
	roleAltTitle Role = "spare title"
	// roleNoteOrText is for a label such as "配图" (pictures) or "发布时间" (publishing time). Such a line starts a private note if
	// it looks like the draft's other labels, or is outside the body. Otherwise the line is ordinary text.
	roleNoteOrText Role = "plan"
	// roleHeading and roleFirstLine are for a line at the top of a draft that may be its title.
	roleHeading   Role = "heading"
	roleFirstLine Role = "first line"
)

const (
	numeral = `(?:\d{1,2}|[一二三四五六七八九十]|[a-e])`
	// qualifier matches the words that may surround any label without changing the label's meaning.
	qualifier = `(?:小红书|笔记|帖子|贴文|发布|推荐|最终|爆款|完整|post|note|recommended|final)*`
	// alternative matches the words that mark a title as one of several, as in "备选标题" or "标题2".
	alternative = `(?:备选|候选|备用|其他|可选|选项|方案|建议|alternative|candidate|options?|` + numeral + `)+`
)

// knownLabels is deliberately short. A section with any other label gets [RoleUndecided], and the caller decides whether to post it.
var knownLabels = []struct {
	role  Role
	words func() *regexp.Regexp
}{
	{RoleTitle, labelPattern(`主?标题|titles?`)},
	{roleAltTitle, labelPattern(alternative + `(?:标题|titles?)(?:` + alternative + `)?|(?:标题|titles?)` + alternative)},
	{RoleSubtitle, labelPattern(`(?:封面)?副标题|subtitle`)},
	{RoleCoverText, labelPattern(`封面图?(?:文案|文字|主?标题)|cover(?:text|title)`)},
	{RoleBody, labelPattern(`(?:正文|内文|文案|内容)+|body|content|caption|postcopy`)},
	{RoleTopics, labelPattern(`(?:相关|热门|建议|主题)?(?:话题|标签|(?:hash)?tags?|topics)+(?:建议)?`)},
	{RoleFirstComment, labelPattern(`(?:评论区?)?(?:置顶|首评)(?:评论)?|首条评论|(?:pinned|first)comment`)},
	{RoleOmitted, labelPattern(`(?:配图|封面图?|图片|首图|发布(?:时间)?|运营|排版|写作|创作|评论区?|合规|敏感词|违禁词)` +
		`(?:建议|思路|方案|策略|说明|设计|提示词|命令|引导|话术|预埋|检查|自检|清单)+|(?:建议|最佳)(?:发布时间|配图)|(?:内部|个人|作者)备注|notes?toself`)},
	{roleNoteOrText, labelPattern(`配图|封面图?|图片|发布时间`)},
}

func roleOf(name string) Role {
	for _, known := range knownLabels {
		if known.words().MatchString(name) {
			return known.role
		}
	}
	return ""
}

func labelPattern(words string) func() *regexp.Regexp {
	return xhs.LazyRegexp(`^` + qualifier + `(?:` + words + `)` + qualifier + `$`)
}

var (
	// labelParts parses a line such as "## 📌 一、**标题**（20 字内）：周末去哪". The groups are the block mark ("## "),
	// the marks before the name ("📌 一、**"), the name ("标题"), the marks after it ("**（20 字内）：") and the value ("周末去哪").
	labelParts = xhs.LazyRegexp(`^ {0,3}(#{1,6}[ \t]+|[-*>][ \t]+)?` +
		`((?:\*\*|[【\[]|[\p{So}\x{fe0f}\x{200d} ]|\d\x{fe0f}?\x{20e3}|(?:\d{1,2}|[一二三四五六七八九十])[.、]){0,8})` +
		`([\pL\d][^*:：【】\[\]（(，。！？]{0,50})((?:\*\*|[】\]]|[ \t]*[（(][^（()）]{1,40}[)）]|[ \t]*[:：]){0,5})[ \t]*(.*)$`)
	// afterName matches a remark or a translation after a label's name, as in "正文 · 可直接复制" or "标题 Title".
	afterName = xhs.LazyRegexp(`(\p{Han}) *(?:[-—·|｜].*|[/ ] *[A-Z][a-z]+)$`)
	// ornament matches the emoji or number before a label's name.
	// In label.style, any ornament becomes "+". So "📌 标题：" and "📝 正文：" have the same style.
	ornament  = xhs.LazyRegexp(`[^*【\[ ]+`)
	notLetter = xhs.LazyRegexp(`[^\pL\pN]+`)
)

// foldName keeps only letters and digits, in lower case and simplified Chinese, so that headings can be compared.
func foldName(text string) string {
	return post.Simplified(strings.ToLower(notLetter().ReplaceAllString(text, "")))
}

// The styles of labels without marks: "正文" alone on a line, and "正文：".
const bareStyle, colonStyle = "word", ":"

func parseLabel(l line) (found label) {
	if l.level > 0 {
		found.style = strings.Repeat("#", l.level)
	}
	parts := labelParts().FindStringSubmatch(l.text)
	if parts == nil || isPlaceholder(l.text) && strings.ContainsAny(l.text, ":：") {
		return found
	}
	blockMark, before, name, after, value := parts[1], parts[2], parts[3], parts[4], strings.TrimSpace(parts[5])
	hasSentencePunctuation := l.level == 0 && strings.ContainsAny(value, "，。！？")
	isSentence := (foldName(value) != "" || hasSentencePunctuation) && !strings.ContainsAny(after, ":：】]")
	isURLOrLink := strings.HasPrefix(value, "//") || strings.HasPrefix(value, "(")
	if isSentence || isURLOrLink {
		return found
	}
	if strings.Count(before+after, "**") == 1 {
		value = strings.TrimSuffix(value, "**") // The whole line is bold.
	}
	found.name, found.value = foldName(afterName().ReplaceAllString(strings.TrimSpace(name), "$1")), value
	found.role = roleOf(found.name)
	hasMarks := strings.ContainsAny(before, "*【[")
	style := strings.ReplaceAll(blockMark+ornament().ReplaceAllString(before, "+"), " ", "")
	switch {
	case l.level > 0:
		// A heading's style was set above.
	case strings.ContainsAny(after, ":：") && (hasMarks || found.role != "" || len([]rune(name)) <= maxPlainLabelLength(name)):
		found.style = style + colonStyle
	case hasMarks:
		found.style = style
	case found.role != "" && blockMark == "":
		found.style = style + bareStyle
	default:
		return label{}
	}
	return found
}

// maxPlainLabelLength returns how many characters a label without marks can have. Longer text before a colon is a sentence.
func maxPlainLabelLength(name string) int {
	if xhs.IsASCII(name) {
		return 20
	}
	return 6
}

func (l line) isAnyTitleLabel() bool { return l.role == RoleTitle || l.role == roleAltTitle }

var spareWord = xhs.LazyRegexp(`备选|备用|alternative`)

// isSpareTitleLabel reports whether a label says that its titles are not the main one.
func (l line) isSpareTitleLabel() bool {
	return l.role == roleAltTitle && spareWord().MatchString(l.name)
}

const pictureWord = `(?:配图|插图|图片?|照片|截图|封面图?|(?i:image|photo|img|picture))`

var (
	// placeholderLine matches a line that stands for a picture, such as "**【图1：阳台】**" or "配图2：傍晚".
	placeholderLine = xhs.LazyRegexp(
		`^[\s*_>\p{So}\x{fe0f}-]*(?:[【\[（(][\p{So}\x{fe0f} ]*(?:(?:此处|这里)?(?:插入|放|配).{0,20}` + pictureWord + `.{0,40}|` +
			pictureWord + ` ?` + numeral + `?(?:占位|位置)?(?: ?[:：|｜-].*)?)[】\]）)]|配图 ?` + numeral + `\**[:：].*)[\s*_]*$`,
	)
	// inlinePlaceholder matches a placeholder inside a sentence, such as "（此处插入图片）". It does not match "（图1）" (picture 1),
	// which is how a caption refers to a photo. The match includes a "(" or "[" that follows, to reveal a Markdown link.
	inlinePlaceholder = xhs.LazyRegexp(`\**[【\[（(](?:配图 ?` + numeral + `?(?:[:：][^】\]）)]*)?|(?:此处插入|此处放|插入)[^】\]）)]{0,20}` + pictureWord +
		`[^】\]）)]{0,20})[】\]）)]\**(\(|\[)?`)
)

func isPlaceholder(text string) bool { return placeholderLine().MatchString(text) }

// cutPlaceholders removes the picture placeholders from a body's lines.
func cutPlaceholders(lines []line) (kept []line, cut []string) {
	afterCut := false
	for _, l := range lines {
		repeatsBlank := l.isBlank() && (len(kept) == 0 || kept[len(kept)-1].isBlank())
		switch {
		case l.isCode:
			// Code is kept as it is.
		case isPlaceholder(l.text):
			cut, afterCut = append(cut, fmt.Sprintf("%.40s", strings.Trim(l.text, "*_>- "))), true
			continue
		case afterCut && (repeatsBlank || l.isRule() && endsWithRule(kept)):
			// Avoid two blank lines or two rules in a row where a placeholder was removed.
			continue
		default:
			l.text = inlinePlaceholder().ReplaceAllStringFunc(l.text, func(found string) string {
				if strings.HasSuffix(found, "(") || strings.HasSuffix(found, "[") {
					return found // It is the text of a link or an image.
				}
				cut = append(cut, strings.Trim(found, "*"))
				// Remove the placeholder's own **bold** marks (four asterisks), but keep marks that pair with others in the sentence.
				return strings.Repeat("*", strings.Count(found, "*")%4)
			})
		}
		kept, afterCut = append(kept, l), false
	}
	return kept, cut
}
