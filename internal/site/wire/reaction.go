package wire

import "cmp"

// Reacted is the target of a like or collect request, or of its undo.
type Reacted struct{ NoteID, CommentID string }

// ReadReaction reads the body of such a request, each of which has its own name for the note.
func ReadReaction(body []byte) (Reacted, bool) {
	data, _ := canonical(body)
	r, _ := decode[struct{ NoteID, NoteOid, NoteIDs, CommentID string }](data)
	aim := Reacted{cmp.Or(r.NoteID, r.NoteOid, r.NoteIDs), r.CommentID}
	return aim, aim.NoteID != ""
}
