package validate

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	mdparser "github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"

	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/model"
)

var contentAssertion = Rule{
	Name: "content-assertion", Severity: model.Error,
	Doc: "A file fails a [[validate.assert]]: it lacks some text, has it the wrong number of times, or has a heading out of place.",
	Why: "The project relies on that text being there.",
	Fix: "Restore the text, or change the assertion in ceconv.toml.",
	checkSource: func(p *pass) {
		for _, a := range p.Config.Assertions {
			if assertionProblem(a) != "" {
				continue
			}
			at := p.fromRoot(filepath.Join(p.configDir(), a.File))
			content, err := readWithin(p.configDir(), path.Clean(a.File))
			if err != nil {
				p.report(at, "the file cannot be checked: %v", err)
				continue
			}
			var failure string
			if at.Line, failure = assert(a, content); failure != "" {
				p.report(at, "%s", failure)
			}
		}
	},
}

// assertionProblem says what is wrong with an assertion itself, or returns "".
func assertionProblem(a config.Assertion) string {
	switch {
	case a.File == "" || !fs.ValidPath(path.Clean(a.File)):
		return "needs a file within the folder of ceconv.toml"
	case (a.Contains == "") == (a.Heading == ""):
		return "needs either contains or heading"
	case a.Heading == "" && a.After+a.Before != "":
		return "has after or before, which need heading"
	case a.Contains == "" && (a.Exactly != nil || a.AtLeast != nil):
		return "has exactly or at-least, which need contains"
	case a.Exactly != nil && a.AtLeast != nil:
		return "has both exactly and at-least"
	}
	return ""
}

func readWithin(dir, name string) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil {
		return "", fmt.Errorf("there is no %s", name)
	} else if !info.Mode().IsRegular() || info.Size() > 4<<20 {
		return "", fmt.Errorf("%s is not a regular file of at most 4 MiB", name)
	}
	data, err := root.ReadFile(name)
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// assert returns how content fails a, and on which line; or "" if it holds.
func assert(a config.Assertion, content string) (line int, failure string) {
	all, where := headings(content), "the file"
	line = 1
	if a.Section != "" {
		i := slices.IndexFunc(all, named(a.Section))
		if i < 0 {
			return 1, fmt.Sprintf("the file has no section %q", a.Section)
		}
		section, end := all[i], len(content)
		all = all[i+1:]
		if next := slices.IndexFunc(all, func(h heading) bool { return h.level <= section.level }); next >= 0 {
			all, end = all[:next], all[next].offset
		}
		content, line, where = content[section.offset:end], section.line, fmt.Sprintf("the section %q", a.Section)
	}
	if a.Heading != "" {
		return assertOrder(a, all, line, where)
	}
	switch n := strings.Count(content, a.Contains); {
	case a.Exactly != nil && n != *a.Exactly:
		return line, fmt.Sprintf("%s has %q %s, not exactly %d", where, a.Contains, times(n), *a.Exactly)
	case a.AtLeast != nil && n < *a.AtLeast:
		return line, fmt.Sprintf("%s has %q %s, not at least %d", where, a.Contains, times(n), *a.AtLeast)
	case a.Exactly == nil && a.AtLeast == nil && n == 0:
		return line, fmt.Sprintf("%s does not contain %q", where, a.Contains)
	}
	return 0, ""
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

func assertOrder(a config.Assertion, all []heading, line int, where string) (int, string) {
	wanted := slices.DeleteFunc([]string{a.After, a.Heading, a.Before}, func(s string) bool { return s == "" })
	for _, name := range wanted {
		if !slices.ContainsFunc(all, named(name)) {
			return line, fmt.Sprintf("%s has no heading %q", where, name)
		}
	}
	rest := all
	for n, name := range wanted {
		i := slices.IndexFunc(rest, named(name))
		if i < 0 {
			return all[slices.IndexFunc(all, named(a.Heading))].line, fmt.Sprintf("the heading %q does not come after %q", name, wanted[n-1])
		}
		rest = rest[i+1:]
	}
	return 0, ""
}

type heading struct {
	title               string
	level, line, offset int
}

// named matches a heading by its title, and by its level too if name starts with hashes.
func named(name string) func(heading) bool {
	title := strings.TrimLeft(name, "#")
	level := len(name) - len(title)
	return func(h heading) bool { return h.title == strings.TrimSpace(title) && (level == 0 || level == h.level) }
}

// headings returns those of a file's body. A line in a code block is none.
func headings(content string) []heading {
	h, _ := header.Read("", content) // the body is known even if the fields are not
	body, start := []byte(h.Body), len(content)-len(h.Body)
	var all []heading
	line, counted := 1, 0
	for n := mdparser.New().Parse(body).FirstChild(); n != nil; n = n.NextSibling() {
		if node, ok := n.(*ast.Heading); ok && len(node.Source()) > 0 {
			offset := strings.LastIndexByte(content[:start+node.Source()[0].Start], '\n') + 1
			line, counted = line+strings.Count(content[counted:offset], "\n"), offset
			all = append(all, heading{strings.TrimSpace(text.NewLinesFromSegments(node.Source()).Str(body)), node.Level, line, offset})
		}
	}
	return all
}
