package media

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func zipOf(files map[string][]byte) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range files {
		entry, err := archive.Create(name)
		must(err)
		_, _ = entry.Write(content)
	}
	must(archive.Close())
	return data.Bytes()
}

func TestWarnsOfWhatAPhotoLoses(t *testing.T) {
	still, clip := picture("jpeg", 10), movie("qt  ", 3, 10)
	xmp := "http://ns.adobe.com/xap/1.0/\x00" + `<x:xmpmeta><rdf:Description GCamera:MotionPhoto="1"/></x:xmpmeta>`
	segment := append(binary.BigEndian.AppendUint16([]byte{0xff, 0xe1}, uint16(len(xmp)+2)), xmp...)
	hlg, err := os.ReadFile(phonePhoto("hdr.avif"))
	must(err)
	hlg[bytes.Index(hlg, []byte("nclx"))+7] = transferHLG

	dir := tempDir(t)
	for name, row := range map[string]struct {
		data []byte
		want string
	}{
		"a.livp": {zipOf(map[string][]byte{"IMG_1.JPG.jpeg": still, "IMG_1.JPG.mov": clip}), "only its still picture is posted"},
		"b.jpg":  {slices.Concat(still[:2], segment, still[2:], clip), "only its still picture is posted"},
		"c.avif": {hlg, "HLG"},
	} {
		b := gather(t, Image, Rules{}, write(dir, name, row.data))
		if len(b.Files) != 1 || !strings.Contains(fmt.Sprint(b.Warnings), row.want) {
			t.Errorf("%s gave the problems %v and the warnings %v", name, b.Problems, b.Warnings)
		}
	}
	if n := len(gather(t, Image, Rules{}, dir).Files); n != 3 {
		t.Errorf("the folder gave %d images", n)
	}
	album := zipOf(map[string][]byte{"1.jpg": still, "2.jpg": still})
	wantProblem(t, gather(t, Image, Rules{}, write(dir, "album.zip", album)), "application/zip")
}
