package parser

import (
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	markdown "github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// An importSpan is an "@path" in an instruction.
type importSpan struct {
	start, end int
	path       string
}

// readImports returns an instruction without its blocks of HTML comments, and the
// imports in it, which are not looked for in code. It also reports whether the
// text says anything beside them.
func readImports(body string) (kept string, imports []importSpan, says bool) {
	if !strings.Contains(body, "@") && !strings.Contains(body, "<!--") {
		return body, nil, strings.TrimSpace(body) != ""
	}
	prose := make([]bool, len(body))
	var comments []text.Segment
	_ = ast.Walk(markdown.New().ParseStringSource(body), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := node.(type) {
		case *ast.Text:
			if at := n.Value.Index(); entering && !n.Value.IsOwned() {
				for i := at.Start; i < at.Stop; i++ {
					prose[i] = true
				}
			}
		case *ast.HTMLBlock:
			if lines := n.Value.Segments(); entering && len(lines) > 0 {
				rest := body[lines[0].Start:]
				if end := strings.Index(rest, "-->"); end >= 0 && strings.HasPrefix(strings.TrimSpace(rest), "<!--") {
					comments = append(comments, text.Segment{Start: lines[0].Start, Stop: lines[0].Start + end + len("-->")})
				}
			}
		}
		return ast.WalkContinue, nil
	})
	silent := slices.Clone(comments)
	for i := range len(body) {
		if body[i] != '@' || !prose[i] || i > 0 && prose[i-1] && !unicode.IsSpace(rune(body[i-1])) {
			continue
		}
		if span, ok := importAt(body, i); ok {
			imports, silent = append(imports, span), append(silent, text.Segment{Start: span.start, Stop: span.end})
		}
	}
	return without(body, comments), imports, strings.TrimSpace(without(body, silent)) != ""
}

func importAt(body string, start int) (importSpan, bool) {
	end := start + 1
	for end < len(body) && !strings.ContainsRune(" \t\r\n*]`<", rune(body[end])) {
		if strings.HasPrefix(body[end:], `\ `) {
			end++
		}
		end++
	}
	written, _, _ := strings.Cut(strings.TrimRight(body[start+1:end], ".,;:!?)"), "#")
	return importSpan{start, end, strings.ReplaceAll(written, `\ `, " ")}, written != "" && !strings.ContainsAny(written[:1], "@(%^&")
}

func without(body string, cuts []text.Segment) string {
	slices.SortFunc(cuts, func(a, b text.Segment) int { return a.Start - b.Start })
	var out strings.Builder
	done := 0
	for _, cut := range cuts {
		out.WriteString(body[done:max(done, cut.Start)])
		done = max(done, cut.Stop)
	}
	return out.String() + body[done:]
}
