package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/natefinch/atomic"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// copyInterval is how often a running daemon refreshes the backup copy, if anything has changed.
const copyInterval = time.Hour

type damage struct{ why messages.Text }

func (d *damage) Error() string       { return d.why.String() }
func (d *damage) Text() messages.Text { return d.why }

var (
	errCorrupt = &damage{messages.New("the account's database was damaged")}
	errEmptied = &damage{messages.New("the account's database was emptied or removed")}
)

// open tries the database, then its backup copy, then a new one.
func (s *Store) open(ctx context.Context) error {
	err := s.tryOpen(ctx, s.files.wasUsed())
	if fault, damaged := errors.AsType[*damage](err); damaged {
		s.log.Error("the database is damaged")
		err = s.restore(ctx, fault)
	}
	if err != nil {
		return err
	}
	return s.checkLastSubmit(ctx)
}

func (s *Store) restore(ctx context.Context, fault *damage) error {
	if err := s.files.setAside(fault.why); err != nil {
		return err
	}
	if copied, err := os.Open(s.files.copyFile()); err == nil {
		defer copied.Close()
		if err := atomic.WriteFile(s.files.database(), copied); err != nil {
			return err
		}
		err = s.tryOpen(ctx, true)
		if _, damaged := errors.AsType[*damage](err); !damaged {
			return err
		}
		if err := os.Remove(s.files.database()); err != nil {
			return err
		}
	}
	return s.tryOpen(ctx, false)
}

// tryOpen opens the database. It checks its integrity, unless the file is unchanged since a clean close.
func (s *Store) tryOpen(ctx context.Context, wasUsed bool) (err error) {
	// SQLite treats an empty file as a new database, and would discard its write-ahead log.
	if info, err := os.Stat(s.files.database()); wasUsed && (errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0) {
		return errEmptied
	}
	trusted := s.files.closedCleanly()
	// A write must be on disk before it is submitted.
	s.db, err = database.Connect(s.files.database(), database.AtOnce)
	if err != nil {
		return err
	}
	if !trusted {
		err = checkIntegrity(ctx, s.db, wasUsed)
	}
	if err == nil {
		err = database.Migrate(ctx, s.db, files, "migrations")
	}
	if err == nil {
		// Until the next clean close writes this file again, its absence marks an unclean stop.
		return remove(s.files.closedFile())
	}
	s.db.Close()
	if isCorruption(err) {
		return errCorrupt
	}
	return err
}

func checkIntegrity(ctx context.Context, db *sql.DB, wasUsed bool) error {
	var (
		verdict string
		tables  int
	)
	err := errors.Join(
		db.QueryRowContext(ctx, query("check")).Scan(&verdict),
		db.QueryRowContext(ctx, query("countTables")).Scan(&tables))
	switch {
	case err != nil:
		return err
	case verdict != "ok":
		return errCorrupt
	case wasUsed && tables == 0:
		return errEmptied
	}
	return nil
}

// checkLastSubmit detects a database that is intact but out of date, as when its write-ahead log was lost or an older file was restored.
func (s *Store) checkLastSubmit(ctx context.Context) error {
	id := readText(s.files.lastSubmitFile())
	job, _, err := s.Job(ctx, id)
	if id == "" || err != nil || job.Intent != nil || !s.HistoryGap().IsZero() {
		return err
	}
	return s.files.markHistoryGap(messages.New("the account's database is older than its last write"))
}

// HistoryGap returns why the job ledger may have lost a write, or an empty message. The gap persists until it is cleared.
func (s *Store) HistoryGap() messages.Text { return HistoryGapOf(s.files.database()) }

// ClearHistoryGap records that the user has checked the lost writes.
func (s *Store) ClearHistoryGap() error {
	if err := remove(s.files.lastSubmitFile()); err != nil {
		return err
	}
	return remove(s.files.gapFile())
}

func primaryCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

func isCorruption(err error) bool {
	return primaryCode(err) == sqlite3.SQLITE_CORRUPT || primaryCode(err) == sqlite3.SQLITE_NOTADB
}

// explain describes the errors that a retry does not fix.
func (s *Store) explain(err error) error {
	if isCorruption(err) {
		s.damaged.Store(true)
		return xhs.Errorf(xhs.Unavailable, "the account's database, %s, is damaged", s.files.database()).Because(xhs.ReasonDatabaseDamaged).
			Then("Run %v. The next call moves the file aside, and continues from its latest copy.", messages.Stop)
	}
	return explainFull(err, s.files.database())
}

// explainFull describes a full disk.
// It also recognises one from a failure to grow the write-ahead log's index, which is the first file to grow when a database is opened.
func explainFull(err error, path string) error {
	e, ok := errors.AsType[*sqlite.Error](err)
	if ok && (primaryCode(e) == sqlite3.SQLITE_FULL || e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE) {
		return xhs.DiskFull(path)
	}
	return err
}

// startCopying refreshes the backup copy periodically, until stop is called.
func (s *Store) startCopying() (stop func()) {
	s.changed.Store(!exists(s.files.copyFile()))
	ctx, cancel := context.WithCancel(context.Background())
	var copier sync.WaitGroup
	copier.Go(func() {
		ticker := time.NewTicker(copyInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				s.copyIfChanged(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		copier.Wait()
	}
}

// copyIfChanged refreshes the backup copy if the database has changed. It only logs a failure, since the earlier copy remains.
func (s *Store) copyIfChanged(ctx context.Context) {
	if s.damaged.Load() || !s.changed.Swap(false) {
		return
	}
	if err := s.writeCopy(ctx); err != nil {
		s.changed.Store(true)
		s.log.Error("copying the database", "error", err)
	}
}

func (s *Store) writeCopy(ctx context.Context) error {
	s.copying.Lock()
	defer s.copying.Unlock()
	temp := s.files.copyFile() + ".new"
	defer os.Remove(temp)
	// Create the file here, since SQLite would make it world-readable.
	if err := os.WriteFile(temp, nil, 0o600); err != nil {
		return err
	}
	if err := s.exec(ctx, "copy", temp); err != nil {
		return err
	}
	return atomic.ReplaceFile(temp, s.files.copyFile())
}
