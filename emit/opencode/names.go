package opencode

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/opencode/adapter"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

// permissionFor returns the permission that stands for one of Claude Code's tools, or "".
func permissionFor(claude string) string {
	if tool, _ := toolset.Lookup(claude); tool.Retired || claude == "NotebookEdit" {
		return ""
	} else if claude == "Write" {
		return "edit"
	}
	return adapter.ToolFor(claude)
}

// reserves reports whether an item of that name would replace, or hide behind,
// something of OpenCode's own.
func reserves(kind model.Kind, name string) bool {
	var own []string
	switch kind {
	case model.KindAgent:
		own = []string{"build", "plan", "general", "explore", "title", "summary", "compaction"}
	case model.KindCommand, model.KindSkill: // every skill is a slash command too
		own = []string{"init", "review", "agents", "clear", "compact", "connect", "editor", "exit", "export",
			"help", "mcps", "models", "new", "quit", "redo", "resume", "sessions", "share", "skills", "status",
			"summarize", "themes", "undo", "unshare"}
	default: // a server's tools are <server>_<tool>, and so is a permission for them
		own = []string{"external", "doom", "plan", "apply"}
	}
	return slices.Contains(own, strings.ToLower(name))
}
