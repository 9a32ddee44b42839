package sandbox

import (
	"net/http"
	"slices"
	"strings"
)

// NewTopicPrefix marks a topic that does not exist: for a name with this prefix, the editor offers to create the topic.
// Every other topic exists, but only in lower case. In both cases, the first suggestion is a different topic with a similar name.
const NewTopicPrefix = "新话题"

// Goods returns the names of the products that a note can link to. The first name contains the second,
// to catch a client that matches only part of a name.
func Goods() []string { return []string{"示例水杯套装", "示例水杯", "示例帆布包"} }

// GoodsID returns the id that is shown for one of [Goods]. A search for that id also finds the item.
func GoodsID(name string) string { return withID(name).ID }

// namedItem is anything that the site lists with an id and a name. [withID] derives the id from the name.
type namedItem struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func withID(name string) namedItem { return namedItem{hexDigest(24, "named", name), name} }

// nameOf reverses [withID]: it returns the name in names that has this id, or "".
func nameOf(id string, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return withID(name).ID == id }); i >= 0 {
		return names[i]
	}
	return ""
}

func topicID(name string) string { return "5f00000000000000" + hexDigest(8, "topic", name) }

// keywordRequest is the body of a search for topics, users or places.
type keywordRequest struct {
	Keyword string `json:"keyword"`
}

func (s *Site) searchTopics(_ *call, req keywordRequest) response {
	if s.faults.TopicOutage || (s.faults.TopicHiccup && !s.failedSearches[req.Keyword]) {
		s.failedSearches[req.Keyword] = true
		return response{status: http.StatusInternalServerError, body: envelope{Code: -1, Msg: "服务异常"}}
	}
	names := []string{req.Keyword + "日常", req.Keyword + "分享"}
	if !s.faults.NoExactTopic && !strings.HasPrefix(req.Keyword, NewTopicPrefix) {
		names = slices.Insert(names, 1, strings.ToLower(req.Keyword))
	}
	return succeed(render("topics", names))
}

type topicCreation struct {
	Name string `json:"topic_names"`
}

func createTopic(_ *call, req topicCreation) response {
	return response{body: resultEnvelope{Success: true, Data: render("new topic", req.Name)}}
}
