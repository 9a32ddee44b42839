package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/natefinch/atomic"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

// usedAtInterval limits how often a device's UsedAt is updated, since each update may write a file.
const usedAtInterval = time.Minute

// signIn is one cookie that opens the console. A browser that has used several links has several sign-ins with one device id.
type signIn struct {
	protocol.Device
	// Hash is the cookie's hash. The cookie itself is never stored.
	Hash     string            `json:"hash"`
	Language messages.Language `json:"language"`
	// Chinese is the language setting in a file from release 1.1. openDevices converts it to Language.
	Chinese bool `json:"chinese,omitempty"`
	// flash is the outcome of this browser's last form. It is cleared once shown.
	flash *flash
}

// devices holds the sign-ins. A paired device stays signed in across restarts, so its sign-ins are saved in a file.
// The database is not used, since restoring a backup would let a signed-out device back in.
type devices struct {
	file string
	log  *slog.Logger

	mu  sync.Mutex
	all []signIn
}

func openDevices(file string, log *slog.Logger) *devices {
	d := &devices{file: file, log: log}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &d.all)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Warn("the paired devices must pair again", "error", err)
		d.all = nil
	}
	for i, s := range d.all {
		if s.Chinese {
			s.Language = "zh"
		}
		d.all[i].Language, _ = messages.ParseLanguage(s.Language.Code())
		d.all[i].Chinese = false
	}
	return d
}

// deriveSecret hashes its parts together, so the result does not reveal them.
func deriveSecret(parts ...string) string {
	return xhs.SHA256(strings.Join(parts, "\n"))
}

// lockAndPrune locks the list and drops the expired sign-ins.
func (d *devices) lockAndPrune() (unlock func()) {
	d.mu.Lock()
	d.all = slices.DeleteFunc(d.all, func(s signIn) bool { return time.Now().After(s.ExpiresAt) })
	return d.mu.Unlock
}

func (d *devices) save() error {
	data, err := json.Marshal(slices.DeleteFunc(slices.Clone(d.all), func(s signIn) bool { return !s.Paired }))
	if err == nil {
		err = atomic.WriteFile(d.file, bytes.NewReader(data))
	}
	if err != nil {
		d.log.Error("saving the paired devices", "error", err)
	}
	return err
}

// add stores a sign-in, replacing any with the same cookie.
func (d *devices) add(s signIn) error {
	if _, err := d.remove(func(other signIn) bool { return other.Hash == s.Hash }); err != nil {
		return err
	}
	defer d.lockAndPrune()()
	d.all = append(d.all, s)
	if !s.Paired {
		return nil
	}
	err := d.save()
	if err != nil {
		d.all = d.all[:len(d.all)-1]
	}
	return err
}

// pairedUntil returns the latest expiry of the paired sign-ins with this device id or hash.
func (d *devices) pairedUntil(id, hash string) (until time.Time, isPaired bool) {
	defer d.lockAndPrune()()
	for _, s := range d.all {
		if s.Paired && (s.ID == id || s.Hash == hash) && s.ExpiresAt.After(until) {
			until = s.ExpiresAt
		}
	}
	return until, !until.IsZero()
}

func (d *devices) update(hash string, edit func(*signIn)) (_ signIn, found bool) {
	defer d.lockAndPrune()()
	i := slices.IndexFunc(d.all, func(s signIn) bool { return s.Hash == hash })
	if i < 0 {
		return signIn{}, false
	}
	s, before := &d.all[i], d.all[i]
	edit(s)
	if s.Paired && (s.Device != before.Device || s.Language != before.Language) {
		_ = d.save() // The error is only logged, so that the device can still use the console.
	}
	return *s, true
}

// use finds a sign-in and records its use.
func (d *devices) use(hash string) (signIn, bool) {
	return d.update(hash, func(s *signIn) {
		if time.Since(s.UsedAt) > usedAtInterval {
			s.UsedAt = time.Now().Truncate(time.Second)
		}
	})
}

// remove ends the matching sign-ins.
// If the file cannot be rewritten, it is deleted, so that the sign-ins do not return after a restart.
func (d *devices) remove(matches func(signIn) bool) (found bool, err error) {
	defer d.lockAndPrune()()
	found = slices.ContainsFunc(d.all, matches)
	matchesPaired := slices.ContainsFunc(d.all, func(s signIn) bool { return s.Paired && matches(s) })
	d.all = slices.DeleteFunc(d.all, matches)
	if !matchesPaired {
		return found, nil
	}
	err = d.save()
	if err != nil {
		err = os.Remove(d.file)
	}
	if err != nil {
		err = xhs.Errorf(xhs.Unavailable, "%s cannot be changed, so the device is signed out only until the daemon stops", d.file).
			Then("Delete that file.")
	}
	return found, err
}

// Devices lists the signed-in browsers, most recently used first. A browser with several sign-ins appears once, with the latest expiry.
func (c *Console) Devices() []protocol.Device {
	defer c.devices.lockAndPrune()()
	listed := []protocol.Device{}
	lastUsedFirst := func(a, b signIn) int { return b.UsedAt.Compare(a.UsedAt) }
	for _, s := range slices.SortedStableFunc(slices.Values(c.devices.all), lastUsedFirst) {
		if i := slices.IndexFunc(listed, func(d protocol.Device) bool { return d.ID == s.ID }); i < 0 {
			listed = append(listed, s.Device)
		} else if s.ExpiresAt.After(listed[i].ExpiresAt) {
			listed[i].Paired, listed[i].ExpiresAt = s.Paired, s.ExpiresAt
		}
	}
	return listed
}

func (c *Console) SignOut(id string) error {
	found, err := c.devices.remove(func(s signIn) bool { return strings.EqualFold(s.ID, strings.TrimSpace(id)) })
	if !found {
		return xhs.Errorf(xhs.NotFound, "no device with the id %.40q is signed in", id).
			Because(xhs.ReasonNoDevice).Then("See them with %v.", messages.Devices)
	}
	return err
}

// SignOutAll signs out every device, and invalidates unused sign-in links.
func (c *Console) SignOutAll() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != nil {
		c.current.auth.revokeLinks()
	}
	_, err := c.devices.remove(func(signIn) bool { return true })
	return err
}

func (c *Console) deviceList(visit) (any, error) { return c.Devices(), nil }

func (c *Console) signOutDevice(v visit) (redirect, error) {
	return redirect{path: "/devices", message: messages.New("That device is signed out.")}, c.SignOut(v.PathValue("device"))
}

// deviceName builds a device's name from fixed strings only, since the User-Agent is untrusted.
func deviceName(userAgent string) string {
	// firstMatch takes pairs of a keyword and a name. It returns the name of the first keyword that the User-Agent contains.
	firstMatch := func(keywordsAndNames ...string) string {
		for pair := range slices.Chunk(keywordsAndNames, 2) {
			if strings.Contains(userAgent, pair[0]) {
				return pair[1]
			}
		}
		return ""
	}
	system := firstMatch("iPhone", "iPhone", "iPad", "iPad", "Harmony", "HarmonyOS", "Android", "Android",
		"Windows", "Windows", "Macintosh", "Mac", "Linux", "Linux")
	browser := firstMatch("wxwork", "WeCom", "MicroMessenger", "WeChat", "Lark", "Feishu", "Edg", "Edge",
		"Firefox", "Firefox", "FxiOS", "Firefox", "CriOS", "Chrome", "Chrome", "Chrome", "Safari", "Safari")
	return cmp.Or(strings.TrimSpace(system+" "+browser), "?")
}
