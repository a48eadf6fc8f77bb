// Package codex converts plugins for Codex.
//
// A conversion writes loose files, since a Codex plugin can hold no agents and needs an
// install step for each user. Only ceconv pack makes a plugin, from those same files.
package codex

import (
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex/adapter"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/rewrite"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// Target is the [emit.Target] for Codex.
type Target struct{}

// Name returns "codex".
func (Target) Name() string { return "codex" }

// Items implements [emit.Target].
func (Target) Items(p *model.Plugin, o emit.Options) []emit.Item { return rewrite.Items(&codex, p, o) }

// Emit implements [emit.Target].
func (Target) Emit(p *model.Plugin, o emit.Options) *emit.Bundle { return emitAs(&codex, p, o) }

func emitAs(d *emit.Dialect, p *model.Plugin, o emit.Options) *emit.Bundle {
	j := &job{Job: convert.Start(d, p, o)}
	if o.UserRoot == "" {
		j.Bundle.AddLasting("Start Codex here, and trust the project when it asks. Until then only commands and skills load.", "")
	}
	for _, part := range convert.EachComponent(j.Job, func(part *convert.Job) *job { return &job{Job: part} }, (*job).agent, (*job).skill) {
		j.inline = append(j.inline, part.inline...)
	}
	for _, s := range j.Servers("oauth", "timeout", "headersHelper") {
		j.server(s)
	}
	j.setup()
	j.hooks()
	if len(j.Prompts()) > 0 {
		j.Report(namesOnly, j.Plugin.At, "", "the model in Codex sees only the names of commands and skills, so start them yourself with $NAME")
	}
	return j.Finish()
}

var namesOnly = convert.Loss{Rule: "skill-descriptions", Severity: model.Note,
	Why: "Codex leaves their descriptions out by default.",
	Fix: "To send them, set omit_skill_descriptions = false under [features] in your own config.toml."}

type job struct {
	*convert.Job
	inline []hookdata.Inline
}

const configFile = "config.toml"

var codex = emit.Dialect{
	Title: "Codex", Dir: ".codex", Sigil: "$",
	Kinds: func(*model.Prompt) []model.Kind { return []model.Kind{model.KindSkill} },
	Legal: legal, Reserves: reserves, Path: itemPath,
	Agent: adapter.Adapter{}.Dialect().Agent, Tool: adapter.ToolFor, MCPTool: adapter.MCPTool,
	HookStatus: true,
	AgentKey:   "agent_type",
	Call:       "Spawn the ",
	// Codex tells its model not to delegate, or to pick an agent, unless asked outright.
	AgentNote: "Where this text hands work to an agent, spawn it: call `spawn_agent` with the agent's name, if it has one, as `agent_type`, " +
		"`fork_turns` \"none\" and the whole task as `message`, then `wait_agent`. Only three run at a time and a fourth fails, so work in batches.",
	SessionID: "${CODEX_THREAD_ID}",
}

// legal keeps to what "$name" can spell, in the length that Codex allows.
func legal(kind model.Kind, name string) string {
	return rewrite.Plain(name, 64, func(r rune) bool { return convert.IsWord(r) || r == ':' && kind != model.KindServer })
}

// itemPath puts skills under the root, since OpenCode would load .agents/skills too.
func itemPath(kind model.Kind, stem string) string {
	if kind == model.KindAgent {
		return "agents/" + stem + ".toml"
	}
	return "skills/" + stem + "/SKILL.md"
}
