package wire

import (
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// appOnlyParts returns the parts of a loaded note that only the phone app can create.
// Their JSON keys are known, but not how deeply they are nested, so every depth is searched.
func (t tree) appOnlyParts() (parts []xhs.AppOnlyPart) {
	for _, detector := range []struct {
		part          xhs.AppOnlyPart
		matchesMember func(key string, value tree) bool
	}{
		{xhs.LivePhoto, func(key string, value tree) bool { return strings.HasPrefix(key, "livePhoto") && value.hasValue() }},
		{xhs.Music, holdsMusic},
		{xhs.Stickers, holdsStickers},
		{xhs.Poll, hashTagOfType("INTERACT_VOTE")},
		{xhs.Route, hashTagOfType("map_traver")},
	} {
		if t.hasMember(detector.matchesMember) {
			parts = append(parts, detector.part)
		}
	}
	return parts
}

// hasMember reports whether any nested object has a member that passes the test.
func (t tree) hasMember(test func(key string, value tree) bool) bool {
	return t.contains(func(node tree) bool {
		object, _ := node.value.(map[string]any)
		for key, value := range object {
			if test(key, tree{value}) {
				return true
			}
		}
		return false
	})
}

// holdsMusic reports whether a member holds a music track. A track has an id, a name or a URL.
// A note without music may still have a music object, with only a volume or a version.
func holdsMusic(key string, value tree) bool {
	if !slices.Contains([]string{"music", "musicInfo", "musicId", "bgm", "bgmInfo"}, key) {
		return false
	}
	return value.textIfSet() != "" || value.hasMember(func(key string, value tree) bool {
		return slices.Contains([]string{"id", "musicId", "name", "url"}, key) && value.textIfSet() != ""
	})
}

// holdsStickers reports whether a member holds stickers. It requires a non-empty list, since every image has a stickers object.
func holdsStickers(key string, value tree) bool {
	if strings.HasPrefix(value.text(), "{") { // JSON inside a string
		value = readTree([]byte(value.text()))
	}
	return key == "stickers" && value.contains(func(node tree) bool { return len(node.items()) > 0 })
}

// hashTagOfType returns a test for a member that holds a tag of this type, such as a poll.
func hashTagOfType(name string) func(string, tree) bool {
	return func(key string, value tree) bool {
		if key == "desc" {
			// In the text, such a tag is written like a topic: #name[type]#.
			return strings.Contains(strings.ToLower(value.text()), "["+strings.ToLower(name)+"]#")
		}
		return key == "hashTag" &&
			slices.ContainsFunc(value.distinctValues("type"), func(kind string) bool { return strings.EqualFold(kind, name) })
	}
}
