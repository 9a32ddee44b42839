package metadata

import (
	"context"
	"encoding/binary"
	"io"
	"iter"
	"time"

	"xhs-mcp/internal/base/messages"
)

// An MP4 or MOV file is a tree of records called boxes.
// They are parsed here, because a general parser would add a fifth to the program's startup time.

const maxDuration = 4 * time.Hour

var errBrokenVideo = messages.Errorf("is cut short or damaged; wait for its export or copy to finish, or export it again")

// ProbeMP4 returns the displayed size of a video. It checks that the file is complete, has a video track and is not too long.
func ProbeMP4(ctx context.Context, file *io.SectionReader) (width, height int, err error) {
	movie, err := findMovie(ctx, file)
	if err != nil {
		return 0, 0, err
	}
	for kind, body := range Boxes(ctx, movie) {
		switch {
		case body == nil:
			return 0, 0, errBrokenVideo
		case kind == "mvhd":
			if length := movieLength(body); length > maxDuration {
				return 0, 0, messages.Errorf("is %v long, over the limit of 4 hours; shorten it", length)
			}
		case kind == "trak" && readTrack(ctx, body).isPlayed():
			if w, h := trackSize(ctx, body); w*h > width*height {
				width, height = w, h
			}
		}
	}
	if width == 0 && ctx.Err() == nil {
		return 0, 0, messages.Errorf("has no video track; give a video, not an audio file")
	}
	return width, height, ctx.Err()
}

// findMovie returns the movie box, after checking that the movie and its media data are complete.
// Any other box may overrun the file, because phones append data that is not made of boxes.
func findMovie(ctx context.Context, file *io.SectionReader) (movie *io.SectionReader, err error) {
	hasData := false
	for kind, body := range Boxes(ctx, file) {
		switch {
		case body == nil && (kind == "mdat" || kind == "moof"):
			return nil, errBrokenVideo
		case body != nil && kind == "moov":
			movie = body
		case kind == "mdat":
			hasData = true
		}
	}
	if (movie == nil || !hasData) && ctx.Err() == nil {
		return nil, errBrokenVideo
	}
	return movie, ctx.Err()
}

// Boxes yields the type and body of each box in parent. A box that overruns parent is yielded last, with no body.
func Boxes(ctx context.Context, parent *io.SectionReader) iter.Seq2[string, *io.SectionReader] {
	return func(yield func(string, *io.SectionReader) bool) {
		for at := int64(0); ctx.Err() == nil; {
			var head [16]byte
			if n, _ := parent.ReadAt(head[:], at); n < 8 {
				return
			}
			kind, size := string(head[4:8]), int64(binary.BigEndian.Uint32(head[:]))
			headSize, remaining := int64(8), parent.Size()-at
			switch size {
			case 0: // to the end
				size = remaining
			case 1: // too large for 32 bits
				size, headSize = int64(binary.BigEndian.Uint64(head[8:])), 16
			}
			if size < headSize || size > remaining {
				yield(kind, nil)
				return
			}
			if !yield(kind, io.NewSectionReader(parent, at+headSize, size-headSize)) {
				return
			}
			at += size
		}
	}
}

// readBoxStart returns the first bytes of a box's body, padded with zeros. It also reports whether the first byte, the box's version, is 1.
// In version 1 of a movie header (mvhd) or track header (tkhd), times have 64 bits instead of 32.
func readBoxStart(body *io.SectionReader) (fields []byte, isVersion1 bool) {
	fields = make([]byte, 96)     // enough for a track header, the longest that is read
	_, _ = body.ReadAt(fields, 0) // A short box is not an error.
	return fields, fields[0] == 1
}

// movieLength returns the duration in a movie header. It returns zero if the duration has all bits set, which means "unknown".
func movieLength(body *io.SectionReader) time.Duration {
	fields, is64Bit := readBoxStart(body)
	perSecond, ticks := binary.BigEndian.Uint32(fields[12:]), uint64(binary.BigEndian.Uint32(fields[16:]))
	if is64Bit {
		perSecond, ticks = binary.BigEndian.Uint32(fields[20:]), binary.BigEndian.Uint64(fields[24:])
	}
	if perSecond == 0 || ticks == 1<<32-1 || ticks == 1<<64-1 {
		return 0
	}
	const maxSeconds = 1 << 32 // This keeps the Duration from overflowing.
	return time.Duration(min(ticks/uint64(perSecond), maxSeconds)) * time.Second
}

// trackSize returns a track's displayed size, or zero for an audio track.
func trackSize(ctx context.Context, track *io.SectionReader) (width, height int) {
	for kind, body := range Boxes(ctx, track) {
		if kind != "tkhd" || body == nil {
			continue
		}
		fields, is64Bit := readBoxStart(body)
		fields = fields[40:] // Skip to the matrix.
		if is64Bit {
			fields = fields[12:]
		}
		var display struct {
			Matrix              [9]int32
			Width, _, Height, _ uint16 // Each is followed by a fraction, which is ignored.
		}
		_, _ = binary.Decode(fields, binary.BigEndian, &display) // It cannot fail, because readBoxStart pads the fields.
		if quarterTurn := display.Matrix[0] == 0 && display.Matrix[1] != 0; quarterTurn {
			return int(display.Height), int(display.Width)
		}
		return int(display.Width), int(display.Height)
	}
	return 0, 0
}
