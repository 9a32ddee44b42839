package post

import "xhs-mcp/internal/base/messages"

// collectionNameLimit is the maximum length of a new collection's name, in UTF-16 units.
const collectionNameLimit = 20

// CreateCollectionLabel describes the option create_collection to the user.
var CreateCollectionLabel = messages.New("created if you have none of that name")

func (r *Report) readCollection(given string) {
	r.Post.Collection = tidy(given)
	r.requireOneLine("collection", r.Post.Collection)
}

// readCreateCollection must run after readCollection, since it checks the collection's name.
func (r *Report) readCreateCollection(create bool) {
	r.Post.CreateCollection = create
	switch n := utf16Length(r.Post.Collection); {
	case !create:
	case n == 0:
		r.refuse("create_collection", "needs the collection's name; give collection too")
	case n > collectionNameLimit:
		r.refuse("collection", "has %d characters, but the limit for a new collection's name is %d; shorten it", n, collectionNameLimit)
	}
}
