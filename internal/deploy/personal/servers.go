package personal

import (
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/private"
	"github.com/ceconv/ceconv/model"
)

// ThroughRuntime has the runtime start each server of a personal part, since it
// alone can tell in which project the host is. It changes p and p.Setup. stored
// names the variables that the runtime supplies.
func ThroughRuntime(p *model.Plugin, e env.Env, root string, stored []string) {
	data, _ := layout.In(e).Data() // the place is in the home folder, so there is one
	program := filepath.Join(data, layout.Bin, "ceconv")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	p.Setup.Servers = p.MCPServers
	p.MCPServers = slice.Changed(p.MCPServers, func(s *model.MCPServer) {
		env := map[string]string{}
		if home := e.Get("XDG_DATA_HOME"); home != "" {
			env["XDG_DATA_HOME"] = home // a host may pass on few variables, and the secrets are there
		}
		for _, name := range referencesIn(s) {
			if !slices.Contains(stored, name) {
				env[name] = "${" + name + ":-}"
			}
		}
		*s = model.MCPServer{
			Name: s.Name, Type: "stdio", At: s.At, Command: program, Env: env, Timeout: s.Timeout,
			Args:   []string{"hook", private.LaunchWord, private.LaunchVersion, filepath.Join(root, layout.Plugin(p.Name)), "-", hookdata.PersonalVerb, s.Name},
			Fields: slices.DeleteFunc(slices.Clone(s.Fields), func(f model.Field) bool { return f.Key == "url" || f.Key == "headers" }),
		}
	})
}

// referencesIn returns the variables that a server's values name.
func referencesIn(s *model.MCPServer) []string {
	var names []string
	for _, value := range slices.Concat([]string{s.Command, s.URL}, s.Args, slices.Sorted(maps.Values(s.Env)), slices.Sorted(maps.Values(s.Headers))) {
		hookdata.Expand(value, func(reference string) (string, bool) {
			name, _, _ := strings.Cut(reference, ":-")
			names = slice.AppendNew(names, name)
			return "", true
		})
	}
	return names
}
