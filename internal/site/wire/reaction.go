package wire

import "cmp"

// Reacted is the target of a like or collect request, or of its undo.
type Reacted struct{ NoteID, CommentID string }

// ReadReaction decodes the body of a like or collect request. Each request type uses a different key for the note id.
func ReadReaction(body []byte) (Reacted, bool) {
	r := decodeRequest[struct{ NoteID, NoteOid, NoteIDs, CommentID string }](body)
	target := Reacted{cmp.Or(r.NoteID, r.NoteOid, r.NoteIDs), r.CommentID}
	return target, target.NoteID != ""
}
