package metadata

import (
	"context"
	"encoding/binary"
	"io"
)

// packet is the smallest whole piece of a track whose samples all have one size. The zero value means that its size is unknown.
type packet struct{ samples, bytes int64 }

// pcmWidths gives the bytes in one channel's sample for each format of uncompressed audio. Zero means that the description states it.
var pcmWidths = map[string]int64{
	"raw ": 0, //nolint:gocritic // The format's name ends with a space.
	"twos": 0, "sowt": 0, "NONE": 0, "lpcm": 0, "ulaw": 1, "alaw": 1, "in24": 3, "in32": 4, "fl32": 4, "fl64": 8,
}

// packet returns the packet of a track whose table lists one size for all samples.
// QuickTime may list 1 for audio of any size, so the sound description is also read. If the two disagree, the larger size is used.
func (t track) packet(ctx context.Context, listedSize int64) packet {
	var described packet
	if t.isSound {
		const headerSize = 8 // The table starts with its version and the number of descriptions.
		descriptions := findBox(ctx, t.samples, "stsd")
		if descriptions == nil {
			return packet{}
		}
		header, isISO := readHeader(descriptions) // In a table of version 1, the descriptions have none of QuickTime's extra fields.
		if binary.BigEndian.Uint32(header[4:]) != 1 {
			return packet{}
		}
		for format, body := range Boxes(ctx, io.NewSectionReader(descriptions, headerSize, max(0, descriptions.Size()-headerSize))) {
			if body != nil && !isISO {
				described = describedPacket(format, body)
			}
			break
		}
	}
	switch {
	case listedSize > 1 && (described.samples != 1 || described.bytes < listedSize):
		return packet{samples: 1, bytes: listedSize}
	case described.samples > 0 && described.bytes > 0:
		return described
	}
	return packet{}
}

// describedPacket reads a QuickTime sound description of version 0, 1 or 2.
func describedPacket(format string, description *io.SectionReader) packet {
	fields, _ := readHeader(description)
	short := func(at int) int64 { return int64(binary.BigEndian.Uint16(fields[at:])) }
	long := func(at int) int64 { return int64(binary.BigEndian.Uint32(fields[at:])) }
	version, channels, bits, compression := short(8), short(16), short(18), short(20)
	const variableCompression = 0xfffe

	width, isPCM := pcmWidths[format]
	var stated packet
	switch {
	case version == 2 && (isPCM || long(60) > 1): // FFmpeg wrongly states one sample in a packet of ADPCM.
		return packet{samples: long(60), bytes: long(56)}
	case version >= 2:
		return packet{}
	case version == 1 && compression != variableCompression:
		stated = packet{samples: long(28), bytes: long(36)}
	}
	switch {
	case isPCM && stated.samples <= 1:
		if width == 0 {
			width = (bits + 7) / 8
		}
		return packet{samples: 1, bytes: max(stated.bytes, channels*width)}
	case format == "ima4" && version == 0:
		return packet{samples: 64, bytes: 34 * channels}
	}
	return stated
}
