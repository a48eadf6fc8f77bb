package validate

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	mdparser "github.com/yuin/goldmark/v2/parser"

	"github.com/ceconv/ceconv/model"
)

var linkBroken = Rule{
	Name: "link-broken", Severity: model.Warning,
	Doc: "A Markdown link, outside code, leads to a file that is not there.",
	Why: "The model is sent to read something that the plugin does not have.",
	Fix: "Add the file, or correct the link, which starts at the folder of the file that holds it.",
	check: func(p *pass) {
		for _, t := range p.texts() {
			dir := path.Dir(p.pathOf(t))
			broken := func(destination string) bool {
				name := linkedFile(destination)
				return name != "" && !p.has(path.Join(dir, name)) && !p.has(path.Join(p.skillDir(dir), name))
			}
			// Parsing Markdown is slow, and few texts have anything to ask about.
			if p.spent() || !slices.ContainsFunc(destinations(t.Content), broken) || p.isLesson(t) || p.isTemplate(t) {
				continue
			}
			for _, l := range LocalLinks(t.Content) {
				if !p.spent() && broken(l.Destination) {
					at := model.Pos{File: t.At.File, Line: t.At.Line + l.Line - 1}
					p.report(at, "the link to %q is broken%s", l.Destination, p.fileHint(path.Join(dir, l.File)))
				}
			}
		}
	},
}

// isTemplate reports whether t is a form that a skill copies elsewhere, so that
// its links start there.
func (p *pass) isTemplate(t *model.Text) bool {
	name := p.pathOf(t)
	return p.isBeside(t) && containsAny(strings.TrimPrefix(name, p.skillDir(path.Dir(name))), "template", "assets/")
}

// skillDir returns the folder of the skill that holds dir, or else dir. The
// model is told that folder, and looks there too.
func (p *pass) skillDir(dir string) string {
	if skill := p.skillAt(dir); skill != nil {
		return skill.Dir
	}
	return dir
}

// linkedFile returns the relative path in a link, or "" if it has none or is a placeholder.
func linkedFile(destination string) string {
	// Most of what a text full of brackets offers ends here, unparsed.
	if i := strings.IndexAny(destination, "[?#"); destination == "" || i >= 0 && destination[i] == '[' {
		return ""
	}
	u, err := url.Parse(destination)
	if err != nil || u.Scheme != "" || u.Host != "" || path.IsAbs(u.Path) || isPlaceholder(u.Path) {
		return ""
	}
	if path.Ext(u.Path) == "" && !strings.HasSuffix(u.Path, "/") && !strings.HasPrefix(u.Path, ".") || strings.HasPrefix(u.Path, "www.") { // "[title](url)"
		return ""
	}
	return u.Path
}

func isPlaceholder(name string) bool {
	return strings.ContainsAny(name, "${}<>[]*~…") || containsAny(name, "...", "path/to/")
}

// destinations returns all that may be a link's destination.
func destinations(s string) []string {
	var all []string
	for _, mark := range []string{"](", "]:"} {
		for _, rest, found := strings.Cut(s, mark); found; _, rest, found = strings.Cut(rest, mark) {
			all = append(all, destination(strings.TrimSpace(rest[:min(len(rest), 300)])))
		}
	}
	return all
}

func destination(s string) string {
	if inner, ok := strings.CutPrefix(s, "<"); ok {
		inner, _, _ = strings.Cut(inner, ">")
		return inner
	}
	depth := 0
	for i, r := range s {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth < 0 || r <= ' ' {
			return s[:i]
		}
	}
	return s
}

// A Link is a Markdown link or image that leads to a file by a relative path.
type Link struct {
	Destination string // as written
	File        string // its path, unescaped
	Line        int
}

// Parsing costs too much for a text with more brackets than maxBrackets, so
// that is read in pieces.
const maxBrackets, pieceBrackets = 50000, 40

// LocalLinks returns the links outside code, less those that are placeholders.
func LocalLinks(markdown string) []Link {
	var all []Link
	parser, line, counted := mdparser.New(), 1, 0
	read := func(start, end int) {
		source, whole := []byte(markdown[start:end]), end-start == len(markdown)
		_ = ast.Walk(parser.Parse(source), func(n ast.Node, entering bool) (ast.WalkStatus, error) { // never fails
			var to string
			switch n := n.(type) {
			case *ast.Link:
				to = n.Destination.Str(source)
			case *ast.Image:
				to = n.Destination.Str(source)
			case *ast.LinkReferenceDefinition:
				if !whole { // its uses may be in other pieces
					to = n.Destination.Str(source)
				}
			}
			if file := linkedFile(to); entering && file != "" {
				offset := max(counted, start+n.Pos())
				line, counted = line+strings.Count(markdown[counted:offset], "\n"), offset
				all = append(all, Link{to, file, line})
			}
			return ast.WalkContinue, nil
		})
	}
	if strings.Count(markdown, "[") <= maxBrackets {
		read(0, len(markdown))
		return all
	}
	start := 0
	for _, code := range append(fences(markdown), fence{start: len(markdown)}) {
		for start < code.start {
			piece := firstPiece(markdown[start:code.start])
			if containsAny(piece, "](", "]:") {
				read(start, start+len(piece))
			}
			start += len(piece)
		}
		start = code.end
	}
	return all
}

// firstPiece returns the start of s, up to pieceBrackets and in whole lines if it can.
func firstPiece(s string) string {
	brackets := 0
	for i := range len(s) {
		if s[i] != '[' {
			continue
		}
		if brackets++; brackets > pieceBrackets {
			return s[:cmp.Or(strings.LastIndexByte(s[:i], '\n')+1, i)]
		}
	}
	return s
}
