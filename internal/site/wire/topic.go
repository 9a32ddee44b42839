package wire

import (
	"encoding/json"
	"strings"
)

func TopicKeyword(parameters []byte) string {
	search, _ := decode[struct{ Keyword string }](parameters)
	return strings.TrimSpace(strings.TrimPrefix(search.Keyword, "#"))
}

func TopicNames(data json.RawMessage) (names []string) {
	found, _ := decode[struct{ TopicInfoDtos []struct{ Name string } }](data)
	for _, topic := range found.TopicInfoDtos {
		names = append(names, topic.Name)
	}
	return names
}
