package metadata

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf16"
)

// A converted picture keeps its colour values and their profile, so a wide gamut is neither clipped nor dull.

const (
	maxProfile       = 1 << 20
	iccHeaderSize    = 128
	iccSpaceAt       = 16
	iccSignatureAt   = 36
	iccIlluminantAt  = 68
	iccDirectoryItem = 12
)

// Usable returns profile if it can describe converted pixels, which are RGB. Otherwise it returns nil.
func Usable(profile []byte) []byte {
	if len(profile) < iccHeaderSize || len(profile) > maxProfile || string(profile[iccSpaceAt:][:4]) != "RGB " {
		return nil
	}
	return profile
}

type ColourSpace struct {
	name string
	// red, green and blue are in XYZ, adapted to D50.
	red, green, blue [3]float64
	// curve is a gamma, or the five parameters of ICC's function of type 3.
	curve []float64
}

var (
	sRGBCurve = []float64{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}

	// AdobeRGB is the space that cameras name in EXIF.
	AdobeRGB = ColourSpace{"Compatible with Adobe RGB",
		[3]float64{0.60974, 0.31111, 0.01947}, [3]float64{0.20528, 0.62567, 0.06087}, [3]float64{0.14919, 0.06322, 0.74457},
		[]float64{563.0 / 256}}

	// WideGamuts is keyed by the colour primaries code of ITU-T H.273.
	WideGamuts = map[int]ColourSpace{
		9: {"BT.2020",
			[3]float64{0.67346, 0.27903, -0.00194}, [3]float64{0.16566, 0.67534, 0.03000}, [3]float64{0.12510, 0.04563, 0.79716},
			sRGBCurve},
		12: {"Display P3",
			[3]float64{0.51512, 0.24120, -0.00105}, [3]float64{0.29198, 0.69225, 0.04189}, [3]float64{0.15710, 0.06657, 0.78407},
			sRGBCurve},
	}
)

// Profile writes the space as an ICC profile of version 4.
func (s ColourSpace) Profile() []byte {
	long := binary.BigEndian.AppendUint32
	numbers := func(prefix string, values ...float64) []byte {
		b := []byte(prefix)
		for _, v := range values {
			b = long(b, uint32(int32(math.Round(v*(1<<16)))))
		}
		return b
	}
	text := func(words string) []byte {
		const oneRecord, start = "mluc\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x0cenUS", 28
		b, _ := binary.Append(long(long([]byte(oneRecord), uint32(2*len(words))), start), binary.BigEndian, utf16.Encode([]rune(words)))
		return b
	}
	const xyz = "XYZ \x00\x00\x00\x00"
	d50 := []float64{0.9642, 1, 0.8249}
	curve := numbers("para\x00\x00\x00\x00\x00\x03\x00\x00", s.curve...)
	if len(s.curve) == 1 {
		curve = numbers("para\x00\x00\x00\x00\x00\x00\x00\x00", s.curve...)
	}
	tags := []struct {
		name string
		data []byte
	}{
		{"desc", text(s.name)}, {"cprt", text("No copyright")}, {"wtpt", numbers(xyz, d50...)},
		{"rXYZ", numbers(xyz, s.red[:]...)}, {"gXYZ", numbers(xyz, s.green[:]...)}, {"bXYZ", numbers(xyz, s.blue[:]...)},
		{"rTRC", curve}, {"gTRC", curve}, {"bTRC", curve},
	}

	out := make([]byte, iccHeaderSize)
	copy(out[8:], "\x04\x00\x00\x00mntrRGB XYZ ")
	copy(out[iccSignatureAt:], "acsp")
	copy(out[iccIlluminantAt:], numbers("", d50...))
	out = long(out, uint32(len(tags)))
	var body []byte
	start := len(out) + len(tags)*iccDirectoryItem
	for _, tag := range tags {
		out = long(long(append(out, tag.name...), uint32(start+len(body))), uint32(len(tag.data)))
		body = slices.Concat(body, tag.data, make([]byte, -len(tag.data)&3))
	}
	out = append(out, body...)
	binary.BigEndian.PutUint32(out, uint32(len(out)))
	return out
}

func JPEGWithProfile(data, profile []byte) []byte {
	const start, partSize = len("\xff\xd8"), 65000
	parts := slices.Collect(slices.Chunk(profile, partSize))
	var segments []byte
	for i, part := range parts {
		body := slices.Concat(iccHeader, []byte{byte(i + 1), byte(len(parts))}, part)
		segments = append(binary.BigEndian.AppendUint16(append(segments, 0xff, app2), uint16(2+len(body))), body...)
	}
	return slices.Insert(data, start, segments...)
}

func PNGWithProfile(data, profile []byte) []byte {
	const afterHeader = 33
	if profile == nil {
		return data
	}
	body := bytes.NewBufferString("ICC\x00\x00")
	packer := zlib.NewWriter(body)
	_, _ = packer.Write(profile) // Writing to a buffer cannot fail.
	_ = packer.Close()
	return slices.Insert(data, afterHeader, appendPNGChunk(nil, "iCCP", body.Bytes())...)
}
