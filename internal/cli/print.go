package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/model"
)

// A printer writes text for people. Nothing that it is given can drive the
// terminal, and it uses colour only on one.
type printer struct {
	w        io.Writer
	terminal bool
	colour   bool
	progress *progress // to end before anything is printed; it may be nil
}

func newPrinter(w io.Writer) *printer {
	p := &printer{w: w, terminal: isTerminal(w)}
	p.colour = p.terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return p
}

// buffered returns a printer whose output waits in the buffer.
func (p *printer) buffered() (*printer, *bufio.Writer) {
	out, buffer := *p, bufio.NewWriter(p.w)
	out.w = buffer
	return &out, buffer
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// A styled is an argument of printf that has a colour on a terminal.
type styled struct{ code, text string }

func bold(text string) styled   { return styled{"1", text} }
func dim(text string) styled    { return styled{"2", text} }
func red(text string) styled    { return styled{"1;31", text} }
func green(text string) styled  { return styled{"32", text} }
func yellow(text string) styled { return styled{"1;33", text} }
func cyan(text string) styled   { return styled{"36", text} }

// printf is fmt.Printf with the control characters in its arguments spelt
// out. Line ends are among them, so an argument cannot forge a line.
func (p *printer) printf(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case bool, int, int64, float64:
			safe[i] = arg
		case styled:
			safe[i] = visible(arg.text)
			if p.colour {
				safe[i] = "\x1b[" + arg.code + "m" + visible(arg.text) + "\x1b[0m"
			}
		default:
			safe[i] = visible(fmt.Sprint(arg))
		}
	}
	p.progress.end()
	fmt.Fprintf(p.w, format, safe...)
}

// lines prints text that has several lines, each after indent.
func (p *printer) lines(indent, text string) {
	for line := range strings.Lines(text) {
		p.printf("%s%s\n", indent, strings.TrimRight(line, "\r\n"))
	}
}

// visible returns text with an escape in place of each character that a
// terminal would obey, and without well-known tokens.
func visible(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range secret.MaskTokens(text) { // a stray byte comes out as U+FFFD
		if drivesTerminal(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func drivesTerminal(r rune) bool {
	return r != '\t' && unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// diagnostics prints each diagnostic in full, with a blank line between two.
func (p *printer) diagnostics(all []model.Diagnostic) {
	for i, d := range all {
		if i > 0 {
			p.printf("\n")
		}
		p.diagnostic(d)
	}
}

// diagnostic prints where and what, then why and the fix.
func (p *printer) diagnostic(d model.Diagnostic) {
	p.headline(d)
	p.advice(d)
}

func (p *printer) headline(d model.Diagnostic) {
	if d.File = displayPath(d.File); d.File != "" {
		p.printf("%s: ", bold(d.Pos.String()))
	}
	p.printf("%s %s %s\n", label(d.Severity), secret.Mask(d.What), dim("["+d.Rule+"]"))
}

func (p *printer) advice(d model.Diagnostic) {
	if d.Why != "" {
		p.printf("  %s %s\n", dim("Why:"), d.Why)
	}
	if d.Fix != "" {
		p.printf("  %s %s\n", green("Fix:"), d.Fix)
	}
}

func label(severity model.Severity) styled {
	switch severity {
	case model.Error:
		return red("error:")
	case model.Warning:
		return yellow("warning:")
	default:
		return cyan("note:")
	}
}

// displayPath returns a path as it is opened from the current folder: relative
// if it is in that folder, and otherwise as given.
func displayPath(path string) string {
	for _, dir := range currentFolder() {
		if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}

// currentFolder returns its path as the shell knows it, and without links.
func currentFolder() []string {
	cwd.Do(func() {
		if dir, err := os.Getwd(); err == nil {
			cwd.paths = []string{dir, filename.Real(dir)}
		}
	})
	return cwd.paths
}

var cwd struct {
	sync.Once
	paths []string
}

// count returns "1 agent" or "2 agents".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
