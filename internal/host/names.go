// Package host holds tables of what each host has: its tools, its events and
// the names that it keeps for itself.
package host

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// A Builtin is one of Claude Code's own agents and the nearest in each host.
type Builtin struct{ Claude, OpenCode, Codex string }

// Builtins lists Claude Code's own agents that the hosts can stand in for.
var Builtins = []Builtin{
	{"general-purpose", "general", "default"},
	{"Explore", "explore", "explorer"},
	{"Plan", "explore", "explorer"}, // Plan only reads, and OpenCode's plan is no subagent
	{"Bash", "general", "worker"},
}

// BuiltinAgent returns the row for one of Claude Code's own agents.
func BuiltinAgent(name string) (Builtin, bool) {
	i := slices.IndexFunc(Builtins, func(b Builtin) bool { return strings.EqualFold(b.Claude, name) })
	if i < 0 {
		return Builtin{}, false
	}
	return Builtins[i], true
}

// OpenCodeReserves reports whether an item of that name would replace, or
// hide behind, something of OpenCode's own.
func OpenCodeReserves(kind model.Kind, name string) bool {
	switch kind {
	case model.KindAgent:
		return among(name, "build", "plan", "general", "explore", "title", "summary", "compaction")
	case model.KindCommand, model.KindSkill: // every skill is a slash command too
		return among(name, "init", "review", "agents", "clear", "compact", "connect", "editor", "exit", "export",
			"help", "mcps", "models", "new", "quit", "redo", "resume", "sessions", "share", "skills", "status",
			"summarize", "themes", "undo", "unshare")
	default:
		// A server's tools are <server>_<tool>, and so is a permission for them.
		return among(name, "external", "doom", "plan", "apply")
	}
}

// CodexReserves reports whether Codex has, or cannot invoke, that name.
func CodexReserves(kind model.Kind, name string) bool {
	switch kind {
	case model.KindAgent:
		return among(name, "default", "explorer", "worker")
	case model.KindCommand, model.KindSkill:
		return among(name, "imagegen", "openai-docs", "skill-creator", "skill-installer") ||
			// Codex takes these, after a dollar sign, for environment variables.
			among(name, "home", "lang", "path", "pwd", "shell", "temp", "term", "tmp", "tmpdir", "user", "xdg_config_home")
	default:
		return false
	}
}

func among(name string, names ...string) bool {
	return slices.Contains(names, strings.ToLower(name))
}
