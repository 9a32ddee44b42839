//go:build scenes

package e2e

import (
	"fmt"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

func TestScenePostOptions(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "TZ=America/Los_Angeles")
	c, site, due := r.connect(), r.site, tomorrowEvening()
	collection, goods := sandbox.Collections()[1], sandbox.Goods()

	r.step("a feature guide that comes late takes nothing that is typed", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{Rename: map[string]string{
			"      showGuide(panel);": "addEventListener('keydown', () => guide('typing-guide', '', '新功能'), { once: true });",
		}})
		c.publish("引导", args{"content": "一\n二\n三\n四"}).ok()
		equal(t, "text", r.onlyPost("引导").Desc, "一\n二\n三\n四")
	})

	r.step("every option reaches the create request", func(t *testing.T) {
		// Each checkbox lies under its own transparent input.
		site.SetFaults(
			sandbox.Faults{
				Rename: map[string]string{"opacity: 0; pointer-events: none;": "opacity: 0; top: 0; width: 24px; height: 24px; margin: 0;"},
			},
		)
		c.publish("全部", args{
			"visibility": "friends", "declaration": "ai", "original": "true", "collection": collection,
			"products": []string{goods[1], sandbox.GoodsID(goods[2])}, "schedule_at": due.Format("2006-01-02 15:04"),
		}).ok("scheduledAt", due.Format(time.RFC3339), "visibility", "friends")
		post := r.onlyPost("全部")
		equal(t, "options", fmt.Sprint(post.Privacy, post.Declaration, post.Original, post.Collection, post.Goods, post.PostTime.Unix()),
			fmt.Sprint(sandbox.Mutual, sandbox.DeclaredAI, true, collection, goods[1:3], due.Unix()))

		// Typing the end of the body opens the topic suggestions. They appear late and cover the options.
		c.publish("私密", args{"content": "去了#咖啡店喝了一杯", "visibility": "private", "declaration": "fiction"}).ok("topics", "[]")
		post = r.onlyPost("私密")
		equal(t, "text", post.Desc, "去了#咖啡店喝了一杯")
		equal(
			t,
			"options",
			fmt.Sprint(post.Privacy, post.Declaration, post.Original),
			fmt.Sprint(sandbox.Private, sandbox.DeclaredFiction, false),
		)
	})

	for name, test := range map[string]struct {
		faults sandbox.Faults
		extra  args
	}{
		"visibility": {sandbox.Faults{WrongVisibility: true}, args{"visibility": "private"}},
		"topic":      {sandbox.Faults{Rename: map[string]string{"hash_tag: topics": "hash_tag: []"}}, args{"tags": "甲"}},
		"product":    {sandbox.Faults{Rename: map[string]string{"chosen.goods = [...ticked]": ""}}, args{"products": goods[:1]}},
		"time":       {sandbox.Faults{WrongTime: 8 * time.Hour}, args{"schedule_at": due.Format(time.RFC3339)}},
	} {
		r.step("a page that computes another "+name+" is stopped", func(t *testing.T) {
			before := r.createRequests()
			site.SetFaults(test.faults)
			c.publish(name, test.extra).fails("site_changed", name).is("status", "failed")
			equal(t, "create requests", r.createRequests(), before)
		})
	}
}
