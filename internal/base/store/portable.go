package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"os"

	"modernc.org/sqlite"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// siteToken matches the site's access token for a note or user, as a JSON value or in a link.
// Groups 1 (JSON) and 2 (link) capture the text before the token, so replacing a match with "$1$2" removes only the token.
var siteToken = xhs.LazyRegexp(`("(?:token|xsecToken|xsec_token)":")[^"]*|(xsec_token=)[\w%=+/-]*`)

func init() {
	sqlite.MustRegisterDeterministicScalarFunction("without_tokens", 1,
		func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			if text, isText := args[0].(string); isText {
				return siteToken().ReplaceAllString(text, "$1$2"), nil
			}
			return args[0], nil
		})
}

// Snapshot writes a consistent copy of a database to a new file, even while the daemon is changing it.
func Snapshot(ctx context.Context, from, to string) error {
	// Create the file here, since SQLite would make it world-readable.
	if err := os.WriteFile(to, nil, 0o600); err != nil {
		return err
	}
	const isImmutable = false
	db, err := database.ConnectReadOnly(from, isImmutable)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, query("copyDatabase"), to)
	return explainDiskFull(err, to)
}

// MakePortable checks and migrates a copy of an account's database, removes the login and every token,
// and marks the outcome of each unfinished job as unknown. The result maps the name of each file in any draft to its size.
func MakePortable(ctx context.Context, path string) (draftFiles map[string]int64, _ error) {
	// The old computer may still finish a pending job, so the new computer must neither send that job nor treat it as unsent.
	unfinished := xhs.Errorf(xhs.OutcomeUnknown,
		"this write had not finished when the account was exported, so it may or may not have happened").
		Then("Do not retry. Ask the user to check in the app, and then to run %v with --done or "+
			"--not-sent.", messages.Resolve.WithPositional("JOB_ID"))
	err := rewrite(ctx, path, "migrations", func(db *sql.DB) error {
		_, jobsErr := db.ExecContext(ctx, query("markUnfinishedJobsUnknown"), database.JSON(unfinished))
		_, err := db.ExecContext(ctx, query("removeSecrets"))
		return errors.Join(jobsErr, err, database.ScanJSON(db.QueryRowContext(ctx, query("draftFiles")), &draftFiles))
	})
	return draftFiles, err
}

// MakeLibraryPortable checks and migrates a copy of a library, and removes every token.
func MakeLibraryPortable(ctx context.Context, path string) error {
	return rewrite(ctx, path, "library", func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, query("removeLibrarySecrets"))
		return err
	})
}

// SetLogin stores a login in a database that nobody else has open.
func SetLogin(ctx context.Context, path string, login Login) error {
	db, err := database.Connect(path, database.SyncEachCommit)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, query("setFact"), string(LoginKey), database.JSON(login))
	return errors.Join(err, db.Close())
}

// rewrite changes a database that nobody else has open. It then compacts the file, so that no removed data stays there.
func rewrite(ctx context.Context, path, migrations string, change func(*sql.DB) error) (err error) {
	db, err := database.Connect(path, database.SyncEachCommit)
	if err != nil {
		return err
	}
	defer func() { err = explainDiskFull(errors.Join(err, db.Close()), path) }()
	if err := checkIntegrity(ctx, db, mustHoldData); err != nil {
		return err
	}
	if err := database.Migrate(ctx, db, files, migrations); err != nil {
		return err
	}
	if err := change(db); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, query("compact"))
	return err
}

// Remove deletes the database at path, with its backup copy and the files that record its state, except the [HistoryGapFile].
// The daemon must not be running.
func Remove(path string) (err error) {
	f := dbPath(path)
	for _, name := range []string{f.backupFile(), f.cleanCloseFile(), f.lastSubmitFile(), path + "-wal", path + "-shm", path} {
		err = errors.Join(err, remove(name))
	}
	return err
}

// HistoryGapFile returns the file that says why the database at path may lack the record of a change sent to the site.
// The file exists only while there is such a gap. See [Store.HistoryGap].
func HistoryGapFile(path string) string { return dbPath(path).gapFile() }
