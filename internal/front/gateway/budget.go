package gateway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
)

const (
	// warningBytes is the space reserved for the warnings that say what was left out.
	warningBytes = 2_000
	// A picture is never scaled down to less than minLongSide pixels on its longer side.
	minLongSide = 320
)

// fitResult shrinks a result to fit [protocol.MaxResultBytes], and warns of what was cut.
// Text has priority over pictures, and pictures are scaled down before any is left out.
func fitResult(r *mcp.CallToolResult) *mcp.CallToolResult {
	isApprovalForm := r.RequestState != "" // See [Gateway.askForApproval].
	if isApprovalForm || wireSize(r) <= protocol.MaxResultBytes {
		return r
	}
	rebuild := func(pictures []xhs.Picture, parts ...any) *mcp.CallToolResult {
		rebuilt := protocol.NewResult(r.IsError, pictures, parts...)
		if r.StructuredContent == nil {
			rebuilt.StructuredContent = nil
		}
		return rebuilt
	}
	const limit = protocol.MaxResultBytes - warningBytes
	object, warnings := fitObject(protocol.ResultJSON(r), func(object any) bool { return wireSize(rebuild(nil, object)) <= limit })
	pictures, pictureWarnings := fitPictures(protocol.Pictures(r), limit-wireSize(rebuild(nil, object)))

	var commonKeys struct {
		protocol.Header
		protocol.Footer
	}
	_ = json.Unmarshal(object, &commonKeys) // Every result has these keys.
	commonKeys.Warnings = slices.Concat(commonKeys.Warnings, warnings, pictureWarnings)
	return rebuild(pictures, commonKeys, object) // commonKeys comes first, so its warnings replace those in object.
}

// wireSize returns an upper bound on a value's size as sent. json.Marshal escapes <, > and &, which the SDK's encoder does not.
func wireSize(value any) int {
	encoded, _ := json.Marshal(value) // Results and their parts always encode.
	return len(encoded)
}

// fitObject shortens a JSON object until it fits. That is rarely needed, since tools paginate long lists.
func fitObject(object json.RawMessage, fits func(any) bool) (_ json.RawMessage, warnings []string) {
	if len(object) <= protocol.MaxResultBytes && fits(object) {
		return object, nil
	}
	var members map[string]any
	_ = xhs.DecodeKeepingNumbers(object, &members) // Every result is an object.
	for maxItems := 4096; ; maxItems /= 2 {
		for key, value := range members {
			members[key] = truncate(value, maxItems)
		}
		if maxItems == 0 || fits(members) {
			object, _ = xhs.EncodeJSON(members) // Decoded JSON always encodes.
			return object, []string{fmt.Sprintf("This result was too large for one answer, "+
				"so texts end after %d characters and lists after %d items. "+
				"The command line prints it whole.", charsPerItem*max(maxItems, 1), maxItems)}
		}
	}
}

// charsPerItem relates the two limits of [truncate]: if lists keep n items, strings keep n times this many characters.
const charsPerItem = 16

// truncate keeps the start of each string, list and object in a decoded JSON value.
func truncate(value any, maxItems int) any {
	switch v := value.(type) {
	case string:
		if start := fmt.Sprintf("%.*s", charsPerItem*max(maxItems, 1), v); start != v {
			return start + "…"
		}
	case []any:
		v = v[:min(maxItems, len(v))]
		for i, item := range v {
			v[i] = truncate(item, maxItems)
		}
		return v
	case map[string]any:
		kept := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(v))[:min(maxItems, len(v))] {
			kept[key] = truncate(v[key], maxItems)
		}
		return kept
	}
	return value
}

// fitPictures scales all pictures down equally to fit in room bytes. If that is not enough, it drops pictures from the end.
func fitPictures(originals []xhs.Picture, room int) (pictures []xhs.Picture, warnings []string) {
	pictures = slices.Clone(originals)
	longest := longestSide(originals)
	side := longest
	for size := picturesSize(pictures); size > room && side > minLongSide; size = picturesSize(pictures) {
		// A JPEG's size is roughly proportional to its area. Making the side a further 10% shorter saves an iteration.
		areaRatio := float64(max(room, 0)) / float64(size)
		side = max(minLongSide, int(0.9*float64(side)*math.Sqrt(areaRatio)))
		for i, picture := range originals {
			if smaller, err := media.Shrink(picture.Data, side); err == nil && len(smaller.Data) < len(pictures[i].Data) {
				pictures[i] = smaller
			}
		}
	}
	for len(pictures) > 0 && picturesSize(pictures) > room {
		pictures = pictures[:len(pictures)-1]
	}
	if side < longest && len(pictures) > 0 {
		warnings = append(warnings, fmt.Sprintf(
			"To fit one answer, the attached pictures were scaled down to %d pixels. Ask for fewer to see more detail.", side))
	}
	if len(pictures) < len(originals) {
		warnings = append(warnings, fmt.Sprintf(
			"Only the first %d of %d pictures fit in one answer; the rest are left out.", len(pictures), len(originals)))
	}
	return pictures, warnings
}

func picturesSize(pictures []xhs.Picture) (size int) {
	for _, picture := range pictures {
		size += wireSize(&mcp.ImageContent{Data: picture.Data, MIMEType: picture.MIME}) + len(",")
	}
	return size
}

func longestSide(pictures []xhs.Picture) (side int) {
	for _, picture := range pictures {
		header, _, _ := image.DecodeConfig(bytes.NewReader(picture.Data)) // An unreadable picture cannot be scaled either.
		side = max(side, header.Width, header.Height)
	}
	return side
}
