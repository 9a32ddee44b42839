package media

import (
	"bytes"
	"io"
	"strings"

	"xhs-mcp/internal/base/messages"

	"github.com/gabriel-vasile/mimetype"
)

// sniff detects the MIME type of src from its first bytes, and returns a reader of the whole content.
func sniff(src io.Reader) (mime string, whole io.Reader, err error) {
	const headBytes = 4096
	head, err := io.ReadAll(io.LimitReader(src, headBytes))
	if err != nil {
		return "", nil, err
	}
	if len(head) == 0 {
		return "", nil, messages.Errorf("is empty; save or export it again")
	}
	mime, _, _ = strings.Cut(mimetype.Detect(head).String(), ";")
	switch {
	case mime == "image/apng":
		mime = "image/png"
	case mime == "application/octet-stream" && isTransportStream(head):
		mime = "video/mp2t"
	}
	return mime, io.MultiReader(bytes.NewReader(head), src), nil
}

// HoldsVideo reports whether a file or an upload holds a video, whatever its name. It never downloads a URL.
func (r Rules) HoldsVideo(source string) bool {
	if scheme(source) != "" && !IsUpload(source) {
		return false
	}
	f, _, err := r.open(source)
	if err != nil {
		return false
	}
	defer f.Close()
	mime, _, _ := sniff(f) // The error is ignored, since [Gather] reports an unreadable file later.
	return strings.HasPrefix(mime, "video/")
}

// isTransportStream recognises MPEG-TS, which has no header, only a sync byte every 188 bytes.
func isTransportStream(head []byte) bool {
	const packet, syncByte = 188, 0x47
	for i := 0; i < len(head); i += packet {
		if head[i] != syncByte {
			return false
		}
	}
	return len(head) > 3*packet
}

func isHEIF(mime string) bool { return strings.HasPrefix(mime, "image/hei") || mime == "image/avif" }

func isUsableImage(mime string) bool {
	return imageExtensions[mime] != "" || needsPNG(mime) || isHEIF(mime)
}

// wrongTypeError says that content of this MIME type cannot be used as the wanted image or video, and what to do.
func wrongTypeError(want Kind, mime string) error {
	family, _, _ := strings.Cut(mime, "/")
	switch {
	case mime == "text/html":
		return messages.Errorf("is a web page; give the address of the %s file itself", want)
	case want == Image && family == "image":
		return messages.Errorf("is %s, which the site does not take; export it as JPEG, PNG or WebP", mime)
	case want == Image && family == "video":
		return messages.Errorf("is a video, not an image; to post it, set type to video and give it as the only file in media_paths")
	case want == Video && family == "video":
		if name, ok := videoNames[mime]; ok {
			mime = name
		}
		return messages.Errorf("is %s, which the site does not take; "+
			"convert it to MP4, with `ffmpeg -i FILE -c:v libx264 -c:a aac out.mp4`", mime)
	case want == Video && family == "image":
		return messages.Errorf("is an image, not a video; use type image")
	case want == Video:
		return messages.Errorf("is not a video (its content is %s); give an MP4 or MOV file", mime)
	}
	return messages.Errorf("is not an image (its content is %s); give a JPEG, PNG, WebP, HEIC or AVIF file", mime)
}

var videoNames = map[string]string{"video/x-msvideo": "AVI", "video/webm": "WebM", "video/x-ms-asf": "WMV"}
