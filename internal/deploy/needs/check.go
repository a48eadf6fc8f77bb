package needs

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// A Machine is where one plugin is installed.
type Machine struct {
	Env     env.Env
	Files   string // what ${CLAUDE_PLUGIN_ROOT} stands for
	Project string // "" if the plugin is for every project

	// Supplied lists the variables and programs that come from ceconv.
	Supplied []string

	// Update is the command that converts the plugin again.
	Update string
}

// Check returns what is wrong, if the machine does not meet the need. It never
// shows a variable's value.
func (m Machine) Check(n Need) (d model.Diagnostic, met bool) {
	user := "the plugin"
	if n.Hook != "" {
		user = "a hook"
	} else if n.Server != "" {
		user = fmt.Sprintf("the server %q", n.Server)
	}
	switch {
	case slices.Contains(m.Supplied, n.variable()):
	case n.Kind == Program || n.Kind == Script:
		d = m.file(n, user)
	case m.Env.Get(n.variable()) != "":
	case n.Kind == Setting:
		d = fault("value-missing", n.Name, user+" needs the value "+n.Name+", which is not set",
			"Claude Code asks for this value when a plugin is enabled, and other hosts do not.", "Run: "+m.Update+" --set "+shell.Quote(n.Name)+"=VALUE")
	case n.Kind == Variable:
		d = fault("variable-missing", n.Name, user+" needs the variable "+n.Name+", which is not set",
			"It gets an empty value instead, and so is likely to fail.", "Set "+n.Name+" in the shell from which you start the client, or in your shell's profile.")
	}
	return d, d.Rule == ""
}

func fault(rule, subject, what, why, fix string) model.Diagnostic {
	return model.Diagnostic{Rule: rule, Severity: model.Error, Subject: subject, What: what, Why: why, Fix: fix}
}

// cost says what follows if a program or a script cannot start.
func (n Need) cost() string {
	if n.Hook != "" {
		return "The hook fails each time, so it guards nothing or refuses everything."
	}
	return "The server does not start."
}

func (m Machine) file(n Need, user string) (d model.Diagnostic) {
	path, own := n.Name, strings.HasPrefix(n.Name, "${"+hook.EnvPluginRoot+"}")
	for name, dir := range map[string]string{hook.EnvPluginRoot: m.Files, hook.EnvProjectDir: m.Project, "HOME": m.Env.Home} {
		if rest, ok := strings.CutPrefix(n.Name, "${"+name+"}"); ok && dir == "" {
			return d // it depends on the project in which a session starts
		} else if ok {
			path = filepath.Join(dir, rest)
		}
	}
	if path == filepath.Base(path) {
		if env.Runnable(filepath.Join(m.Files, "bin", path)) {
			return d
		}
		return m.program(n, path, user+" needs the program "+path)
	}
	fix := "Put the file there, or correct the path in the plugin and run: " + m.Update
	if own {
		fix = "Run `" + m.Update + "`. If the file is still missing, the plugin may need to be built first."
	}
	switch _, err := os.Stat(path); {
	case err != nil:
		d = fault("script-missing", filepath.Base(path), user+" runs "+filepath.Base(path)+", which is missing", n.cost(), fix)
	case n.Kind == Script || runtime.GOOS == "windows":
		return d
	case !env.Runnable(path):
		d = fault("script-mode", filepath.Base(path), user+" runs "+filepath.Base(path)+", which is not executable", n.cost(), "Run: chmod +x "+shell.Quote(path))
	case strings.HasSuffix(shebang(path), "\r"):
		if fix = `Save it with \n line ends.`; own {
			fix = `Save it with \n line ends in the plugin's source, and run: ` + m.Update
		}
		d = fault("script-line-ends", filepath.Base(path), user+" runs "+filepath.Base(path)+", which has Windows line ends and so cannot start", n.cost(), fix)
	default:
		if name := interpreter(shebang(path)); name != "" {
			return m.program(n, name, user+" runs "+filepath.Base(path)+", and that needs the program "+name)
		}
	}
	d.File = path
	return d
}

func (m Machine) program(n Need, name, what string) (d model.Diagnostic) {
	// On Windows the shell of hooks brings programs that are not on PATH.
	if runtime.GOOS == "windows" && slice.Among(name, "sh bash env cat grep sed awk") ||
		filepath.IsAbs(name) && env.Runnable(name) || !filepath.IsAbs(name) && m.Env.Program(name) != "" {
		return d
	}
	return fault("program-missing", name, what+", which cannot be found", n.cost(), "Install "+name+", and have it on PATH where you start the client.")
}

// shebang returns what follows a script's "#!", up to the line feed.
func shebang(script string) string {
	f, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer f.Close()
	first, _ := bufio.NewReader(f).ReadSlice('\n')
	if line, ok := strings.CutPrefix(string(first), "#!"); ok {
		return strings.TrimSuffix(line, "\n")
	}
	return ""
}

// interpreter returns the program that such a line names, if any.
func interpreter(line string) string {
	for _, word := range strings.Fields(line) {
		if filepath.Base(word) != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}
