package remote

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"mime"
	"mime/multipart"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gabriel-vasile/mimetype"

	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/transport"
)

// The limits on each client's uploads, as docs/reference/remote.md states them.
const (
	maxUploadBytes   = 4 << 30
	maxStoredBytes   = 8 << 30
	maxStoredFiles   = 1000
	maxActiveUploads = 32
)

// sniffBytes is how much of a file is read to detect its type.
const sniffBytes = 4 << 10

var (
	errTooLarge = xhs.Invalid(xhs.Problemf("file", "is larger than the limit of %d GiB", maxUploadBytes>>30)).Then("Send a smaller file.")
	errFull     = xhs.Errorf(xhs.RateLimited, "this client is at its limit of %d uploads or %d GiB a day, "+
		"or of %d uploads at the same time", maxStoredFiles, maxStoredBytes>>30, maxActiveUploads).
		Then("Send it again later. Uploads are deleted after a day.")
	errNotMedia = xhs.Invalid(xhs.Problemf("file", "is not a picture or a video")).
			Then("Send one file, as the raw body or as a file field of a form.")
)

// recountInterval is how long the running totals are trusted. They drift, since files expire and other servers may add files.
const recountInterval = time.Minute

// uploadTotals keeps running totals of a client's files, since recounting them for each upload would be slow.
type uploadTotals struct {
	mu          sync.Mutex
	activeCount int
	// count and bytes include the uploads that are under way.
	count     int
	bytes     int64
	countedAt time.Time
}

// tryBegin counts a new upload, or returns false if there is no room for it. If the totals look full, it recounts the files first.
func (u *uploadTotals) tryBegin(store files.Store, size int64) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	hasRoom := func() bool { return u.count < maxStoredFiles && u.bytes+size <= maxStoredBytes }
	if !hasRoom() || time.Since(u.countedAt) > recountInterval {
		u.recount(store)
	}
	if u.activeCount == maxActiveUploads || !hasRoom() {
		return false
	}
	u.activeCount++
	u.count++
	return true
}

// recount counts the stored files again.
// The store does not know the size of an unfinished upload, so the byte total is corrected only if there is none.
func (u *uploadTotals) recount(store files.Store) {
	count, bytes := store.Sweep()
	u.count = count + u.activeCount
	u.countedAt = time.Now()
	if u.activeCount == 0 {
		u.bytes = bytes
	}
}

// end finishes an upload, and subtracts it from the totals if it was not stored.
func (u *uploadTotals) end(upload *countingReader, wasStored bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.activeCount--
	if !wasStored {
		u.count--
		u.bytes -= upload.size
	}
}

// countingReader adds the bytes that it reads to the totals. Reading fails past a size limit or once the request has ended.
type countingReader struct {
	io.Reader
	ctx    context.Context
	totals *uploadTotals
	size   int64
}

func (c *countingReader) Read(into []byte) (int, error) {
	n, err := c.Reader.Read(into)
	c.totals.mu.Lock()
	defer c.totals.mu.Unlock()
	c.size += int64(n)
	c.totals.bytes += int64(n)
	if c.size > maxUploadBytes {
		return 0, errTooLarge
	}
	if c.totals.bytes > maxStoredBytes {
		return 0, errFull
	}
	return n, cmp.Or(c.ctx.Err(), err)
}

type uploadResult struct {
	Source    string    `json:"source"`
	MIMEType  string    `json:"mimeType"`
	Size      int64     `json:"size"`
	ExpiresAt time.Time `json:"expiresAt"`
}

func (a *restAPI) upload(w http.ResponseWriter, r *http.Request) {
	stored, err := a.receive(w, r)
	if err == nil {
		transport.WriteJSON(w, http.StatusOK, protocol.ResultJSON(a.gateway.ResultBuilder().Success(stored)))
		return
	}
	w.Header().Set("Connection", "close") // The rest of the body may be unread.
	switch _, isDiskErr := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, errTooLarge):
		a.fail(w, http.StatusRequestEntityTooLarge, err)
	case errors.Is(err, errFull):
		a.fail(w, http.StatusTooManyRequests, err)
	case errors.Is(err, errNotMedia):
		a.fail(w, http.StatusUnsupportedMediaType, err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		a.fail(w, http.StatusRequestTimeout, xhs.Errorf(xhs.Unavailable, "the upload stalled").Then("Send it again."))
	case isDiskErr:
		a.fail(w, http.StatusInsufficientStorage, xhs.Errorf(xhs.Unavailable, "the server cannot store the file").
			Then("Have the user free some disk space."))
	default:
		a.fail(w, http.StatusBadRequest, xhs.Invalid(xhs.Problemf("file", "could not be read: %v", err)))
	}
}

func (a *restAPI) receive(w http.ResponseWriter, r *http.Request) (u uploadResult, err error) {
	if r.ContentLength > maxUploadBytes {
		return u, errTooLarge
	}
	if !a.uploads.tryBegin(a.gateway.UploadStore(), r.ContentLength) {
		return u, errFull
	}
	upload := &countingReader{Reader: transport.BodyWithTimeout(w, r), ctx: r.Context(), totals: &a.uploads}
	defer func() { a.uploads.end(upload, err == nil) }()
	body, err := fileIn(upload, r.Header.Get("Content-Type"))
	if err != nil {
		return u, err
	}
	content := bufio.NewReaderSize(body, sniffBytes)
	head, err := content.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return u, err
	}
	// Detect the type from the content. Refuse SVG, which can run scripts.
	mimeType := mimetype.Detect(head)
	isMedia := strings.HasPrefix(mimeType.String(), "image/") || strings.HasPrefix(mimeType.String(), "video/")
	if !isMedia || mimeType.Is("image/svg+xml") {
		return u, errNotMedia
	}
	id, size, err := a.gateway.UploadStore().Put(content, cmp.Or(mimeType.Extension(), ".bin"))
	expiresAt := time.Now().Add(files.Lifetime).Truncate(time.Second)
	return uploadResult{Source: files.UploadPrefix + id, MIMEType: mimeType.String(), Size: size, ExpiresAt: expiresAt}, err
}

// fileIn returns the uploaded file: the body itself, or the single file of a multipart form.
func fileIn(body io.Reader, contentType string) (io.Reader, error) {
	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	if mediaType != "multipart/form-data" {
		return body, nil
	}
	form := multipart.NewReader(body, parameters["boundary"])
	file, err := nextFile(form)
	if errors.Is(err, io.EOF) {
		err = errNotMedia
	}
	return io.MultiReader(file, formEnd{form}), err
}

func nextFile(form *multipart.Reader) (*multipart.Part, error) {
	for {
		part, err := form.NextPart()
		if err != nil || part.FileName() != "" || part.FormName() == "file" {
			return part, err
		}
	}
}

// formEnd is an empty reader that is read after the form's file. Reading it fails if the form has a second file,
// which would otherwise be dropped silently.
type formEnd struct{ form *multipart.Reader }

func (e formEnd) Read([]byte) (int, error) {
	if _, err := nextFile(e.form); err != nil {
		return 0, err // Normally this is io.EOF.
	}
	return 0, messages.Errorf("the form has several files; send one in each request")
}

func (a *restAPI) download(w http.ResponseWriter, r *http.Request) {
	file, info, err := a.gateway.UploadStore().Open(r.PathValue("id"))
	if err != nil {
		a.fail(w, http.StatusNotFound, xhs.Errorf(xhs.NotFound, "this client has no such file").
			Then("A file is kept for a day. Repeat the call that returned it."))
		return
	}
	defer file.Close()
	// If the client's access is revoked, the context ends. Closing the file then stops the download.
	unwatch := context.AfterFunc(r.Context(), func() { file.Close() })
	defer unwatch()
	mimeType, _ := mimetype.DetectReader(file) // It returns a type even if it fails.
	w.Header().Set("Content-Type", mimeType.String())
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": info.Name()}))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "private")
	http.ServeContent(stallGuard{w}, r, "", info.ModTime(), file)
}

// stallGuard sets a new deadline for each write, so that a download fails if the client stops reading.
type stallGuard struct{ http.ResponseWriter }

func (g stallGuard) Write(data []byte) (int, error) {
	transport.SetWriteDeadline(g.ResponseWriter)
	return g.ResponseWriter.Write(data)
}
