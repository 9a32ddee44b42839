package report

import (
	_ "embed"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

const (
	tailLines = 400
	// linesAfterJob is how many log lines are kept after the job's last mention, to show the call's response and what followed.
	linesAfterJob = 20
	withheldLine  = "(withheld)"
)

// safeMessages lists the log messages that are safe to share, one on each line.
// Other messages, such as those of net/http, may contain any text.
//
//go:embed messages.txt
var safeMessages string

var (
	// logLinePattern captures a line's time, level and attributes.
	logLinePattern = xhs.LazyRegexp(`^time=(\S+) level=((?:DEBUG|INFO|WARN|ERROR)) (msg=.*)`)
	// attributePattern captures the key and the value of key=value or key="quoted value".
	attributePattern = xhs.LazyRegexp(`([a-zA-Z]+)=("(?:[^"\\]|\\.)*"?|\S*)(?: |$)`)
	// Paths in a stack trace begin with folders of the build machine, so capture only the part from internal/ on.
	stackFramePattern = xhs.LazyRegexp(`(?m)^\t.*/(internal/[a-z/]+[a-z_]*\.go:[0-9]+)`)

	keywordPattern = xhs.LazyRegexp(`^[a-z_]+(/[a-z]+)*$`)
	numberPattern  = xhs.LazyRegexp(`^[0-9][0-9.hmsµn]*$`)
	versionPattern = xhs.LazyRegexp(`^[0-9a-z.+-]+$`)
)

// logTail returns the shareable parts of the end of the daemon's log.
// If the log mentions the job, the tail ends soon after the last mention.
func logTail(paths config.Paths, jobID string) (tail []byte, mentionsJob bool) {
	older, _ := os.ReadFile(paths.LogFile() + ".old")
	newer, _ := os.ReadFile(paths.LogFile())
	lines := slices.Collect(strings.Lines(string(older) + string(newer)))
	for i, line := range slices.Backward(lines) {
		if jobID != "" && strings.Contains(line, " job="+jobID) {
			lines, mentionsJob = lines[:min(len(lines), i+1+linesAfterJob)], true
			break
		}
	}
	var safeLines []string
	for _, line := range lines[max(0, len(lines)-tailLines):] {
		line = redactLine(strings.TrimRight(line, "\r\n"))
		isRepeatedPlaceholder := line == withheldLine && len(safeLines) > 0 && safeLines[len(safeLines)-1] == line
		if !isRepeatedPlaceholder {
			safeLines = append(safeLines, line)
		}
	}
	return []byte(strings.Join(safeLines, "\n") + "\n"), mentionsJob
}

// redactLine rebuilds a line from its harmless parts. From a stack trace it keeps only our source locations.
func redactLine(line string) string {
	if frame := stackFramePattern().FindStringSubmatch(line); frame != nil {
		return "\t" + frame[1]
	}
	parts := logLinePattern().FindStringSubmatch(line)
	if parts == nil {
		return withheldLine
	}
	timestamp, level, attributeText := parts[1], parts[2], parts[3]
	at, err := time.Parse(time.RFC3339, timestamp)
	// Each match is {whole attribute, key, value}. The first attribute is msg, the message.
	attributes := attributePattern().FindAllStringSubmatch(attributeText, -1)
	if err != nil || len(attributes) == 0 || !isSafeMessage(unquote(attributes[0][2])) {
		return withheldLine
	}
	message := unquote(attributes[0][2])
	// Use UTC, since the time zone would say where the user lives.
	safeParts := []string{at.UTC().Format("2006-01-02T15:04:05.000Z"), level, message}
	for _, a := range attributes[1:] {
		key, rawValue := a[1], a[2]
		value := messages.Withheld
		if key == "stack" {
			value = sourceLocations(unquote(rawValue))
		} else if isSafeAttribute(message, key, unquote(rawValue)) {
			value = rawValue
		}
		safeParts = append(safeParts, key+"="+value)
	}
	return strings.Join(safeParts, " ")
}

func isSafeMessage(message string) bool {
	return slices.Contains(strings.FieldsFunc(safeMessages, unicode.IsControl), message)
}

func isSafeAttribute(message, key, value string) bool {
	switch key {
	case "method", "action", "status", "kind", "reason", "ok", "headless", "attached":
		return keywordPattern().MatchString(value)
	case "pid", "duration":
		return numberPattern().MatchString(value)
	case "version":
		return versionPattern().MatchString(value)
	case "job":
		return jobIDPattern().MatchString(value)
	case "tool":
		return catalogue.Lookup(value) != nil
	case "step":
		// A step is our own wording, such as "uploading". But an older release stored steps that contain the user's text,
		// and an "mcp request" line may repeat such a step.
		return message != "mcp request"
	}
	return false
}

func sourceLocations(stack string) string {
	var locations []string
	for _, frame := range stackFramePattern().FindAllStringSubmatch(stack, -1) {
		locations = append(locations, frame[1])
	}
	return strings.Join(locations, ",")
}

func unquote(value string) string {
	if text, err := strconv.Unquote(value); err == nil {
		return text
	}
	return value
}
