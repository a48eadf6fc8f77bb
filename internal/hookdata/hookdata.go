// Package hookdata is the stored form of converted hooks, which the emitters
// write and the hook runtime reads.
package hookdata

import (
	"cmp"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

// Version is the version of all that converted hooks say to the runtime: the
// data file, the words of a hook's line, and a shim's messages.
//
// In version 1, a plugin's files were in another folder, its project was never
// the session's folder, and the glue neither waited for async handlers nor told
// the runtime of the conversation.
const Version = 2

// EnvUnguarded is the variable with which a user lets calls through while their
// guards cannot run. The glue knows it too, so it works without ceconv.
const EnvUnguarded = "CECONV_UNGUARDED"

// DataFile is the name of a plugin's [Data], in its folder in the host's root.
const DataFile = "hooks.json"

// Data is what the runtime must know of a converted plugin.
type Data struct {
	Version int    `json:"version"`
	Plugin  string `json:"plugin"`
	Project bool   `json:"project"`         // it is installed in a project, not in the user's config
	Loose   bool   `json:"loose,omitempty"` // it was made from a .claude folder

	// Within is the only folder in which the plugin applies, if it is not empty.
	Within string `json:"within,omitempty"`

	// ServersOff names, as the host does, the servers that are not to start in that folder.
	ServersOff []string `json:"serversOff,omitempty"`

	Handlers []Handler         `json:"handlers,omitempty"` // unless each is on its hook's line
	Uses     []Use             `json:"uses,omitempty"`
	Limits   []Limit           `json:"limits,omitempty"`
	Inline   []Inline          `json:"inline,omitempty"`
	Env      map[string]string `json:"env,omitempty"` // the plugin's settings; "${NAME}" expands
	Names    []Name            `json:"names,omitempty"`
	Packed   *Packed           `json:"packed,omitempty"`

	// Private lists the variables that come from the user's own store. A handler
	// gets those that it or Env names.
	Private []string `json:"private,omitempty"`
}

// A Name is what the host and Claude Code call one item. A command counts as a skill.
type Name struct {
	Kind   model.Kind `json:"kind"`
	Host   string     `json:"host"`
	Claude string     `json:"claude"`
}

// A Limit holds the tools of an agent, for a host that does not enforce them.
type Limit struct {
	Agent      string   `json:"agent_type"` // the host's name
	Tools      []string `json:"tools"`      // nil means every tool
	Disallowed []string `json:"disallowedTools,omitempty"`
}

// The words of the two hooks that ceconv adds to a plugin's own in a host with a
// line for each hook.
const (
	CheckWord  = "check-runtime" // at the start, tells of a runtime that is missing or too old
	LimitsWord = "agent-limits"  // enforces the plugin's [Limit]s
)

// LimitsPurpose tells a user what the hook with [LimitsWord] is.
const LimitsPurpose = "ceconv's check that agents keep to their tools"

// An Item is a converted component, with the keys that an install record gives it.
type Item struct {
	Kind   model.Kind
	Name   string
	Plugin string
	Source model.Ref
}

// NameOf returns the [Name] of a converted item. A loose item, from a .claude
// folder, has no prefix in Claude Code.
func NameOf(item Item, loose bool) Name {
	n := Name{Kind: item.Kind, Host: item.Name, Claude: item.Plugin + ":" + item.Source.Name}
	switch {
	case loose:
		n.Claude = item.Source.Name
	case item.Kind == model.KindServer:
		n.Claude = toolset.Server(item.Plugin, item.Source.Name)
	}
	if n.Kind == model.KindCommand {
		n.Kind = model.KindSkill
	}
	return n
}

// Expand replaces each "${name}" that lookup knows. Unlike os.Expand, it leaves
// any other dollar sign alone.
func Expand(text string, lookup func(name string) (string, bool)) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text
		}
		if value, ok := lookup(name); ok {
			out.WriteString(before + value)
			text = after
		} else {
			out.WriteString(before + "${")
			text = rest
		}
	}
}

// ExpandAll fills in each ${NAME} and ${NAME:-default}. The default stands in for a
// variable to which get gives no value.
func ExpandAll(text string, get func(name string) string) string {
	return Expand(text, func(reference string) (string, bool) {
		name, otherwise, _ := strings.Cut(reference, ":-")
		return cmp.Or(get(name), otherwise), true
	})
}
