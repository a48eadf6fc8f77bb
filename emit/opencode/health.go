package opencode

import (
	"context"
	_ "embed" // for the pin
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/checkup"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/model"
)

//go:embed driver/npm-package
var tested string

func health() emit.Health {
	return emit.Health{Program: "opencode", Tested: tested, Look: look, Ask: ask}
}

// look finds no trust, since OpenCode asks for none.
func look(v emit.Visit) (trusted bool, problems []emit.Problem) {
	isOn := func(name string) bool {
		return slices.Contains([]string{"1", "true"}, strings.ToLower(env.Env{Vars: v.Env}.Get(name)))
	}
	off := func(variable, what, why string) emit.Problem {
		return emit.Problem{Hooks: true, Diagnostic: model.Diagnostic{
			Rule: "switched-off", Severity: model.Error, What: variable + " is set, so " + what, Why: why,
			Fix: "Unset " + variable + " before you start OpenCode.",
		}}
	}
	for _, s := range v.Sites {
		if isOn("OPENCODE_PURE") {
			p := off("OPENCODE_PURE", "OpenCode loads no JavaScript plugin", "Hooks, and the limits and paths that are filled in as OpenCode starts, need one.")
			problems = append(problems, s.Problem(p, func(r emit.Resident) bool { return len(shims(r)) > 0 })...)
		}
		if s.Project != "" && isOn("OPENCODE_DISABLE_PROJECT_CONFIG") {
			p := off("OPENCODE_DISABLE_PROJECT_CONFIG", "OpenCode ignores the project's .opencode folder", "The converted plugins are in that folder.")
			p.Parts = true
			problems = append(problems, s.Problem(p, nil)...)
		}
	}
	return false, problems
}

func shims(r emit.Resident) []string {
	return slices.DeleteFunc(slices.Clone(r.Files), func(file string) bool { return path.Dir(file) != "plugins" || path.Ext(file) != ".js" })
}

// An account is what opencode serve says of one folder.
type account struct {
	Version        string
	Command, MCP   map[string]json.RawMessage
	Agent          map[string]struct{ Disable bool }
	Plugin         []any // addresses, or lists that start with one
	agents, skills []struct{ Name string }
	errors         []string
}

// ask takes commands and servers from the resolved config. Their own routes would
// start every server.
func ask(ctx context.Context, v emit.Visit) (emit.Loaded, error) {
	for _, s := range v.Sites { // OpenCode adds this file as it starts
		if file := filepath.Join(s.Root, ".gitignore"); !ondisk.Taken(file) {
			defer os.Remove(file)
		}
	}
	a, err := interview(ctx, v)
	if refused, ok := errors.AsType[checkup.Refusal](err); ok {
		return checkup.Refused(v, "OpenCode", string(refused)), nil
	} else if err != nil {
		return emit.Loaded{}, err
	}
	names := map[model.Kind][]string{
		model.KindCommand: slices.Collect(maps.Keys(a.Command)), model.KindServer: slices.Collect(maps.Keys(a.MCP)),
		model.KindAgent: nil, model.KindSkill: nil,
	}
	for kind, list := range map[model.Kind][]struct{ Name string }{model.KindAgent: a.agents, model.KindSkill: a.skills} {
		for _, item := range list {
			names[kind] = append(names[kind], item.Name)
		}
	}
	for name, agent := range a.Agent {
		if agent.Disable {
			names[model.KindAgent] = append(names[model.KindAgent], name)
		}
	}
	_, problems := look(v)
	if len(problems) == 0 {
		problems = a.brokenShims(v)
	}
	return emit.Loaded{Version: a.Version, Names: names, Complaints: a.errors, Problems: problems}, nil
}

func (a *account) brokenShims(v emit.Visit) (problems []emit.Problem) {
	addresses := map[string]string{} // by file
	for _, plugin := range a.Plugin {
		address, _ := plugin.(string)
		if u, err := url.Parse(address); err == nil && u.Scheme == "file" {
			file := filepath.FromSlash(u.Path)
			if filepath.VolumeName(strings.TrimPrefix(u.Path, "/")) != "" {
				file = file[1:]
			}
			addresses[filename.Real(file)] = address
		}
	}
	for _, s := range v.Sites {
		for _, r := range s.Plugins {
			for _, shim := range shims(r) {
				file := filepath.Join(s.Root, shim)
				address, said := addresses[filename.Real(file)], ""
				if i := slices.IndexFunc(a.errors, func(e string) bool { return address != "" && strings.Contains(e, address) }); i >= 0 {
					said = a.errors[i]
				}
				if ondisk.Taken(file) && (address == "" || said != "") {
					problems = append(problems, emit.Problem{Root: s.Root, Plugins: []string{r.Name}, Hooks: r.Hooks, Diagnostic: model.Diagnostic{
						Rule: "not-loaded", Severity: model.Error, Pos: model.Pos{File: file},
						What: "OpenCode did not load this file, which runs hooks or fills in paths and limits",
						Why:  checkup.Because("OpenCode", said),
						Fix:  "If the file was edited, run ceconv update --force (in a project, with -o .). " + checkup.Renew,
					}})
				}
			}
		}
	}
	return problems
}
