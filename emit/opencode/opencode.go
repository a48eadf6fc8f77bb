// Package opencode converts plugins for OpenCode.
//
// The output is static files wherever those can say it, because any JavaScript
// plugin slows OpenCode's start.
package opencode

import (
	"unicode"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/opencode/adapter"
	"github.com/ceconv/ceconv/emit/rewrite"
	"github.com/ceconv/ceconv/model"
)

// Target is the [emit.Target] for OpenCode. Its zero value adds nothing that
// the plugin's author did not write.
type Target struct {
	// Primary makes agents primary ones instead of subagents.
	Primary bool

	// InferTemperature gives each agent a temperature that suits its role.
	InferTemperature bool

	// Permissions adds project-wide permissions.
	Permissions Permissions
}

// Permissions says which tools the whole project may use unasked. A value that
// is not one of the constants adds none.
type Permissions string

// The sets of permissions.
const (
	Broad        Permissions = "broad"         // every tool
	FromCommands Permissions = "from-commands" // what the commands' allowed-tools grant
)

// Name returns "opencode".
func (Target) Name() string { return "opencode" }

// Items implements [emit.Target].
func (Target) Items(p *model.Plugin, o emit.Options) []emit.Item {
	return rewrite.Items(&openCode, p, o)
}

// Emit implements [emit.Target].
func (t Target) Emit(p *model.Plugin, o emit.Options) *emit.Bundle {
	j := &job{Job: convert.Start(&openCode, p, o), target: t}
	start := func(part *convert.Job) *job { return &job{Job: part, target: t} }
	for _, part := range convert.EachComponent(j.Job, start, (*job).agent, (*job).prompt) {
		j.values.add(part.values)
	}
	for _, s := range j.Servers("oauth", "timeout", "headersHelper") {
		j.server(s)
	}
	j.languageServers()
	j.projectPermissions()
	j.allow()
	j.hideOriginals()
	j.hooks()
	j.shim()
	j.Bundle.Next = append(j.Bundle.Next, "Restart OpenCode, which loads plugins only when it starts.")
	return j.Finish()
}

type job struct {
	*convert.Job
	target Target
	values values
}

const configFile = "opencode.json"

var openCode = emit.Dialect{
	Title: "OpenCode", Dir: ".opencode", Sigil: "/",
	Kinds: kinds, Legal: legal, Reserves: reserves, Path: itemPath,
	Agent: adapter.Adapter{}.Dialect().Agent, Tool: adapter.ToolFor, MCPTool: adapter.MCPTool,
	AgentKey:   "subagent_type",
	Call:       "Use the task tool to start the ",
	SkillsLoad: true,
}

// kinds gives the user a command and the model a skill: the model cannot run
// commands, and the user's menu leaves skills out.
func kinds(p *model.Prompt) []model.Kind {
	switch {
	case p.UserOnly:
		return []model.Kind{model.KindCommand}
	case p.ModelOnly:
		return []model.Kind{model.KindSkill}
	case p.Kind == model.KindSkill:
		return []model.Kind{model.KindSkill, model.KindCommand}
	}
	return []model.Kind{model.KindCommand, model.KindSkill}
}

// legal leaves out spaces, which end a slash command, and the wildcards of
// permission rules.
func legal(kind model.Kind, name string) string {
	if kind == model.KindServer {
		return rewrite.Plain(name, 64, convert.IsWord)
	}
	return rewrite.Plain(name, 200, func(r rune) bool {
		return convert.IsWord(r) || r == ':' || r == '.' || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
	})
}

func itemPath(kind model.Kind, stem string) string {
	if kind == model.KindSkill {
		return "skills/" + stem + "/SKILL.md"
	}
	return string(kind) + "s/" + stem + ".md"
}
