// Package metadata reads and removes the metadata of photos and videos, such as the location, the camera and the owner.
package metadata

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"slices"
)

// Stripping uses an allowlist, so that vendor-specific fields are removed too. The compressed pixels are copied, never re-encoded.

// Strip returns a picture with only the parts that affect how it looks. A picture with nothing to remove is returned byte for byte.
func Strip(mime string, data []byte) []byte {
	switch mime {
	case "image/jpeg":
		return stripJPEG(data)
	case "image/webp":
		return stripWebP(data)
	}
	return stripPNG(data)
}

// JPEG markers.
const (
	firstRestart, lastRestart = 0xd0, 0xd7
	endOfImage, startOfScan   = 0xd9, 0xda
	app0, app1, app2          = 0xe0, 0xe1, 0xe2
	app14, app15, jpegComment = 0xee, 0xef, 0xfe
)

// stripJPEG stops at the end of the first image. Phones append further pictures and motion video after it.
func stripJPEG(data []byte) []byte {
	const start = len("\xff\xd8")
	if len(data) < start {
		return nil
	}
	out := append(make([]byte, 0, len(data)), data[:start]...)
	inScan, hasExif := false, false
	for rest := data[start:]; ; {
		at := nextMarker(rest)
		if at < 0 {
			return out
		}
		// Keep a scan, which holds compressed pixels, and 0xff fill bytes. Anything else between segments is junk.
		before := rest[:at]
		isOnlyFill := bytes.Count(before, []byte{0xff}) == len(before)
		if inScan || isOnlyFill {
			out = append(out, before...)
		}
		marker := rest[at+1]
		rest = rest[at+2:]
		if marker == endOfImage {
			return append(out, 0xff, marker)
		}
		if len(rest) < 2 {
			return out
		}
		size := int(binary.BigEndian.Uint16(rest))
		if size < 2 || size > len(rest) {
			return out
		}
		body := rest[2:size]
		rest, inScan = rest[size:], marker == startOfScan
		if marker == app1 && bytes.HasPrefix(body, exifHeader) && !hasExif {
			body, hasExif = reduceExif(body), true
		} else if marker >= app0 && marker <= app15 || marker == jpegComment {
			body = reduceSegment(marker, body)
		}
		if body != nil {
			out = appendJPEGSegment(out, marker, body)
		}
	}
}

func appendJPEGSegment(out []byte, marker byte, body []byte) []byte {
	out = binary.BigEndian.AppendUint16(append(out, 0xff, marker), uint16(2+len(body))) // The length counts its own two bytes.
	return append(out, body...)
}

// nextMarker returns the index of the next segment's marker, or -1. It skips fill bytes, and a scan's escapes and restart markers.
func nextMarker(data []byte) int {
	for i := 0; i+1 < len(data); i++ {
		next := data[i+1]
		isEscape, isFill, isRestart := next == 0, next == 0xff, next >= firstRestart && next <= lastRestart
		if data[i] == 0xff && !isEscape && !isFill && !isRestart {
			return i
		}
	}
	return -1
}

// reduceSegment returns only the colour and pixel aspect information of an application (APPn) segment, or nil.
func reduceSegment(marker byte, body []byte) []byte {
	const jfifBytes, adobeBytes = 12, 12
	switch {
	case marker == app0 && bytes.HasPrefix(body, []byte("JFIF\x00")) && len(body) >= jfifBytes:
		return slices.Concat(body[:jfifBytes], []byte{0, 0}) // a thumbnail of no size
	case marker == app2 && bytes.HasPrefix(body, iccSegmentPrefix):
		return body
	case marker == app14 && bytes.HasPrefix(body, []byte("Adobe")):
		return body[:min(len(body), adobeBytes)]
	}
	return nil
}

// keptPNGChunks hold pixels, transparency, colours and animation.
var keptPNGChunks = []string{
	"IHDR", "PLTE", "IDAT", "IEND", "tRNS", "bKGD", "hIST", "pHYs", "sBIT",
	"gAMA", "cHRM", "sRGB", "iCCP", "cICP", "mDCV", "mDCv", "cLLI", "cLLi", "acTL", "fcTL", "fdAT",
}

const pngSignatureSize = 8

func stripPNG(data []byte) []byte {
	if len(data) < pngSignatureSize {
		return nil
	}
	out := append(make([]byte, 0, len(data)), data[:pngSignatureSize]...)
	for kind, chunk := range chunksOfPNG(data) {
		if slices.Contains(keptPNGChunks, kind) {
			out = append(out, chunk...)
		} else if kind == "eXIf" {
			if exif := reduceExif(pngBody(chunk)); exif != nil {
				out = appendPNGChunk(out, kind, exif)
			}
		}
	}
	return out
}

// chunksOfPNG yields each chunk with its length, type and checksum, up to the end of the picture.
func chunksOfPNG(data []byte) iter.Seq2[string, []byte] {
	const framing = 12 // the length, type and checksum, 4 bytes each
	return func(yield func(string, []byte) bool) {
		for rest := data[min(pngSignatureSize, len(data)):]; len(rest) >= framing; {
			kind, size := string(rest[4:8]), framing+int64(binary.BigEndian.Uint32(rest))
			if size > int64(len(rest)) || !yield(kind, rest[:size]) || kind == "IEND" {
				return
			}
			rest = rest[size:]
		}
	}
}

func pngBody(chunk []byte) []byte { return chunk[8 : len(chunk)-4] }

func appendPNGChunk(out []byte, kind string, body []byte) []byte {
	checksummed := append([]byte(kind), body...)
	out = append(binary.BigEndian.AppendUint32(out, uint32(len(body))), checksummed...)
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(checksummed))
}

// keptWebPChunks hold pixels, transparency and colours.
var keptWebPChunks = []string{"VP8X", "VP8 ", "VP8L", "ALPH", "ICCP"}

const webpHeaderSize, webpChunkHeaderSize = 12, 8

func stripWebP(data []byte) []byte {
	const flagsOffset, exifFlag, xmpFlag = webpHeaderSize + webpChunkHeaderSize, 0x08, 0x04
	if len(data) < webpHeaderSize {
		return nil
	}
	out := append(make([]byte, 0, len(data)), data[:webpHeaderSize]...)
	flagsToClear := byte(exifFlag | xmpFlag)
	for kind, chunk := range chunksOfWebP(data) {
		if slices.Contains(keptWebPChunks, kind) {
			out = append(out, chunk...)
		} else if kind == "EXIF" {
			if exif := reduceExif(chunk[webpChunkHeaderSize:]); exif != nil {
				out = append(binary.LittleEndian.AppendUint32(append(out, kind...), uint32(len(exif))), exif...)
				flagsToClear &^= exifFlag
			}
		}
	}
	if len(out) > flagsOffset && string(out[webpHeaderSize:webpHeaderSize+4]) == "VP8X" {
		out[flagsOffset] &^= flagsToClear
	}
	binary.LittleEndian.PutUint32(out[4:], uint32(len(out)-webpChunkHeaderSize)) // The whole file is a chunk too. Update its size.
	return out
}

// chunksOfWebP yields each chunk with its header, up to the end of the picture.
func chunksOfWebP(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		if len(data) < webpHeaderSize {
			return
		}
		end := min(int64(len(data)), webpChunkHeaderSize+int64(binary.LittleEndian.Uint32(data[4:])))
		for rest := data[webpHeaderSize:max(webpHeaderSize, end)]; len(rest) >= webpChunkHeaderSize; {
			size := webpChunkHeaderSize + int64(binary.LittleEndian.Uint32(rest[4:]))
			// A chunk of odd length is followed by one byte of padding.
			chunk := rest[:min(size+size%2, int64(len(rest)))]
			rest = rest[len(chunk):]
			if !yield(string(chunk[:4]), chunk) {
				return
			}
		}
	}
}
