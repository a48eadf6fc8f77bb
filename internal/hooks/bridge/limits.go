package bridge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/shell"
)

// Enforce refuses a call by one of the plugin's agents that its tools do not
// cover. The input's AgentType is the host's.
func (r *Runner) Enforce(p *Plugin, in hook.Input) hook.Result {
	i := slices.IndexFunc(p.Limits, func(l hookdata.Limit) bool { return l.Agent == in.AgentType })
	if i < 0 || in.AgentType == "" {
		return hook.Result{}
	}
	if _, known := r.dialect.Tool(in.ToolName); !known && r.dialect.Governs != nil {
		if in.ToolName = r.dialect.Governs(in.ToolName); in.ToolName == "" {
			return hook.Result{}
		}
	}
	limit := agentLimit(p.Limits[i])
	parts := r.translate(in).parts
	if len(parts) == 0 { // a patch in which we find no file
		in.ToolName = "Edit"
		parts = append(parts, in)
	}
	for _, part := range parts {
		part.ToolName = respell(part.ToolName, strings.Join(slices.Concat(limit.Tools, limit.Disallowed), " "))
		if err := limit.check(permCall(&part, r.project(p)), r.dialect.ReadsByShell); err != nil {
			return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
				"The agent %s %v. Its definition sets this limit. Do what you can without it, and report the rest to the agent that started you.",
				limit.Agent, err)}
		}
	}
	return hook.Result{}
}

type agentLimit hookdata.Limit

func (l agentLimit) check(c perm.Call, readsByShell bool) error {
	if l.covers(c) {
		return nil
	}
	if c.Tool != "Bash" {
		return errors.New("may not use " + c.Tool + " for this")
	}
	narrow := slices.DeleteFunc(perm.ParseAll(l.Disallowed), func(r perm.Rule) bool { return r.Pattern == "" })
	if !readsByShell || !l.reads() || slices.ContainsFunc(narrow, func(r perm.Rule) bool { return r.Matches(c) }) {
		return errors.New("may not run this command")
	}
	command, _ := c.Input["command"].(string)
	if err := shell.ReadOnly(command); err != nil {
		return fmt.Errorf("may use the shell only to read and search, as with cat, ls and rg: %w", err)
	}
	return nil
}

func (l agentLimit) covers(c perm.Call) bool {
	denied := slices.ContainsFunc(perm.ParseAll(l.Disallowed), func(r perm.Rule) bool { return r.Matches(c) })
	return !denied && (l.Tools == nil || perm.Granted(perm.ParseAll(l.Tools), c))
}

// reads reports whether the agent has one of Claude Code's tools for reading.
func (l agentLimit) reads() bool {
	return slices.ContainsFunc([]string{"Read", "Grep", "Glob"}, func(tool string) bool {
		return !slices.Contains(l.Disallowed, tool) &&
			(l.Tools == nil || slices.ContainsFunc(perm.ParseAll(l.Tools), func(r perm.Rule) bool { return r.Tool == tool }))
	})
}
