package sandbox

import (
	"slices"
	"strconv"
)

const collectionsPageSize = 10

// These are the real site's numbers for the two types of collection. The number for articles is a guess.
const noteCollection, articleCollection = 2, 3

// Collections returns the names of the collections that an account starts with. The first name contains the second,
// to catch a client that matches only part of a name.
func Collections() []string { return []string{"示例合集（旧）", "示例合集", "周末散步"} }

// ArticleCollection is the name of the account's only collection for long articles. It is not listed with the collections of notes.
const ArticleCollection = "示例长文合集"

// AddedCollections returns the names of the collections that were added after the start, oldest first. A name can occur twice.
func (s *Site) AddedCollections() []string { return s.copyUnderLock(&s.state.Collections) }

// AddCollections adds collections to the end of the list, as if they had been created in the app.
func (s *Site) AddCollections(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.save()
	s.state.Collections = append(s.state.Collections, names...)
}

func (s *Site) collections() []string { return slices.Concat(Collections(), s.state.Collections) }

type collectionsRequest struct {
	Cursor string `json:"cursor"`
	Types  []int  `json:"need_type_list"`
}

type collectionsPage struct {
	Items  []namedItem `json:"collection_info_list"`
	Cursor string      `json:"cursor"`
}

// listCollections serves a page of collections. A full page always has a cursor, even if it is the last page.
func (s *Site) listCollections(_ *call, req collectionsRequest) response {
	all := s.collections()
	if slices.Contains(req.Types, articleCollection) {
		all = []string{ArticleCollection}
	}
	offset, _ := strconv.Atoi(req.Cursor)
	names, _ := pageAt(all, offset, collectionsPageSize)
	page := collectionsPage{Items: mapSlice(names, withID)}
	if len(names) == collectionsPageSize {
		page.Cursor = strconv.Itoa(offset + collectionsPageSize)
	}
	return succeed(page)
}

type collectionCreation struct {
	Name string `json:"name"`
	Type int    `json:"type"`
}

// createCollection adds a collection even if its name is taken, so that a test can detect a repeated request.
func (s *Site) createCollection(_ *call, req collectionCreation) response {
	if req.Name == "" || req.Type != noteCollection {
		return refuse(-1, "参数错误")
	}
	s.state.Collections = append(s.state.Collections, req.Name)
	return succeed(map[string]string{"collection_id": withID(req.Name).ID})
}
