package postfile

import (
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// Key is a setting that a post file can hold: an argument for publishing, or for rendering cards.
// Comments call these keys "ours", because a file may also have keys that are meant for other tools.
type Key struct {
	Name string
	// IsList is set if the key takes several values. IsPath is set if the values are file paths.
	IsList, IsPath bool
}

// keyAliases lists other names for our keys, separated by spaces and normalized by [foldKey].
var keyAliases = map[string]string{
	"title":         "标题 笔记标题 题目",
	"subtitle":      "副标题",
	"cover_text":    "封面文案 封面文字 封面标题 covertitle",
	"first_comment": "首评 置顶评论 首条评论 pinnedcomment",
	"content":       "正文 内文 文案 内容 caption desc body",
	"tags":          "标签 话题 话题标签 主题标签 tag topic topics hashtag hashtags",
	"media_paths":   "图片 视频 media image images imagepaths photos pictures video videopath",
	"type":          "类型",
	"cover":         "封面",
	"visibility":    "可见范围 可见性 权限 privacy",
	"schedule_at":   "定时 定时发布 定时发布时间 schedule scheduledat scheduletime",
	"declaration":   "声明 内容声明",
	"original":      "原创 原创声明 isoriginal",
	"collection":    "合集",
	"mentions":      "提及",
	"template":      "模板 排版模板",
	"products":      "商品",
	"location":      "地点 位置",
	"author":        "作者",
	"theme":         "卡片主题",
}

var (
	// lookAlikes are other tools' keys that differ from one of our keys by only one letter. They are not reported as misspellings.
	lookAlikes = strings.Fields("model code node context covers types color front file style styles time fonts authors them css fit")
	// privacySwitches holds other tools' privacy keys. Each maps to the value that means "private".
	privacySwitches = map[string]bool{"private": true, "isprivate": true, "私密": true, "public": false, "ispublic": false, "公开": false}
	// publishTimeKeys may hold either a writer's reminder or another tool's schedule.
	publishTimeKeys = strings.Fields("发布时间 publishat publishtime posttime postat")
	// restrictiveValue matches values that restrict or delay publishing. An unknown key with such a value is probably a mistake.
	restrictiveValue = xhs.LazyRegexp(`(?i)^(?:private|friends|仅自己可见|仅互关好友可见|dry.run|hand.over)$`)
)

var separators = strings.NewReplacer("_", "", "-", "", " ", "", "\u00a0", "")

// foldKey normalizes a key, so that schedule_at, Schedule-At and scheduleAt are equal.
func foldKey(key string) string { return separators.Replace(post.Simplified(strings.ToLower(key))) }

type keys []Key

func (known keys) find(name string) (Key, bool) {
	name = foldKey(name)
	i := slices.IndexFunc(known, func(k Key) bool {
		return foldKey(k.Name) == name || slices.Contains(strings.Fields(keyAliases[k.Name]), name)
	})
	if i < 0 {
		return Key{}, false
	}
	return known[i], true
}

// recognizesAny reports whether any of the settings is ours, or may hide or delay the note.
func (known keys) recognizesAny(settings []entry) bool {
	return slices.ContainsFunc(settings, func(e entry) bool {
		_, isOurs := known.find(e.key)
		return isOurs || known.mayRestrict(e)
	})
}

// mayRestrict reports whether a setting, ours or another tool's, may hide or delay the note.
func (known keys) mayRestrict(e entry) bool {
	key, _ := known.find(e.key)
	_, isSwitch := privacySwitches[foldKey(e.key)]
	mayBeSchedule := slices.Contains(publishTimeKeys, foldKey(e.key)) && isFuture(e.typedValue(), time.Now())
	return key.Name == "visibility" || key.Name == "schedule_at" || isSwitch || mayBeSchedule || known.hidesNote(e)
}

// hidesNote reports whether one of our settings keeps the note from the public, through its visibility or its mode.
func (known keys) hidesNote(e entry) bool {
	key, _ := known.find(e.key)
	switch key.Name {
	case "visibility":
		visibility, _ := post.ParseVisibility(e.typedValue())
		return visibility == post.Private || visibility == post.Friends
	case "mode":
		return restrictiveValue().MatchString(e.typedValue())
	}
	return false
}

// delaysNote reports whether one of our settings schedules the note for a future time.
func (known keys) delaysNote(e entry) bool {
	key, _ := known.find(e.key)
	return key.Name == "schedule_at" && isFuture(e.typedValue(), time.Now())
}

// withDefaults returns the settings, plus the defaults that they do not override. An empty setting does not override a restriction.
// If a default may hide the note and the setting has another value, both are kept, so that readSettings can report the conflict.
func (known keys) withDefaults(settings, defaults []entry) []entry {
	for _, d := range slices.Backward(defaults) { // The default from the innermost object is last, and it wins.
		key, isOurs := known.find(d.key)
		hasSameKey := func(e entry) bool {
			other, _ := known.find(e.key)
			return foldKey(e.key) == foldKey(d.key) || (isOurs && other == key)
		}
		if known.mayRestrict(d) {
			settings = slices.DeleteFunc(settings, func(e entry) bool { return hasSameKey(e) && e.typedValue() == "" })
		}
		mayHide := !isOurs || known.hidesNote(d)
		overrides := func(e entry) bool { return hasSameKey(e) && (!mayHide || e.value == d.value) }
		if !slices.ContainsFunc(settings, overrides) {
			settings = append(settings, d)
		}
	}
	return settings
}

// valueIn returns the text of one of our settings. It ignores errors, which readSettings reports later.
func (known keys) valueIn(settings []entry, name string) string {
	for _, e := range settings {
		if key, _ := known.find(e.key); key.Name == name {
			const isList = false
			value, _ := decodeYAML(e.value, isList)
			return asText(value)
		}
	}
	return ""
}

// similarKey returns the known key that a misspelt name probably means, or "".
func (known keys) similarKey(name string) string {
	name = foldKey(name)
	const maxKeyLength, longKeyLength = 40, 8
	if slices.Contains(lookAlikes, name) || len(name) > maxKeyLength {
		return ""
	}
	sortedLetters := func(text string) []rune { return slices.Sorted(slices.Values([]rune(text))) }
	for _, k := range known {
		ourName := foldKey(k.Name)
		distance := levenshtein.ComputeDistance(name, ourName)
		if name == ourName+"s" {
			continue // It is another tool's list, such as cover_texts.
		}
		// Two edits count as a misspelling only in a long name, or if letters were swapped.
		allowsTwoEdits := len(ourName) >= longKeyLength || slices.Equal(sortedLetters(name), sortedLetters(ourName))
		if distance <= 1 || distance == 2 && allowsTwoEdits {
			return k.Name
		}
	}
	return ""
}
