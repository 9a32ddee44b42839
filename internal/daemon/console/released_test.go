package console

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

// The devices file and the cookie come from pairing a device with a released build.
func TestDevicePairedWithReleasedBuildStaysPaired(t *testing.T) {
	const cookie = "xhs_console_a972e84f=RL4OBNN4DWPEK6AKS243VU4WXF"
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)))
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
			t.Fatal(err)
		}
		auth := newFixedURLAuth(filepath.Join(dir, "released-devices.json"))
		expectStatus(t, "the paired device", sendToAuth(auth, "GET", fixedURL+"/", "Cookie", cookie), 200)
		if all := auth.devices.all; len(all) != 1 || all[0].ID != "17d36307" || all[0].Name != "iPhone Safari" || !all[0].Paired ||
			all[0].Language != "zh" {
			t.Errorf("the devices are %+v", all)
		}
	})
}
