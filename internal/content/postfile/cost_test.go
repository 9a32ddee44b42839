// The race detector increases allocations, so `make faults` runs this test without the race detector.

//go:build !race

package postfile

import (
	"runtime"
	"strings"
	"testing"

	"xhs-mcp/internal/content/markdown"
)

type costlyDraft struct {
	text string
	// wantError is a part of the error message, or "" if the draft is within the limits.
	wantError string
}

// costlyDrafts returns the worst case for each kind of markup.
func costlyDrafts() map[string]costlyDraft {
	r, long := strings.Repeat, strings.Repeat("a", 110_000)
	return map[string]costlyDraft{
		"wide table":        {r("|a", 2000) + "\n" + r("|-", 2000) + "\n" + r("a\n", 4000), "2000 columns, and the limit is 32"},
		"quoted table":      {"> " + r("|a", 33) + "\n> " + r("|-", 33), "33 columns"},
		"long table":        {r("|a", 32) + "\n" + r("|-", 32) + "\n" + r("a\n", 4900), "cells than the limit of 5000"},
		"deep lists":        {r("- ", 60_000) + "a", "limit of 16 levels"},
		"deep quotes":       {r("> ", 60_000) + "a", "limit of 16 levels"},
		"deep emphasis":     {r("*", 60_000) + "a" + r("*", 60_000), "marks deeper than the limit of 16"},
		"open emphasis":     {r("*a_ ", 30_000), "one paragraph than the limit of 1000"},
		"open links":        {r("[a](", 30_000), "limit of 200"},
		"open images":       {r("![a](b ", 18_000), "limit of 200"},
		"open comments":     {"a" + r("a<!--\n", 4900), "one paragraph than the limit of 1000"},
		"many marks":        {r(r("*a* ", 400)+"\n\n", 70), "limit of 10000"},
		"many lines":        {r("a\n", 60_000), "limit is 5000"},
		"one long URL":      {"[a]: /" + long + "\n\n" + r(r("[a] ", 900)+"\n\n", 4), "limit of 128 KiB"},
		"many references":   {"[a]: /b\n\n" + r("[c][a] ", 300), "limit of 200"},
		"most open links":   {r("[a](", 200) + long, ""},
		"most brackets":     {r("[", 999) + "a" + r("]", 100_000), ""},
		"most nesting":      {r("- ", 16) + r("a\n", 4900), ""},
		"widest table":      {r("|a", 32) + "\n" + r("|-", 32) + "\n" + r("a\n", 150), ""},
		"unclosed comments": {"```go\n" + r("/* 1 ", 25_000), ""},
		"unclosed strings":  {"```go\n" + r(`\"1 \'1 `, 15_000), ""},
		"many code blocks":  {r("```go\n```\n", 2400), ""},
		"many labels":       {r("## 标题\n甲\n## 正文\n乙\n", 1200), "more than 400 sections"},
		"many notes":        {r("配图建议：甲\n", 4900), "more than 400 sections"},
		"many candidates":   {"## 标题\n" + r("甲\n", 4900) + "## 正文\n乙", ""},
		"many placeholders": {r("[图片]\n", 4900), ""},
		"many topics":       {r("#a ", 40_000), ""},
		"spaces":            {"a" + r(" #", 60_000) + "\nb", ""},
	}
}

func TestNoDraftIsCostly(t *testing.T) {
	for name, draft := range costlyDrafts() {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		p, err := readAndPlan("# 题\n\n"+draft.text, nil)
		if err == nil {
			body, _ := markdown.Parse(p.File.Body)
			_, err = body.HTML(nil)
		}
		runtime.ReadMemStats(&after)
		if want := draft.wantError; (err != nil) != (want != "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %.200v, want %q", name, err, want)
		}
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 200 {
			t.Errorf("%s: allocated %d MiB", name, allocated)
		}
	}
}
