package metadata

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"xhs-mcp/internal/base/messages"
)

// maxChunks is twice what four hours at 60 frames a second need, even if every frame and every piece of audio is a chunk of its own.
const maxChunks = 3_000_000

// Without the size of each chunk, a GPS record that follows a chunk cannot be told from the chunk's own audio or video.
var errUnknownChunkSizes = messages.Errorf("has audio or video in a format that cannot be separated from other data, "+
	"such as a location; %s", RemuxAdvice)

// chunk is a series of consecutive samples of one track. Its size stays zero if the track is to be removed (see [track.isPlayed]).
type chunk struct{ start, size int64 }

// unusedRanges returns the ranges of media data that hold neither video nor audio.
// These are the samples of removed tracks, and whatever a camera wrote between chunks, such as its serial number.
func (l *Layout) unusedRanges(ctx context.Context) (gaps []span, err error) {
	var chunks []chunk
	for _, t := range l.tracks {
		chunks, err = t.appendChunks(ctx, chunks)
		if err != nil {
			return nil, err
		}
	}
	if len(chunks) == 0 {
		return nil, nil
	}
	slices.SortFunc(chunks, func(a, b chunk) int { return cmp.Compare(a.start, b.start) })
	scanned := int64(0) // Everything before this offset is either in a gap or in a chunk that stays.
	for _, data := range l.data {
		scanned = max(scanned, data.start)
		for len(chunks) > 0 && chunks[0].start < data.end {
			c := chunks[0]
			chunks = chunks[1:]
			if c.size == 0 {
				continue
			}
			if c.start > scanned {
				gaps = append(gaps, span{start: scanned, end: c.start})
			}
			scanned = max(scanned, c.start+c.size)
		}
		if scanned < data.end {
			gaps = append(gaps, span{start: scanned, end: data.end})
		}
	}
	return gaps, ctx.Err()
}

// appendChunks appends the track's chunks. The table stco lists their offsets in 32 bits, or else co64 lists them in 64 bits.
func (t track) appendChunks(ctx context.Context, chunks []chunk) ([]chunk, error) {
	offsets, is64Bit := openTable(ctx, t.samples, "stco"), false
	if offsets == nil {
		offsets, is64Bit = openTable(ctx, t.samples, "co64"), true
	}
	if offsets == nil {
		return chunks, nil
	}
	first, count := len(chunks), offsets.next()
	if int64(first)+count > maxChunks {
		return nil, errBrokenVideo
	}
	for range count {
		start := offsets.next()
		if is64Bit {
			start = start<<32 | offsets.next()
		}
		if offsets.truncated {
			return nil, errBrokenVideo
		}
		chunks = append(chunks, chunk{start: start})
	}
	if !t.isPlayed() || count == 0 {
		return chunks, nil
	}
	if !t.measure(ctx, chunks[first:]) {
		return nil, errUnknownChunkSizes
	}
	return chunks, nil
}

// measure sets the chunks' sizes. It returns false unless the tables list every sample and agree with each other.
func (t track) measure(ctx context.Context, chunks []chunk) bool {
	// A run is a series of chunks with equal sample counts. For each run, stsc lists the number of its first chunk, counted from 1,
	// and the samples per chunk. stsz lists the size of each sample.
	runs, sizes := openTable(ctx, t.samples, "stsc"), openTable(ctx, t.samples, "stsz")
	if runs == nil || sizes == nil {
		return false
	}
	var fixed packet
	if size := sizes.next(); size != 0 { // All samples have this size, and the table lists no others.
		if fixed = t.packet(ctx, size); fixed.samples == 0 {
			return false
		}
	}
	samplesLeft, runsLeft := sizes.next(), runs.next()
	nextRunStart, samplesPerChunk := runs.next(), int64(0)
	for i := range chunks {
		if runsLeft > 0 && nextRunStart == int64(i+1) {
			samplesPerChunk = runs.next()
			runs.next() // Skip the run's sample_description_index.
			runsLeft--
			if runsLeft > 0 {
				nextRunStart = runs.next()
			}
		}
		samplesLeft -= samplesPerChunk
		if fixed.samples > 0 {
			if samplesPerChunk%fixed.samples != 0 || samplesPerChunk > math.MaxInt32 {
				return false
			}
			chunks[i].size = samplesPerChunk / fixed.samples * fixed.bytes
			continue
		}
		for range samplesPerChunk {
			chunks[i].size += sizes.next()
			if sizes.truncated {
				return false
			}
		}
	}
	return samplesLeft == 0 && !runs.truncated
}

// table reads a sample table as a series of 32-bit numbers.
type table struct {
	*bufio.Reader
	// truncated is set after a read past the end of the table.
	truncated bool
	number    [4]byte
}

// openTable returns the sample table of the given kind, or nil.
func openTable(ctx context.Context, samples *io.SectionReader, kind string) *table {
	body := findBox(ctx, samples, kind)
	if body == nil {
		return nil
	}
	t := &table{Reader: bufio.NewReader(body)}
	t.next() // Skip the version and flags.
	return t
}

func (t *table) next() int64 {
	if _, err := io.ReadFull(t, t.number[:]); err != nil {
		t.truncated = true
		return 0
	}
	return int64(binary.BigEndian.Uint32(t.number[:]))
}
