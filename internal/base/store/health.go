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

// backupInterval is how often a running daemon refreshes the backup copy, if anything has changed.
const backupInterval = time.Hour

type damageError struct{ why messages.Text }

func (d *damageError) Error() string       { return d.why.String() }
func (d *damageError) Text() messages.Text { return d.why }

var (
	errCorrupt = &damageError{messages.New("the account's database was damaged")}
	errEmptied = &damageError{messages.New("the account's database was emptied or removed")}
)

// open opens the database. A damaged database is replaced by the backup copy, or else by a new database.
func (s *Store) open(ctx context.Context) error {
	err := s.tryOpen(ctx, s.path.wasUsed())
	if fault, damaged := errors.AsType[*damageError](err); damaged {
		s.log.Error("the database is damaged")
		err = s.restore(ctx, fault)
	}
	if err != nil {
		return err
	}
	return s.checkLastSubmit(ctx)
}

// These are values for the parameter wasUsed. With mustHoldData, an empty database counts as damaged.
const mustHoldData, mayBeEmpty = true, false

func (s *Store) restore(ctx context.Context, fault *damageError) error {
	if err := s.path.setAside(fault.why); err != nil {
		return err
	}
	if backup, err := os.Open(s.path.backupFile()); err == nil {
		defer backup.Close()
		if err := atomic.WriteFile(s.path.database(), backup); err != nil {
			return err
		}
		err = s.tryOpen(ctx, mustHoldData)
		if _, damaged := errors.AsType[*damageError](err); !damaged {
			return err
		}
		if err := os.Remove(s.path.database()); err != nil {
			return err
		}
	}
	return s.tryOpen(ctx, mayBeEmpty)
}

// tryOpen opens and migrates the database. It checks the integrity first, unless the file is unchanged since a clean close.
func (s *Store) tryOpen(ctx context.Context, wasUsed bool) (err error) {
	// SQLite treats an empty file as a new database, and would discard its write-ahead log. So check the size first.
	info, err := os.Stat(s.path.database())
	isEmpty := errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0
	if wasUsed && isEmpty {
		return errEmptied
	}
	closedCleanly := s.path.closedCleanly()
	// Put each commit on disk at once, since a job must be saved before it is submitted to the site.
	s.db, err = database.Connect(s.path.database(), database.SyncEachCommit)
	if err != nil {
		return err
	}
	if !closedCleanly {
		err = checkIntegrity(ctx, s.db, wasUsed)
	}
	if err == nil {
		err = database.Migrate(ctx, s.db, files, "migrations")
	}
	if err == nil {
		// Remove the record of the last clean close. If it is still missing at the next start, this process did not stop cleanly.
		return remove(s.path.cleanCloseFile())
	}
	s.db.Close()
	if isCorruption(err) {
		return errCorrupt
	}
	return err
}

func checkIntegrity(ctx context.Context, db *sql.DB, wasUsed bool) error {
	var (
		checkResult string
		tableCount  int
	)
	err := errors.Join(
		db.QueryRowContext(ctx, query("checkIntegrity")).Scan(&checkResult),
		db.QueryRowContext(ctx, query("countTables")).Scan(&tableCount))
	switch {
	case err != nil:
		return err
	case checkResult != "ok":
		return errCorrupt
	case wasUsed && tableCount == 0:
		return errEmptied
	}
	return nil
}

// checkLastSubmit detects a database that is intact but out of date, as when its write-ahead log was lost or an older file was restored.
func (s *Store) checkLastSubmit(ctx context.Context) error {
	id := readText(s.path.lastSubmitFile())
	job, _, err := s.Job(ctx, id)
	// The job had an intent when its id was recorded. So if the job or its intent is missing, the database is older than that record.
	isOutOfDate := id != "" && job.Intent == nil
	if err != nil || !isOutOfDate || !s.HistoryGap().IsZero() {
		return err
	}
	return s.path.markHistoryGap(messages.New("the account's database is older than its last write"))
}

// HistoryGap returns the cause of a history gap, or an empty message if there is none. A history gap means that the database may
// lack the record of a change sent to the site, as after a restore from a backup. The gap lasts until [Store.ClearHistoryGap].
func (s *Store) HistoryGap() messages.Text { return HistoryGapOf(s.path.database()) }

// ClearHistoryGap ends the history gap, once the user has checked which changes reached the site.
func (s *Store) ClearHistoryGap() error {
	if err := remove(s.path.lastSubmitFile()); err != nil {
		return err
	}
	return remove(s.path.gapFile())
}

// sqliteResultCode returns an error's SQLite result code, without the extended bits.
func sqliteResultCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

func isCorruption(err error) bool {
	return sqliteResultCode(err) == sqlite3.SQLITE_CORRUPT || sqliteResultCode(err) == sqlite3.SQLITE_NOTADB
}

// explain replaces an error that a retry cannot fix (corruption or a full disk) with one that tells the user what to do.
func (s *Store) explain(err error) error {
	if isCorruption(err) {
		s.damaged.Store(true)
		return xhs.Errorf(xhs.Unavailable, "the account's database, %s, is damaged", s.path.database()).Because(xhs.ReasonDatabaseDamaged).
			Then("Run %v. The next call moves the file aside, and continues from its latest copy.", messages.Stop)
	}
	return explainDiskFull(err, s.path.database())
}

// explainDiskFull replaces SQLite's error for a full disk with [xhs.DiskFull]. A failure to grow the write-ahead log's index
// also counts as a full disk, since that index is the first file to grow when a database is opened.
func explainDiskFull(err error, path string) error {
	e, ok := errors.AsType[*sqlite.Error](err)
	if ok && (sqliteResultCode(e) == sqlite3.SQLITE_FULL || e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE) {
		return xhs.DiskFull(path)
	}
	return err
}

// startBackups refreshes the backup copy periodically, until stop is called.
func (s *Store) startBackups() (stop func()) {
	s.backupIsStale.Store(!exists(s.path.backupFile()))
	ctx, cancel := context.WithCancel(context.Background())
	var copier sync.WaitGroup
	copier.Go(func() {
		ticker := time.NewTicker(backupInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				s.backUpIfChanged(ctx)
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

// backUpIfChanged refreshes the backup copy if the database has changed. It only logs a failure, since the earlier copy remains.
func (s *Store) backUpIfChanged(ctx context.Context) {
	if s.damaged.Load() || !s.backupIsStale.Swap(false) {
		return
	}
	if err := s.writeBackup(ctx); err != nil {
		s.backupIsStale.Store(true)
		s.log.Error("copying the database", "error", err)
	}
}

func (s *Store) writeBackup(ctx context.Context) error {
	s.backupMu.Lock()
	defer s.backupMu.Unlock()
	temp := s.path.backupFile() + ".new"
	defer os.Remove(temp)
	// Create the file here, since SQLite would make it world-readable.
	if err := os.WriteFile(temp, nil, 0o600); err != nil {
		return err
	}
	if err := s.exec(ctx, "copyDatabase", temp); err != nil {
		return err
	}
	return atomic.ReplaceFile(temp, s.path.backupFile())
}
