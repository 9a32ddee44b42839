package metadata

import (
	"bytes"
	"encoding/binary"
	"flag"
	"math"
	"os"
	"slices"
	"testing"
	"unicode/utf16"
)

var update = flag.Bool("update", false, "write the files in profiles again")

func TestEmbeddedProfilesMatchTheirColourSpaces(t *testing.T) {
	for name, embedded := range map[string][]byte{"adobe-rgb": AdobeRGB, "bt2020": WideGamuts[9], "display-p3": WideGamuts[12]} {
		want := spaces[name].profile()
		if *update {
			if err := os.WriteFile("profiles/"+name+".icc", want, 0o644); err != nil {
				t.Fatal(err)
			}
		} else if !bytes.Equal(UsableProfile(embedded), want) {
			t.Errorf("profiles/%s.icc is out of date; run this test with -update", name)
		}
	}
}

const iccSignatureAt, iccIlluminantAt, iccDirectoryItem = 36, 68, 12

type colourSpace struct {
	name string
	// red, green and blue are in XYZ, adapted to D50.
	red, green, blue [3]float64
	// curve is a gamma, or the five parameters of ICC's function of type 3.
	curve []float64
}

var sRGBCurve = []float64{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}

var spaces = map[string]colourSpace{
	"adobe-rgb": {"Compatible with Adobe RGB",
		[3]float64{0.60974, 0.31111, 0.01947}, [3]float64{0.20528, 0.62567, 0.06087}, [3]float64{0.14919, 0.06322, 0.74457},
		[]float64{563.0 / 256}},
	"bt2020": {"BT.2020",
		[3]float64{0.67346, 0.27903, -0.00194}, [3]float64{0.16566, 0.67534, 0.03000}, [3]float64{0.12510, 0.04563, 0.79716},
		sRGBCurve},
	"display-p3": {"Display P3",
		[3]float64{0.51512, 0.24120, -0.00105}, [3]float64{0.29198, 0.69225, 0.04189}, [3]float64{0.15710, 0.06657, 0.78407},
		sRGBCurve},
}

// profile writes the space as an ICC profile of version 4.
func (s colourSpace) profile() []byte {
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
