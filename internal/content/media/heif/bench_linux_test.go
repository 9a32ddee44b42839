package heif

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"xhs-mcp/internal/testenv"
)

var built = flag.String("program", "", "another build for BenchmarkPhotos to measure")

// noisyPicture is a picture that compresses about as a photo does, with a red mark at its top left. It takes no memory.
type noisyPicture struct{ image.Rectangle }

func (noisyPicture) At(x, y int) color.Color {
	if x < 128 && y < 128 {
		return color.RGBA{R: 255, A: 255}
	}
	grain := uint32(x/2*7919+y/2*104729) * 2654435761
	return color.Gray{uint8(60 + (x+y)/8%128 + int(grain*grain>>28))}
}

// BenchmarkPhotos runs the prepare command on rotated photos, in a terminal and with an empty cache.
// The baseline for a 12-megapixel HEIC is heif-convert on the same files, one after another.
// It is here because only this package can tile a HEIC as phones do, which Debian's heif-enc cannot.
func BenchmarkPhotos(b *testing.B) {
	testenv.Program(b, "heif-enc")
	testenv.Program(b, "heif-convert")
	run := func(name string, arguments ...string) (cpu time.Duration) {
		command := exec.Command(name, arguments...)
		if out, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", name, err, out)
		}
		return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
	dir := b.TempDir()
	program, source, tile := filepath.Join(dir, "xhs-mcp"), filepath.Join(dir, "source.jpg"), filepath.Join(dir, "tile.heic")
	if *built != "" {
		program = *built
	} else {
		run("go", "build", "-o", program, "xhs-mcp/cmd/xhs-mcp")
	}
	asJPEG := func(size image.Point) []byte {
		var out bytes.Buffer
		must(0, jpeg.Encode(&out, noisyPicture{image.Rectangle{Max: size}}, &jpeg.Options{Quality: 85}))
		return out.Bytes()
	}
	asHEIC := func(size, tileSize image.Point) []byte {
		must(0, os.WriteFile(source, asJPEG(tileSize), 0o600))
		run("heif-enc", "-q", "55", "-p", "preset=veryfast", "-o", tile, source)
		return tilePicture(tile, size, box("irot", []byte{3}))
	}
	twelve, twoHundred, square := image.Pt(4032, 3024), image.Pt(16320, 12240), image.Pt(512, 512)
	compare := func(b *testing.B, photo []byte, count int) {
		dir := runPrepare(b, program, photo, count, image.Pt(3024, 4032))
		began, used := time.Now(), time.Duration(0)
		for i := range count {
			used += run("heif-convert", filepath.Join(dir, "photos", fmt.Sprint(i)), filepath.Join(dir, "floor.jpg"))
		}
		b.ReportMetric(time.Since(began).Seconds(), "floor-s")
		b.ReportMetric(used.Seconds(), "floor-cpu-s")
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(time.Since(began)), "ratio")
	}
	b.Run("eighteen", func(b *testing.B) { compare(b, asHEIC(twelve, square), 18) })
	b.Run("untiled", func(b *testing.B) { compare(b, asHEIC(twelve, twelve), 4) })
	b.Run("200MP-HEIC", func(b *testing.B) { runPrepare(b, program, asHEIC(twoHundred, square), 1, image.Pt(3547, 4729)) })
	b.Run("200MP-JPEG", func(b *testing.B) {
		const onItsSide = "\xff\xd8\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08" +
			"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
		runPrepare(b, program, append([]byte(onItsSide), asJPEG(twoHundred)[2:]...), 1, image.Pt(3547, 4729))
	})
}

// runPrepare runs the prepare command, and returns its working folder.
func runPrepare(b *testing.B, program string, photo []byte, count int, want image.Point) string {
	dir, peak, used := b.TempDir(), int64(0), time.Duration(0)
	must(0, os.Mkdir(filepath.Join(dir, "photos"), 0o700))
	must(0, os.WriteFile(filepath.Join(dir, "post.md"), []byte("# 周末\n\n海边\n"), 0o600))
	for i := range count {
		// Each file ends with a different box, so that none is found in the cache.
		must(0, os.WriteFile(filepath.Join(dir, "photos", fmt.Sprint(i)), append(photo, box("free", uint32s(i))...), 0o600))
	}
	for b.Loop() {
		command := exec.Command(program, "--sandbox", "prepare", "post.md", "--media", "photos", "--out", "out")
		command.Dir, command.Env = dir, append(os.Environ(), "XHS_HOME="+b.TempDir())
		terminal := must(pty.Start(command))
		shown, _ := io.ReadAll(terminal) // It ends with an error, when the program closes its side.
		terminal.Close()
		if err := command.Wait(); err != nil || !bytes.Contains(shown, fmt.Appendf(nil, "converting photo %d of %[1]d", count)) {
			b.Fatalf("%v: %s", err, shown)
		}
		peak = max(peak, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		used = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
	b.ReportMetric(used.Seconds(), "cpu-s")
	b.ReportMetric(float64(peak)*1024/1e6, "peak-MB")
	for i := range count {
		m := must(jpeg.Decode(bytes.NewReader(must(os.ReadFile(filepath.Join(dir, "out", fmt.Sprintf("%02d.jpg", i+1)))))))
		if r, g, _, _ := m.At(want.X-10, 10).RGBA(); m.Bounds().Size() != want || r < 0xc000 || g > 0x4000 {
			b.Fatalf("photo %d is %v, or its mark is not at the top right", i+1, m.Bounds())
		}
	}
	return dir
}
