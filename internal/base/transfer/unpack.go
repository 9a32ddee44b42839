package transfer

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// The limits on an unpacked export. They are higher than anything that an account can hold.
const (
	maxFiles         = 500_000
	maxBytes         = 64 << 30
	maxManifestBytes = 64 << 20
	// A zip file may unpack to at most baseAllowance plus maxRatio times its own size.
	baseAllowance = 256 << 20
	maxRatio      = 100
)

// archive is an export whose list of files has been checked.
type archive struct {
	io.Closer
	path    string
	entries []*zip.File
	bytes   int64
}

func errUnusable(path string, why messages.Text) error {
	return xhs.Invalid(xhs.Problemf("FILE", "%s cannot be imported, because %v; nothing was changed", path, why)).
		Then("Copy the file from the old computer again, or export it again there.")
}

func errDamaged(path string, cause error) error {
	return errUnusable(path, messages.New("it is damaged, incomplete or not an export (%v)", cause))
}

// openArchive opens an export and checks everything that can be checked without unpacking it.
func openArchive(path string, sandbox bool) (_ *archive, err error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, xhs.Invalid(xhs.Problemf("FILE", "%s is not a file", path)).Then("Give the file that the export command wrote.")
	}
	reader, err := zip.OpenReader(path)
	if err != nil {
		return nil, errDamaged(path, err)
	}
	defer func() {
		if err != nil {
			reader.Close()
		}
	}()
	contents, err := readManifest(reader.File)
	switch {
	case err != nil:
		return nil, errDamaged(path, err)
	case contents.Format > formatVersion:
		return nil, xhs.Invalid(xhs.Problemf("FILE", "xhs-mcp %.20s wrote %s, in a newer format", contents.Version, path)).
			Then("Upgrade xhs-mcp on this computer.")
	case contents.Sandbox != sandbox:
		return nil, xhs.Invalid(xhs.Problemf("FILE", "sandbox data cannot be mixed with a real account's data; nothing was changed")).
			Then("Give --sandbox to both export and import, or to neither.")
	}
	a := &archive{Closer: reader, path: path}
	maxUnpackedBytes := min(maxBytes, baseAllowance+maxRatio*info.Size())
	return a, a.addCheckedEntries(reader.File, contents, maxUnpackedBytes)
}

func readManifest(entries []*zip.File) (contents manifest, _ error) {
	i := slices.IndexFunc(entries, func(entry *zip.File) bool { return entry.Name == manifestName })
	if i < 0 || entries[i].UncompressedSize64 > maxManifestBytes {
		return contents, messages.Errorf("its %s is missing or too large", manifestName)
	}
	file, err := entries[i].Open()
	if err != nil {
		return contents, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return contents, err
	}
	return contents, json.Unmarshal(data, &contents)
}

// addCheckedEntries checks each entry's name and declared size, and adds it to a.entries.
// The declared size can be trusted, because the zip reader fails if an entry is larger.
func (a *archive) addCheckedEntries(entries []*zip.File, contents manifest, limit int64) error {
	if len(entries) > maxFiles {
		return errUnusable(a.path, messages.New("it holds more than %d files", maxFiles))
	}
	var names []string
	for _, entry := range entries {
		switch {
		case entry.Name == manifestName:
			continue
		case !entryNamePattern().MatchString(entry.Name) || !filepath.IsLocal(entry.Name) || !entry.Mode().IsRegular():
			return errUnusable(a.path, messages.New("its entry %.80q is not one of an account's files", entry.Name))
		case entry.UncompressedSize64 > uint64(limit-a.bytes):
			size := humanize.IBytes(uint64(limit))
			return errUnusable(a.path, messages.New("it unpacks to more than %s, the limit for a file of its size", size))
		}
		a.entries = append(a.entries, entry)
		names = append(names, entry.Name)
		a.bytes += int64(entry.UncompressedSize64)
	}
	slices.Sort(names)
	slices.Sort(contents.Files)
	if !slices.Equal(names, slices.Compact(contents.Files)) || !slices.Contains(names, databaseName) {
		return errDamaged(a.path, messages.Errorf("the files in it do not match its list of contents"))
	}
	return nil
}

// unpack writes the entries to an empty folder, and checks and migrates the databases there.
func (a *archive) unpack(ctx context.Context, to config.Paths) error {
	copier := newProgressCopier(ctx, messages.New("unpacking the file"), a.bytes)
	for _, entry := range a.entries {
		if err := unpackEntry(entry, filepath.Join(to.Dir, entry.Name), copier); err != nil {
			return a.asDamage(ctx, err)
		}
	}
	xhs.ProgressOf(ctx)(messages.New("checking the databases"), 1)
	// MakePortable checks and migrates a database, and removes its secrets. Export did this too, but the file may have been changed since.
	_, err := store.MakePortable(ctx, to.DatabaseFile())
	for _, library := range exportableFilesIn(to.LibrariesDir()) {
		err = errors.Join(err, store.MakeLibraryPortable(ctx, library))
	}
	return a.asDamage(ctx, err)
}

// asDamage wraps err to say that the export is damaged. File system errors, a full disk and cancellation are not wrapped.
func (a *archive) asDamage(ctx context.Context, err error) error {
	_, isFileSystemErr := errors.AsType[*fs.PathError](err)
	if err == nil || isFileSystemErr || ctx.Err() != nil || xhs.ReasonOf(err) == xhs.ReasonDiskFull {
		return err
	}
	return errDamaged(a.path, err)
}

func unpackEntry(entry *zip.File, path string, copier *progressCopier) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	from, err := entry.Open()
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(copier.copy(to, from), to.Sync(), to.Close())
}
