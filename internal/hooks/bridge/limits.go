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
func (r *Runner) Enforce(p *Plugin, in hook.Input) (result hook.Result) {
	i := slices.IndexFunc(p.Limits, func(l hookdata.Limit) bool { return l.Agent == in.AgentType })
	if i < 0 || in.AgentType == "" {
		return hook.Result{}
	}
	if _, known := r.dialect.Tool(in.ToolName); !known && r.dialect.Governs != nil {
		if in.ToolName = r.dialect.Governs(in.ToolName); in.ToolName == "" {
			return hook.Result{}
		}
	}
	logged := r.entry(p, hookdata.LimitsPurpose, &in)
	defer func() { logged.end(result) }()
	limit := p.Limits[i]
	tools := perm.NewTools(limit.Tools, limit.Disallowed)
	parts := r.translate(in).parts
	if len(parts) == 0 { // a patch in which we find no file
		in.ToolName = "Edit"
		parts = append(parts, in)
	}
	for _, part := range parts {
		part.ToolName = r.respell(part.ToolName, strings.Join(slices.Concat(limit.Tools, limit.Disallowed), " "))
		if err := checkLimit(tools, permCall(&part, r.project(p)), r); err != nil {
			return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
				"The agent %s %v. Its definition sets this limit. Do what you can without it, and report the rest to the agent that started you.",
				limit.Agent, err)}
		}
	}
	return hook.Result{}
}

func checkLimit(tools perm.Tools, c perm.Call, r *Runner) error {
	if tools.Covers(c) {
		return nil
	}
	if c.Tool != "Bash" {
		return errors.New("may not use " + c.Tool + " for this")
	}
	if !r.dialect.ReadsByShell || !slices.ContainsFunc([]string{"Read", "Grep", "Glob"}, tools.Has) {
		return errors.New("may not run this command")
	}
	command, _ := c.Input["command"].(string)
	readOnly := shell.ReadOnly
	if r.PowerShell || shell.OnlyReadingCmdlets(command) {
		readOnly = shell.ReadOnlyPowerShell
	}
	if err := readOnly(command); err != nil {
		return fmt.Errorf("may use the shell only to read and search, as with cat, ls and rg: %w", err)
	}
	if tools.Has("Read") || tools.Has("Grep") { // a search can show all of a file
		return nil
	}
	if r.PowerShell {
		command = strings.ReplaceAll(command, `\`, "/") // there it escapes nothing
	}
	if err := shell.ListsOnly(command); err != nil {
		return fmt.Errorf("may use the shell only to list files, as with ls, find and rg --files: %w", err)
	}
	return nil
}

// enforceAll holds a shim's call, as hooks have left it, to the limits of every
// plugin. agent is the host's name for the one that makes it.
func (r *Runner) enforceAll(agent string, in hook.Input, v Verdict) (results []hook.Result) {
	if in.Event != hook.PreToolUse || r.Background {
		return nil
	}
	if in.AgentType = agent; v.UpdatedInput != nil {
		in.ToolInput = v.UpdatedInput
	}
	for _, p := range r.Names.plugins {
		results = append(results, r.Enforce(p, in))
	}
	return results
}
