package metadata

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/binary"
	"io"
	"os"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// A video's metadata is overwritten with padding of the same length, so every offset in the file stays valid.

//go:embed playback.toml
var playbackFile []byte

// neededChildren lists, for each type of container box, the child boxes that playback needs.
var neededChildren = xhs.LazyTOML[map[string][]string](playbackFile)

// playedTracks are the track types to keep: video, audio and transparency.
// Cameras and drones record GPS positions in the other types, including subtitles.
var playedTracks = []string{"vide", "soun", "auxv"}

// maxBoxes limits the work on a malformed file. No camera's file comes near it.
const maxBoxes = 100_000

var errFragmentedDataTrack = messages.Errorf("is a fragmented MP4 with a track of data or subtitles, "+
	"which may hold a location and cannot be removed; %s", RemuxAdvice)

// RemuxAdvice is the next step for a video whose metadata cannot be removed.
var RemuxAdvice = messages.New("rewrite it with `ffmpeg -i FILE -c:v copy -sn -dn out.mp4`, or give keep_metadata to send it as it is")

// span is a range of bytes in the file.
type span struct{ start, end int64 }

type track struct {
	kind    string            // such as "vide" or "soun"; empty if the track does not state it
	samples *io.SectionReader // the sample table, or nil
}

func readTrack(ctx context.Context, trak *io.SectionReader) track {
	t := track{samples: findBox(ctx, trak, "mdia", "minf", "stbl")}
	if handler := findBox(ctx, trak, "mdia", "hdlr"); handler != nil {
		fields, _ := readBoxStart(handler)
		t.kind = string(fields[8:12]) // handler_type
	}
	return t
}

// isPlayed reports whether a track is one of the [playedTracks]. A track that does not state its type is kept.
func (t track) isPlayed() bool { return t.kind == "" || slices.Contains(playedTracks, t.kind) }

// Layout records where a video file holds data that playback does not need, so that this data can be erased.
type Layout struct {
	file *io.SectionReader
	// unwanted holds the boxes to turn into padding.
	unwanted []span
	// padding holds the contents of existing padding boxes, and the space between chunks.
	padding []span
	// End is the offset at which the boxes end. Some phones append their own data after it.
	End int64

	// data holds the contents of the mdat boxes, where the samples are.
	data       []span
	tracks     []track
	fragmented bool
}

// ReadLayout reads a video's headers and sample tables, but none of its samples.
func ReadLayout(ctx context.Context, file *io.SectionReader) (*Layout, error) {
	l := &Layout{file: file}
	if err := cmp.Or(l.walk(ctx, "", file, 0), ctx.Err()); err != nil {
		return nil, err
	}
	if l.fragmented && slices.ContainsFunc(l.tracks, func(t track) bool { return !t.isPlayed() }) {
		return nil, errFragmentedDataTrack
	}
	unused, err := l.unusedRanges(ctx)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	l.padding = append(l.padding, unused...)
	return l, nil
}

// walk classifies the boxes in parent, whose body starts at the file offset base. parentKind is "" if parent is the file itself.
func (l *Layout) walk(ctx context.Context, parentKind string, parent *io.SectionReader, base int64) error {
	next := base
	for kind, body := range Boxes(ctx, parent) {
		needed := slices.Contains(neededChildren()[parentKind], kind)
		tooMany := len(l.unwanted)+len(l.padding)+len(l.data)+len(l.tracks) > maxBoxes
		switch {
		case body == nil && parentKind == "": // The box overruns the file, so the rest is appended data.
			return nil
		case body == nil && needed, tooMany:
			return errBrokenVideo
		case body == nil:
			l.unwanted = append(l.unwanted, span{start: next, end: base + parent.Size()})
			return nil
		}
		_, offset, size := body.Outer()
		inside := span{start: base + offset, end: base + offset + size}
		whole := span{start: next, end: inside.end}
		next = whole.end
		if parentKind == "" {
			l.End = whole.end
		}
		l.fragmented = l.fragmented || kind == "moof"
		if kind == "trak" && needed {
			t := readTrack(ctx, body)
			l.tracks = append(l.tracks, t)
			needed = t.isPlayed()
		}
		switch {
		case kind == "free", kind == "skip", kind == "wide", kind == "\x00\x00\x00\x00":
			l.padding = append(l.padding, inside)
		case kind == "udta" && holdsOnlyEncoderName(ctx, body):
			// Keep the box.
		case !needed, kind == "tref" && refersOnlyToRemovedTracks(ctx, body):
			l.unwanted = append(l.unwanted, whole)
		case kind == "mdat" && !l.fragmented:
			l.data = append(l.data, inside)
		case neededChildren()[kind] != nil:
			if err := l.walk(ctx, kind, body, inside.start); err != nil {
				return err
			}
		}
	}
	return nil
}

// findBox returns the body of the box at the end of a path of nested box types, or nil.
func findBox(ctx context.Context, parent *io.SectionReader, path ...string) *io.SectionReader {
	if len(path) == 0 || parent == nil {
		return parent
	}
	for kind, body := range Boxes(ctx, parent) {
		if kind == path[0] {
			return findBox(ctx, body, path[1:]...)
		}
	}
	return nil
}

// refersOnlyToRemovedTracks reports whether a track's references are all to time codes and chapters, which are removed.
func refersOnlyToRemovedTracks(ctx context.Context, tref *io.SectionReader) bool {
	return holdsOnly(ctx, tref, "tmcd", "chap")
}

// holdsOnlyEncoderName reports whether a user data box holds nothing but the name of the software that wrote the file (©swr or ©too).
// Editors leave that name in every export, and removing it is not worth copying the video.
func holdsOnlyEncoderName(ctx context.Context, udta *io.SectionReader) bool {
	const versionSize = 4 // A meta box starts with its version and flags.
	for kind, body := range Boxes(ctx, udta) {
		if body == nil || kind != "meta" && kind != "\xa9swr" {
			return false
		}
		if kind != "meta" {
			continue
		}
		for kind, items := range Boxes(ctx, io.NewSectionReader(body, versionSize, max(0, body.Size()-versionSize))) {
			harmless := items != nil && (kind == "hdlr" || kind == "ilst" && holdsOnly(ctx, items, "\xa9too"))
			if !harmless {
				return false
			}
		}
	}
	return true
}

func holdsOnly(ctx context.Context, parent *io.SectionReader, kinds ...string) bool {
	for kind, body := range Boxes(ctx, parent) {
		if body == nil || !slices.Contains(kinds, kind) {
			return false
		}
	}
	return true
}

// IsClean reports whether there is nothing to remove.
// Padding must be all zeros, since it may hold an editor's old data or a dashboard camera's log.
func (l *Layout) IsClean(ctx context.Context) bool {
	buffer := make([]byte, len(zeros))
	holdsData := func(p span) bool {
		for ; p.start < p.end; p.start += int64(len(buffer)) {
			part := buffer[:min(int64(len(buffer)), p.end-p.start)]
			n, _ := l.file.ReadAt(part, p.start)
			if ctx.Err() != nil || !bytes.Equal(part[:n], zeros[:len(part)]) {
				return true
			}
		}
		return false
	}
	return len(l.unwanted) == 0 && l.End == l.file.Size() && !slices.ContainsFunc(l.padding, holdsData)
}

var zeros [64 << 10]byte

// Erase overwrites the metadata in file, and cuts off any appended data. file must be our own copy of the video, not the user's.
func (l *Layout) Erase(ctx context.Context, file *os.File) error {
	var err error
	for _, p := range slices.Concat(l.padding, l.unwanted) {
		for ; p.start < p.end && err == nil; p.start += int64(len(zeros)) {
			_, err = file.WriteAt(zeros[:min(int64(len(zeros)), p.end-p.start)], p.start)
			err = cmp.Or(err, ctx.Err())
		}
	}
	for _, p := range l.unwanted {
		if err == nil {
			_, err = file.WriteAt(freeHeader(p.end-p.start), p.start)
		}
	}
	return cmp.Or(err, file.Truncate(l.End))
}

// freeHeader returns the header of a padding box, whose type is "free". A size field of 1 means that a 64-bit size follows.
func freeHeader(size int64) []byte {
	if size < 1<<32 {
		return append(binary.BigEndian.AppendUint32(nil, uint32(size)), "free"...)
	}
	return binary.BigEndian.AppendUint64([]byte("\x00\x00\x00\x01free"), uint64(size))
}
