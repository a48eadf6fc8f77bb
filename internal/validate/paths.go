package validate

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/model"
)

const pluginRoot = "${CLAUDE_PLUGIN_ROOT}"

// fileHint points to the plugin's only file of that base name, or to a near
// name in the same folder.
func (p *pass) fileHint(name string) string {
	if p.reported >= maxHints {
		return ""
	}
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
	Doc: "A path after ${CLAUDE_PLUGIN_ROOT} or ${CLAUDE_SKILL_DIR}, or a skill's own `references/NAME.md` in backticks, leads to nothing.",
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
				if rest := pathAfter().FindString(strings.TrimPrefix(c.Body.Content[s.End:], `"`)); strings.HasPrefix(rest, "/") {
					p.checkPath(&c.Body, s.Start, path.Join(base, strings.TrimRight(rest, ".")), spanPos(&c.Body, s))
				}
			}
		}
		for _, s := range p.Skills {
			for i, at := range p.occurrences(&s.Body, "`references/") {
				name := pathAfter().FindString(s.Body.Content[i+1:])
				if strings.HasPrefix(s.Body.Content[i+1+len(name):], "`") && path.Ext(name) == ".md" && p.isOwnReference(s, i, name) {
					p.checkPath(&s.Body, i, path.Join(s.Dir, name), at)
				}
			}
		}
	},
}

// isOwnReference reports whether a skill names a file as one of its own to read,
// and not as another skill's or as an example.
func (p *pass) isOwnReference(s *model.Prompt, offset int, name string) bool {
	elsewhere := p.has(name) || slices.ContainsFunc(p.Skills, func(other *model.Prompt) bool {
		return pluginFile(p.Plugin, path.Join(other.Dir, name)) != nil
	})
	_, fenced := p.fenceAt(&s.Body, offset)
	return !elsewhere && !fenced &&
		(containsAny(sentence(&s.Body, offset), "read ", "see ", "load ", "follow ") || p.has(path.Join(s.Dir, "reference")) || p.has(path.Join(s.Dir, "references")))
}

// checkPath reports a path that the plugin lacks, unless it is made on the
// user's machine or stands in a sample of some other file.
func (p *pass) checkPath(t *model.Text, offset int, name string, at model.Pos) {
	if isPlaceholder(name) || containsAny(name, "node_modules", ".venv", ".env", ".local.") || p.has(name) || p.isLesson(t) ||
		isNegated(sentence(t, offset)) || isOptional(t, offset) || isWritten(t, offset) {
		return
	}
	if language, fenced := p.fenceAt(t, offset); !fenced || language == "" || isShell(language) {
		p.report(at, "the plugin has no %s%s", name, p.fileHint(name))
	}
}

// isWritten reports whether the path at offset is one that the text has the model make.
func isWritten(t *model.Text, offset int) bool {
	lead := strings.TrimRight(sentence(t, offset), " `\"'*")
	return strings.HasSuffix(lead, " >") || strings.HasSuffix(lead, ">>") || containsAny(lead, "mkdir ", "touch ") || strings.HasSuffix(lead, "create") ||
		containsAny(lead, "write ", "writes ", "save ", "saved ", "append ", "store ", "stored ") && (strings.HasSuffix(lead, " to") || strings.HasSuffix(lead, " at"))
}

// isBuilt reports whether a path lies in a folder that a build or an install fills.
func isBuilt(name string) bool {
	return containsAny("/"+name, "/dist/", "/build/", "/target/", "/node_modules/", "/.venv/", "/venv/")
}

var homeFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:/Users/|/home/|:\\+Users\\+)([\pL\d][\pL\d._-]*)[/\\][^\s"'` + "`" + `)]*`)
})

// standInUsers are names in examples, containers and shared machines.
var standInUsers = []string{
	"user", "username", "you", "yourname", "your-name", "your-username", "me", "name", "example", "foo", "xxx", "myuser",
	"shared", "public", "runner", "node", "app", "appuser", "ubuntu", "ec2-user", "vscode", "linuxbrew", "claude",
	"johndoe", "jdoe", "someone", "dev", "developer", "test", "admin", "deploy", "yourusername", "myname",
	"pi", "vagrant", "jenkins", "jovyan", "coder", "codespace", "gitpod", "agent", "sandbox", "git", "www", "default",
}

// followsMethod reports whether a path is a route, as in GET /home/feed/items.
func followsMethod(before string) bool {
	before = strings.TrimRight(before, " `")
	return slices.ContainsFunc([]string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"}, func(method string) bool { return strings.HasSuffix(before, method) })
}

var homePath = Rule{
	Name: "home-path", Severity: model.Warning,
	Doc: "A body, a hook or a server has a path in one person's home folder. A path in an example or in sample output passes.",
	Why: "The path exists only on its author's machine.",
	Fix: "Start the path at ${CLAUDE_PLUGIN_ROOT}, or at ~ if it is the user's own.",
	check: func(p *pass) {
		if p.Loose {
			return
		}
		check := func(t *model.Text, isProse bool) {
			for _, start := range []string{"/Users/", "/home/", `:\Users\`} {
				for i, at := range p.occurrences(t, start) {
					m := homeFolder().FindStringSubmatch(ahead(t, i))
					inLonger := start[0] == '/' && i > 0 && !strings.ContainsAny(t.Content[i-1:i], " \t\n\"'`(=@:")
					if m != nil && !inLonger && !followsMethod(t.Content[:i]) && !slices.Contains(standInUsers, strings.ToLower(m[1])) && (!isProse || !p.showsSample(t, i)) {
						p.report(at, "%s is in the home folder of %q", strings.TrimPrefix(m[0], ":"), m[1])
					}
				}
			}
		}
		for _, t := range p.texts() {
			check(t, true)
		}
		for _, v := range p.configValues() {
			if containsAny(v.text, "/Users/", "/home/", `\Users\`) {
				check(&model.Text{Content: v.text, At: p.place(v)}, false)
			}
		}
	},
}
