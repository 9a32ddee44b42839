package media

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"xhs-mcp/internal/content/media/metadata"
	"xhs-mcp/internal/testenv"
)

// secret stands for whatever must not be sent.
const secret = "SECRET"

func exiftool(t *testing.T, arguments ...string) string {
	t.Helper()
	testenv.Program(t, "exiftool")
	out, err := exec.CommandContext(t.Context(), "exiftool", arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("exiftool: %v\n%s", err, out)
	}
	return string(out)
}

func read(path string) []byte {
	data, err := os.ReadFile(path)
	must(err)
	return data
}

// gatherAndCheckClean gathers one file that has metadata, and checks that the metadata is gone.
func gatherAndCheckClean(t *testing.T, kind Kind, path string) File {
	t.Helper()
	before := read(path)
	b := gather(t, kind, Rules{}, path)
	if b.Problems != nil {
		t.Fatal(b.Problems)
	}
	f, kept := b.Files[0], gather(t, kind, Rules{KeepMetadata: true}, path).Files[0]
	switch sent := read(f.Path); {
	case !bytes.Contains(before, []byte(secret)) || bytes.Contains(sent, []byte(secret)):
		t.Errorf("%s: the secret was not there, or still is: %q", path, sent)
	case !bytes.Equal(read(path), before) || !bytes.Equal(read(kept.Path), before):
		t.Errorf("%s: the source, or the file that keeps its metadata, was changed", path)
	case f.Identity() != fmt.Sprintf("%x", sha256.Sum256(before)) || f.Identity() != kept.Identity() || f.Verify(t.Context()) != nil:
		t.Errorf("%s: %+v", path, f)
	case gather(t, kind, Rules{}, f.Path).Files[0].SourceSHA256 != "":
		t.Errorf("%s: a second cleaning changed it again", path)
	}
	return f
}

func pixelsOf(data []byte) (image.Image, error) {
	p, err := readPhoto(bytes.NewReader(data))
	if err != nil {
		return nil, err
	} else if p.heif != nil {
		return nil, image.ErrFormat // It is converted, never stripped.
	}
	return p.decode()
}

func noisyJPEG() []byte {
	m := image.NewRGBA(image.Rect(0, 0, 40, 30))
	for i := range m.Pix {
		m.Pix[i] = byte(i * i)
	}
	var b bytes.Buffer
	must(jpeg.Encode(&b, m, nil))
	return b.Bytes()
}

func TestExiftoolFindsOnlyHowAPictureLooks(t *testing.T) {
	dir := tempDir(t)
	thumbnail := write(t.TempDir(), "thumbnail.jpg", append(picture("jpeg", 8), secret...))
	// Each picture is named after its orientation.
	sources := []string{write(dir, "6.png", picture("png", 5)), write(dir, "8.webp", onePixelWebP)}
	for orientation := 1; orientation <= 8; orientation++ {
		sources = append(sources, write(dir, fmt.Sprint(orientation, ".jpg"), noisyJPEG()))
	}
	exiftool(t, "-q", "-m", "-overwrite_original", "-Orientation#<BaseName", "-ThumbnailImage<="+thumbnail,
		"-GPSLatitude=31.2", "-GPSLatitudeRef=N", "-SerialNumber="+secret, "-OwnerName="+secret, "-Artist="+secret, "-Comment="+secret,
		"-XMP:City="+secret, "-IPTC:City="+secret, "-ColorSpace#=65535", "-InteropIndex#=R03", "-ExifIFD:Gamma=2.2", dir)

	var sent []string
	var want strings.Builder
	for _, source := range sources {
		f := gatherAndCheckClean(t, Image, source)
		before, _ := pixelsOf(read(source))
		if after, err := pixelsOf(read(f.Path)); err != nil || !reflect.DeepEqual(before, after) {
			t.Errorf("%s: the pixels changed (%v)", source, err)
		}
		sent = append(sent, f.Path)
		fmt.Fprintf(&want, "%c 65535 R03 2.2 ", filepath.Base(source)[0])
	}
	tags := []string{"-q", "-a", "-n", "-s3", "-EXIF:all", "-XMP:all", "-IPTC:all", "-Comment", "-Warning"}
	if got := strings.Join(strings.Fields(exiftool(t, append(tags, sent...)...)), " ") + " "; got != want.String() {
		t.Errorf("exiftool found %s\nwant %s", got, &want)
	}
}

func segment(marker byte, body string) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(2+len(body))), body...)
}

func pngChunk(kind, body string) []byte {
	return slices.Concat(bigEndian(uint32(len(body))), []byte(kind+body), bigEndian(crc32.ChecksumIEEE([]byte(kind+body))))
}

func webp(chunks ...string) []byte {
	body := []byte("WEBP")
	for _, c := range chunks {
		body = append(binary.LittleEndian.AppendUint32(append(body, c[:4]...), uint32(len(c)-4)), c[4:]...)
		body = append(body, make([]byte, len(c)%2)...)
	}
	return append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(body))), body...)
}

// uprightExif holds only an orientation.
const uprightExif = "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"

// picturesWithMetadata returns pairs of pictures: one with metadata in every possible place, and the same picture after stripping.
func picturesWithMetadata() map[string][2][]byte {
	j, p := noisyJPEG(), picture("png", 5)
	const jfif, afterHeader = "JFIF\x00\x01\x01\x00\x00\x01\x00\x01", 33
	colours := slices.Concat(segment(0xe2, "ICC_PROFILE\x00\x01\x01profile"), segment(0xee, "Adobe\x00\x64\x00\x00\x00\x00\x01"))
	gamma := slices.Concat(pngChunk("gAMA", "\x00\x00\xb1\x8f"), pngChunk("cICP", "\x09\x10\x00\x01"), pngChunk("iCCP", "p\x00\x00x"))
	pixel, canvas := "VP8L"+string(onePixelWebP[20:33]), strings.Repeat("\x00", 9)
	asLong := strings.Replace(uprightExif, "\x03\x00\x00\x00\x01\x00\x06\x00\x00", "\x04\x00\x00\x00\x01\x00\x00\x00\x06", 1)
	return map[string][2][]byte{
		"image/jpeg": {
			slices.Concat(
				j[:2],
				segment(0xe0, jfif+"\x02\x01"+secret),
				segment(0xe1, "Exif\x00\x00"+asLong+secret),
				[]byte(secret),
				colours,
				segment(
					0xe2,
					"MPF\x00"+secret,
				),
				segment(0xeb, secret),
				j[2:len(j)-2],
				segment(0xfe, secret),
				j[len(j)-2:],
				j,
				[]byte(secret),
			),
			slices.Concat(j[:2], segment(0xe0, jfif+"\x00\x00"), segment(0xe1, "Exif\x00\x00"+uprightExif), colours, j[2:]),
		},
		"image/png": {
			slices.Concat(
				p[:afterHeader],
				gamma,
				pngChunk("iTXt", secret),
				pngChunk("eXIf", secret),
				pngChunk("caBX", secret),
				p[afterHeader:],
				[]byte(secret),
			),
			slices.Concat(p[:afterHeader], gamma, p[afterHeader:]),
		},
		"image/webp": {
			append(webp("VP8X\x2c"+canvas, "ICCPp", pixel, "EXIF"+secret, "XMP "+secret+"!"), secret...),
			webp("VP8X\x20"+canvas, "ICCPp", pixel),
		},
	}
}

func TestStrippingKeepsOnlyColourInformation(t *testing.T) {
	for mime, pair := range picturesWithMetadata() {
		if got := read(gatherAndCheckClean(t, Image, write(tempDir(t), "a", pair[0])).Path); !bytes.Equal(got, pair[1]) {
			t.Errorf("%s:\n got %q\nwant %q", mime, got, pair[1])
		}
	}
}

func FuzzStrip(f *testing.F) {
	for _, pair := range picturesWithMetadata() {
		f.Add(pair[0])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, mime := range []string{"image/jpeg", "image/png", "image/webp"} {
			metadata.Strip(mime, data)
		}
		header, format, err := image.DecodeConfig(bytes.NewReader(data))
		if err != nil || header.Width > 200 || header.Height > 200 || !pngWarnings["image/"+format].IsZero() {
			return
		}
		before, err := pixelsOf(data)
		if err != nil {
			return
		}
		if after, err := pixelsOf(metadata.Strip("image/"+format, data)); err != nil || !reflect.DeepEqual(before, after) {
			t.Errorf("the pixels changed (%v)", err)
		}
	})
}
