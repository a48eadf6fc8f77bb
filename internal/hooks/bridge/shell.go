package bridge

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/shell"
)

// These kinds of note make up the environment of the model's shell.
const (
	variablesNote = "variables" // a script with the variables of set-ups
	binNote       = "bin"       // the path of a plugin's bin/
	envNote       = "env"       // one handler's CLAUDE_ENV_FILE
)

// note gives one of the session's files a text.
func (s State) note(path, text string) error {
	if old, err := os.ReadFile(path); (err != nil || string(old) != text) && !s.Write(path, []byte(text)) {
		return fmt.Errorf("ceconv cannot write to its folder for this session, %s", s)
	}
	return nil
}

// envFile returns a job's CLAUDE_ENV_FILE. Each has its own, as in Claude Code, so
// that a script may overwrite it.
func (s State) envFile(j Job) string {
	if s == "" {
		return os.DevNull
	}
	s.Make()
	return s.Path(envNote, append(j.Words(), j.Plugin.Dir)...)
}

// notes returns the session's files of one kind that are not empty.
func (s State) notes(kind string) (paths []string) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), kind+"-") {
			if info, err := entry.Info(); err == nil && info.Size() > 0 {
				paths = append(paths, filepath.Join(string(s), entry.Name()))
			}
		}
	}
	return paths
}

// bins returns what the plugins' programs add to the end of PATH.
func (s State) bins() (dirs string) {
	for _, path := range s.notes(binNote) {
		if dir, err := os.ReadFile(path); err == nil {
			dirs += string(os.PathListSeparator) + string(dir)
		}
	}
	return dirs
}

func (s State) loading(kind string) (script string) {
	for _, path := range s.notes(kind) {
		script += ". " + shell.Quote(filepath.ToSlash(path)) + "\n"
	}
	return script
}

// Prelude returns what to put before a command so that it has the session's
// variables and programs. It is the same all through a session.
func (r *Runner) Prelude() string {
	return ". " + shell.Quote(filepath.ToSlash(r.preludeFile())) + "; "
}

func (r *Runner) preludeFile() string { return filepath.Join(string(r.State), "shell.sh") }

// WritePrelude brings the script of [Runner.Prelude] up to date, and reports
// whether there is anything in it.
func (r *Runner) WritePrelude() bool {
	script := r.State.loading(variablesNote)
	if dirs := r.State.bins(); dirs != "" {
		script += `export PATH="$PATH"` + shell.Quote(dirs) + "\n"
	}
	script += r.State.loading(envNote)
	return script != "" && r.State.note(r.preludeFile(), "export CLAUDE_CODE_SESSION_ID="+shell.Quote(r.session)+"\n"+script) == nil
}

// exported returns the session's variables for a host that sets them itself, given
// those of set-ups.
func (r *Runner) exported(ctx context.Context, vars map[string]string) map[string]string {
	if dirs := r.State.bins(); dirs != "" {
		vars["PATH"] = cmp.Or(vars["PATH"], os.Getenv("PATH")) + dirs
	}
	script := r.State.loading(envNote)
	if script == "" {
		return vars
	}
	program := shellProgram("bash") // which such scripts are written for
	if _, err := exec.LookPath(program); err != nil {
		program = shellProgram("sh")
	}
	t := task{Argv: []string{program, "-c", "set -a; {\n" + script + "} >/dev/null; env -0"}, Dir: r.Started, Limit: hookdata.Handler{}.Limit()}
	for name, value := range vars {
		t.Env = append(t.Env, name+"="+value)
	}
	out, _ := t.run(ctx) // a script that fails sets nothing
	for entry := range strings.SplitSeq(string(out.Stdout), "\x00") {
		name, value, ok := strings.Cut(entry, "=")
		if ok && cmp.Or(vars[name], os.Getenv(name)) != value && !slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name) {
			vars[name] = value
		}
	}
	return vars
}
