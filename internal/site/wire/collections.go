package wire

import (
	"cmp"
	"encoding/json"
)

// NoteCollection is a series of the user's own notes.
type NoteCollection struct{ ID, Name string }

// CollectionsPage is one page of the user's collections. HasMore and IsLast are both false if the response does not say.
type CollectionsPage struct {
	Items           []NoteCollection
	HasMore, IsLast bool
}

func ReadCollections(data json.RawMessage) (page CollectionsPage) {
	response := readTree(data)
	list, hasList := response.find("collectionInfoList")
	for _, item := range list.items() {
		id := cmp.Or(item.at("id").text(), item.at("collectionId").text())
		page.Items = append(page.Items, NoteCollection{ID: id, Name: item.at("name").text()})
	}
	if more, _ := response.find("hasMore"); more.text() != "" {
		page.HasMore, page.IsLast = more.text() == "true", more.text() == "false"
	} else {
		cursor, hasCursor := response.find("cursor")
		hasEmptyCursor := hasCursor && cursor.text() == ""
		page.IsLast = hasList && (len(page.Items) == 0 || hasEmptyCursor)
	}
	return page
}

// NewCollectionName returns the name in the request that creates a collection.
func NewCollectionName(parameters []byte) string { return readTree(parameters).at("name").text() }

// CreatedCollectionID returns a new collection's id from the site's response.
func CreatedCollectionID(data json.RawMessage) string {
	return readTree(data).at("collectionId").text()
}
