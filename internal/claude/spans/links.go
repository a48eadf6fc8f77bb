package spans

import (
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"

	"github.com/ceconv/ceconv/model"
)

// links finds the relative links that lead to a file of the plugin, and other
// paths that climb out of their folder to one.
func (s *scanner) links() {
	for _, i := range s.signs[signLink] {
		start, end, to := s.destination(i)
		if to == "" || strings.ContainsAny(to, ":$<{*") || to[0] == '/' || to[0] == '~' {
			continue
		}
		if name := s.resolve(to); s.has(name) {
			s.add(model.SpanFile, start, end, name)
		}
	}
	for _, i := range s.signs[signParent] {
		if c := s.at(i - 1); !isSpace(c) && strings.IndexByte("`\"'", c) < 0 {
			continue
		}
		written := strings.TrimRight(s.path(i), ".,:;")
		if name := s.resolve(written); strings.Trim(written, "./") != "" && s.has(name) {
			s.add(model.SpanFile, i, i+len(written), name)
		}
	}
}

// destination returns the path of the link, or the link's definition, whose text
// ends at the bracket at i: where it is written, and what that stands for.
func (s *scanner) destination(i int) (start, end int, to string) {
	if s.at(i+1) == ':' && !strings.HasPrefix(strings.TrimLeft(s.before(i), " "), "[") {
		return 0, 0, ""
	}
	start = s.skipAny(i+len("]("), " \t")
	end = s.skip(start, func(c byte) bool { return !isSpace(c) && strings.IndexByte(`()<\&#?`, c) < 0 })
	if c := s.at(end); isSpace(c) || c == ')' || c == '#' || c == '?' {
		// Most are plain, and parsing each would slow every conversion.
		to = strings.TrimRight(s.text[start:end], "/")
		return start, start + len(to), to
	}
	if strings.ContainsAny(s.text[start:end], ":${*") { // an address or a placeholder
		return 0, 0, ""
	}
	const longest = 1000
	rest, _, _ := strings.Cut(s.text[i+1:min(len(s.text), i+longest)], "\n")
	rest, _, _ = strings.Cut(rest, "](")
	source := []byte("[a]" + rest)
	var value text.SingleLineValue
	switch node := linkParser().Parse(source).FirstChild().(type) {
	case *ast.LinkReferenceDefinition:
		value = node.Destination
	case *ast.Paragraph:
		if link, ok := node.FirstChild().(*ast.Link); ok {
			value = link.Destination
		}
	}
	if value.IsEmpty() || value.IsOwned() {
		return 0, 0, ""
	}
	start = i - len("[a") + value.Index().Start
	return start, start + len(withoutFragment(value.Str(source))), withoutFragment(value.Value(source))
}

var linkParser = sync.OnceValue(func() parser.Parser { return parser.New() })

func withoutFragment(link string) string {
	if i := strings.IndexAny(link, "#?"); i >= 0 {
		link = link[:i]
	}
	return strings.TrimRight(link, "/")
}

// path returns the path that starts at i, without a fragment or a last slash.
func (s *scanner) path(i int) string {
	end := s.skip(i, func(c byte) bool { return !isSpace(c) && strings.IndexByte(")#?`\"'", c) < 0 })
	return strings.TrimRight(s.text[i:end], "/")
}

func (s *scanner) resolve(written string) string {
	if plain, err := url.PathUnescape(written); err == nil {
		written = plain
	}
	return path.Join(s.dir, written)
}
