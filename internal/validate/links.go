package validate

import (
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
			start := strings.TrimLeft(rest[:min(len(rest), 300)], " <")
			if end := strings.IndexAny(start, " )>\r\n"); end >= 0 {
				start = start[:end]
			}
			all = append(all, start)
		}
	}
	return all
}

// A Link is a Markdown link or image that leads to a file by a relative path.
type Link struct {
	Destination string // as written
	File        string // its path, unescaped
	Line        int
}

// LocalLinks returns the links outside code, less those that are placeholders.
func LocalLinks(markdown string) []Link {
	if strings.Count(markdown, "[") > 50000 { // data rather than prose, and too costly to parse
		return nil
	}
	var all []Link
	source, line, offset := []byte(markdown), 1, 0
	add := func(n ast.Node, destination string) {
		if n.Pos() > offset {
			line += strings.Count(markdown[offset:n.Pos()], "\n")
			offset = n.Pos()
		}
		if file := linkedFile(destination); file != "" {
			all = append(all, Link{destination, file, line})
		}
	}
	doc := mdparser.New().Parse(source)
	_ = ast.Walk(doc, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // never fails
		if l, ok := n.(*ast.Link); ok && entering {
			add(n, l.Destination.Str(source))
		} else if image, ok := n.(*ast.Image); ok && entering {
			add(n, image.Destination.Str(source))
		}
		return ast.WalkContinue, nil
	})
	return all
}
