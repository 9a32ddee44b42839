package transfer

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// releasedUser is the Xiaohongshu user of the released databases.
const releasedUser = "6000000100000000bf0ff8be"

// format1File is an export as release 1.2.0 writes it. Every later release must import it.
const format1File = "testdata/format-1.zip"

// correctedJob is the stored value that lets a retry find a job whose text the user has corrected.
const correctedJob store.Key[string] = "corrected key"

var discardLog = slog.New(slog.DiscardHandler)

func must[T any](value T, err error) T {
	mustDo(err)
	return value
}

func mustDo(err error) {
	if err != nil {
		panic(err)
	}
}

func newAccount(t *testing.T) *config.Config {
	return must(config.Load(config.Flags{"home": {Value: filepath.Join(t.TempDir(), "new", "home")}}, func(string) string { return "" }))
}

func writeFile(path, text string) {
	mustDo(os.MkdirAll(filepath.Dir(path), 0o700))
	mustDo(os.WriteFile(path, []byte(text), 0o600))
}

// newAccountWithData returns an account with jobs in every state, a draft and a secret in each store. Its database stays open.
func newAccountWithData(t *testing.T) (c *config.Config, secrets []string) {
	c = newAccount(t)
	mustDo(os.MkdirAll(c.LibrariesDir(), 0o700))
	token := regexp.MustCompile(`YB[\w-]{40,}`)
	for path, name := range map[string]string{
		c.DatabaseFile(): "account-7", filepath.Join(c.LibrariesDir(), releasedUser+".db"): "library-1",
	} {
		dump := string(must(os.ReadFile("../store/testdata/released-" + name + ".sql")))
		db := must(database.Connect(path, database.SyncEventually))
		must(db.Exec(dump))
		mustDo(db.Close())
		secrets = append(secrets, token.FindAllString(dump, -1)...)
	}
	if len(secrets) == 0 {
		t.Fatal("the released databases hold no token")
	}
	for _, path := range []string{
		c.CookieJarFile(), c.NodeJSCookiesFile(), c.DevicesFile(), c.ClientDatabaseFile(), c.LogFile(),
		filepath.Join(c.ProfileDir(), "Cookies"),
		filepath.Join(c.DraftMediaDir(), "unused.jpg"),
	} {
		writeFile(path, "planted-secret")
	}
	writeFile(filepath.Join(c.DraftMediaDir(), "abc.jpg"), "a photo")
	writeFile(filepath.Join(c.CardIndexDir(), "def"), `["1"]`)

	db := must(store.Open(t.Context(), c.DatabaseFile(), discardLog))
	t.Cleanup(func() { db.Close() })
	mustDo(db.SaveRevision(t.Context(), store.Revision{
		DraftSummary: store.DraftSummary{ID: "draft-1", Revision: 1, Title: "草稿"},
		Document:     json.RawMessage(`{"title":"草稿"}`), Files: map[string]int64{"abc.jpg": 7},
	}))
	mustDo(correctedJob.Set(t.Context(), db, "job-1"))
	mustDo(store.Key[string]("imported_cookies").Set(t.Context(), db, "planted-secret"))
	mustDo(store.Key[string]("link http://xhslink.com/a").Set(t.Context(), db, "planted-secret"))
	return c, append(secrets, "planted-secret")
}

func exportToTempFile(t *testing.T, c *config.Config) string {
	return must(Export(t.Context(), c, filepath.Join(t.TempDir(), "account.zip"))).Path
}

func noDaemon(context.Context) error { return nil }

func entriesOf(file string) map[string][]byte {
	archive := must(zip.OpenReader(file))
	defer archive.Close()
	entries := map[string][]byte{}
	for _, entry := range archive.File {
		entries[entry.Name] = must(io.ReadAll(must(entry.Open())))
	}
	return entries
}

// filesUnder returns the content of each file and folder under dir, by its path.
func filesUnder(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			data, _ := os.ReadFile(path) // A folder counts as empty.
			files[path] = string(data)
		}
		return nil
	})
	return files
}

func TestExportContainsNoSecrets(t *testing.T) {
	c, secrets := newAccountWithData(t)
	for name, data := range entriesOf(exportToTempFile(t, c)) {
		for _, secret := range secrets {
			if bytes.Contains(data, []byte(secret)) {
				t.Fatalf("%s holds %s", name, secret)
			}
		}
	}
	if _, err := os.Stat(c.ExportTempDir()); err == nil {
		t.Error("the copies of the databases were left behind")
	}
}

var update = flag.Bool("update", false, "write "+format1File+", if it is missing")

func TestImportedAccountIsCompleteAndLoggedOut(t *testing.T) {
	old, _ := newAccountWithData(t)
	if *update {
		must(Export(t.Context(), old, format1File))
	}
	for _, file := range []string{exportToTempFile(t, old), format1File} {
		c := newAccount(t)
		summary := must(Import(t.Context(), c, file, noDaemon))
		login := store.PeekLogin(c.DatabaseFile())
		if login.LoggedIn || !login.IsFromExport || login.Identity.UserID != releasedUser || summary.Account.Nickname == "" {
			t.Errorf("the login is %+v, and the summary %+v", login, summary)
		}
		if photo := must(os.ReadFile(filepath.Join(c.DraftMediaDir(), "abc.jpg"))); string(photo) != "a photo" {
			t.Errorf("the draft's photo is %q", photo)
		}
		must(os.Stat(filepath.Join(c.CardIndexDir(), "def")))
		for _, rows := range []struct{ file, query string }{
			{"account.db", "SELECT json_group_array(id || fingerprint || summary || subject) FROM jobs"},
			{"account.db", "SELECT json_group_array(reading) FROM readings"},
			{"account.db", "SELECT json_group_array(comment_id || handling || (comment ->> 'content')) FROM inbox"},
			{"account.db", "SELECT json_group_array(document) FROM draft_revisions"},
			{"library/" + releasedUser + ".db", "SELECT json_group_array(entry) FROM entries WHERE seq IN (SELECT rowid FROM words)"},
		} {
			got, want := selectAll(filepath.Join(c.Dir, rows.file), rows.query), selectAll(filepath.Join(old.Dir, rows.file), rows.query)
			if diff := cmp.Diff(want, got); diff != "" || len(got) == 0 {
				t.Errorf("%s: %d rows (-want +got):\n%s", rows.query, len(got), diff)
			}
		}

		db := must(store.Open(t.Context(), c.DatabaseFile(), discardLog))
		if file != format1File && must(correctedJob.Get(t.Context(), db)) != "job-1" {
			t.Error("a retry would not find the corrected job")
		}
		if gap := db.HistoryGap(); !gap.IsZero() {
			t.Errorf("the history counts as incomplete: %v", gap)
		}
		for _, job := range must(db.RecentJobs(t.Context(), "", xhs.PageRequest{Limit: 100})).Items {
			if job.Status.Pending() || job.Status == xhs.StatusUnknown && strings.Contains(job.Failure.Next.String(), "JOB_ID") {
				t.Errorf("%s is %s, with the failure %v", job.ID, job.Status, job.Failure)
			}
		}
		mustDo(db.Close())
	}
}

func selectAll(path, query string) (rows []string) {
	db := must(database.ConnectReadOnly(path, false))
	defer db.Close()
	mustDo(database.ScanJSON(db.QueryRow(query), &rows))
	return rows
}

func TestImportKeepsLoginAndNeverOverwritesData(t *testing.T) {
	c := newAccount(t)
	mustDo(c.CreateAccountDir())
	db := must(store.Open(t.Context(), c.DatabaseFile(), discardLog))
	mustDo(store.Key[struct{}]("alarm").Set(t.Context(), db, struct{}{})) // A pause that has ended.
	mustDo(db.Close())
	writeFile(c.CookieJarFile(), "a login")
	importAs := func(userID string) (Summary, error) {
		mustDo(store.SetLogin(t.Context(), c.DatabaseFile(), store.Login{Identity: xhs.Identity{UserID: userID}, LoggedIn: true}))
		return Import(t.Context(), c, format1File, noDaemon)
	}
	if _, err := importAs("another"); xhs.ReasonOf(err) != xhs.ReasonOtherUser || store.HasData(t.Context(), c.DatabaseFile()) {
		t.Errorf("an import into another user's account gives %v", err)
	}
	summary := must(importAs(releasedUser))
	before := filesUnder(c.Home)
	if !summary.LoggedIn || before[c.CookieJarFile()] != "a login" || !store.HasData(t.Context(), c.DatabaseFile()) {
		t.Errorf("after an import, the account has %v", slices.Sorted(maps.Keys(before)))
	}

	if _, err := Import(t.Context(), c, format1File, noDaemon); !xhs.IsKind(err, xhs.NotAllowed) {
		t.Errorf("a second import gives %v", err)
	}
	if _, err := Export(t.Context(), c, c.CookieJarFile()); !xhs.IsKind(err, xhs.InvalidInput) {
		t.Errorf("an export over a file gives %v", err)
	}
	if !maps.Equal(before, filesUnder(c.Home)) {
		t.Error("a refusal changed the account's files")
	}
}

func TestExportAfterLogoutImportsOnlyForItsOwnUser(t *testing.T) {
	source, file := newAccount(t), filepath.Join(t.TempDir(), "export.zip")
	must(Import(t.Context(), source, format1File, noDaemon))
	mustDo(store.SetLogin(t.Context(), source.DatabaseFile(), store.Login{}))
	must(Export(t.Context(), source, file))

	for userID, want := range map[string]xhs.Reason{"another": xhs.ReasonOtherUser, releasedUser: ""} {
		c := newAccount(t)
		mustDo(c.CreateAccountDir())
		mustDo(must(store.Open(t.Context(), c.DatabaseFile(), discardLog)).Close())
		mustDo(store.SetLogin(t.Context(), c.DatabaseFile(), store.Login{Identity: xhs.Identity{UserID: userID}, LoggedIn: true}))
		if _, err := Import(t.Context(), c, file, noDaemon); xhs.ReasonOf(err) != want || (err == nil) != (want == "") {
			t.Errorf("an import for %s gives %v", userID, err)
		}
	}
}

// editArchive returns a copy of format1File with change applied. It updates the manifest to list the new entries.
// An entry whose content is "huge" gets a header that claims 1 GiB.
func editArchive(change func(entries map[string][]byte, contents *manifest)) []byte {
	entries := entriesOf(format1File)
	var contents manifest
	mustDo(json.Unmarshal(entries[manifestName], &contents))
	delete(entries, manifestName)
	change(entries, &contents)
	contents.Files = slices.Sorted(maps.Keys(entries))
	entries[manifestName] = must(json.Marshal(contents))

	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, data := range entries {
		if string(data) == "huge" {
			must(archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: 1 << 30}))
		} else {
			must(must(archive.Create(name)).Write(data))
		}
	}
	mustDo(archive.Close())
	return file.Bytes()
}

func archiveWith(name, content string) []byte {
	return editArchive(func(entries map[string][]byte, _ *manifest) { entries[name] = []byte(content) })
}

func TestInvalidFileIsRefusedAndChangesNothing(t *testing.T) {
	intact := must(os.ReadFile(format1File))
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"empty":            {nil, "damaged, incomplete"},
		"truncated":        {intact[:len(intact)/2], "damaged, incomplete"},
		"changed photo":    {bytes.Replace(intact, []byte("a photo"), []byte("a Photo"), 1), "checksum"},
		"changed name":     {bytes.ReplaceAll(intact, []byte("drafts/abc"), []byte("drafts/abd")), "do not match its list of contents"},
		"parent folder":    {archiveWith("../escaped", "x"), "not one of an account's files"},
		"inner parent":     {archiveWith("drafts/../../escaped", "x"), "not one of an account's files"},
		"backslash":        {archiveWith(`drafts/..\..\escaped`, "x"), "not one of an account's files"},
		"absolute":         {archiveWith("/tmp/escaped", "x"), "not one of an account's files"},
		"login":            {archiveWith("jar.json", "[]"), "not one of an account's files"},
		"too large":        {archiveWith("drafts/big.mp4", "huge"), "unpacks to more than"},
		"no database":      {archiveWith(databaseName, "text, and not a database"), "damaged, incomplete"},
		"empty database":   {archiveWith(databaseName, ""), "damaged, incomplete"},
		"damaged library":  {archiveWith("library/x.db", "text, and not a database"), "damaged, incomplete"},
		"newer format":     {editArchive(func(_ map[string][]byte, m *manifest) { m.Format++ }), "newer format"},
		"from the sandbox": {editArchive(func(_ map[string][]byte, m *manifest) { m.Sandbox = true }), "sandbox"},
	} {
		c, file := newAccount(t), filepath.Join(t.TempDir(), "bad.zip")
		writeFile(file, string(test.file))
		_, err := Import(t.Context(), c, file, noDaemon)
		if !xhs.IsKind(err, xhs.InvalidInput) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: the error should say %q: %v", name, test.want, err)
		}
		if left := filesUnder(filepath.Dir(c.Home)); len(left) > 0 {
			t.Errorf("%s: the import left %v", name, slices.Sorted(maps.Keys(left)))
		}
	}
}

func TestFlippedBitIsRefusedOrHarmless(t *testing.T) {
	intact, random := must(os.ReadFile(format1File)), rand.New(rand.NewPCG(1, 2))
	for range 20 {
		damaged, offset := slices.Clone(intact), random.IntN(len(intact))
		damaged[offset] ^= 1 << random.IntN(8)
		c, file := newAccount(t), filepath.Join(t.TempDir(), "damaged.zip")
		writeFile(file, string(damaged))
		_, err := Import(t.Context(), c, file, noDaemon)
		if err == nil && !maps.EqualFunc(entriesOf(file), entriesOf(format1File), bytes.Equal) ||
			err != nil && !xhs.IsKind(err, xhs.InvalidInput) {
			t.Errorf("a change at byte %d gives %v", offset, err)
		}
	}
}

func TestFileThatAppearsDuringAnExportIsKept(t *testing.T) {
	name := filepath.Join(t.TempDir(), "account.zip")
	err := writeAtomically(name, func(io.Writer) error { return os.WriteFile(name, []byte("mine"), 0o600) })
	if kept, _ := os.ReadFile(name); !xhs.IsKind(err, xhs.InvalidInput) || string(kept) != "mine" {
		t.Errorf("got %v, and the file holds %q", err, kept)
	}
}
