package validate

import (
	"cmp"
	"iter"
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
				return name != "" && (p.skillAt(dir) != nil || !isProjectFile(name)) && !p.has(path.Join(dir, name)) && !p.has(path.Join(p.skillDir(dir), name))
			}
			// Parsing Markdown is slow, and few texts have anything to ask about.
			if p.spent() || !mayLinkTo(t.Content, broken) || p.isLesson(t) || p.isTemplate(t) {
				continue
			}
			for l := range localLinks(t.Content) {
				if p.spent() {
					break
				}
				if broken(l.Destination) {
					at := model.Pos{File: t.At.File, Line: t.At.Line + l.Line - 1}
					p.report(at, "the link to %q is broken%s", l.Destination, p.fileHint(path.Join(dir, l.File)))
				}
			}
		}
	},
}

// isProjectFile reports whether a link in a command or an agent is more likely about
// the user's project: it leads to a README or its like, or to a picture.
func isProjectFile(name string) bool {
	return !strings.HasPrefix(name, "../") && (isDocument(name) || slices.Contains([]string{".svg", ".png", ".jpg", ".gif"}, path.Ext(name)))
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

// mayLinkTo reports whether wanted accepts anything in s that may be a link's destination.
func mayLinkTo(s string, wanted func(destination string) bool) bool {
	for _, mark := range []string{"](", "]:"} {
		for _, rest, found := strings.Cut(s, mark); found; _, rest, found = strings.Cut(rest, mark) {
			if wanted(destination(strings.TrimSpace(rest[:min(len(rest), 300)]))) {
				return true
			}
		}
	}
	return false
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
	Destination string // with its fragment
	File        string // its path, unescaped
	Line        int
}

// The parser's time grows faster than the number of brackets, so a text with more
// than maxBrackets is read in pieces.
const maxBrackets, pieceBrackets = 4000, 40

// LocalLinks returns the links outside code, less those that are placeholders.
func LocalLinks(markdown string) []Link { return slices.Collect(localLinks(markdown)) }

// localLinks parses no further than its caller reads.
func localLinks(markdown string) iter.Seq[Link] {
	return func(yield func(Link) bool) {
		parser, line, counted, more := mdparser.New(), 1, 0, true
		for start, piece := range pieces(markdown) {
			source := []byte(piece)
			_ = ast.Walk(parser.Parse(source), func(n ast.Node, entering bool) (ast.WalkStatus, error) { // never fails
				var to string
				switch n := n.(type) {
				case *ast.Link:
					to = n.Destination.Value(source)
				case *ast.Image:
					to = n.Destination.Value(source)
				case *ast.LinkReferenceDefinition:
					if len(piece) < len(markdown) { // its uses may be in other pieces
						to = n.Destination.Value(source)
					}
				}
				if !entering || !more {
					return ast.WalkContinue, nil
				}
				if file := linkedFile(to); file != "" {
					offset := max(counted, start+n.Pos())
					line, counted = line+strings.Count(markdown[counted:offset], "\n"), offset
					more = yield(Link{to, file, line})
				}
				return ast.WalkContinue, nil
			})
			if !more {
				return
			}
		}
	}
}

// pieces yields the parts of a text to parse, each with its offset.
func pieces(markdown string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if strings.Count(markdown, "[") <= maxBrackets {
			yield(0, markdown)
			return
		}
		start := 0
		for _, code := range append(fences(markdown), fence{start: len(markdown)}) {
			for start < code.start {
				piece := firstPiece(markdown[start:code.start])
				if containsAny(piece, "](", "]:") && !yield(start, piece) {
					return
				}
				start += len(piece)
			}
			start = code.end
		}
	}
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
