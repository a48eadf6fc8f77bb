package bridge

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
)

const settingPrefix = "CLAUDE_PLUGIN_OPTION_"

// prepare fills in all that a job needs to run on an input.
func (r *Runner) prepare(j Job, in *hook.Input) *task {
	vars := r.variables(j.Plugin, in)
	if vars[hook.EnvPluginRoot] = rootFor(j); in.Event == hook.SessionStart {
		vars[hook.EnvFile] = r.State.envFile(j)
	}
	r.addSetupEnv(j, vars)
	t := &task{Input: string(in.JSON()), Limit: j.Limit(), Dir: vars[hook.EnvProjectDir], notice: j.addSecrets(vars)}
	fill := func(text string) string {
		return hookdata.Expand(text, func(name string) (string, bool) { return vars[name], isPlaceholder(name) })
	}
	switch {
	case j.Tool != "":
		t.prepareCall(j, vars)
	case j.URL != "":
		t.URL, t.Headers = fill(j.URL), headers(j.Handler, vars)
	case j.Shell == hookdata.NoShell:
		t.Argv = []string{program(j.Plugin.programDir(), fill(j.Command))}
		for _, arg := range j.Args {
			t.Argv = append(t.Argv, fill(arg))
		}
	case j.Shell == "powershell":
		t.Argv = []string{"pwsh", "-NoProfile", "-NonInteractive", "-Command", fill(j.Command)}
	case j.Shell == "bash":
		t.Argv = []string{shellProgram("bash"), "-c", QuotePlaceholders(j.Command)}
	default:
		t.Argv = []string{shellProgram("sh"), "-c", QuotePlaceholders(j.Command)}
	}
	vars["PWD"] = t.Dir // the host's may lead through a link
	for name, value := range vars {
		t.Env = append(t.Env, name+"="+value)
	}
	return t
}

// program looks for a bare name in the folder of ceconv, which is first on a hook's
// PATH but not on ours.
func program(dir, name string) string {
	if dir != "" && filepath.Base(name) == name {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return name
}

// headers fills in the variables that the handler allows, and blanks the rest.
func headers(h hookdata.Handler, vars map[string]string) map[string]string {
	filled := map[string]string{}
	for name, value := range h.Headers {
		filled[name] = os.Expand(value, func(name string) string {
			switch {
			case isPlaceholder(name):
				return vars[name]
			case slices.Contains(h.AllowedEnvVars, name):
				return cmp.Or(vars[name], os.Getenv(name))
			}
			return ""
		})
	}
	return filled
}

// isPlaceholder reports whether Claude Code itself replaces ${name} in a handler.
func isPlaceholder(name string) bool { return isPath(name) || strings.HasPrefix(name, settingPrefix) }

func isPath(name string) bool {
	return name == hook.EnvPluginRoot || name == hook.EnvPluginData || name == hook.EnvProjectDir
}

// QuotePlaceholders makes the shell take each of our paths as one word. Authors
// leave them bare because Claude Code's own folders have no spaces; a project's
// may. The values stay in the environment, and never become shell text.
func QuotePlaceholders(command string) string {
	if !strings.Contains(command, "CLAUDE_") {
		return command
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return command // the shell will say what is wrong
	}
	var out strings.Builder
	done := uint(0)
	replace := func(node syntax.Node, with func(string) string) {
		if from, to := node.Pos().Offset(), node.End().Offset(); from >= done {
			out.WriteString(command[done:from] + with(command[from:to]))
			done = to
		}
	}
	heredocs := map[*syntax.Word]bool{}
	inWord := map[syntax.Node]bool{} // parts that no double quotes enclose
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Redirect:
			heredocs[n.Hdoc] = true
		case *syntax.Word:
			for _, part := range n.Parts {
				inWord[part] = !heredocs[n]
			}
		case *syntax.ParamExp:
			if inWord[n] && n.Param != nil && isPath(n.Param.Value) {
				replace(n, func(text string) string { return `"` + text + `"` })
			}
			return false
		case *syntax.SglQuoted:
			if !n.Dollar {
				replace(n, breakOutOfQuotes)
			}
		}
		return true
	})
	return out.String() + command[done:]
}

// breakOutOfQuotes lets placeholders expand inside single quotes, as they do
// when Claude Code replaces them in the text.
func breakOutOfQuotes(quoted string) string {
	return hookdata.Expand(quoted, func(name string) (string, bool) { return `'"${` + name + `}"'`, isPlaceholder(name) })
}
