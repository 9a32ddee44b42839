package store

import (
	"context"
	"database/sql"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// libraryWriter runs the statements of one transaction, and prepares each only once. After the first error it does nothing.
type libraryWriter struct {
	ctx        context.Context
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

// prepare prepares the named statement if needed, and reports whether there has been no error so far.
// The statement is closed when the transaction ends.
func (w *libraryWriter) prepare(name string) bool {
	if w.err == nil && w.statements[name] == nil {
		w.statements[name], w.err = w.tx.PrepareContext(w.ctx, query(name))
	}
	return w.err == nil
}

func (w *libraryWriter) exec(name string, args ...any) {
	if w.prepare(name) {
		_, w.err = w.statements[name].ExecContext(w.ctx, args...)
	}
}

func (w *libraryWriter) scan(name string, into any, args ...any) {
	if w.prepare(name) {
		w.err = w.statements[name].QueryRowContext(w.ctx, args...).Scan(into)
	}
}

func (w *libraryWriter) scanJSON(name string, into any, args ...any) {
	if w.prepare(name) {
		w.err = database.ScanJSON(w.statements[name].QueryRowContext(w.ctx, args...), into)
	}
}

// save stores an entry with its values for filtering and sorting, and returns its row number.
func (w *libraryWriter) save(e xhs.LibraryItem) (seq int64) {
	w.scan("saveEntry", &seq, e.ID, e.NoteID, e.AuthorID, database.JSON(e), database.JSON(e.Copy))
	w.exec("saveRank", seq, e.Kind, e.Mine, e.Likes.LowerBound(), e.Collects.LowerBound(), e.SeenAt.UnixMilli(), e.IsListedOnly())
	return seq
}

// index makes an entry's words searchable.
func (w *libraryWriter) index(seq int64, e xhs.LibraryItem) {
	// A comment carries its note's title, but a search for that title should not find the comment. So leave the title out.
	if e.Kind == xhs.CommentItem {
		e.Title = ""
	}
	w.exec("indexWords", seq, tokenize(e.Title), tokenize(e.Text+"\n"+e.Author))
}
