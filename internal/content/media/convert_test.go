package media

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media/metadata"
)

// palette names the colours of the test pictures, whose quarters are "RGBY" in reading order.
var palette = map[byte]color.RGBA{
	'R': {200, 40, 40, 255}, 'G': {40, 200, 40, 255}, 'B': {40, 40, 200, 255}, 'Y': {200, 200, 40, 255}, 'W': {255, 255, 255, 255},
}

func phonePhoto(name string) string {
	path, err := filepath.Abs(filepath.Join("heif", "testdata", name))
	must(err)
	return path
}

func quadrantPicture(format string, width, height int) []byte {
	m := image.NewRGBA(image.Rect(0, 0, width, height))
	for i, name := range []byte("RGBY") {
		draw.Draw(m, m.Rect.Add(image.Pt(i%2*width/2, i/2*height/2)), image.NewUniform(palette[name]), image.Point{}, draw.Src)
	}
	var b bytes.Buffer
	if format == "png" {
		must(png.Encode(&b, m))
	} else {
		must(jpeg.Encode(&b, m, &jpeg.Options{Quality: 95}))
	}
	return b.Bytes()
}

func withOrientation(data []byte, o metadata.Orientation) []byte {
	exif := slices.Concat(
		[]byte("Exif\x00\x00"),
		[]byte("MM\x00*"),
		bigEndian(8),
		[]byte{0, 1},
		bigEndian(0x0112<<16|3, 1, uint32(o)<<16, 0),
	)
	return slices.Insert(data, 2, append([]byte{0xff, 0xe1, 0, byte(2 + len(exif))}, exif...)...)
}

// describePicture describes a picture by its size and the colours near its corners.
func describePicture(data []byte) string {
	m, format, err := image.Decode(bytes.NewReader(data))
	must(err)
	size, corners := m.Bounds().Size(), []byte("????")
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 6 }
	for i := range corners {
		got := color.RGBAModel.Convert(m.At(size.X*(1+i%2*6)/8, size.Y*(1+i/2*6)/8)).(color.RGBA)
		for name, want := range palette {
			if near(got.R, want.R) && near(got.G, want.G) && near(got.B, want.B) {
				corners[i] = name
			}
		}
	}
	return fmt.Sprintf("%s %dx%d %s", format, size.X, size.Y, corners)
}

func gatherOne(t *testing.T, rules Rules, source string) (File, []byte) {
	t.Helper()
	b := gather(t, Image, rules, source)
	if b.Problems != nil {
		t.Fatal(b.Problems)
	}
	return b.Files[0], read(b.Files[0].Path)
}

func TestSlowPhonePhotosComeOutUprightInTheirOwnColours(t *testing.T) {
	for name, want := range map[string]string{
		"plain.heic": "256x128 RGBY", "deep.heic": "256x128 RGBY", "lossless.heic": "256x128 RGBY", "clear.heic": "256x128 RGBW",
		"plain.avif": "256x128 RGBY", "deep.avif": "256x128 RGBY", "grid.avif": "256x128 RGBY", "clear.avif": "256x128 RGBW",
		"turn1.avif": "128x256 GYRB", "turn2.avif": "256x128 YBGR", "turn3.avif": "128x256 BRYG",
		"mirror0.avif": "256x128 BYRG", "mirror1.avif": "256x128 GRYB",
		"turn1-mirror0.avif": "128x256 RBGY", "turn1-mirror1.avif": "128x256 YGBR",
		"cropped.avif": "192x96 RGBY", "tagged.heic": "128x256 BRYG", "both.avif": "128x256 BRYG", "stale.heic": "34x48 RGBY",
	} {
		f, data := gatherOne(t, Rules{}, phonePhoto(name))
		if got := describePicture(data); got != "jpeg "+want || !strings.HasPrefix(want, fmt.Sprintf("%dx%d", f.Width, f.Height)) {
			t.Errorf("%s is %s, want %s: %+v", name, got, want, f)
		}
		if f.Identity() != xhs.SHA256(read(phonePhoto(name))) || filepath.Ext(f.Path) != ".jpg" || f.Verify(t.Context()) != nil {
			t.Errorf("%s: %+v", name, f)
		}
	}
}

func TestAConvertedPhotoHasNoMetadata(t *testing.T) {
	path := phonePhoto("plain.heic")
	b := gather(t, Image, Rules{KeepMetadata: true}, path)
	if !bytes.Contains(read(path), []byte("PRIVATE")) || bytes.Contains(read(b.Files[0].Path), []byte("PRIVATE")) {
		t.Error("the owner's name was not there, or still is")
	}
	if len(b.Warnings) != 1 || !strings.Contains(b.Warnings[0].String(), "could not be kept") {
		t.Errorf("warnings: %q", b.Warnings)
	}
}

func TestAProfileIsCarriedOver(t *testing.T) {
	p3 := metadata.WideGamuts[12]
	long := append(slices.Clone(p3), make([]byte, 70_000)...)
	for name, tc := range map[string]struct{ source, want []byte }{
		"none":          {read(phonePhoto("plain.avif")), nil},
		"given":         {read(phonePhoto("profile.avif")), fmt.Appendf(nil, "%16sRGB %16sacsp%88s", "", "", "")},
		"named":         {read(phonePhoto("p3.avif")), p3},
		"JPEG in parts": {metadata.JPEGWithProfile(quadrantPicture("jpeg", 40, 40), long), long},
		"PNG":           {metadata.PNGWithProfile(quadrantPicture("png", 40, 40), p3), p3},
	} {
		f, data := gatherOne(t, Rules{Fit: Crop}, dataURL(tc.source))
		if got := metadata.EmbeddedIn(f.MIME, data).Profile; !bytes.Equal(got, tc.want) {
			t.Errorf("%s: a profile of %d bytes, want %d", name, len(got), len(tc.want))
		}
	}
}

func TestExiftoolReadsTheProfilesThatWeWrite(t *testing.T) {
	camera := write(tempDir(t), "camera.jpg", quadrantPicture("jpeg", 40, 40))
	exiftool(t, "-InteropIndex#=R03", camera)
	for source, want := range map[string]string{
		phonePhoto("p3.avif"): "Display P3\n0.51512 0.2412 -0.00105\n", camera: "Compatible with Adobe RGB\n0.60974 0.31111 0.01947\n",
	} {
		f, _ := gatherOne(t, Rules{Fit: Pad}, source)
		if got := exiftool(t, "-s3", "-ProfileDescription", "-RedMatrixColumn", "-Warning", f.Path); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFit(t *testing.T) {
	for _, tc := range []struct {
		fit    Fit
		source []byte
		want   string
	}{
		{Crop, quadrantPicture("png", 240, 120), "png 90x120 RGBY"},
		{Pad, quadrantPicture("png", 240, 120), "png 240x320 WWWW"},
		{Pad, quadrantPicture("png", 100, 161), "png 123x164 RGBY"},
		{Crop, quadrantPicture("jpeg", 120, 400), "jpeg 120x160 RGBY"},
		{Crop, picture("gif", 1), "png 3x4"},
		{Crop, withOrientation(quadrantPicture("jpeg", 240, 120), 6), "jpeg 120x160 BRYG"},
		{Crop, read(phonePhoto("turn1.avif")), "jpeg 126x168 GYRB"},
	} {
		f, data := gatherOne(t, Rules{Fit: tc.fit}, dataURL(tc.source))
		if got := describePicture(data); !strings.HasPrefix(got, tc.want) || f.Identity() != xhs.SHA256(tc.source) {
			t.Errorf("%s gave %s, want %s: %+v", tc.fit, got, tc.want, f)
		}
	}
	portrait := withOrientation(quadrantPicture("jpeg", 408, 307), 6)
	if f, data := gatherOne(t, Rules{Fit: Pad}, dataURL(portrait)); !bytes.Equal(data, portrait) || f.Width != 307 {
		t.Errorf("a photo that is 3:4 when upright was changed: %+v", f)
	}
}

func TestMixedShapes(t *testing.T) {
	files := []File{{Width: 3024, Height: 4032}, {Width: 4032, Height: 3024}, {Width: 3072, Height: 4080}, {Width: 9, Height: 16}}
	if got := fmt.Sprint(MixedShapeWarnings(files)); !strings.Contains(got, ": 2, 4.") || !strings.Contains(got, "fit") {
		t.Error(got)
	}
	if got := MixedShapeWarnings([]File{files[0], files[2]}); got != nil {
		t.Error(got)
	}
}

func TestALargerPhotoNeverComesOutSmaller(t *testing.T) {
	for _, fit := range []Fit{NoFit, Pad, Crop} {
		r := conversion{fit, maxUploadPixels}
		twelve := area(r.scaledSize(image.Pt(4032, 3024)))
		for _, size := range []image.Point{{4800, 3600}, {5712, 4284}, {6528, 4896}, {8064, 6048}, {16320, 12240}} {
			if got := r.scaledSize(size); area(got) < twelve*999/1000 || area(fit.fittedSize(got)) > maxUploadPixels ||
				!sameAspectRatio(got, size) {
				t.Errorf("with the fit %q, %v becomes %v", fit, size, got)
			}
		}
	}
	for size, want := range map[image.Point]image.Point{{4032, 3024}: {4032, 3024}, {5712, 4284}: {4729, 3547}, {1, 70000}: {1, 65535}} {
		if got := (conversion{NoFit, maxUploadPixels}).scaledSize(size); got != want {
			t.Errorf("%v becomes %v, want %v", size, got, want)
		}
	}
	// With these sizes, some source pixels cover two scaled pixels, and some bands of rows end inside a scaled pixel.
	p, err := readPhoto(bytes.NewReader(withOrientation(quadrantPicture("jpeg", 601, 302), 8)))
	must(err)
	u, err := p.convert(t.Context(), conversion{NoFit, 30_000}, "", func(float64) {})
	if got := describePicture(u.data); got != "jpeg 122x244 GYRB" || err != nil {
		t.Error(got, err)
	}
}

func TestOnlyACamerasJPEGMayHaveTwoHundredMegapixels(t *testing.T) {
	claim := func(marker byte, width, height uint32) error {
		data := quadrantPicture("jpeg", 16, 16)
		at := bytes.Index(data, []byte{0xff, 0xc0})
		data[at+1] = marker
		copy(data[at+5:], bigEndian(height<<16|width))
		_, err := readPhoto(bytes.NewReader(data))
		return err
	}
	const baseline, progressive = 0xc0, 0xc2
	got := fmt.Sprint(claim(baseline, 16320, 12240), claim(progressive, 16320, 12240), claim(baseline, 20000, 12240))
	if !strings.HasPrefix(got, "<nil>") || !strings.Contains(got, "limit of 120 million") ||
		!strings.Contains(got, "limit of 210 million") {
		t.Error(got)
	}
}

func TestAFileOverTheSitesLimitIsCompressedAgain(t *testing.T) {
	defer func(old int) { maxUploadBytes = old }(maxUploadBytes)
	small := quadrantPicture("jpeg", 64, 64)
	maxUploadBytes = len(small)
	if _, data := gatherOne(t, Rules{}, dataURL(append(slices.Clone(small), "a motion photo's clip"...))); !bytes.Equal(data, small) {
		t.Error("a file that is small enough without its metadata was compressed again")
	}
	var large bytes.Buffer
	m, _ := jpeg.Decode(bytes.NewReader(small))
	must((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&large, m))
	b := gather(t, Image, Rules{}, dataURL(large.Bytes()))
	if got := describePicture(
		read(b.Files[0].Path),
	); got != "jpeg 64x64 RGBY" ||
		!strings.Contains(fmt.Sprint(b.Warnings), "compressed again") {
		t.Error(got, b.Warnings)
	}
}

func TestBadPhonePhotosAreExplained(t *testing.T) {
	heic, avif := read(phonePhoto("deep.heic")), read(phonePhoto("plain.avif"))
	wantProblem(t, gather(t, Image, Rules{}, dataURL(heic[:len(heic)-9])), "cut short")
	clear(avif[bytes.Index(avif, []byte("mdat"))+4:])
	wantProblem(t, gather(t, Image, Rules{}, dataURL(avif)), "damaged")
	copy(heic[bytes.Index(heic, []byte("ispe"))+8:], bigEndian(8000, 6000))
	wantProblem(t, gather(t, Image, Rules{}, dataURL(heic)), "26 million pixels in one piece")
	wantProblem(t, gather(t, Image, Rules{}, phonePhoto("hdr.avif")), "HDR")
}

func TestACheckDecodesAPhonePhotoOrSaysThatItDidNot(t *testing.T) {
	data := read(phonePhoto("plain.avif"))
	clear(data[bytes.Index(data, []byte("mdat"))+4:])
	path := write(tempDir(t), "zeroed.avif", data)
	if _, err := readPhoto(bytes.NewReader(data)); err != nil {
		t.Fatalf("its headers should pass: %v", err)
	}
	wantProblem(t, gather(t, Image, Rules{CheckOnly: true}, path), "damaged")

	ctx, cancel := context.WithTimeout(t.Context(), replyMargin)
	defer cancel()
	b := Gather(ctx, "media_paths", Image, []string{path}, tempDir(t), Rules{CheckOnly: true})
	if len(b.Problems) > 0 || len(b.Warnings) != 1 || !strings.Contains(b.Warnings[0].String(), "only partly checked") {
		t.Errorf("with no time left it gives %v and %v", b.Problems, b.Warnings)
	}
}

func TestCardsAndPreviewsAreUpright(t *testing.T) {
	card, err := Rules{}.ReadImage(t.Context(), phonePhoto("turn3.avif"))
	must(err)
	preview, err := Shrink(withOrientation(quadrantPicture("jpeg", 400, 200), 6), 90)
	must(err)
	if got := describePicture(card.Data) + ", " + describePicture(preview.Data); got != "jpeg 128x256 BRYG, jpeg 45x90 BRYG" {
		t.Error(got)
	}
}

func TestInterruptedConversionIsNotRepeated(t *testing.T) {
	folder, rules := tempDir(t), Rules{Fit: Pad, Cache: Cache(filepath.Join(t.TempDir(), "converted"))}
	write(folder, "IMG_1", read(phonePhoto("plain.avif")))
	write(folder, "IMG_2", read(phonePhoto("turn1.avif")))
	// run returns the reported progress values. With givesUp, it cancels as soon as a conversion begins.
	run := func(source string, givesUp bool) (b Batch, shares []float64) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		return Gather(xhs.WithProgress(ctx, func(_ messages.Text, done float64) {
			shares = append(shares, done)
			if givesUp {
				cancel()
			}
		}), "media_paths", Image, []string{source}, t.TempDir(), rules), shares
	}
	if _, shares := run(filepath.Join(folder, "IMG_1"), false); !slices.Equal(shares, []float64{0, 1}) {
		t.Fatalf("one photo reported %v", shares)
	}
	if b, shares := run(folder, true); b.Problems == nil || len(shares) != 1 {
		t.Fatalf("the first run reported %v, with problems %v", shares, b.Problems)
	}
	if _, shares := run(folder, false); len(shares) != 2 {
		t.Errorf("the second run reported %v, want the start and end of one photo", shares)
	}
	b, shares := run(folder, false)
	wantWidths(t, b, 258, 192)
	if shares != nil {
		t.Errorf("the third run converted again: %v", shares)
	}
	if info, _ := os.Stat(string(rules.Cache)); !onWindows && info.Mode().Perm() != 0o700 {
		t.Errorf("the cache has mode %v", info.Mode())
	}
	rules.Fit = Crop
	b, _ = run(folder, false)
	wantWidths(t, b, 96, 126)
}

func TestTheCacheIsBoundedInAgeAndSize(t *testing.T) {
	if onWindows {
		t.Skip("needs sparse files")
	}
	dir := t.TempDir()
	kept := func(name string, size int64, age time.Duration) {
		path := write(dir, name, nil)
		must(os.Truncate(path, size))
		must(os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	}
	left := func() string {
		Cache(dir).Prune()
		names, _ := filepath.Glob(filepath.Join(dir, "*"))
		return strings.ReplaceAll(strings.Join(names, ""), dir, "")
	}
	kept("old", 1, 25*time.Hour)
	kept("used", 1, 25*time.Hour)
	kept("large", maxCacheBytes-1, 2*time.Hour)
	Cache(dir).get("used")
	if got := left(); got != "/large/used" {
		t.Errorf("by age, it kept %s", got)
	}
	kept("new", 1, time.Hour)
	if got := left(); got != "/new/used" {
		t.Errorf("by size, it kept %s", got)
	}
}

func FuzzPhotoHeaders(f *testing.F) {
	for _, name := range []string{"clear.heic", "grid.avif", "cropped.avif"} {
		f.Add(read(phonePhoto(name)))
	}
	f.Add(metadata.JPEGWithProfile(withOrientation(quadrantPicture("jpeg", 8, 8), 6), metadata.AdobeRGB))
	f.Add(metadata.PNGWithProfile(quadrantPicture("png", 8, 8), metadata.AdobeRGB))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := readPhoto(bytes.NewReader(data)); err == nil && (p.size.X <= 0 || p.size.Y <= 0 || area(p.size) > maxPhonePixels) {
			t.Errorf("a size of %v was let through", p.size)
		}
	})
}
