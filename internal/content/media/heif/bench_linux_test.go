package heif

import (
	"bytes"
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

	"github.com/creack/pty"

	"xhs-mcp/internal/testenv"
)

// grainy is a picture that compresses about as a photo does, with a red mark at its top left. It takes no memory.
type grainy struct{ image.Rectangle }

func (grainy) At(x, y int) color.Color {
	if x < 128 && y < 128 {
		return color.RGBA{R: 255, A: 255}
	}
	grain := uint32(x/2*7919+y/2*104729) * 2654435761
	return color.Gray{uint8(60 + (x+y)/8%128 + int(grain*grain>>28))}
}

// BenchmarkPhotos has the built program prepare photos that lie on their side, on a terminal, with an empty cache.
// It is here because only this package can tile a HEIC as phones do, which Debian's heif-enc cannot.
func BenchmarkPhotos(b *testing.B) {
	testenv.Program(b, "heif-enc")
	run := func(name string, arguments ...string) {
		if out, err := exec.Command(name, arguments...).CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", name, err, out)
		}
	}
	dir := b.TempDir()
	program, source, tile := filepath.Join(dir, "xhs-mcp"), filepath.Join(dir, "source.jpg"), filepath.Join(dir, "tile.heic")
	run("go", "build", "-o", program, "xhs-mcp/cmd/xhs-mcp")
	asJPEG := func(size image.Point) []byte {
		var out bytes.Buffer
		must(0, jpeg.Encode(&out, grainy{image.Rectangle{Max: size}}, &jpeg.Options{Quality: 85}))
		return out.Bytes()
	}
	asHEIC := func(size, tileSize image.Point) []byte {
		must(0, os.WriteFile(source, asJPEG(tileSize), 0o600))
		run("heif-enc", "-q", "55", "-p", "preset=veryfast", "-o", tile, source)
		return tiled(tile, size, box("irot", []byte{3}))
	}
	twelve, twoHundred, square := image.Pt(4032, 3024), image.Pt(16320, 12240), image.Pt(512, 512)
	b.Run("eighteen", func(b *testing.B) { prepare(b, program, asHEIC(twelve, square), 18, image.Pt(3024, 4032)) })
	b.Run("untiled", func(b *testing.B) { prepare(b, program, asHEIC(twelve, twelve), 2, image.Pt(3024, 4032)) })
	b.Run("200MP-HEIC", func(b *testing.B) { prepare(b, program, asHEIC(twoHundred, square), 1, image.Pt(3060, 4080)) })
	b.Run("200MP-JPEG", func(b *testing.B) {
		const onItsSide = "\xff\xd8\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08" +
			"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
		prepare(b, program, append([]byte(onItsSide), asJPEG(twoHundred)[2:]...), 1, image.Pt(3060, 4080))
	})
}

func prepare(b *testing.B, program string, photo []byte, count int, want image.Point) {
	dir, peak := b.TempDir(), int64(0)
	must(0, os.Mkdir(filepath.Join(dir, "photos"), 0o700))
	must(0, os.WriteFile(filepath.Join(dir, "post.md"), []byte("# 周末\n\n海边\n"), 0o600))
	for i := range count {
		// A last box of its own keeps each from being found in the cache.
		must(0, os.WriteFile(filepath.Join(dir, "photos", fmt.Sprint(i)), append(photo, box("free", longs(i))...), 0o600))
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
	}
	b.ReportMetric(float64(peak)*1024/1e6, "peak-MB")
	for i := range count {
		m := must(jpeg.Decode(bytes.NewReader(must(os.ReadFile(filepath.Join(dir, "out", fmt.Sprintf("%02d.jpg", i+1)))))))
		if r, g, _, _ := m.At(want.X-10, 10).RGBA(); m.Bounds().Size() != want || r < 0xc000 || g > 0x4000 {
			b.Fatalf("photo %d is %v, or its mark is not at the top right", i+1, m.Bounds())
		}
	}
}
