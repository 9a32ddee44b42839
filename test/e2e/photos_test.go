//go:build scenes

package e2e

import (
	"bytes"
	"image"
	_ "image/jpeg" // for image.DecodeConfig
	"os"
	"testing"
)

func imageSize(t testing.TB, data []byte) image.Point {
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	check(t, err)
	return image.Pt(header.Width, header.Height)
}

func TestScenePhonePhotos(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	photos := []string{r.writeFile("IMG_1.HEIC", phonePhoto(t, "tagged.heic")), r.writeFile("wide.png", testPNG(30))}

	r.step("the check warns of mixed shapes, and fit fixes them", func(t *testing.T) {
		c.call("xhs_check_post", r.postArgs("相册", args{"media_paths": photos})).ok("valid", true).warns("the first (128 by 256)", "fit")
		fitted := args{"media_paths": photos, "fit": "pad"}
		c.publish("相册", fitted).ok("warnings", absent)
		c.publish("相册", fitted).ok("repeated", true)
		images := r.onlyPost("相册").Images
		equal(t, "the photo", imageSize(t, r.site.UploadContent(images[0])), image.Pt(192, 256))
		equal(t, "the wide picture", imageSize(t, r.site.UploadContent(images[1])), image.Pt(60, 80))
	})

	r.step("a post file's fit is not listed as a setting to apply by hand", func(t *testing.T) {
		prepared := r.run("prepare", r.writeFile("crop.md", []byte("---\nmedia: wide.png\nfit: crop\n---\n# 裁剪\n正文"))).ok("byHand", absent)
		data, err := os.ReadFile(prepared.paths()[0])
		check(t, err)
		equal(t, "the picture", imageSize(t, data), image.Pt(30, 40))
	})

	r.step("cards can include a phone photo", func(*testing.T) {
		c.call("xhs_render_cards", args{"markdown": "# 相册\n\n![](" + photos[0] + ")", "cover_image": photos[0], "previews": 0}).
			ok("count", 2)
	})
}
