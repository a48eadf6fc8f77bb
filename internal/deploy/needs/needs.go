// Package needs finds what a plugin's hooks and servers need of the machine that
// they run on, and checks a machine for it. It runs nothing.
package needs

import (
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/private"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// A Need is one thing that must be there. Install records hold these.
type Need struct {
	Kind Kind `json:"kind"`

	// Name may be a path, which may start with ${CLAUDE_PLUGIN_ROOT},
	// ${CLAUDE_PROJECT_DIR} or ${HOME}.
	Name string `json:"name"`

	// Hook is the event of the hook that needs it, or Server the server's name.
	Hook   string `json:"hook,omitempty"`
	Server string `json:"server,omitempty"`
}

// A Kind is a kind of need.
type Kind string

// The kinds.
const (
	Program  Kind = "program"
	Script   Kind = "script" // a file that an interpreter reads
	Variable Kind = "variable"
	Setting  Kind = "setting" // a userConfig key that was given no value
)

type list []Need

func (l *list) add(of Need, kind Kind, name string) {
	if of.Kind, of.Name = kind, name; !slices.Contains(*l, of) {
		*l = append(*l, of)
	}
}

// Of returns the needs of those of a plugin's hooks and servers that a bundle carries.
func Of(p *model.Plugin, b *emit.Bundle) []Need {
	var l list
	for _, h := range p.AllHooks() {
		line := strings.Join(append([]string{h.URL + h.Command}, h.Args...), " ")
		start, _, _ := strings.Cut(line, "${user_config.") // the effect has a variable there
		if line != "" && slices.ContainsFunc(b.Effects, func(e emit.Effect) bool {
			return e.Kind == "hook" && (e.Name == h.Event || e.Name == hook.SubagentStop && h.Event == hook.Stop) && strings.HasPrefix(e.Detail, start)
		}) {
			l.hook(h, p.Loose)
		}
	}
	for _, s := range p.MCPServers {
		name := s.Name
		if i := slices.IndexFunc(b.Items, func(i emit.Item) bool { return i.Source == model.Ref{Kind: model.KindServer, Name: s.Name} }); i >= 0 {
			name = b.Items[i].Name
		}
		if slices.ContainsFunc(b.Effects, func(e emit.Effect) bool { return e.Kind == "server" && e.Name == name }) {
			l.server(Need{Server: name}, s)
		}
	}
	for _, d := range b.Diagnostics {
		if d.Rule == "setting-unset" && slices.ContainsFunc(p.Settings, func(s model.Setting) bool { return s.Key == d.Subject && s.Required }) {
			l.add(Need{}, Setting, d.Subject)
		}
	}
	return l
}

// OfEffects is [Of] for a record of the first release, which holds only commands.
func OfEffects(effects []emit.Effect) []Need {
	var l list
	for _, e := range effects {
		switch {
		case strings.HasPrefix(e.Detail, "http") || e.Detail == hookdata.LimitsPurpose || e.Detail == "prompt" || e.Detail == "agent":
		case e.Kind == "hook":
			l.line(Need{Hook: e.Name}, e.Detail, false)
		case e.Kind == "server":
			l.line(Need{Server: e.Name}, e.Detail, false)
		}
	}
	return l
}

// hook leaves out the variables of a set-up's hook, which its settings may supply.
func (l *list) hook(h *model.Hook, loose bool) {
	switch of := (Need{Hook: h.Event}); {
	case h.Type == "http":
		headers := strings.Join(slices.Collect(maps.Values(h.Headers)), " ")
		for _, name := range h.AllowedEnvVars {
			if !loose && (strings.Contains(headers, "$"+name) || strings.Contains(headers, "${"+name+"}")) {
				l.add(of, Variable, name)
			}
		}
	case h.Type != "command":
	case h.Args != nil:
		l.line(of, lineOf(h.Command, h.Args), false)
	case h.Shell == "powershell":
		l.add(of, Program, "pwsh")
	default:
		l.line(of, h.Command, !loose)
	}
}

func (l *list) server(of Need, s *model.MCPServer) {
	_, moved := s.Fields.Get("cwd")
	if s.Type == "stdio" && s.Env["PATH"] == "" && !moved {
		l.line(of, lineOf(s.Command, s.Args), false)
	}
	values := slices.Concat([]string{s.Command, s.URL}, s.Args, slices.Sorted(maps.Values(s.Env)), slices.Sorted(maps.Values(s.Headers)))
	l.variables(of, strings.Join(values, " "))
}

// variables adds each ${NAME} that has no default, and that the user is to set.
func (l *list) variables(of Need, text string) {
	hookdata.Expand(text, func(name string) (string, bool) {
		if name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789") == "" && !isSupplied(name) {
			l.add(of, Variable, name)
		}
		return "", false
	})
}

func isSupplied(name string) bool {
	return strings.HasPrefix(name, "CLAUDE") || name[0] <= '9' ||
		slice.Among(name, "HOME PATH PWD OLDPWD PPID UID EUID USER SHELL RANDOM SECONDS HOSTNAME OSTYPE TMPDIR")
}

// marks pairs the variables that a path may start with, and the folders that stand
// for them while a line is parsed.
func marks() [][2]string {
	return [][2]string{{hook.EnvPluginRoot, "/ceconv-plugin"}, {hook.EnvProjectDir, "/ceconv-project"}, {"HOME", "/ceconv-home"}}
}

// lineOf returns the command line for a program that runs with no shell.
func lineOf(program string, args []string) string {
	line := shell.Join(append([]string{program}, args...)...)
	for _, mark := range marks() {
		line = strings.ReplaceAll(line, "${"+mark[0]+"}", mark[1])
	}
	return line
}

func (l *list) line(of Need, command string, withVariables bool) {
	env := shell.Env{Dir: marks()[1][1], Vars: map[string]string{}}
	for _, mark := range marks() {
		env.Vars[mark[0]], command = mark[1], strings.ReplaceAll(command, "${"+mark[0]+"}", mark[1])
	}
	line, err := shell.Parse(command, env)
	if err != nil || line.Defines || copes(command, line) {
		return
	}
	for c := range line.All() {
		if len(c.Words) == 0 {
			continue
		}
		l.word(of, Program, c.Words[0], c.Dir)
		if c.Relocates() || !isBuiltIn(c.Name()) && len(c.Runs) > 0 && !c.Transparent() && c.Name() != "xargs" && !strings.HasSuffix(c.Name(), "sh") {
			return // what follows runs somewhere else
		}
		if script, direct := c.Script(); !direct {
			l.word(of, Script, script, c.Dir)
		}
		// Hooks that were written for $TOOL_INPUT get nothing there in Claude Code either.
		for _, w := range c.Words {
			if withVariables && len(line.Commands) == 1 && w.Gaps && !w.Guess && !strings.Contains(w.Text, "${TOOL_") && !strings.Contains(w.Text, "${ARGUMENTS") {
				l.variables(of, w.Text)
			}
		}
	}
}

// copes reports whether a line looks before it leaps, or has a second way.
func copes(command string, line shell.Line) bool {
	for _, other := range strings.Split(command, "||")[1:] {
		if first, _, _ := strings.Cut(strings.TrimSpace(other), " "); !slices.Contains([]string{"true", ":", "exit", "echo"}, strings.TrimRight(first, `;'"`)) {
			return true
		}
	}
	if shell.TestsForFile(command) || strings.Contains(command, "command -v") || strings.Contains(command, "PATH=") {
		return true
	}
	for c := range line.All() {
		if slices.Contains([]string{"[", "test", "which", "type", "hash", "source", "."}, c.Name()) && len(line.Commands) > 1 {
			return true
		}
	}
	return false
}

func (l *list) word(of Need, kind Kind, w shell.Word, dir string) {
	name := w.Text
	if !w.Known() || w.Glob || name == "" || strings.Contains(name, "${") || isBuiltIn(name) {
		return
	}
	if kind == Script || strings.Contains(name, "/") {
		var ok bool
		if name, ok = w.Path(dir); !ok {
			return
		}
		for _, mark := range marks() {
			if rest, ok := strings.CutPrefix(name, mark[1]); ok {
				name = "${" + mark[0] + "}" + rest
			}
		}
	}
	l.add(of, kind, name)
}

func isBuiltIn(name string) bool {
	return slice.Among(name, ": . [ [[ alias break builtin cd command continue declare echo eval exec exit export false kill let local "+
		"popd printf pushd pwd read readonly return set shift source test time trap true typeset ulimit umask unset wait")
}

// variable returns the name under which a hook or a server gets a value.
func (n Need) variable() string {
	if n.Kind == Setting {
		return private.Variable(n.Name)
	}
	return n.Name
}
