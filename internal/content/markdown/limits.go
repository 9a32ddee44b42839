package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"xhs-mcp/internal/base/messages"
)

// These limits are far above what a note holds. Beyond them, parsing time or memory grows much faster than the draft's size.
const (
	maxLines   = 5000
	maxColumns = 32
	// maxCells limits the cells of all tables together, including the empty cells that pad a short row.
	maxCells = 5000
	// maxNesting limits the depth of lists and quotes and, separately, the depth of inline markup.
	maxNesting = 16
	// A mark is a character that may be inline markup, such as * or [.
	maxParagraphMarks = 1000
	maxMarks          = 10_000
	maxLinks          = 200
)

// limitTracker counts how much of each limit one parse has used. Once err is set, the parsers skip their costly work.
type limitTracker struct {
	source []byte
	err    error

	cellCount, markCount, linkCount int
	// paragraph is the block whose inline markup is being parsed. earlierMarkCount counts the marks in earlier blocks.
	paragraph        ast.Node
	earlierMarkCount int
}

// refuse records the first problem, and quotes the line at offset.
func (u *limitTracker) refuse(offset int, format string, args ...any) {
	if u.err == nil {
		line, _, _ := bytes.Cut(u.source[bytes.LastIndexByte(u.source[:offset], '\n')+1:], []byte("\n"))
		u.err = messages.Errorf("%v (at %.30q)", messages.New(format, args...), bytes.TrimSpace(line))
	}
}

// depthLimiter refuses a block that is nested in more than [maxNesting] lists and quotes.
type depthLimiter struct {
	parser.BlockParser
	*limitTracker
}

func (l depthLimiter) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		if node.Kind() == ast.KindListItem || node.Kind() == ast.KindBlockquote {
			depth++
		}
	}
	if depth > maxNesting {
		_, at := reader.Position()
		l.refuse(at.Start, "nests lists or quotes deeper than the limit of %d levels; flatten them", maxNesting)
		return nil, parser.NoChildren
	}
	return l.BlockParser.Open(parent, reader, pc)
}

// tableLimiter checks a table's size from the delimiter row under its header, before any cell is allocated.
type tableLimiter struct {
	parser.ParagraphTransformer
	*limitTracker
}

func (l tableLimiter) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := node.Lines()
	columns, rows := 0, 0
	for i := 1; i < lines.Len(); i++ {
		segment := lines.At(i)
		line := bytes.TrimSpace(segment.Value(l.source))
		isDelimiterRow := len(bytes.Trim(line, "|:- \t\v\f")) == 0 && bytes.ContainsRune(line, '-')
		if isDelimiterRow {
			columns, rows = max(columns, 1+bytes.Count(bytes.Trim(line, "|"), []byte("|"))), max(rows, lines.Len()-i)
		}
	}
	l.cellCount += columns * rows
	if columns > maxColumns {
		l.refuse(lines.At(0).Start, "has a table of %d columns, and the limit is %d; split the table", columns, maxColumns)
	} else if l.cellCount > maxCells {
		l.refuse(lines.At(0).Start, "has more table cells than the limit of %d; shorten the tables", maxCells)
	}
	if l.err == nil {
		l.ParagraphTransformer.Transform(node, reader, pc)
	}
}

// markLimiter counts each mark before the other parsers see it. Past a limit, markLimiter consumes the rest of the line.
type markLimiter struct{ *limitTracker }

func (markLimiter) Trigger() []byte { return []byte("*_~`[]<!$\\=") }

func (l markLimiter) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	if parent != l.paragraph {
		l.paragraph, l.earlierMarkCount = parent, l.markCount
	}
	switch start := string(line[:min(2, len(line))]); {
	case start == "](":
		l.linkCount++
	case start == "==", start == "![":
		l.markCount++
	case line[0] == '!', line[0] == ']', line[0] == '=':
		// This is plain punctuation.
	default:
		l.markCount++
	}
	switch {
	case l.linkCount > maxLinks:
		l.refuse(segment.Start, "has more links and images than the limit of %d; remove some", maxLinks)
	case l.markCount-l.earlierMarkCount > maxParagraphMarks:
		l.refuse(segment.Start, "has more inline marks (* _ ~ ` [ < $ = \\) in one paragraph than the limit of %d; add blank lines",
			maxParagraphMarks)
	case l.markCount > maxMarks:
		l.refuse(segment.Start, "has more inline marks (* _ ~ ` [ < $ = \\) than the limit of %d; split it into several notes", maxMarks)
	}
	if l.err == nil {
		return nil
	}
	block.Advance(len(line))
	return ast.NewText()
}

// checkInlineLimits applies the limits that need the parsed tree. If several links share a link definition, each one counts its URL.
func checkInlineLimits(root ast.Node) error {
	depth, linkCount, urlBytes := 0, 0, 0
	return ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if node.Type() != ast.TypeInline {
			return ast.WalkContinue, nil
		}
		if !entering {
			depth--
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			linkCount, urlBytes = linkCount+1, urlBytes+len(n.Destination)
		case *ast.Image:
			linkCount, urlBytes = linkCount+1, urlBytes+len(n.Destination)
		}
		depth++
		if depth > maxNesting && node.HasChildren() {
			return ast.WalkStop, messages.Errorf("nests inline marks deeper than the limit of %d levels; remove some", maxNesting)
		}
		if linkCount > maxLinks {
			return ast.WalkStop, messages.Errorf("has more links and images than the limit of %d; remove some", maxLinks)
		}
		if urlBytes > MaxSize {
			return ast.WalkStop, messages.Errorf("has links whose addresses add up to more than the limit of %d KiB; remove some",
				MaxSize>>10)
		}
		return ast.WalkContinue, nil
	})
}
