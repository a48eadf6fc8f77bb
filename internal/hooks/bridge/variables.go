package bridge

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/private"
)

// variables returns what a handler has in its environment beyond the runtime's own.
func (r *Runner) variables(p *Plugin, in *hook.Input) map[string]string {
	vars := settings(p)
	vars["CLAUDECODE"], vars["CLAUDE_CODE_SESSION_ID"] = "1", in.SessionID
	vars[hook.EnvProjectDir], vars[hook.EnvPluginRoot] = r.project(p), p.files()
	vars[hook.EnvHost], vars[hook.EnvRecord] = r.dialect.Host, filepath.Join(p.root(), layout.Record(p.Plugin))
	vars[hook.EnvInstructions] = strings.Join(r.dialect.Instructions, " ")
	if p.Project {
		vars["PYTHONDONTWRITEBYTECODE"] = "1" // or else __pycache__ would appear among the project's files
	}
	if home, err := layout.DataHome(); err == nil {
		vars[hook.EnvPluginData] = filepath.Join(home, layout.Data(p.Plugin))
		_ = os.MkdirAll(vars[hook.EnvPluginData], 0o700) // a script that needs it will say so
	}
	if dir := p.programDir(); dir != "" {
		vars["PATH"] = strings.TrimSuffix(dir+string(os.PathListSeparator)+os.Getenv("PATH"), string(os.PathListSeparator))
	}
	return vars
}

// settings returns the values of a plugin's userConfig, by their variables.
func settings(p *Plugin) map[string]string {
	vars := map[string]string{}
	for name, value := range p.Env {
		vars[name] = hookdata.ExpandAll(value, os.Getenv)
	}
	return vars
}

// addSecrets adds the user's stored values that a job may have. It returns what
// to tell the user of one that is missing.
func (j Job) addSecrets(vars map[string]string) (notice string) {
	p := j.Plugin
	if len(p.Private) == 0 {
		return ""
	}
	store, err := private.Load(env.Process(), p.root(), p.Plugin)
	for _, name := range p.Private {
		if p.Env[name] == "" && !j.Mentions(name) {
			continue
		}
		var ok bool
		if vars[name], ok = store.Get(name); !ok {
			notice = private.Missing(p.Plugin, name)
		}
	}
	if err != nil {
		return err.Error()
	}
	return notice
}

// once returns a notice the first time in a session, and "" after that.
func (r *Runner) once(notice string) string {
	path := r.State.Path("told", notice)
	if _, err := os.Stat(path); err == nil {
		return ""
	}
	r.State.Write(path, nil)
	return notice
}
