package media

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

func trak(handler string, tables ...[]byte) []byte {
	quarterTurn := bigEndian(0, 1<<16, 0, 0xffff0000, 0, 0, 0, 0, 1<<30)
	return box("trak", box("tkhd", make([]byte, 40), quarterTurn, bigEndian(320<<16, 240<<16)), box("tref", box("tmcd", bigEndian(3))),
		box("mdia", box("hdlr", bigEndian(0, 0), []byte(handler), make([]byte, 13)), box("minf", box("stbl", tables...))))
}

// actionClip is a video as an action camera writes one, with the position among its frames.
func actionClip(brand string) []byte {
	const data = secret + "frame1" + "frame2" + secret + "sound" + secret + "frame3" + secret
	at := uint32(len(fileTypeBox(brand)) + 8)
	return slices.Concat(fileTypeBox(brand), box("mdat", []byte(data)), box(
		"moov",
		box("mvhd", bigEndian(0, 0, 0, 1000, 3000), make([]byte, 80)),
		trak(
			"vide",
			box("stsd", bigEndian(0, 0), []byte("colrmdcv")),
			box("stsc", bigEndian(0, 2, 1, 2, 1, 2, 1, 1)),
			box("stsz", bigEndian(0, 0, 3, 6, 6, 6)),
			box("co64", bigEndian(0, 2, 0, at+6, 0, at+35)),
		),
		trak("soun", box("stsc", bigEndian(0, 1, 1, 2, 1)), box("stsz", bigEndian(0, 0, 2, 2, 3)), box("stco", bigEndian(0, 1, at+24))),
		trak("meta", box("stsd", []byte(secret)), box("stco", bigEndian(0, 1, at+29))),
		box("udta", box("\xa9xyz", []byte(secret)), box("loci", []byte(secret))),
		box("meta", box("keys", []byte(secret))),
	), box("free", []byte(secret)), box("uuid", []byte(secret)), []byte("a phone's trailer "+secret))
}

func TestOnlyPictureAndSoundStayInAVideo(t *testing.T) {
	clip := actionClip("isom")
	f := gatherAndCheckClean(t, Video, write(tempDir(t), "a.mp4", clip))
	sent := read(f.Path)
	for _, kept := range []string{"frame1frame2", "sound", "frame3", "colrmdcv"} {
		if got, want := bytes.Index(sent, []byte(kept)), bytes.Index(clip, []byte(kept)); got != want {
			t.Errorf("%s moved from %d to %d", kept, want, got)
		}
	}
	if f.Width != 240 || bytes.Contains(sent, []byte("tmcd")) {
		t.Errorf("%+v holds %q", f, sent)
	}
	if downloaded := gather(t, Video, Rules{}, dataURL(clip)).Files[0]; downloaded.SHA256 != f.SHA256 ||
		downloaded.Identity() != f.Identity() {
		t.Errorf("from a URL: %+v", downloaded)
	}
}

func TestGPSRecordsAfterAudioAreRemovedOrTheVideoIsRefused(t *testing.T) {
	stereo := func(format string, version, compression uint32, extra ...uint32) []byte {
		return box(format, bigEndian(0, 1, version<<16, 0, 2<<16|16, compression<<16, 8000<<16), bigEndian(extra...))
	}
	one := func(description []byte) []byte { return box("stsd", bigEndian(0, 1), description) }
	const variable = 0xfffe
	for name, test := range map[string]struct {
		descriptions        []byte
		listedSize, samples uint32
		measured            bool
	}{
		"a true size":           {one(stereo("mp4a", 0, 0)), 68, 2, true},
		"one channel's size":    {one(stereo("sowt", 0, 0)), 2, 34, true},
		"version 0":             {one(stereo("sowt", 0, 0)), 1, 34, true},
		"version 0, A-law":      {one(stereo("alaw", 0, 0)), 1, 68, true},
		"version 0, ADPCM":      {one(stereo("ima4", 0, 0)), 1, 128, true},
		"version 1":             {one(stereo("in32", 1, 0, 1, 4, 8, 2)), 1, 17, true},
		"version 1, ADPCM":      {one(stereo("ms\x00\x11", 1, 0, 61, 34, 68, 2)), 1, 122, true},
		"version 2":             {one(stereo("lpcm", 2, variable, 72, 0, 0, 2, 0x7f000000, 32, 0, 8, 1)), 1, 17, true},
		"version 2, ADPCM":      {one(stereo("ms\x00\x02", 2, variable, 72, 0, 0, 2, 0x7f000000, 4, 0, 4, 1)), 1, 34, false},
		"an unknown format":     {one(stereo("abcd", 0, 0)), 1, 34, false},
		"variable packets":      {one(stereo("abcd", 1, variable, 1, 1, 2, 2)), 1, 34, false},
		"a part of a packet":    {one(stereo("ima4", 0, 0)), 1, 2, false},
		"two descriptions":      {box("stsd", bigEndian(0, 2), stereo("alaw", 0, 0), stereo("sowt", 0, 0)), 1, 34, false},
		"an ISO description":    {box("stsd", bigEndian(1<<24, 1), stereo("abcd", 1, 0, 1, 1, 2, 2)), 1, 34, false},
		"a missing description": {nil, 1, 34, false},
	} {
		sound, at := bytes.Repeat([]byte("s"), 136), uint32(len(fileTypeBox("qt  "))+8)
		// The file has nothing else to remove.
		clip := slices.Concat(fileTypeBox("qt  "), box("mdat", sound, []byte(secret+"frame")), box(
			"moov",
			trak(
				"vide",
				box("stsc", bigEndian(0, 1, 1, 1, 1)),
				box("stsz", bigEndian(0, 5, 1)),
				box("stco", bigEndian(0, 1, at+136+uint32(len(secret)))),
			),
			trak(
				"soun",
				test.descriptions,
				box("stsc", bigEndian(0, 1, 1, test.samples, 1)),
				box("stsz", bigEndian(0, test.listedSize, test.samples)),
				box("stco", bigEndian(0, 1, at)),
			),
		))
		clip = bytes.ReplaceAll(clip, []byte("tmcd"), []byte("sync"))
		path := write(tempDir(t), "a.mov", clip)
		if !test.measured {
			wantProblem(t, gather(t, Video, Rules{CheckOnly: true}, path), "cannot be separated", "ffmpeg", "keep_metadata")
			wantWidths(t, gather(t, Video, Rules{KeepMetadata: true}, path), 240)
			continue
		}
		want := bytes.ReplaceAll(clip, []byte(secret), make([]byte, len(secret)))
		if got := read(gather(t, Video, Rules{}, path).Files[0].Path); !bytes.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestExiftoolFindsNothingInAVideo(t *testing.T) {
	dir, clip := tempDir(t), read("../../sandbox/web/clip.mp4")
	sources := []string{write(dir, "a.mp4", clip), write(dir, "b.mov", slices.Concat(clip[:8], []byte("qt  "), clip[12:]))}
	exiftool(
		t,
		"-q",
		"-overwrite_original",
		"-Rotation=90",
		"-Keys:GPSCoordinates=31.2, 121.4",
		"-UserData:GPSCoordinates=31.2, 121.4",
		"-UserData:LocationInformation="+secret+" Role=shooting Lat=31.2 Lon=121.4 Alt=4",
		"-ItemList:Artist="+secret,
		"-Keys:Author="+secret,
		"-UserData:SerialNumber="+secret,
		"-XMP:City="+secret,
		dir,
	)
	tags := []string{
		"-q",
		"-a",
		"-ee",
		"-s3",
		"-Rotation",
		"-GPS*",
		"-Location*",
		"-Keys:all",
		"-UserData:all",
		"-ItemList:all",
		"-XMP:all",
		"-Warning",
	}
	for _, source := range sources {
		f := gatherAndCheckClean(t, Video, source)
		if _, frames, found := bytes.Cut(clip, []byte("mdat")); !found || !bytes.Contains(read(f.Path), frames) {
			t.Errorf("%s: the frames changed", source)
		}
		tags = append(tags, f.Path)
	}
	if got := exiftool(t, tags...); !slices.Equal(strings.Fields(got), []string{"90", "90"}) {
		t.Errorf("exiftool found %s", got)
	}
}

func TestAVideoThatNamesOnlyItsEncoderIsNotCopied(t *testing.T) {
	tag := box("udta", box("meta", bigEndian(0), box("hdlr", make([]byte, 25)), box("ilst", box("\xa9too", []byte("Lavf")))))
	path := write(tempDir(t), "a.mp4", slices.Concat(movie("isom", 3, 320), tag, box("free", make([]byte, 99))))
	if f := gather(t, Video, Rules{}, path).Files[0]; f.Path != path || f.SourceSHA256 != "" {
		t.Errorf("got %+v", f)
	}
}

func TestAFragmentedVideo(t *testing.T) {
	fragment := slices.Concat(box("moof", box("mfhd", bigEndian(0, 1)), box("uuid", []byte(secret))), box("mdat", []byte("frames")))
	with := func(tracks ...[]byte) string {
		return write(tempDir(t), "a.mp4", slices.Concat(fileTypeBox("isom"), box("moov", tracks...), fragment))
	}
	if f := gatherAndCheckClean(t, Video, with(trak("vide"))); !bytes.HasSuffix(read(f.Path), []byte("frames")) {
		t.Error("the frames changed")
	}
	wantProblem(t, gather(t, Video, Rules{CheckOnly: true}, with(trak("vide"), trak("meta"))), "fragmented", "keep_metadata")
}

func TestACheckReadsOnlyAVideosHeaders(t *testing.T) {
	if onWindows {
		t.Skip("needs sparse files")
	}
	path := write(tempDir(t), "big", slices.Concat(movieHead("isom", 600, 320), box("udta", box("loci")), bigEndian(0), []byte("mdat")))
	must(os.Truncate(path, 19<<30))
	b := gather(t, Video, Rules{CheckOnly: true}, path)
	wantWidths(t, b, 320)
	if b.Files[0].SHA256 != "" || b.Files[0].Path != path {
		t.Errorf("got %+v", b.Files[0])
	}
}

func FuzzVideoBoxes(f *testing.F) {
	f.Add(actionClip("isom"))
	f.Add(read("../../sandbox/web/clip.mp4"))
	path := write(f.TempDir(), "video.mp4", nil)
	f.Fuzz(func(t *testing.T, data []byte) {
		examine := func(data []byte) (video, error) {
			return gatherer{}.examine(t.Context(), videoTable().Formats[0], io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		}
		if _, err := examine(data); err != nil {
			return
		}
		must(os.WriteFile(path, data, 0o600))
		if _, err := (gatherer{}).finishCopy(t.Context(), videoTable().Formats[0], File{Path: path, Size: int64(len(data))}); err != nil {
			return
		}
		if v, err := examine(read(path)); err != nil || !v.isClean(t.Context()) {
			t.Errorf("what was gatherAndCheckClean is broken, or not clean: %v", err)
		}
	})
}
