package shell

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// script parses and walks source: the line itself, or a script within it.
func (w *walker) script(source string, s *scope) []Command {
	// The parser takes a carriage return for a space, and a shell does not.
	w.line.Evaluates = w.line.Evaluates || strings.Contains(source, "\r")
	file := w.parse(source)
	if file == nil {
		return nil
	}
	return w.collect(source, file.Stmts, s)
}

// collect returns the commands of statements that were parsed from source.
func (w *walker) collect(source string, list []*syntax.Stmt, s *scope) []Command {
	outerSource, outer := w.source, w.out
	w.source, w.out = source, nil
	w.stmts(list, s)
	commands := w.out
	w.source, w.out = outerSource, outer
	return commands
}

// inner follows a script that is given as a word. What the outer shell put into
// it is plain text by now, but no more certain than it was.
func (w *walker) inner(script Word, s *scope) []Command {
	var unsure []string
	if script.Gaps {
		unsure = []string{"$", "`"}
	}
	if script.Guess {
		unsure = append(unsure, s.dir)
		for _, value := range s.vars {
			unsure = append(unsure, strings.Fields(value.Text)...)
		}
	}
	outer := w.unsure
	w.unsure = slices.Concat(unsure, outer)
	commands := w.script(script.Text, s)
	w.unsure = outer
	return commands
}

func (w *walker) parse(source string) *syntax.File {
	for {
		if w.bytes += len(source); w.bytes > maxBytes {
			w.fail(errTooComplex)
		}
		if w.err != nil {
			return nil
		}
		continued := strings.Contains(source, "\\\n") || strings.Contains(source, "\\\r\n")
		file, err := syntax.NewParser(syntax.KeepComments(continued)).Parse(shallowReader{strings.NewReader(source)}, "")
		if err != nil {
			w.fail(fmt.Errorf("not valid shell: %w", err))
			return nil
		}
		if !continued {
			return file
		}
		at, found := w.continuedComment(file, source)
		if !found {
			return file
		}
		source = source[:at] + " " + source[at+1:]
	}
}

// continuedComment finds the first backslash that ends a comment. The parser
// joins the next line to the command before it, where a shell runs that line.
func (w *walker) continuedComment(file *syntax.File, source string) (at int, found bool) {
	at = len(source)
	syntax.Walk(file, func(n syntax.Node) bool {
		if c, ok := n.(*syntax.Comment); ok && strings.HasSuffix(c.Text, "\\\n") {
			start := min(int(c.Hash.Offset()), len(source))
			line, _, _ := strings.Cut(source[start:], "\n")
			if i := strings.LastIndexByte(line, '\\'); i >= 0 {
				at = min(at, start+i)
			}
		}
		return n == nil || w.step()
	})
	return at, at < len(source)
}

// A shallowReader stops the parser, which has no limit of its own, before
// nesting exhausts the stack. The parser reads from the depth it has reached.
type shallowReader struct{ text *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 2000
	var frame [1]uintptr
	if runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooComplex
	}
	return r.text.Read(p)
}
