package metadata

import (
	"context"
	"encoding/binary"
	"io"
)

// A packet is the smallest group of samples that can be read alone. This type holds its size; the zero value means unknown.
type packet struct{ samples, bytes int64 }

// widthFromDescription means that a format's samples can have any width, which the track's sound description gives.
const widthFromDescription = 0

// pcmWidths gives the number of bytes in one sample of one channel, for each format of uncompressed audio.
var pcmWidths = map[string]int64{
	"raw ": widthFromDescription, //nolint:gocritic // The format's name ends with a space.
	"twos": widthFromDescription, "sowt": widthFromDescription, "NONE": widthFromDescription, "lpcm": widthFromDescription,
	"ulaw": 1, "alaw": 1, "in24": 3, "in32": 4, "fl32": 4, "fl64": 8,
}

// packet returns the packet size of a track whose sample table lists a single size, listedSize, for all samples.
// QuickTime may list a size of 1 for audio, whatever its real size. So the track's sound description, which gives its format, is also read.
func (t track) packet(ctx context.Context, listedSize int64) packet {
	var described packet
	if t.kind == "soun" {
		var isReadable bool
		described, isReadable = t.describedPacket(ctx)
		if !isReadable {
			return packet{}
		}
	}
	// If the two sizes disagree, use the larger one, so that no audio is erased.
	describesLargerSample := described.samples == 1 && described.bytes >= listedSize
	switch {
	case listedSize > 1 && !describesLargerSample:
		return packet{samples: 1, bytes: listedSize}
	case described.samples > 0 && described.bytes > 0:
		return described
	}
	return packet{}
}

// describedPacket reads the packet size from a track's sound description. It reports false unless there is exactly one description.
func (t track) describedPacket(ctx context.Context) (_ packet, isReadable bool) {
	table := findBox(ctx, t.samples, "stsd")
	if table == nil {
		return packet{}, false
	}
	const headerSize = 8 // The table starts with its version and the number of descriptions.
	header, isVersion1 := readBoxStart(table)
	descriptionCount := binary.BigEndian.Uint32(header[4:])
	if descriptionCount != 1 {
		return packet{}, false
	}
	// A table of version 1 has the ISO layout, which lacks QuickTime's fields for packets.
	if !isVersion1 {
		for format, body := range Boxes(ctx, io.NewSectionReader(table, headerSize, max(0, table.Size()-headerSize))) {
			if body == nil {
				break
			}
			return parseSoundDescription(format, body), true
		}
	}
	return packet{}, true
}

// parseSoundDescription reads the packet size from a QuickTime sound description of version 0, 1 or 2.
func parseSoundDescription(format string, description *io.SectionReader) packet {
	fields, _ := readBoxStart(description)
	uint16At := func(offset int) int64 { return int64(binary.BigEndian.Uint16(fields[offset:])) }
	uint32At := func(offset int) int64 { return int64(binary.BigEndian.Uint32(fields[offset:])) }
	version, channels, bits, compression := uint16At(8), uint16At(16), uint16At(18), uint16At(20)
	const variableCompression = 0xfffe

	width, isPCM := pcmWidths[format]
	var stated packet
	switch {
	case version == 1 && compression != variableCompression:
		stated = packet{samples: uint32At(28), bytes: uint32At(36)}
	case version == 2:
		stated = packet{samples: uint32At(60), bytes: uint32At(56)}
		// Trust a sample count of 1 only for PCM, because FFmpeg wrongly writes 1 for ADPCM.
		if isPCM || stated.samples > 1 {
			return stated
		}
		return packet{}
	case version > 2:
		return packet{}
	}
	switch {
	case isPCM && stated.samples <= 1:
		if width == widthFromDescription {
			width = (bits + 7) / 8
		}
		return packet{samples: 1, bytes: max(stated.bytes, channels*width)}
	case format == "ima4" && version == 0: // Version 0 states no packet size, but this format's is fixed.
		return packet{samples: 64, bytes: 34 * channels}
	}
	return stated
}
