package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

const (
	// MaxLibraryBytes is the size above which a library evicts the oldest notes by other authors.
	MaxLibraryBytes = 1 << 30
	// evictionBatch is the number of notes evicted at a time, so that the slow search for the oldest notes is seldom needed.
	evictionBatch = 100
)

// Libraries stores what each Xiaohongshu user has read. Each library is a separate file, so that users cannot see each
// other's data, and a large or damaged library never delays a job. Libraries is safe for concurrent use.
type Libraries struct {
	dir      string
	maxBytes int64

	mu sync.Mutex
	// db is the open database of the most recently used library, whose file is at path.
	db   *sql.DB
	path string
}

// NewLibraries returns the libraries in a folder. A library's file is created when its first item is saved.
func NewLibraries(dir string) *Libraries { return &Libraries{dir: dir, maxBytes: MaxLibraryBytes} }

func (l *Libraries) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.close()
}

func (l *Libraries) close() (err error) {
	if l.db != nil {
		err = l.db.Close()
	}
	l.db, l.path = nil, ""
	return err
}

// Library holds what one user has read. Its entries are notes, comments and authors.
type Library struct {
	libraries *Libraries
	path      string
}

func (l *Libraries) Of(userID string) Library {
	return Library{libraries: l, path: filepath.Join(l.dir, url.QueryEscape(userID)+".db")}
}

// useIfExists runs fn with exclusive access to the library's database, if there is one.
func (l Library) useIfExists(ctx context.Context, fn func(*sql.DB) error) error {
	l.libraries.mu.Lock()
	defer l.libraries.mu.Unlock()
	if !l.isOpen() && !exists(l.path) {
		return nil
	}
	return l.use(ctx, fn)
}

func (l Library) isOpen() bool { return l.libraries.path == l.path }

// use opens or creates the database, and runs fn. The caller holds l.libraries.mu.
func (l Library) use(ctx context.Context, fn func(*sql.DB) error) error {
	err := l.open(ctx)
	if err == nil {
		err = fn(l.libraries.db)
	}
	if isCorruption(err) {
		return xhs.Errorf(xhs.Unavailable, "the library, %s, is damaged", l.path).Because(xhs.ReasonLibraryDamaged).
			Then("Run %v to rebuild it. Your login, jobs and statistics are stored elsewhere.", messages.Forget.With("all", ""))
	}
	return explainDiskFull(err, l.path)
}

func (l Library) open(ctx context.Context) error {
	if l.isOpen() {
		return nil
	}
	if err := errors.Join(l.libraries.close(), os.MkdirAll(l.libraries.dir, 0o700)); err != nil {
		return err
	}
	// Commits do not wait for the disk. The price is that a power cut may lose the last few notes.
	db, err := database.Connect(l.path, database.SyncEventually)
	if err != nil {
		return err
	}
	if err := database.Migrate(ctx, db, files, "library"); err != nil {
		return errors.Join(err, db.Close())
	}
	_, _ = db.ExecContext(ctx, query("setLibraryCacheSize")) // If this fails, searches are only slower.
	l.libraries.db, l.libraries.path = db, l.path
	return nil
}

// Save adds entries, or brings them up to date.
func (l Library) Save(ctx context.Context, entries ...xhs.LibraryItem) error {
	return l.write(ctx, func(w *libraryWriter) {
		for _, e := range entries {
			w.index(w.save(e), e)
		}
	})
}

// write runs fn in a transaction, after evicting the oldest notes and lists if the library is full.
func (l Library) write(ctx context.Context, fn func(*libraryWriter)) error {
	l.libraries.mu.Lock()
	defer l.libraries.mu.Unlock()
	return l.use(ctx, func(db *sql.DB) error {
		return database.Transact(ctx, db, func(tx *sql.Tx) error {
			w := &libraryWriter{ctx: ctx, tx: tx, statements: map[string]*sql.Stmt{}}
			var size int64
			w.scan("librarySize", &size)
			if size > l.libraries.maxBytes {
				w.exec("evictOldestNotes", evictionBatch)
				w.exec("evictLists")
			}
			fn(w)
			return w.err
		})
	})
}

func (l Library) scanJSON(ctx context.Context, sqlText string, into any, args ...any) error {
	return l.useIfExists(ctx, func(db *sql.DB) error { return database.ScanJSON(db.QueryRowContext(ctx, sqlText, args...), into) })
}

// SavedCopy returns the last complete saved copy of a note, or nil.
func (l Library) SavedCopy(ctx context.Context, noteID string) (note *xhs.SavedNote, err error) {
	err = l.scanJSON(ctx, query("copyOf"), &note, noteID)
	return note, err
}

// Search returns one page of matching entries. Each has a snippet instead of its text.
func (l Library) Search(ctx context.Context, q xhs.LibraryQuery, offset, limit int) (entries []xhs.LibraryItem, err error) {
	terms := termsOf(q.Text)
	candidatesSQLName := "matching"
	textQuery, titleQuery := ftsQuery(terms), ""
	switch {
	case textQuery == "" && q.Text != "":
		return nil, nil // The text has only separators, so nothing can match.
	case textQuery == "":
		candidatesSQLName = "everything"
	case q.Sort == xhs.ByRelevance:
		titleQuery = "title: (" + textQuery + ")" // Entries whose title matches come first.
	}
	err = l.scanJSON(ctx, query(candidatesSQLName)+query("rankedPage"), &entries,
		sql.Named("words", textQuery), sql.Named("titled", titleQuery),
		sql.Named("sort", q.Sort), sql.Named("kind", q.Kind), sql.Named("mine", q.Mine), sql.Named("author", q.Author),
		sql.Named("since", q.Since.UnixMilli()), sql.Named("size", limit), sql.Named("skip", offset))
	for i, e := range entries {
		entries[i].Text, entries[i].Snippet = "", snippet(e.Text, terms)
		if e.Kind == xhs.NoteItem {
			entries[i].Opened = new(!e.IsListedOnly())
		}
	}
	return entries, err
}

func (l Library) Stats(ctx context.Context) (stats xhs.LibraryStats, err error) {
	stats.File, stats.MaxBytes = l.path, l.libraries.maxBytes
	err = l.useIfExists(ctx, func(db *sql.DB) error {
		return errors.Join(
			database.ScanJSON(db.QueryRowContext(ctx, query("libraryCounts")), &stats),
			db.QueryRowContext(ctx, query("librarySize")).Scan(&stats.Bytes))
	})
	return stats, err
}

func (l Library) remove() error {
	l.libraries.mu.Lock()
	defer l.libraries.mu.Unlock()
	_ = l.libraries.close() // Closing may fail if the file is damaged, but the file must still be removed.
	return errors.Join(remove(l.path+"-wal"), remove(l.path+"-shm"), remove(l.path))
}
