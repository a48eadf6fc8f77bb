package spans

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
)

// A block is the content of a fenced code block.
type block struct{ start, end int }

// blockParser knows only fences and what can hold them. HTML blocks are left
// out on purpose: prompts wrap Markdown in tags, and models still read it as Markdown.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

// fenceBefore returns the language named by the last fence before offset i, and
// whether there is such a fence. It may be one that closes a block.
func (s *scanner) fenceBefore(i int) (language string, ok bool) {
	last := -1
	for _, fences := range [][]int{s.signs[signBackticks], s.signs[signTildes]} {
		if n, _ := slices.BinarySearch(fences, i); n > 0 {
			last = max(last, fences[n-1])
		}
	}
	if last < 0 {
		return "", false
	}
	from := s.skipAny(s.skipAny(last, "`~"), " ")
	return strings.ToLower(s.text[from:s.skip(from, isWordByte)]), true
}

// inBlock reports whether offset i is in a fenced code block.
func (s *scanner) inBlock(i int) bool {
	if _, ok := s.fenceBefore(i); !ok {
		return false
	}
	if s.blocks == nil {
		s.blocks = new(parseBlocks(s.text))
	}
	n, _ := slices.BinarySearchFunc(*s.blocks, i+1, func(b block, i int) int { return b.start - i })
	return n > 0 && i < (*s.blocks)[n-1].end
}

// inProgram reports whether offset i is in a block of some programming language,
// and not one of words for the reader.
func (s *scanner) inProgram(i int) bool { return s.followsCodeFence(i) && s.inBlock(i) }

// followsCodeFence is a guess at inProgram that needs no parsing.
func (s *scanner) followsCodeFence(i int) bool {
	language, _ := s.fenceBefore(i)
	return !oneOf(language, "", "text", "txt", "plain", "plaintext", "markdown", "md")
}

func parseBlocks(content string) []block {
	var blocks []block
	_ = ast.Walk(blockParser().ParseStringSource(content), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if code, ok := node.(*ast.CodeBlock); ok && entering {
			if lines := code.Value.Segments(); len(lines) > 0 {
				blocks = append(blocks, block{lines[0].Start, lines[len(lines)-1].Stop})
			}
		}
		return ast.WalkContinue, nil
	})
	return blocks
}
