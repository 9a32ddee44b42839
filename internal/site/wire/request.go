package wire

import (
	"cmp"
	"encoding/json"
	"net/url"
)

// Parameters merges a request's parameters from its JSON body, form or query into one JSON object.
// If one name has conflicting values, they are joined with a comma on purpose, so that the result equals neither value.
func Parameters(query url.Values, body []byte) json.RawMessage {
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
