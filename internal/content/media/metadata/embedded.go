package metadata

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
)

// iccSegmentPrefix begins each JPEG segment that holds a part of an ICC colour profile.
var iccSegmentPrefix = []byte("ICC_PROFILE\x00")

// Embedded holds the facts about a picture that Go's decoders do not return.
type Embedded struct {
	Exif, Profile []byte // Profile is the ICC colour profile.
	// Sequential is set for a JPEG that is not progressive.
	Sequential bool
}

// EmbeddedIn reads a JPEG, PNG or WebP file.
func EmbeddedIn(mime string, data []byte) (e Embedded) {
	switch mime {
	case "image/jpeg":
		return embeddedInJPEG(data)
	case "image/png":
		for kind, chunk := range chunksOfPNG(data) {
			if kind == "eXIf" {
				e.Exif = pngBody(chunk)
			} else if kind == "iCCP" && e.Profile == nil {
				e.Profile = inflateProfile(pngBody(chunk))
			}
		}
	case "image/webp":
		for kind, chunk := range chunksOfWebP(data) {
			switch kind {
			case "EXIF":
				e.Exif = chunk[webpChunkHeaderSize:]
			case "ICCP":
				e.Profile = chunk[webpChunkHeaderSize:]
			}
		}
	}
	return e
}

// embeddedInJPEG reads the segments before the first scan, which is where the compressed pixels begin.
func embeddedInJPEG(data []byte) (e Embedded) {
	const baselineFrame, extendedFrame = 0xc0, 0xc1
	const partNumberBytes = 2 // A part of a profile starts with its own number and the number of parts.
	for rest := data[min(len("\xff\xd8"), len(data)):]; ; {
		// A segment is a two-byte marker, a two-byte length and a body.
		at := nextMarker(rest)
		if at < 0 || at+4 > len(rest) {
			return e
		}
		marker, end := rest[at+1], at+2+int(binary.BigEndian.Uint16(rest[at+2:]))
		if marker == startOfScan || end < at+4 || end > len(rest) {
			return e
		}
		switch body := rest[at+4 : end]; {
		case marker == baselineFrame, marker == extendedFrame:
			e.Sequential = true
		case marker == app1 && bytes.HasPrefix(body, exifHeader) && e.Exif == nil:
			e.Exif = body
		case marker == app2 && bytes.HasPrefix(body, iccSegmentPrefix):
			e.Profile = append(e.Profile, body[min(len(iccSegmentPrefix)+partNumberBytes, len(body)):]...)
		}
		rest = rest[end:]
	}
}

// inflateProfile unpacks the body of a PNG's iCCP chunk: a name, two zeros and the profile. Damaged data gives nil.
func inflateProfile(body []byte) []byte {
	_, packed, _ := bytes.Cut(body, []byte{0, 0})
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	profile, err := io.ReadAll(io.LimitReader(r, maxProfileBytes+1))
	if err != nil {
		return nil
	}
	return profile
}
