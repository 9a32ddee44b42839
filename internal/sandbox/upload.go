package sandbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
)

// Upload describes a file that the site received. For the content, see [Site.UploadContent].
type Upload struct {
	FileID string
	SHA256 string // in hex
	Size   int64
}

const (
	maxSmallUploadBytes = 64 << 10
	maxSmallUploads     = 100
)

// UploadContent returns an upload's bytes, or nil if they were not kept. Only recent uploads of up to 64 KiB are kept.
func (s *Site) UploadContent(u Upload) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.smallUploads[u.SHA256]
}

func (s *Site) Upload(fileID string) Upload {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.Uploads[fileID]
}

func uploadToken(fileID string) string { return hexDigest(40, "upload", fileID) }

func uploadPermit(*call) response {
	fileID := "spectrum/1040g" + randomHex(35)
	return succeed(render("upload permit", struct{ FileID, Token, Host string }{fileID, uploadToken(fileID), uploadHost}))
}

func (s *Site) receiveUpload(w http.ResponseWriter, r *http.Request) {
	fileID := r.PathValue("file")
	if r.Header.Get("X-Cos-Security-Token") != uploadToken(fileID) {
		http.Error(w, "no permit for this file", http.StatusForbidden)
		return
	}
	s.mu.Lock()
	s.uploadCount++
	shouldFail := s.uploadCount == s.faults.FailUpload
	delay := s.faults.UploadDelay
	s.mu.Unlock()

	hash := sha256.New()
	// Hash the whole body, but keep only its start in memory.
	var head bytes.Buffer
	headReader := io.TeeReader(io.LimitReader(r.Body, maxSmallUploadBytes), &head)
	size, err := io.Copy(hash, io.MultiReader(headReader, r.Body))
	sleep(r.Context(), delay)
	if err != nil || shouldFail {
		http.Error(w, "upload failed", http.StatusInternalServerError)
		return
	}
	s.mu.Lock()
	sum := hex.EncodeToString(hash.Sum(nil))
	s.state.Uploads[fileID] = Upload{FileID: fileID, SHA256: sum, Size: size}
	if size <= maxSmallUploadBytes {
		if s.smallUploads == nil || len(s.smallUploads) >= maxSmallUploads {
			s.smallUploads = map[string][]byte{}
		}
		s.smallUploads[sum] = head.Bytes()
	}
	s.save()
	s.mu.Unlock()
	w.WriteHeader(http.StatusOK)
}
