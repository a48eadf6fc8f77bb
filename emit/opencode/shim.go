package opencode

import (
	_ "embed" // for the shim
	"maps"
	"slices"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/internal/glue"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

//go:embed values.js
var valuesShim string

// values tells values.js what to fill in. Users commit it, so it has a version.
type values struct {
	Version  int      `json:"version"`
	Agents   []string `json:"agents,omitempty"`
	Commands []string `json:"commands,omitempty"`
	Skills   []string `json:"skills,omitempty"`
	Servers  []string `json:"servers,omitempty"`
	Grants   []grant  `json:"grants,omitempty"`
	Limits   []limit  `json:"limits,omitempty"`
	Inline   []inline `json:"inline,omitempty"`

	// Names lets the model use Claude Code's names, and lists the commands whose
	// arguments the shim fills in. Unfilled has, for some of those, what stays of each
	// placeholder whose argument is missing. Neither is a reason to load the shim.
	Names    []hookdata.Name     `json:"names,omitempty"`
	Unfilled map[string][]string `json:"unfilled,omitempty"`

	// Allow holds the allow rules of the user's Claude Code set-up.
	Allow []rule `json:"allow,omitempty"`

	// Originals names the skills in .claude/skills that the model may not load.
	Originals []string `json:"originals,omitempty"`

	// Private lists the servers' variables that come from the user's own store.
	Private []string `json:"private,omitempty"`

	Helpers   map[string]helper         `json:"helpers,omitempty"` // by server
	Languages map[string]languageServer `json:"languageServers,omitempty"`

	// Readable asks that the plugin's files be reachable from any project.
	Readable bool `json:"readable,omitempty"`
}

func (v *values) add(other values) {
	v.Agents = append(v.Agents, other.Agents...)
	v.Commands = append(v.Commands, other.Commands...)
	v.Skills = append(v.Skills, other.Skills...)
	v.Grants = append(v.Grants, other.Grants...)
	v.Limits = append(v.Limits, other.Limits...)
	v.Inline = append(v.Inline, other.Inline...)
	if v.Unfilled == nil {
		v.Unfilled = map[string][]string{}
	}
	maps.Copy(v.Unfilled, other.Unfilled)
	v.Readable = v.Readable || other.Readable
}

// A grant is what an agent may use of the tools that its file denies.
type grant struct {
	Agent string `json:"agent"`
	Allow []rule `json:"allow"`
	Deny  []rule `json:"deny,omitempty"`
}

// A limit is the part of an agent's tools that no permission of OpenCode's can say.
type limit struct {
	Agent string `json:"agent"`

	// Without is "write" or "edit", if the agent has only the other. They share a permission.
	Without string `json:"without,omitempty"`

	// Others, unless it is nil, lists all that the agent may use beside the tools
	// that have a permission. A tool that a user or a plugin adds asks for none.
	Others []otherTool `json:"others,omitzero"`
}

// An otherTool is a pattern for tools, with no server for one that is not an MCP server's.
type otherTool struct {
	Server string `json:"server,omitempty"`
	Tool   string `json:"tool"`
}

var filesOpened = convert.Loss{Rule: "plugin-files", Severity: model.Note,
	Why: "The plugin's text refers to them, and they lie outside your projects. Your own external_directory rules still win.",
	Fix: "You don't need to do anything."}

// view returns a view that lists name for the shim if its text needs it.
func (j *job) view(list *[]string, name string) convert.View {
	return convert.View{
		Filled: func() { addOnce(list, name) },
		Placed: func() { j.values.Readable = j.Options.UserRoot != "" },
	}
}

func addOnce(list *[]string, name string) {
	if !slices.Contains(*list, name) {
		*list = append(*list, name)
	}
}

func valuesPath(plugin string) string { return layout.Plugin(plugin) + "/values.json" }

func (j *job) shim() {
	v := j.values
	seen := map[hookdata.Name]bool{}
	for _, item := range j.Bundle.Items {
		name := hookdata.NameOf(hookdata.Item{Kind: item.Kind, Name: item.Name, Plugin: item.Plugin, Source: item.Source}, j.Plugin.Loose)
		if item.Kind != model.KindServer && !seen[name] {
			seen[name], v.Names = true, append(v.Names, name)
		}
	}
	free := j.Bundle.NeedsRuntime && len(v.Names) > 0 // the hooks' shim has slowed the start already
	if len(v.Agents)+len(v.Commands)+len(v.Skills)+len(v.Servers)+len(v.Helpers)+len(v.Languages)+len(v.Grants)+len(v.Allow)+len(v.Originals)+len(v.Limits) == 0 && !v.Readable && !free {
		return
	}
	if v.Readable {
		j.Report(filesOpened, j.Plugin.At, j.Plugin.Name, "OpenCode may read the files of plugin %q without asking you", j.Plugin.Name)
	}
	v.Version = 1
	j.Write(valuesPath(j.Plugin.Name), string(jsontext.File(v)))
	j.Write("plugins/ceconv-"+filename.Stem(j.Plugin.Name)+".values.js", glue.Within(valuesShim))
}
