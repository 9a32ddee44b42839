package transfer

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// Export writes the account to a new file. The daemon may be running.
func Export(ctx context.Context, c *config.Config, file string) (summary Summary, err error) {
	if err := checkNameIsFree(file); err != nil {
		return summary, err
	}
	if _, err := os.Stat(c.DatabaseFile()); err != nil {
		return summary, xhs.Errorf(xhs.NotFound, "the account %s has nothing to export", c.Account).
			Then("See your accounts with %v.", messages.Accounts)
	}
	lock := flock.New(c.ExportTempDir() + ".lock")
	gotLock, err := lock.TryLock()
	if err != nil {
		return summary, err
	}
	if !gotLock {
		return summary, xhs.Errorf(xhs.Unavailable, "this account is being exported already").Then("Wait for that export to finish.")
	}
	defer lock.Close()
	defer os.RemoveAll(c.ExportTempDir())

	files, err := collectFiles(ctx, c)
	if err != nil {
		return summary, err
	}
	nickname := store.PeekLogin(files[databaseName]).Identity.Nickname
	summary = Summary{Account: xhs.Account{Name: c.Account, Nickname: nickname}, Path: file, Files: len(files)}
	for _, source := range files {
		if info, err := os.Stat(source); err == nil {
			summary.Bytes += info.Size()
		}
	}
	contents := manifest{
		Format:     formatVersion,
		Version:    xhs.Version,
		ExportedAt: time.Now(),
		Sandbox:    c.Sandbox,
		Files:      slices.Sorted(maps.Keys(files)),
	}
	copier := newProgressCopier(ctx, messages.New("writing the file"), summary.Bytes)
	return summary, writeAtomically(file, func(w io.Writer) error { return writeZip(w, contents, files, copier) })
}

func checkNameIsFree(file string) error {
	if _, err := os.Lstat(file); err != nil {
		return nil
	}
	return xhs.Invalid(xhs.Problemf("FILE", "%s already exists, and an export never overwrites a file", file)).
		Then("Give the name of a new file.")
}

// collectFiles maps each name in the zip file to its source's path. For a database, that is a copy with the secrets removed.
func collectFiles(ctx context.Context, c *config.Config) (map[string]string, error) {
	xhs.ProgressOf(ctx)(messages.New("copying the databases"), 0)
	copies := config.Paths{Dir: c.ExportTempDir()}
	// An export that was killed may have left its copies, so remove them first.
	if err := errors.Join(os.RemoveAll(copies.Dir), os.MkdirAll(copies.LibrariesDir(), 0o700)); err != nil {
		return nil, err
	}
	if err := store.Snapshot(ctx, c.DatabaseFile(), copies.DatabaseFile()); err != nil {
		return nil, err
	}
	neededByDrafts, err := store.MakePortable(ctx, copies.DatabaseFile())
	if err != nil {
		return nil, err
	}
	files := map[string]string{databaseName: copies.DatabaseFile()}
	if !store.HistoryGapOf(c.DatabaseFile()).IsZero() {
		files[store.HistoryGapFile(databaseName)] = store.HistoryGapFile(c.DatabaseFile())
	}
	for name, library := range exportableFilesIn(c.LibrariesDir()) {
		files[name] = filepath.Join(copies.LibrariesDir(), path.Base(name))
		if err := store.Snapshot(ctx, library, files[name]); err != nil {
			return nil, err
		}
		if err := store.MakeLibraryPortable(ctx, files[name]); err != nil {
			return nil, err
		}
	}
	for name, source := range exportableFilesIn(c.DraftMediaDir()) {
		if _, isNeeded := neededByDrafts[path.Base(name)]; isNeeded {
			files[name] = source
			delete(neededByDrafts, path.Base(name))
		}
	}
	if missing := len(neededByDrafts); missing > 0 {
		xhs.Warn(
			ctx,
			messages.New("%d files that drafts use are missing from %s, so the export lacks them too.", missing, c.DraftMediaDir()),
		)
	}
	maps.Copy(files, exportableFilesIn(c.CardIndexDir()))
	return files, nil
}

// exportableFilesIn returns the paths of the files in dir that an export may hold, keyed by their names in the zip file.
func exportableFilesIn(dir string) map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(dir) // A folder that was never used is missing.
	for _, entry := range entries {
		if name := filepath.Base(dir) + "/" + entry.Name(); entryNamePattern().MatchString(name) {
			files[name] = filepath.Join(dir, entry.Name())
		}
	}
	return files
}

func writeZip(w io.Writer, contents manifest, files map[string]string, copier *progressCopier) error {
	archive := zip.NewWriter(w)
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: manifestName, Method: zip.Deflate, Modified: contents.ExportedAt})
	if err != nil {
		return err
	}
	if err := json.NewEncoder(entry).Encode(contents); err != nil {
		return err
	}
	for _, name := range contents.Files {
		// Compress only the databases, since pictures and videos are compressed already.
		header := &zip.FileHeader{Name: name, Method: zip.Store, Modified: contents.ExportedAt}
		if strings.HasSuffix(name, ".db") {
			header.Method = zip.Deflate
		}
		if err := addFile(archive, header, files[name], copier); err != nil {
			return err
		}
	}
	return archive.Close()
}

func addFile(archive *zip.Writer, header *zip.FileHeader, source string, copier *progressCopier) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	entry, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	return copier.copy(entry, file)
}

// writeAtomically creates a private file that gets its name only once it is complete and on the disk.
func writeAtomically(name string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".*.partial")
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission) {
		return xhs.Invalid(xhs.Problemf("FILE", "the folder %s is missing, or cannot be written to", filepath.Dir(name))).
			Then("Give the path of a file in another folder.")
	}
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	// Check again, since writing may take minutes. For example, another account's export may have taken the name.
	if err := checkNameIsFree(name); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
