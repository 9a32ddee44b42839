// Package model tests the daemon's features together. It runs the real tools, ledger, guard, store, library and
// API-client rules against a site in memory, under a fake clock, and checks the product's invariants after every step.
//
// A feature that changes state adds its steps to steps_test.go, and its invariants to checks_test.go.
package model

import (
	"flag"
	"os"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// These are the defaults of `make test`. The command line can override them.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "5", "rapid.steps": "100", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestModel(t *testing.T) {
	var steps, sent atomic.Int64
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			w := newWorld(t, rapid.Bool().Draw(t, "default budgets"))
			defer w.close()
			t.Repeat(map[string]func(*rapid.T){"step": func(t *rapid.T) {
				w.step(t)
				steps.Add(1)
			}})
			w.finish()
			sent.Add(int64(w.sentCount()))
		})
	})
	t.Logf("%d steps, in which the site received %d writes", steps.Load(), sent.Load())
}
