package spans

import (
	"net/url"
	"path"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// links finds the relative links that lead to a file of the plugin, and other
// paths that climb out of their folder to one.
func (s *scanner) links() {
	for _, i := range s.signs[signLink] {
		start := i + len("](")
		written := s.path(start)
		if written == "" || strings.ContainsAny(written, ":$<{*") || written[0] == '/' || written[0] == '~' {
			continue
		}
		if name := s.resolve(written); s.has(name) {
			s.add(model.SpanFile, start, start+len(written), name)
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
