package codex

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// local returns the entry for a server that Codex starts. Codex expands no
// variable, and passes on only those that the entry lists, so a server with
// variables starts through sh.
func (j *job) local(s convert.Server) serverEntry {
	l := launch{job: j, at: s.At, variables: j.variablesRead(s)}
	entry := serverEntry{Env: map[string]string{}}
	var words, quoted, exports []string
	for _, written := range append([]string{s.Command}, s.Args...) {
		plain, word := l.word(written)
		words, quoted = append(words, plain), append(quoted, word)
	}
	env := s.Environment()
	for _, key := range slices.Sorted(maps.Keys(env)) {
		if env[key] == "${"+key+"}" && key != convert.PluginRoot && key != convert.PluginData && key != convert.ProjectDir {
			l.variables = append(l.variables, key)
			continue
		}
		before := l.expansions
		switch plain, word := l.word(env[key]); {
		case l.expansions == before:
			entry.Env[key] = plain
		case convert.IsVariable(key):
			exports = append(exports, key+"="+word)
		default: // no shell can export that name
			quoted = append([]string{"env", shell.Quote(key+"=") + word}, quoted...)
		}
	}
	if l.expansions > 0 {
		// The words are expanded first, so that no export changes them.
		l.setup = append(l.setup, "set -- "+strings.Join(quoted, " "))
		if len(exports) > 0 {
			l.setup = append(l.setup, "export "+strings.Join(exports, " "))
		}
		words = []string{"sh", "-c", strings.Join(append(l.setup, `exec "$@"`), "; ")}
		j.needsShell(s.At, s.Name, "server "+strconv.Quote(s.Name))
	}
	slices.Sort(l.variables)
	entry.Command, entry.Args, entry.EnvVars = &words[0], words[1:], slices.Compact(l.variables)
	return entry
}

// needsShell warns, on Windows only, that something starts through sh.
func (j *job) needsShell(at model.Pos, subject, what string) {
	if runtime.GOOS == "windows" {
		j.Report(convert.Loss{Rule: "needs-sh", Severity: model.Warning,
			Why: "Codex cannot find a plugin's files or expand variables itself, and Windows has no sh of its own.",
			Fix: "Put Git for Windows' sh on PATH, or run Codex in WSL."}, at, subject, "%s starts through sh", what)
	}
}

// A launch collects the shell script that starts one server.
type launch struct {
	*job
	at         model.Pos
	setup      []string
	variables  []string // those that Codex must pass on
	expansions int
}

// word returns a value as plain text, which holds only if it added no
// expansion, and as one shell word.
func (l *launch) word(value string) (plain, word string) {
	for _, part := range l.Parts(value, l.at) {
		if part.Name == convert.PluginRoot && l.Options.UserRoot != "" {
			part = convert.Part{Text: path.Join(filepath.ToSlash(l.Options.UserRoot), l.UseRoot())}
		}
		if part.Name == "" {
			plain, word = plain+part.Text, word+shell.Quote(part.Text)
			continue
		}
		l.expansions++
		word += l.expansion(part)
	}
	return plain, cmp.Or(word, "''")
}

func (l *launch) expansion(part convert.Part) string {
	switch part.Name {
	case convert.PluginRoot:
		return l.project() + shell.Quote("/"+l.Dialect.Dir+"/"+l.UseRoot())
	case convert.ProjectDir:
		if !l.Plugin.Loose { // a plugin's is where the session started
			return `"$PWD"`
		}
		return l.project()
	case convert.PluginData:
		dir := `"` + layout.ShellDataHome + `"/` + shell.Quote(layout.Data(l.Plugin.Name))
		l.variables = append(l.variables, "XDG_DATA_HOME")
		l.once("mkdir -p " + dir)
		return dir
	}
	l.variables = append(l.variables, part.Name)
	if part.Default == nil {
		return `"$` + part.Name + `"`
	}
	// Only outside double quotes does a default keep its own quoting.
	name := "ceconv_" + strconv.Itoa(len(l.setup))
	l.setup = append(l.setup, name+"=${"+part.Name+":-"+shell.Quote(*part.Default)+"}")
	return `"$` + name + `"`
}

// project returns the project's root. Codex starts a server in the session's
// folder, which may lie below it.
func (l *launch) project() string {
	if l.Options.UserRoot != "" {
		return `"$PWD"`
	}
	l.once(`ceconv_root=$PWD; while [ -n "$ceconv_root" ] && [ ! -d "$ceconv_root"` + shell.Quote("/"+l.Dialect.Dir+"/"+layout.Plugin(l.Plugin.Name)) +
		` ]; do ceconv_root=${ceconv_root%/*}; done`)
	return `"$ceconv_root"`
}

func (l *launch) once(line string) {
	if !slices.Contains(l.setup, line) {
		l.setup = append(l.setup, line)
	}
}
