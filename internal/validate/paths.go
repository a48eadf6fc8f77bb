package validate

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/ceconv/ceconv/internal/nearest"
	"github.com/ceconv/ceconv/model"
)

const pluginRoot = "${CLAUDE_PLUGIN_ROOT}"

var linkBroken = Rule{
	Name: "link-broken", Severity: model.Warning,
	Doc: "A Markdown link, outside code, leads to a file that is not there.",
	Why: "The model is sent to read something that the plugin does not have.",
	Fix: "Add the file, or correct the link, which starts at the folder of the file that holds it.",
	check: func(p *pass) {
		for _, t := range p.texts() {
			dir := path.Dir(strings.TrimPrefix(t.At.File, p.Plugin.Dir+"/"))
			broken := func(destination string) bool {
				name := linkedFile(destination)
				return name != "" && !p.has(path.Join(dir, name)) && !p.has(path.Join(p.skillDir(dir), name))
			}
			// Parsing Markdown is slow, and few texts have anything to ask about.
			if !slices.ContainsFunc(destinations(t.Content), broken) {
				continue
			}
			for _, l := range links(t) {
				if broken(l.destination) {
					p.report(l.at, "the link to %q is broken%s", l.destination, p.fileHint(path.Join(dir, linkedFile(l.destination))))
				}
			}
		}
	},
}

// skillDir returns the folder of the skill that holds dir, or else dir. The
// model is told that folder, and looks there too.
func (p *pass) skillDir(dir string) string {
	for _, s := range p.Skills {
		if s.Dir == "." || strings.HasPrefix(dir+"/", s.Dir+"/") {
			return s.Dir
		}
	}
	return dir
}

// linkedFile returns the relative path in a link, or "" if it has none or is a placeholder.
func linkedFile(destination string) string {
	u, err := url.Parse(destination)
	if err != nil || u.Scheme != "" || u.Host != "" || path.IsAbs(u.Path) || isPlaceholder(u.Path) {
		return ""
	}
	if path.Ext(u.Path) == "" && !strings.Contains(u.Path, "/") || strings.HasPrefix(u.Path, "www.") { // "[title](url)"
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

type link struct {
	destination string
	at          model.Pos
}

func links(t *model.Text) []link {
	var all []link
	at, offset := t.At, 0
	add := func(n ast.Node, destination []byte) {
		if n.Pos() > offset {
			at.Line += strings.Count(t.Content[offset:n.Pos()], "\n")
			offset = n.Pos()
		}
		all = append(all, link{string(destination), at})
	}
	doc := goldmark.DefaultParser().Parse(text.NewReader([]byte(t.Content)))
	_ = ast.Walk(doc, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // never fails
		if l, ok := n.(*ast.Link); ok && entering {
			add(n, l.Destination)
		} else if image, ok := n.(*ast.Image); ok && entering {
			add(n, image.Destination)
		}
		return ast.WalkContinue, nil
	})
	return all
}

// fileHint points to the plugin's only file of that base name, or to a near
// name in the same folder.
func (p *pass) fileHint(name string) string {
	var same, siblings []string
	for _, f := range p.Files {
		if path.Base(f.Path) == path.Base(name) {
			same = append(same, f.Path)
		} else if path.Dir(f.Path) == path.Dir(name) {
			siblings = append(siblings, path.Base(f.Path))
		}
	}
	if len(same) == 1 {
		return "; the plugin has " + same[0]
	}
	return nearest.Hint(path.Base(name), siblings)
}

var pathAfter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^[^\\s\"'`()|;,:&#\\\\]+") })

var fileMissing = Rule{
	Name: "file-missing", Severity: model.Warning,
	Doc: "A path after ${CLAUDE_PLUGIN_ROOT} or ${CLAUDE_SKILL_DIR}, or a path in backticks into a skill's own folders, leads to nothing.",
	Why: "The model is sent to read or run something that the plugin does not have.",
	Fix: "Add the file, or correct the path.",
	check: func(p *pass) {
		for _, c := range p.components() {
			for s := range spans(&c.Body, model.SpanVariable) {
				base := "."
				if s.Name == "CLAUDE_SKILL_DIR" && c.Kind == model.KindSkill {
					base = path.Dir(c.Path)
				} else if s.Name != "CLAUDE_PLUGIN_ROOT" || p.Loose {
					continue
				}
				if rest := pathAfter().FindString(strings.TrimPrefix(c.Body.Content[s.End:], `"`)); strings.HasPrefix(rest, "/") && !s.Aside {
					p.checkPath(base, strings.TrimRight(rest, "."), spanPos(&c.Body, s))
				}
			}
		}
		for _, s := range p.Skills {
			for i, at := range occurrences(&s.Body, "`references/") {
				name := pathAfter().FindString(s.Body.Content[i+1:])
				if strings.HasPrefix(s.Body.Content[i+1+len(name):], "`") && path.Ext(name) != "" && !p.has(name) {
					p.checkPath(s.Dir, name, at)
				}
			}
		}
	},
}

func (p *pass) checkPath(base, rest string, at model.Pos) {
	if name := path.Join(base, rest); !isPlaceholder(rest) && !p.has(name) {
		p.report(at, "the plugin has no %s%s", name, p.fileHint(name))
	}
}

var homeFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:/Users/|/home/|:\\+Users\\+)([\pL\d][\pL\d._-]*)[/\\][^\s"'` + "`" + `)]*`)
})

// standInUsers are names in examples, containers and shared machines.
var standInUsers = []string{
	"user", "username", "you", "yourname", "your-name", "your-username", "me", "name", "example", "foo", "xxx", "myuser",
	"shared", "public", "runner", "node", "app", "appuser", "ubuntu", "ec2-user", "vscode", "linuxbrew", "claude",
}

var homePath = Rule{
	Name: "home-path", Severity: model.Warning,
	Doc: "A body, a hook or a server has a path in one person's home folder.",
	Why: "The path exists only on its author's machine.",
	Fix: "Start the path at ${CLAUDE_PLUGIN_ROOT}, or at ~ if it is the user's own.",
	check: func(p *pass) {
		if p.Loose {
			return
		}
		check := func(t *model.Text) {
			for _, start := range []string{"/Users/", "/home/", `:\Users\`} {
				for i, at := range occurrences(t, start) {
					m := homeFolder().FindStringSubmatch(t.Content[i:])
					inLonger := start[0] == '/' && i > 0 && !strings.ContainsAny(t.Content[i-1:i], " \t\n\"'`(=@:")
					if m != nil && !inLonger && !slices.Contains(standInUsers, strings.ToLower(m[1])) {
						p.report(at, "%s is in the home folder of %q", strings.TrimPrefix(m[0], ":"), m[1])
					}
				}
			}
		}
		for _, t := range p.texts() {
			check(t)
		}
		for _, v := range p.configValues() {
			if containsAny(v.text, "/Users/", "/home/", `\Users\`) {
				check(&model.Text{Content: v.text, At: p.place(v)})
			}
		}
	},
}
