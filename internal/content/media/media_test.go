package media

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"image/jpeg"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

func TestImagesAreCopiedUnderTheirTrueExtensions(t *testing.T) {
	dir := tempDir(t)
	b := gather(t, Image, Rules{},
		`"`+write(dir, "周末 照片.png", picture("jpeg", 11))+`"`,
		"file://"+filepath.ToSlash(write(dir, "b.txt", picture("png", 12))),
		write(dir, "c", onePixelWebP),
		write(dir, "d.gif", picture("gif", 14)),
		write(dir, "e.bmp", picture("bmp", 15)),
		dataURL(picture("jpeg", 16)))
	wantWidths(t, b, 11, 12, 1, 14, 15, 16)
	must(os.RemoveAll(dir))

	for i, name := range []string{"01.jpg", "02.png", "03.webp", "04.png", "05.png", "06.jpg"} {
		f := b.Files[i]
		data, err := os.ReadFile(f.Path)
		must(err)
		mime, _, _ := sniff(bytes.NewReader(data))
		if filepath.Base(f.Path) != name || f.MIME != mime || f.Size != int64(len(data)) ||
			f.SHA256 != fmt.Sprintf("%x", sha256.Sum256(data)) || f.Verify(t.Context()) != nil {
			t.Errorf("%s holds %s: %+v", name, mime, f)
		}
		if info, _ := os.Stat(f.Path); !onWindows && info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	if len(b.Warnings) != 2 || !strings.Contains(b.Warnings[0].String(), "GIF") || !strings.Contains(b.Warnings[1].String(), "BMP") {
		t.Errorf("warnings: %q", b.Warnings)
	}
	if got := b.Files[5].Source; got != "data:image/png;base64,…" {
		t.Errorf("source: %q", got)
	}
}

func hugePNG() []byte {
	data := picture("png", 1)
	copy(data[16:], bigEndian(100_000, 100_000))
	copy(data[29:], bigEndian(crc32.ChecksumIEEE(data[12:29])))
	return data
}

func TestInvalidContentIsExplained(t *testing.T) {
	cut := func(data []byte) []byte { return data[:len(data)-20] }
	for name, tc := range map[string]struct {
		kind Kind
		data []byte
		says string
	}{
		"empty":          {Image, nil, "is empty"},
		"cut PNG":        {Image, cut(picture("png", 50)), "cut short"},
		"cut JPEG":       {Image, cut(picture("jpeg", 50)), "cut short"},
		"huge":           {Image, hugePNG(), "100000 by 100000"},
		"HEIC":           {Image, fileTypeBox("heic"), "no still picture"},
		"AVIF":           {Image, fileTypeBox("avif"), "no still picture"},
		"animated":       {Image, []byte("RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x01\x00\x00"), "animated"},
		"SVG":            {Image, []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`), "export it as JPEG"},
		"text":           {Image, []byte("just words"), "not an image"},
		"page":           {Image, []byte("<!DOCTYPE html><html>"), "web page"},
		"video as image": {Image, movie("isom", 3, 320), "type to video"},
		"image as video": {Video, picture("png", 5), "type image"},
		"text as video":  {Video, []byte("just words"), "not a video"},
		"cut MP4":        {Video, cut(movie("isom", 3, 320)), "cut short"},
		"no data":        {Video, movieHead("isom", 3, 320), "cut short"},
		"no movie":       {Video, append(fileTypeBox("isom"), box("mdat", bigEndian(1))...), "cut short"},
		"sound":          {Video, movie("isom", 3, 0), "no video track"},
		"long":           {Video, movie("isom", 4*3600+1, 320), "4h0m1s long, over the limit of 4 hours"},
		"AVI":            {Video, []byte("RIFF\x00\x00\x00\x00AVI LIST\x00\x00"), "AVI, which the site does not take; convert"},
		"FLV":            {Video, []byte("FLV\x01\x05\x00\x00\x00\x09"), "give keep_metadata"},
		"WebM":           {Video, []byte("\x1a\x45\xdf\xa3\x9f\x42\x82\x84webm\x00"), "WebM, which the site does not take; convert"},
		"WMV":            {Video, []byte("\x30\x26\xb2\x75\x8e\x66\xcf\x11\xa6\xd9\x00\xaa\x00\x62\xce\x6c"), "WMV, which"},
	} {
		t.Run(name, func(t *testing.T) {
			wantProblem(t, gather(t, tc.kind, Rules{}, write(t.TempDir(), "a.jpg", tc.data)), "a.jpg", tc.says)
			job := t.TempDir()
			wantProblem(t, Gather(t.Context(), "media_paths", tc.kind, []string{dataURL(tc.data)}, job, Rules{}), tc.says)
			if left, _ := os.ReadDir(job); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestUnusableSourcesAreExplained(t *testing.T) {
	dir := tempDir(t)
	t.Chdir(dir)
	wantProblem(t, gather(t, Image, Rules{}, "pics/a.png"), filepath.Join(dir, "pics", "a.png"), "container")
	wantProblem(t, gather(t, Image, Rules{}, "ftp://files.example/a.png"), "not supported")
	wantProblem(t, gather(t, Image, Rules{}, "data:image/png;base64,!!!"), "well-formed")
	wantProblem(t, gather(t, Image, Rules{}, "a\x1b[2J.png"), `a\x1b[2J.png`)
	wantProblem(t, gather(t, Image, Rules{}, dir), "no images")
	wantProblem(t, gather(t, Video, Rules{}, dir), "is a folder")
}

func TestCounts(t *testing.T) {
	path := write(t.TempDir(), "a.png", picture("png", 5))
	wantProblem(t, gather(t, Image, Rules{}), "no image")
	wantProblem(t, gather(t, Video, Rules{}, " "), "no video")
	wantProblem(t, gather(t, Video, Rules{}, path, path), "exactly 1")
	wantProblem(t, gather(t, Image, Rules{}, slices.Repeat([]string{path}, 5000)...), "5000 images")
	wantWidths(t, gather(t, Image, Rules{}, slices.Repeat([]string{path}, 18)...), slices.Repeat([]int{5}, 18)...)

	sources := slices.Repeat([]string{path}, 19)
	sources[2], sources[6] = path+".gone", dataURL(hugePNG())
	got := gather(t, Image, Rules{}, sources...).Problems
	for i, want := range []string{"names 19 images, and the limit is 18", "image 3 ", "image 7 "} {
		if len(got) != 3 || !strings.HasPrefix(got[i].Message.String(), want) {
			t.Fatalf("problem %d should start %q: %v", i, want, got)
		}
	}
}

func TestSizeLimits(t *testing.T) {
	if onWindows {
		t.Skip("needs sparse files")
	}
	for kind, says := range map[Kind]string{Image: "128 MiB", Video: "20 GiB"} {
		path := write(t.TempDir(), "big", nil)
		must(os.Truncate(path, limits[kind].bytes+1))
		wantProblem(t, gather(t, kind, Rules{}, path), says)
	}
}

func TestAFolderGivesItsImagesInNaturalOrder(t *testing.T) {
	dir := t.TempDir()
	for i, name := range []string{"2.png", "10.png", "a.png", "a (2).png", "IMG_09", "img_10.PNG"} {
		write(dir, name, picture("png", i+1))
	}
	write(dir, "._2.png", picture("png", 99))
	write(dir, "notes.txt", []byte("words"))
	write(dir, "old/1.png", picture("png", 99))
	b := gather(t, Image, Rules{}, dataURL(picture("png", 50)), dir)
	wantWidths(t, b, 50, 1, 2, 3, 4, 5, 6)
	if len(b.Warnings) != 1 || !strings.Contains(b.Warnings[0].String(), "._2.png, notes.txt, old") {
		t.Errorf("warnings: %q", b.Warnings)
	}
	write(dir, "3.jpg", nil)
	wantProblem(t, gather(t, Image, Rules{}, dir), "3.jpg", "empty")
}

func TestAVideoMovesOnlyToGetItsExtension(t *testing.T) {
	for _, tc := range []struct {
		name, want string
		data       []byte
		width      int
	}{
		{"a.mp4", "a.mp4", movie("isom", 4*3600, 320), 320},
		{"b.MOV", "b.MOV", movie("qt  ", 3, 320), 320},
		{"c.mp4", "c.mp4", append(movie("MSNV", 3, 320), "a phone's own trailer"...), 320},
		{"d.avi", "video.mp4", movie("mp42", 3, 320), 320},
		{"e.mp4", "video.flv", []byte("FLV\x01\x05\x00\x00\x00\x09"), 0},
		{"f", "video.ts", bytes.Repeat(append([]byte{0x47}, make([]byte, 187)...), 8), 0},
	} {
		path := write(tempDir(t), tc.name, tc.data)
		b := gather(t, Video, Rules{KeepMetadata: true}, path)
		wantWidths(t, b, tc.width)
		f := b.Files[0]
		if filepath.Base(f.Path) != tc.want || (f.Path == path) != (tc.name == tc.want) ||
			f.SHA256 != fmt.Sprintf("%x", sha256.Sum256(tc.data)) || f.Verify(t.Context()) != nil {
			t.Errorf("%s: %+v", tc.name, f)
		}
	}
}

func TestVerifyNoticesAnEdit(t *testing.T) {
	dir, data := t.TempDir(), movie("isom", 3, 320)
	f := gather(t, Video, Rules{}, write(dir, "a.mp4", data)).Files[0]

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := f.Verify(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	data[len(data)-1]++
	write(dir, "a.mp4", data)
	if err := f.Verify(t.Context()); !xhs.IsKind(err, xhs.InvalidInput) {
		t.Errorf("edited: %v", err)
	}
	must(os.Remove(f.Path))
	if err := f.Verify(t.Context()); !xhs.IsKind(err, xhs.InvalidInput) {
		t.Errorf("removed: %v", err)
	}
}

func TestShrink(t *testing.T) {
	for _, tc := range []struct {
		data []byte
		want string
	}{
		{picture("png", 120), "(60,15)"},
		{picture("jpeg", 6000), "(60,1)"},
		{picture("gif", 20), "(20,30)"},
		{onePixelWebP, "(1,1)"},
	} {
		p, err := Shrink(tc.data, 60)
		must(err)
		m, err := jpeg.Decode(bytes.NewReader(p.Data))
		must(err)
		if got := m.Bounds().Size().String(); got != tc.want || p.MIME != "image/jpeg" {
			t.Errorf("got %s %s, want %s", p.MIME, got, tc.want)
		}
		if red, _, _, _ := m.At(0, 0).RGBA(); tc.want == "(60,15)" && red < 0xf000 {
			t.Error("transparency did not become white")
		}
	}
	if _, err := Shrink(hugePNG(), 60); err == nil || !strings.Contains(err.Error(), "pixels") {
		t.Errorf("huge image: %v", err)
	}
}

// BenchmarkGigabyteVideo cleans and verifies a 1 GiB video, and fails if that allocates 5 MiB.
func BenchmarkGigabyteVideo(b *testing.B) {
	const size = 1 << 30
	head := append(movieHead("isom", 600, 320), box("udta", box("\xa9xyz", []byte(secret)))...)
	path := write(b.TempDir(), "big.mp4", slices.Concat(head, bigEndian(uint32(size-len(head))), []byte("mdat")))
	must(os.Truncate(path, size))
	b.ReportAllocs()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		batch := gather(b, Video, Rules{}, path)
		if batch.Problems != nil || batch.Files[0].Size != size {
			b.Fatal(batch)
		}
		must(batch.Files[0].Verify(b.Context()))
	}
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / uint64(b.N); each > 5<<20 {
		b.Errorf("allocated %d bytes", each)
	}
}
