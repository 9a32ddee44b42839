package sandbox

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Clip is the MP4 file behind every video and live photo: three seconds of blue, 180 by 240 pixels.
//
//go:embed web/clip.mp4
var Clip string

// Subtitles is the SRT file of every video.
const Subtitles = "1\n00:00:00,000 --> 00:00:01,500\n这是示例字幕\n\n2\n00:00:01,500 --> 00:00:03,000\n内容均为虚构\n"

const (
	pictureWidth, pictureHeight = 720, 960

	// A style is the suffix of a picture's URL that selects its size and quality.
	styleFull, stylePreview     = "nd_dft_wlteh_webp_3", "nd_prv_wlteh_webp_3"
	styleCard, styleCardPreview = "nc_n_webp_mw_1", "nc_n_webp_prv_1"
)

// Picture returns the full-size WebP file served for a file id. Every picture is one plain colour,
// even if the file id belongs to an upload.
func Picture(fileID string) []byte { return plainWebP(fileID, pictureWidth, pictureHeight) }

func pictureURL(fileID, style string) string {
	name := fileID + "!" + style
	return fmt.Sprintf("http://sns-webpic-qc.xhscdn.com/%s/%s/%s",
		time.Now().In(beijing).Format("200601021504"), hexDigest(32, name), name)
}

func avatarURL(a Account) string {
	return "https://sns-avatar-qc.xhscdn.com/avatar/" + a.UserID + "?imageView2/2/w/120/format/webp"
}

// servePicture serves a URL made by [pictureURL]. If the file id or style was edited, the signature no longer matches and it sends 403.
func servePicture(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	fileID, style, _ := strings.Cut(name, "!")
	switch {
	case r.PathValue("signature") != hexDigest(32, name):
		http.Error(w, "Forbidden", http.StatusForbidden)
	case style == styleFull:
		serveFile(w, r, "image/webp", Picture(fileID))
	default:
		serveFile(w, r, "image/webp", plainWebP(fileID, pictureWidth/8, pictureHeight/8))
	}
}

func serveThumbnail(w http.ResponseWriter, r *http.Request) {
	serveFile(w, r, "image/webp", plainWebP(strings.TrimPrefix(r.URL.Path, "/"), 64, 64))
}

func serveClip(w http.ResponseWriter, r *http.Request) { serveFile(w, r, "video/mp4", []byte(Clip)) }

func serveSubtitles(w http.ResponseWriter, r *http.Request) {
	serveFile(w, r, "application/octet-stream", []byte(Subtitles))
}

func serveFile(w http.ResponseWriter, r *http.Request, contentType string, data []byte) {
	w.Header().Set("Content-Type", contentType)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

// plainWebP encodes a lossless WebP of one pastel colour, which depends on the seed.
// With only one value per channel, the pixels take no bits, so the file is only a header.
func plainWebP(seed string, width, height int) []byte {
	var stream [14]byte
	bitPos := 0
	put := func(value, bits int) {
		for i := range bits {
			stream[bitPos/8] |= byte(value>>i&1) << (bitPos % 8)
			bitPos++
		}
	}
	put(0x2f, 8) // the signature of a lossless stream
	put(width-1, 14)
	put(height-1, 14)
	put(0, 7) // no alpha, version 0, no transform, no colour cache, no meta prefix codes
	tint := digest(seed)
	pastel := func(b byte) byte { return 160 + b%88 }
	// The format requires five prefix codes, in this order: green, red, blue, alpha and back-reference distance.
	for _, symbol := range []byte{pastel(tint[0]), pastel(tint[1]), pastel(tint[2]), 255, 0} {
		put(0b101, 3) // a simple code with one 8-bit symbol
		put(int(symbol), 8)
	}
	const headerSize = 12 // "WEBPVP8L" and the stream's length
	file := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(headerSize+len(stream)))
	file = binary.LittleEndian.AppendUint32(append(file, "WEBPVP8L"...), uint32(len(stream)))
	return append(file, stream[:]...)
}
