// Package pi converts plugins for Pi.
//
// Pi has skills, but no agents, no hooks and no way to give a command its
// arguments as typed. An extension, which is the same for every plugin, supplies
// those from data beside it. No file of the user's is changed.
package pi

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/pi/adapter"
	"github.com/ceconv/ceconv/emit/rewrite"
	"github.com/ceconv/ceconv/model"
)

// Target is the [emit.Target] for Pi.
type Target struct{}

// Name returns "pi".
func (Target) Name() string { return "pi" }

// Items implements [emit.Target].
func (Target) Items(p *model.Plugin, o emit.Options) []emit.Item { return rewrite.Items(&pi, p, o) }

// Emit implements [emit.Target].
func (Target) Emit(p *model.Plugin, o emit.Options) *emit.Bundle {
	j := &job{Job: convert.Start(&pi, p, o)}
	for _, part := range convert.EachComponent(j.Job, func(part *convert.Job) *job { return &job{Job: part} }, (*job).agent, (*job).prompt) {
		j.data.add(part.data)
	}
	for _, s := range j.Servers("oauth", "timeout", "headersHelper") {
		j.server(s)
	}
	j.hooks()
	j.extension()
	if o.UserRoot == "" {
		j.Bundle.AddLasting("Start Pi in the folder that holds .pi, and trust the project. Otherwise none of this loads.", "")
	} else {
		j.Bundle.Next = append(j.Bundle.Next, "Restart Pi: it loads plugins only when it starts.")
	}
	return j.Finish()
}

type job struct {
	*convert.Job
	data data
}

// The folders of what only the extension reads. Pi would rename "commands" to
// "prompts", and another package would run "agents" without their limits.
const (
	agentsFolder   = "ceconv-agents"
	commandsFolder = "ceconv-commands"
)

var pi = emit.Dialect{
	Title: "Pi", Dir: ".pi", Sigil: "/",
	Kinds: kinds, Legal: legal, Reserves: reserves, Path: itemPath,
	Agent: adapter.Adapter{}.Dialect().Agent, Tool: adapter.ToolFor, MCPTool: adapter.MCPTool,
	AgentKey: "subagent_type",
	Call:     "Use the " + adapter.AgentTool + " tool to start the ",
}

// kinds gives the user a command and the model a skill: the model cannot run
// commands, and Pi starts a skill only as /skill:name.
func kinds(p *model.Prompt) []model.Kind {
	switch {
	case p.ModelOnly:
		return []model.Kind{model.KindSkill}
	case p.Kind == model.KindSkill:
		return []model.Kind{model.KindSkill, model.KindCommand}
	case p.UserOnly:
		return []model.Kind{model.KindCommand}
	}
	return []model.Kind{model.KindCommand, model.KindSkill}
}

// legal leaves out spaces, which end a slash command. A skill keeps to the names of
// which Pi does not warn at every start.
func legal(kind model.Kind, name string) string {
	switch kind {
	case model.KindServer:
		return rewrite.Plain(name, 64, convert.IsWord)
	case model.KindSkill:
		plain := rewrite.Plain(strings.ToLower(name), 64, func(r rune) bool { return r != '_' && convert.IsWord(r) })
		return cmp.Or(strings.Join(strings.FieldsFunc(plain, func(r rune) bool { return r == '-' }), "-"), "skill")
	}
	return rewrite.Plain(name, 200, func(r rune) bool {
		return convert.IsWord(r) || r == ':' || r == '.' || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
	})
}

func itemPath(kind model.Kind, stem string) string {
	switch kind {
	case model.KindAgent:
		return agentsFolder + "/" + stem + ".md"
	case model.KindCommand:
		return commandsFolder + "/" + stem + ".md"
	}
	return "skills/" + stem + "/SKILL.md"
}
