package codex

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/private"
)

// throughRuntime starts a server that needs a secret. Codex would take one only
// from config.toml or from its own environment.
const throughRuntime = `c="` + layout.ShellDataHome + "/" + layout.Bin + `/ceconv"; [ ! -x "$c" ] || exec "$c" hook ` + private.LaunchWord + ` "$@"; ` +
	`echo 'This server needs a secret that ceconv supplies. Install ceconv, and run: ceconv status -o .' >&2; exit 1`

// variablesOf returns the variables in a server's values, and those of them that are private.
func (j *job) variablesOf(s convert.Server) (all, secrets []string) {
	for _, value := range slices.Concat([]string{s.Command, s.URL, s.HeadersHelper}, s.Args, slices.Collect(maps.Values(s.Env)), slices.Collect(maps.Values(s.Headers))) {
		for _, part := range j.Parts(value, s.At) {
			if part.Name != "" {
				all = append(all, part.Name)
			}
		}
	}
	all = slices.Compact(slices.Sorted(slices.Values(all)))
	return all, slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !j.IsPrivate(name) })
}

// withSecrets returns the entry of a server that needs private values, if it is
// one. A remote server becomes a local one, which the runtime relays.
func (j *job) withSecrets(s convert.Server) (entry serverEntry, ok bool) {
	if len(j.Options.Private) == 0 || s.Blank {
		return entry, false
	}
	all, secrets := j.variablesOf(s)
	if len(secrets) == 0 {
		return entry, false
	}
	var words []string
	if s.Type == "stdio" {
		entry = j.local(s)
		words = slices.Concat([]string{"start", *entry.Command}, entry.Args)
	} else {
		if s.Type == "sse" {
			j.Report(sseLost, s.At, s.Name, "server %q may not connect, because it uses the older SSE protocol", s.Name)
		}
		entry.EnvVars, words = all, []string{"relay", j.Template(s.URL, s.At)}
		for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
			words = append(words, convert.Valid(name)+":"+j.Template(s.Headers[name], s.At))
		}
		if s.HeadersHelper != "" {
			words = append(words, ":"+j.helper(s, j.Template(s.URL, s.At)))
		}
	}
	dir := path.Join(j.Dialect.Dir, layout.Plugin(j.Plugin.Name))
	if root := j.Options.UserRoot; root != "" {
		dir = path.Join(filepath.ToSlash(root), layout.Plugin(j.Plugin.Name))
	}
	entry.Command = new("sh")
	entry.Args = slices.Concat([]string{"-c", throughRuntime, "sh", private.LaunchVersion, dir, strings.Join(secrets, ",")}, words)
	entry.EnvVars = slices.Compact(slices.Sorted(slices.Values(append(entry.EnvVars, "XDG_DATA_HOME"))))
	j.Bundle.NeedsRuntime = true
	j.needsShell(s.At, s.Name, "server "+strconv.Quote(s.Name))
	return entry, true
}
