package sandbox

import (
	"net/http"
	"slices"
	"strings"
)

// NewTopicPrefix starts the names of topics that do not exist, for which the
// editor offers a 新建话题 row. Every other name exists. Either way a similar
// topic is suggested first.
const NewTopicPrefix = "新话题"

// Collections returns the names of the account's collections. The first name
// contains the second.
func Collections() []string { return []string{"示例合集（旧）", "示例合集", "周末散步"} }

// Goods returns the names of the goods that a note can carry. The first name
// contains the second.
func Goods() []string { return []string{"示例水杯套装", "示例水杯", "示例帆布包"} }

// GoodsID returns the id that is shown for one of [Goods]. A search for that id also finds the item.
func GoodsID(name string) string { return withID(name).ID }

type named struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func withID(name string) named { return named{hexDigest(24, "named", name), name} }

func nameOf(id string, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return withID(name).ID == id }); i >= 0 {
		return names[i]
	}
	return ""
}

func listCollections(*call) reply {
	return succeed(struct {
		List []named `json:"collection_info_list"`
	}{convert(Collections(), withID)})
}

type topicSearch struct {
	Keyword string `json:"keyword"`
}

func (s *Site) searchTopics(_ *call, req topicSearch) reply {
	type topic struct {
		named
		Link  string `json:"link"`
		Views int    `json:"view_num"`
		Type  string `json:"type"`
		Smart bool   `json:"smart"`
	}
	if s.faults.TopicOutage || s.faults.TopicHiccup && !s.hiccuped[req.Keyword] {
		s.hiccuped[req.Keyword] = true
		return reply{status: http.StatusInternalServerError, body: envelope{Code: -1, Msg: "服务异常"}}
	}
	names := []string{req.Keyword + "日常", req.Keyword + "分享"}
	if !s.faults.NoExactTopic && !strings.HasPrefix(req.Keyword, NewTopicPrefix) {
		names = slices.Insert(names, 1, req.Keyword)
	}
	return succeed(struct {
		Topics []topic `json:"topic_info_dtos"`
	}{convert(names, func(name string) topic {
		id := topicID(name)
		return topic{named{id, name}, "https://" + mainland.WWW + "/page/topics/" + id, pick(9e7, id), "official", false}
	})})
}

type topicCreation struct {
	Name string `json:"topic_names"`
}

func createTopic(_ *call, req topicCreation) reply {
	return reply{body: resultEnvelope{Success: true, Data: struct {
		Topics []named `json:"topic_infos"`
	}{[]named{{topicID(req.Name), req.Name}}}}}
}
