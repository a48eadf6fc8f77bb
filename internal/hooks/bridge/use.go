package bridge

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// A host has no hooks for one skill or agent. It runs them all the time, and the
// session's notes say whether they are on.

// invokes reports whether an event is the use of a command or skill.
func (r *Runner) invokes(in *hook.Input, u hookdata.Use) bool {
	if in.Event == hook.UserPromptSubmit {
		return leads(in.Prompt, "/"+u.Skill) || r.dialect.SigilAnywhere && mentions(in.Prompt, r.dialect.Sigil+u.Host)
	}
	a, _ := in.Args() // an MCP tool's arguments invoke nothing
	switch {
	case in.Event != hook.PostToolUse:
		return false
	case r.dialect.Has("Skill"):
		return in.ToolName == "Skill" && a.Skill == u.Skill
	}
	return (in.ToolName == "Bash" || in.ToolName == "Read") && strings.Contains(strings.ReplaceAll(a.Command+a.FilePath, `\`, "/"), u.File)
}

// leads reports whether a text starts with a name, and not with a longer one.
func leads(text, name string) bool {
	rest, ok := strings.CutPrefix(text, name)
	return ok && (rest == "" || rest[0] != ':' && toolset.Word(rest[:1]) != rest[:1])
}

func mentions(text, name string) bool {
	for i := strings.Index(text, name); i >= 0; i = strings.Index(text, name) {
		if leads(text[i:], name) {
			return true
		}
		text = text[i+len(name):]
	}
	return false
}

// noteUses switches on what the event invokes. A prompt also gives back the tools
// that the last turn was without.
func (r *Runner) noteUses(p *Plugin, in *hook.Input) (err error) {
	for _, u := range p.Uses {
		used, denies := r.State.Path("used", p.Plugin, u.Skill), r.State.Path("denies", p.Plugin, u.Skill, in.AgentID)
		switch {
		case r.queued && (!u.Fork || !r.invokes(in, u)): // only a command's own agent starts at once
		case r.invokes(in, u):
			if !ondisk.Exists(used) {
				err = cmp.Or(err, r.State.note(used, r.occasion(in)))
			}
			err = cmp.Or(err, r.State.note(denies, ""), os.RemoveAll(r.State.Path("spent", p.Plugin, u.Skill)))
		case in.Event == hook.UserPromptSubmit && !slices.ContainsFunc(p.Uses, func(o hookdata.Use) bool { return o.Skill == u.Skill && r.invokes(in, o) }):
			_ = os.Remove(denies) // it is seldom there
		}
	}
	return err
}

// occasion tells one prompt from another, for handlers that run side by side.
func (r *Runner) occasion(in *hook.Input) string { return strconv.Itoa(r.calls[""]) + " " + in.Prompt }

// isOn reports whether a handler is to run, as far as the header that holds it goes.
func (r *Runner) isOn(j Job, in *hook.Input) bool {
	switch {
	case j.Skill == "" && j.Agent == "":
		return true
	case j.Once && ondisk.Exists(r.spent(j)):
		return false
	case j.Agent != "":
		return in.AgentType == j.Agent
	case in.AgentID != "" && in.Event != hook.SubagentStart && in.Event != hook.SubagentStop:
		return false // a skill's hooks belong to the main session
	}
	since, err := os.ReadFile(r.State.Path("used", j.Plugin.Plugin, j.Skill))
	if in.Prompt != "" { // not for the prompt that invokes it
		return err == nil && string(since) != r.occasion(in)
	}
	return err == nil || slices.ContainsFunc(j.Plugin.Uses, func(u hookdata.Use) bool { return u.Skill == j.Skill && r.invokes(in, u) })
}

// spent returns the note that a handler with Once has run.
func (r *Runner) spent(j Job) string {
	return State(r.State.Path("spent", j.Plugin.Plugin, j.Skill)).Path("hook", j.Words()...)
}

// spend switches off a handler with Once, until its skill is used again.
func (r *Runner) spend(j Job) {
	if j.Once {
		_ = os.MkdirAll(r.spent(j), 0o700) // or else it runs again
	}
}

// disallow refuses a call that a command or skill in use has ruled out.
func (r *Runner) disallow(p *Plugin, in hook.Input) hook.Result {
	for _, u := range p.Uses {
		usedBy := func(agent string) bool { return ondisk.Exists(r.State.Path("denies", p.Plugin, u.Skill, agent)) }
		if len(u.Disallowed) == 0 || u.Fork && in.AgentID == "" || !usedBy("") && !usedBy(in.AgentID) {
			continue
		}
		in.ToolName = r.respell(in.ToolName, strings.Join(u.Disallowed, " "))
		if rule, ok := perm.Restricting(perm.ParseAll(u.Disallowed), permCall(&in, r.project(p))); ok {
			return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
				"%s has %s among its disallowed tools, so this call is refused until the user's next prompt. Do what you can without it.", u.Host, rule)}
		}
	}
	return hook.Result{}
}

// rootFor returns a job's CLAUDE_PLUGIN_ROOT. For a skill outside any plugin, that
// is its own folder.
func rootFor(j Job) string {
	for _, u := range j.Plugin.Uses {
		if j.Plugin.Loose && u.Skill == j.Skill && u.Dir != "" {
			return filepath.Join(j.Plugin.root(), u.Dir)
		}
	}
	return j.Plugin.files()
}
