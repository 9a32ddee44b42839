package wire

import (
	"cmp"
	"encoding/json"
	"net/url"
)

// MergeParameters merges a request's parameters from its JSON body, form or query into one JSON object.
// Conflicting values for one name are joined, as in "a,b", so that a caller which expects either value sees a mismatch.
func MergeParameters(query url.Values, body []byte) json.RawMessage {
	sources := []url.Values{query}
	object := map[string]json.RawMessage{}
	if data, err := canonicalJSON(body); err != nil || json.Unmarshal(data, &object) != nil || object == nil {
		// The body is not a JSON object, so read it as a form.
		form, _ := url.ParseQuery(string(body))
		sources = append(sources, form)
		object = map[string]json.RawMessage{}
	}
	for _, values := range sources {
		for name, list := range values {
			for _, value := range list {
				if earlier := readTree(object[camelCase(name)]).text(); earlier != "" && earlier != value {
					value = earlier + "," + value
				}
				object[camelCase(name)], _ = json.Marshal(value)
			}
		}
	}
	// This cannot fail: every member has just been decoded or encoded.
	data, _ := json.Marshal(object)
	return data
}

// ReactionTarget is the note or comment that a request acts on.
type ReactionTarget struct{ NoteID, CommentID string }

// ReadNoteAndCommentID decodes a request to like, to collect, to undo either, or to delete a comment. The key of the note id varies.
func ReadNoteAndCommentID(body []byte) (ReactionTarget, bool) {
	r := decodeRequest[struct{ NoteID, NoteOid, NoteIDs, CommentID string }](body)
	target := ReactionTarget{NoteID: cmp.Or(r.NoteID, r.NoteOid, r.NoteIDs), CommentID: r.CommentID}
	return target, target.NoteID != ""
}
