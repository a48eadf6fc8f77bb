package validate

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// rootMark stands for the plugin's folder while a command line is parsed.
const rootMark = "/ceconv-plugin-root"

// A script is a file that a hook or a server runs.
type script struct {
	name     string // from the plugin's folder, or as written if relative
	at       model.Pos
	relative bool // it is looked for in the user's project
	direct   bool // it is the program, and needs its run bit
	optional bool // the line tests for a file first
	hasArgs  bool
	server   bool
}

// scripts returns the files that the plugin's hooks and servers run.
func (p *pass) scripts() []script {
	if p.Loose {
		return nil
	}
	var all []script
	for _, h := range p.hooks() {
		all = append(all, p.hookScripts(h)...)
	}
	for _, s := range p.MCPServers {
		if _, moved := s.Fields.Get("cwd"); s.Type == "stdio" && !moved {
			for _, found := range scriptsOf(execLine(s.Command, s.Args), script{server: true}) {
				found.at = p.below(s.At, path.Base(found.name))
				all = append(all, found)
			}
		}
	}
	return all
}

func (p *pass) hookScripts(h *model.Hook) []script {
	if p.Loose || h.Type != "command" || h.Shell == "powershell" { // a loose hook runs in its own project
		return nil
	}
	return scriptsOf(hookLine(h), script{at: p.hookPos(h, h.Fields, "command")})
}

func hookLine(h *model.Hook) string {
	if h.Args != nil {
		return execLine(h.Command, h.Args)
	}
	return h.Command
}

// execLine returns the command line for a program that runs with no shell.
func execLine(program string, args []string) string {
	words := append([]string{program}, args...)
	for i, w := range words {
		words[i] = strings.ReplaceAll(w, pluginRoot, rootMark)
	}
	return shell.Join(words...)
}

func scriptsOf(command string, base script) []script {
	const project = "/ceconv-project"
	line, err := shell.Parse(strings.ReplaceAll(command, pluginRoot, rootMark), shell.Env{
		Dir: project, Vars: map[string]string{"CLAUDE_PLUGIN_ROOT": rootMark},
	})
	if err != nil {
		return nil
	}
	base.optional = shell.TestsForFile(command)
	var all []script
	for c := range line.All() {
		if c.Relocates() {
			break // what follows starts in another folder
		}
		word, direct := c.Script()
		if !word.Known() || word.Glob || word.Text == "" {
			continue
		}
		s := base
		s.direct, s.hasArgs = direct, c.Words[len(c.Words)-1].Text != word.Text
		full, _ := word.Path(c.Dir)
		var ok bool
		if s.name, ok = strings.CutPrefix(full, rootMark+"/"); !ok {
			s.name, s.relative = strings.CutPrefix(full, project+"/")
		}
		if ok || s.relative {
			all = append(all, s)
		}
	}
	return all
}

var scriptMissing = Rule{
	Name: "script-missing", Severity: model.Error,
	Doc: "A hook runs a file that the plugin does not have. It is a warning for a server, or for a file in a folder such as dist/, since that may be built later.",
	Why: "A server then fails to start. A hook fails each time, and the call that it guards mostly goes ahead.",
	Fix: "Add the file, or correct the path.",
	check: func(p *pass) {
		for _, s := range p.scripts() {
			if !s.relative && !s.optional && !p.has(s.name) {
				f := p.report(s.at, "the plugin has no %s%s", s.name, p.fileHint(s.name))
				if s.server || isBuilt(s.name) {
					f.Severity = model.Warning
				}
			}
		}
	},
}

var scriptMode = Rule{
	Name: "script-mode", Severity: model.Error, Repairs: true,
	Doc: "A hook or a server runs a file directly, and the file has no run bit. Windows has no run bits, so it is not checked there.",
	Why: "A server then fails to start. A hook fails each time, and the call that it guards goes ahead.",
	Fix: "Run chmod +x on the file and commit the mode, or name its interpreter in the command.",
	check: func(p *pass) {
		for _, s := range p.scripts() {
			if file := pluginFile(p.Plugin, s.name); file != nil && s.direct && !s.relative && !file.Executable && runtime.GOOS != "windows" {
				p.report(s.at, "%s is not executable", s.name).repair = &repair{file: file.Source, executable: true}
			}
		}
	},
}

var scriptRelative = Rule{
	Name: "script-relative", Severity: model.Error,
	Doc: "A hook or a server runs one of the plugin's files by a relative path.",
	Why: "Hooks and servers start in the user's project, where the file is not.",
	Fix: `Start the path with ${CLAUDE_PLUGIN_ROOT}/.`,
	check: func(p *pass) {
		for _, s := range p.scripts() {
			beside := path.Dir(strings.TrimPrefix(s.at.File, p.Dir+"/"))
			holds := func(dir string) bool { return pluginFile(p.Plugin, path.Join(dir, s.name)) != nil }
			if s.relative && !s.optional && slices.ContainsFunc([]string{".", "hooks", beside}, holds) {
				p.report(s.at, "%s is looked for in the project, not in the plugin", s.name)
			}
		}
	},
}

var rootUnquoted = Rule{
	Name: "root-unquoted", Severity: model.Warning,
	Doc: "A hook's shell command has ${CLAUDE_PLUGIN_ROOT} outside quotes.",
	Why: "The hook fails for a user whose home folder has a space in its path.",
	Fix: `Put the path in double quotes, as in "\"${CLAUDE_PLUGIN_ROOT}/run.sh\"".`,
	check: func(p *pass) {
		for _, h := range p.hooks() {
			if h.Args != nil || h.Shell == "powershell" || !strings.Contains(h.Command, "CLAUDE_PLUGIN_ROOT") {
				continue
			}
			line, _ := shell.Parse(h.Command, shell.Env{}) // one that cannot be parsed has no commands
			splits := func(w shell.Word) bool { return w.Splits && strings.Contains(w.Text, pluginRoot) }
			if slices.ContainsFunc(line.Commands, func(c shell.Command) bool { return slices.ContainsFunc(c.Words, splits) }) {
				p.report(p.hookPos(h, h.Fields, "command"), "%s is not in quotes", pluginRoot)
			}
		}
	},
}
