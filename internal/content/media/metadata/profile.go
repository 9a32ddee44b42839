package metadata

import (
	"bytes"
	"compress/zlib"
	_ "embed"
	"slices"
)

// An ICC profile says which colours a picture's pixel values stand for. A picture that is converted to another format keeps
// both its values and its profile, so that colours outside sRGB (a wide gamut) are neither clipped nor dulled.

const (
	maxProfileBytes      = 1 << 20
	iccHeaderSize        = 128
	iccColourSpaceOffset = 16
)

// UsableProfile returns the profile if it has a valid size and is for RGB, and otherwise nil. Converted pictures are always RGB.
func UsableProfile(profile []byte) []byte {
	if len(profile) < iccHeaderSize || len(profile) > maxProfileBytes || string(profile[iccColourSpaceOffset:][:4]) != "RGB " {
		return nil
	}
	return profile
}

// The ICC profiles for pictures that name their colour space without including a profile. profile_test.go generates the files.
var (
	//go:embed profiles/adobe-rgb.icc
	AdobeRGB []byte
	//go:embed profiles/bt2020.icc
	bt2020 []byte
	//go:embed profiles/display-p3.icc
	displayP3 []byte

	// WideGamuts is keyed by the colour primaries code of ITU-T H.273.
	WideGamuts = map[int][]byte{9: bt2020, 12: displayP3}
)

// JPEGWithProfile inserts an ICC profile, which may be nil, into a JPEG file that has none.
func JPEGWithProfile(data, profile []byte) []byte {
	const afterSignature, partSize = len("\xff\xd8"), 65000
	parts := slices.Collect(slices.Chunk(profile, partSize))
	var segments []byte
	for i, part := range parts {
		body := slices.Concat(iccSegmentPrefix, []byte{byte(i + 1), byte(len(parts))}, part)
		segments = appendJPEGSegment(segments, app2, body)
	}
	return slices.Insert(data, afterSignature, segments...)
}

// PNGWithProfile inserts an ICC profile, which may be nil, into a PNG file that has none.
func PNGWithProfile(data, profile []byte) []byte {
	const afterHeader = 33 // the signature and the IHDR chunk
	if profile == nil {
		return data
	}
	body := bytes.NewBufferString("ICC\x00\x00")
	packer := zlib.NewWriter(body)
	_, _ = packer.Write(profile) // Writing to a buffer cannot fail.
	_ = packer.Close()
	return slices.Insert(data, afterHeader, appendPNGChunk(nil, "iCCP", body.Bytes())...)
}
