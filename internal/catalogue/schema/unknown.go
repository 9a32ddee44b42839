package schema

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// clientExtras are arguments that some clients add to every call. The last comes from Gemini CLI, and the others from n8n.
var clientExtras = []string{"tool", "toolCallId", "sessionId", "chatInput", "wait_for_previous"}

func (a Arguments) isAddedByClient(name string) bool {
	// n8n also adds "action". Ignore it only in a call that looks like n8n's, since others may mean an instruction, such as "unlike".
	if name == "action" {
		return a.Unknown[name] == "sendMessage" || a.Unknown["toolCallId"] != nil
	}
	return slices.Contains(clientExtras, name)
}

func (a Arguments) unknownNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.Unknown)), a.isAddedByClient)
}

func (p Parser) UnknownArgumentProblems(args Arguments) (problems []xhs.Problem) {
	for _, name := range args.unknownNames() {
		problem := xhs.Problemf(fmt.Sprintf("%.60s", name), "is not an argument of %s, and is refused because it may be a misspelling",
			p.Tool)
		if nearest := p.nearestArgument(name); nearest != "" {
			problem.Message = messages.New("%v (the nearest is %s)", problem.Message, nearest)
		}
		problems = append(problems, problem)
	}
	return problems
}

// UnknownArgumentWarnings returns one warning that lists the unknown arguments, or nil if there are none.
func (p Parser) UnknownArgumentWarnings(args Arguments) []messages.Text {
	const maxListed = 10
	names := args.unknownNames()
	if len(names) == 0 {
		return nil
	}
	var listed []messages.Text
	for _, name := range names[:min(len(names), maxListed)] {
		item := messages.Untranslated(fmt.Sprintf("%.60s", name))
		if nearest := p.nearestArgument(name); nearest != "" {
			item = messages.New("%v (the nearest is %s)", item, nearest)
		}
		listed = append(listed, item)
	}
	if len(names) > maxListed {
		listed = append(listed, messages.Untranslated("…"))
	}
	return []messages.Text{messages.New("Ignored, since %s has no such argument: %v.", p.Tool, messages.Join(", ", listed...))}
}

// synonyms groups the names that other programs and models give to the same argument. Within a group, our own names come first.
var synonyms = [][]string{
	{
		"media_paths", "add_media", "images", "video", "image", "image_paths", "image_urls", "photos", "pictures", "files",
		"video_path", "path",
	},
	{"content", "note", "markdown", "text", "body", "desc", "description", "caption", "comment", "message", "reply"},
	{"tags", "topics", "hashtags", "topic"},
	{"visibility", "is_private", "private", "public", "is_public", "privacy", "permission"},
	{"schedule_at", "planned_at", "post_time", "publish_time", "publish_at", "scheduled_time", "time", "date"},
	{"published", "publish_time", "time", "date"},
	{"keyword", "query", "q", "search", "keywords", "text"},
	{"limit", "count", "num", "size", "page_size", "max_results", "top_k", "n"},
	{"cursor", "page", "offset", "next", "page_token"},
	{"feed_id", "note_id", "user_id", "job_id", "draft_id", "id", "url", "link", "post_id"},
	{"reply_to", "comment_id", "parent_id", "target_comment_id"},
	{"undo", "unlike", "unfavorite", "uncollect", "unfollow", "cancel", "remove"},
	{"sort", "order", "order_by"},
	{"among", "search_scope", "scope"},
	{"location", "distance", "place", "poi", "address"},
	{"mode", "draft", "is_draft", "preview", "test"},
}

// nearestArgument returns the argument that an unknown name most likely stands for, or "" if none resembles it.
func (p Parser) nearestArgument(name string) (nearest string) {
	name = foldName(fmt.Sprintf("%.60s", name))
	leastDistance := math.Inf(1)
	for _, f := range p.Fields {
		if d := distance(name, f); d < leastDistance && !f.Has("unlisted") {
			nearest, leastDistance = f.Name, d
		}
	}
	return nearest
}

// distance rates how unlike a field an unknown name is. The name must have been through [foldName].
// The kinds of match, nearest first, are: a typo, a synonym, one of the field's enum values, a name that contains the field's name
// or is part of it, and a name that differs in at most half of its letters. Any other name is infinitely far.
func distance(name string, f Field) float64 {
	fieldName := foldName(f.Name)
	edits := levenshtein.ComputeDistance(name, fieldName)
	matchesName := func(other string) bool { return foldName(other) == name }
	// Each kind of match has its own range of scores. A fraction orders the matches of one kind.
	const synonymScore, enumValueScore, substringScore, similarScore = 2, 3, 4, 5
	const minTypoLength, minSubstringLength = 4, 3 // Shorter names match by chance.
	if edits <= 1 && len(fieldName) >= minTypoLength {
		return float64(edits)
	}
	for _, group := range synonyms {
		if i := slices.Index(group, f.Name); i >= 0 && slices.ContainsFunc(group, matchesName) {
			return synonymScore + float64(i)/float64(len(group))
		}
	}
	editShare := float64(edits) / float64(max(len(name), len(fieldName)))
	switch {
	case slices.ContainsFunc(f.Enum, matchesName):
		return enumValueScore
	case len(name) >= minSubstringLength && (strings.Contains(name, fieldName) || strings.Contains(fieldName, name)):
		return substringScore + editShare
	case editShare <= 0.5:
		return similarScore + editShare
	}
	return math.Inf(1)
}

// foldName removes the differences between snake_case, kebab-case and camelCase.
func foldName(name string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
}
