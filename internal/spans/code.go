package spans

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A block is the content of a fenced code block.
type block struct {
	start, end int
	language   string
}

// isProse reports whether a block holds words for the reader, not a program.
func (b block) isProse() bool {
	return oneOf(b.language, "", "text", "txt", "plain", "plaintext", "markdown", "md")
}

// blockParser knows only fences and what can hold them. HTML blocks are left
// out on purpose: prompts wrap Markdown in tags, and models still read it as Markdown.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

// blockAt returns the fenced code block that holds offset i.
func (s *scanner) blockAt(i int) (block, bool) {
	if s.firstFence == nil {
		first := len(s.text)
		for _, fence := range []string{"```", "~~~"} {
			for at := range s.each(fence) {
				first = min(first, at)
				break
			}
		}
		s.firstFence = &first
	}
	if i <= *s.firstFence {
		return block{}, false
	}
	if s.blocks == nil {
		s.blocks = new(parseBlocks(s.text))
	}
	n, inside := slices.BinarySearchFunc(*s.blocks, i, func(b block, i int) int {
		switch {
		case b.end <= i:
			return -1
		case b.start > i:
			return 1
		}
		return 0
	})
	if !inside {
		return block{}, false
	}
	return (*s.blocks)[n], true
}

func parseBlocks(content string) []block {
	source := util.StringToReadOnlyBytes(content)
	var blocks []block
	_ = ast.Walk(blockParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if fenced, ok := node.(*ast.FencedCodeBlock); ok && entering && fenced.Lines().Len() > 0 {
			lines := fenced.Lines()
			blocks = append(blocks, block{lines.At(0).Start, lines.At(lines.Len() - 1).Stop, strings.ToLower(string(fenced.Language(source)))})
		}
		return ast.WalkContinue, nil
	})
	return blocks
}

func (s *scanner) inBlock(i int) bool {
	_, ok := s.blockAt(i)
	return ok
}
