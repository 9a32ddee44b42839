package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/database"

	"github.com/google/go-cmp/cmp"
	"github.com/pressly/goose/v3"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func queryStrings(db *sql.DB, statement string, args ...any) []string {
	rows := must(db.Query(statement, args...))
	defer rows.Close()
	var all []string
	for rows.Next() {
		var text string
		err := rows.Scan(&text)
		all = append(all, must(text, err))
	}
	return must(all, rows.Err())
}

// createOldDatabase applies only the given migrations, as an earlier release did, and puts rows in every table.
// It returns the database's [contentsOf].
func createOldDatabase(t *testing.T, path string, migrations []*goose.Source) map[string][]string {
	db := must(database.Connect(path, database.SyncEachCommit))
	defer db.Close()
	for _, migration := range migrations {
		must(must(database.NewMigrator(db, files, "migrations")).UpTo(t.Context(), migration.Version))
		if rows, err := os.ReadFile(filepath.Join("testdata", filepath.Base(migration.Path))); !errors.Is(err, fs.ErrNotExist) {
			must(db.Exec(string(must(rows, err))))
		}
	}
	for _, table := range queryStrings(db, listTablesSQL) {
		if queryStrings(db, fmt.Sprintf(`SELECT count(*) FROM %q`, table))[0] == "0" {
			// testdata has no rows for this table. The value 1 is valid in both text and numeric columns.
			must(db.Exec(fmt.Sprintf(`INSERT INTO %q VALUES (1%s)`, table, strings.Repeat(", 1", len(columnsOf(db, table))-1))))
		}
	}
	return contentsOf(db)
}

const listTablesSQL = `SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'goose%' AND name NOT LIKE 'sqlite%'`

func columnsOf(db *sql.DB, table string) []string {
	return queryStrings(db, `SELECT format('"%w"', name) FROM pragma_table_info(?)`, table)
}

// contentsOf maps a query for each table's rows to the result of that query.
func contentsOf(db *sql.DB) map[string][]string {
	contents := map[string][]string{`PRAGMA integrity_check`: {"ok"}}
	for _, table := range queryStrings(db, listTablesSQL) {
		dump := fmt.Sprintf(`SELECT json_array(%s) FROM %q ORDER BY 1`, strings.Join(columnsOf(db, table), ", "), table)
		contents[dump] = queryStrings(db, dump)
	}
	return contents
}

func expectContents(t *testing.T, db *sql.DB, want map[string][]string) {
	t.Helper()
	for statement, rows := range want {
		if diff := cmp.Diff(rows, queryStrings(db, statement)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", statement, diff)
		}
	}
}

func TestEachEarlierFormatOpensWithAllData(t *testing.T) {
	const version = `SELECT max(version_id) FROM goose_db_version`
	current := openTempStore(t)
	migrations := must(database.NewMigrator(current.db, files, "migrations")).ListSources()
	if present := must(fs.Glob(files, "migrations/*")); len(present) != len(migrations) {
		t.Fatalf("of %v, only %d are migrations", present, len(migrations))
	}
	for i, last := range migrations {
		t.Run(filepath.Base(last.Path), func(t *testing.T) {
			ctx, path := t.Context(), filepath.Join(t.TempDir(), "old.db")
			want := createOldDatabase(t, path, migrations[:i+1])
			want[version] = queryStrings(current.db, version)
			s := must(Open(ctx, path, discardLog))
			defer s.Close()
			expectContents(t, s.db, want)

			if fact, ref := must(Key[string]("greeting").Get(ctx, s)), must(s.SavedToken(ctx, "n1")); fact != "你好" || ref.Token != "AB0=" {
				t.Errorf("the fact is %q and the token %v", fact, ref)
			}
			if job, found, err := s.Job(ctx, "j1"); err != nil || found != (last.Version >= 2) || found && job.Intent.FileIDs[0] != "a" {
				t.Errorf("the job is %+v, %v", job, err)
			}
			account, notes := must(s.ReadingsOf("u1").AccountSince(ctx, time.Time{})), must(s.ReadingsOf("u1").LatestNotes(ctx))
			if last.Version >= 4 && (*account[0].Followers != 214 || *account[0].Periods[7].Views != 120 || *notes[0].Views != 8) {
				t.Errorf("the readings are %+v and %+v", account, notes)
			}
		})
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.db")
	s := must(Open(t.Context(), path, discardLog))
	must(s.db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`))
	s.Close()
	if _, err := Open(t.Context(), path, discardLog); err == nil || !strings.Contains(err.Error(), "a newer xhs-mcp wrote it") {
		t.Errorf("got %v", err)
	}
}

func TestHasDataReadsEachEarlierFormat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "account.db")
	db := must(database.Connect(path, database.SyncEachCommit))
	defer db.Close()
	migrator := must(database.NewMigrator(db, files, "migrations"))
	for _, migration := range migrator.ListSources() {
		must(migrator.UpTo(t.Context(), migration.Version))
		if HasData(t.Context(), path) {
			t.Errorf("an empty database of format %d has data", migration.Version)
		}
	}

	path = filepath.Join(t.TempDir(), "account.db")
	createOldDatabase(t, path, migrator.ListSources()[:2])
	if !HasData(t.Context(), path) {
		t.Error("a database with jobs has no data")
	}
}
