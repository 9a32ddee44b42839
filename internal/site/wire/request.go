package wire

import (
	"cmp"
	"encoding/json"
	"net/url"
)

// Parameters merges a request's parameters from its JSON body, form or query into one JSON object.
// Conflicting values for one name are joined on purpose, so that a check for either value fails.
func Parameters(query url.Values, body []byte) json.RawMessage {
	given := []url.Values{query}
	object := map[string]json.RawMessage{}
	if data, err := canonical(body); err != nil || json.Unmarshal(data, &object) != nil || object == nil {
		form, _ := url.ParseQuery(string(body))
		given, object = append(given, form), map[string]json.RawMessage{}
	}
	for _, values := range given {
		for name, list := range values {
			for _, value := range list {
				if earlier, _ := decode[string](object[camelCase(name)]); earlier != "" && earlier != value {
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

// ReactionTarget is the target of a like or collect request, or of its undo.
type ReactionTarget struct{ NoteID, CommentID string }

// ReadReaction decodes the body of a like or collect request. Each request type uses a different key for the note id.
func ReadReaction(body []byte) (ReactionTarget, bool) {
	r := decodeRequest[struct{ NoteID, NoteOid, NoteIDs, CommentID string }](body)
	target := ReactionTarget{cmp.Or(r.NoteID, r.NoteOid, r.NoteIDs), r.CommentID}
	return target, target.NoteID != ""
}
