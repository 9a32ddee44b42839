package media

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"flag"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/image/bmp"
)

func TestMain(m *testing.M) {
	must(flag.Set("rapid.seed", "1"))
	goleak.VerifyTestMain(m)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// picture encodes a transparent image that is 30 pixels high. Tests identify it by its width.
func picture(format string, width int) []byte {
	var b bytes.Buffer
	m := image.NewNRGBA(image.Rect(0, 0, width, 30))
	switch format {
	case "png":
		must(png.Encode(&b, m))
	case "jpeg":
		must(jpeg.Encode(&b, m, nil))
	case "gif":
		must(gif.Encode(&b, m, nil))
	case "bmp":
		must(bmp.Encode(&b, m))
	}
	return b.Bytes()
}

// onePixelWebP is a lossless WebP; Go has no encoder for the format.
var onePixelWebP = []byte("RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00")

func bigEndian(values ...uint32) (b []byte) {
	for _, v := range values {
		b = binary.BigEndian.AppendUint32(b, v)
	}
	return b
}

func box(name string, parts ...[]byte) []byte {
	payload := slices.Concat(parts...)
	return slices.Concat(bigEndian(uint32(8+len(payload))), []byte(name), payload)
}

func fileTypeBox(brand string) []byte { return box("ftyp", []byte(brand), bigEndian(0), []byte(brand)) }

// movieHead is an MP4 up to its media data, with one track of the given width and height 240.
func movieHead(brand string, seconds, width uint32) []byte {
	matrix := bigEndian(1<<16, 0, 0, 0, 1<<16, 0, 0, 0, 1<<30)
	return slices.Concat(fileTypeBox(brand), box("moov",
		box("mvhd", bigEndian(0, 0, 0, 1000, seconds*1000), make([]byte, 80)),
		box("trak", box("tkhd", make([]byte, 40), matrix, bigEndian(width<<16, 240<<16)))))
}

func movie(brand string, seconds, width uint32) []byte {
	return append(movieHead(brand, seconds, width), box("mdat", make([]byte, 8000))...)
}

func dataURL(data []byte) string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(data)
}

// tempDir is t.TempDir with symbolic links resolved. On macOS, the temporary folder is behind a link.
func tempDir(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	return dir
}

func write(dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(path, data, 0o600))
	return path
}

func gather(t testing.TB, kind Kind, rules Rules, sources ...string) Batch {
	return Gather(t.Context(), "media_paths", kind, sources, filepath.Join(t.TempDir(), "job"), rules)
}

func wantWidths(t *testing.T, b Batch, want ...int) {
	t.Helper()
	var got []int
	for _, f := range b.Files {
		got = append(got, f.Width)
	}
	if !slices.Equal(got, want) || b.Problems != nil {
		t.Fatalf("got widths %v and problems %v, want widths %v", got, b.Problems, want)
	}
}

func wantProblem(t *testing.T, b Batch, phrases ...string) {
	t.Helper()
	if len(b.Problems) != 1 || b.Problems[0].Field != "media_paths" {
		t.Fatalf("got problems %v, want one saying %q", b.Problems, phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(b.Problems[0].Message.String(), phrase) {
			t.Errorf("%q does not say %q", b.Problems[0].Message, phrase)
		}
	}
}

func setLimit(t *testing.T, kind Kind, l limit) {
	old := limits[kind]
	limits[kind] = l
	t.Cleanup(func() { limits[kind] = old })
}
