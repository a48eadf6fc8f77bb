package validate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

// owner returns the plugin of this source that a name's prefix stands for, and
// the rest of the name. A name with no such prefix is looked up in from.
func (r *run) owner(from *model.Plugin, name string) (owner *model.Plugin, rest string, prefixed bool) {
	if prefix, rest, ok := strings.Cut(name, ":"); ok {
		if owner = r.byName[prefix]; from.Name == prefix {
			owner = from
		}
		if owner != nil && !owner.Loose {
			return owner, strings.TrimPrefix(rest, ":"), true
		}
	}
	return from, name, false
}

// prompt returns the command or skill that a name leads the model to, or nil.
func (r *run) prompt(from *model.Plugin, name string) *model.Prompt {
	owner, rest, _ := r.owner(from, name)
	return r.promptIndex[owner][rest]
}

// indexPrompts maps each name and alias to what the model gets for it: a command,
// unless that is user-only and a skill has the name too.
func indexPrompts(p *model.Plugin) map[string]*model.Prompt {
	index := map[string]*model.Prompt{}
	for _, c := range slices.Concat(p.Commands, p.Skills) {
		for _, name := range append([]string{c.Name}, c.Aliases...) {
			if holder := index[name]; holder == nil || holder.UserOnly {
				index[name] = c
			}
		}
	}
	return index
}

func promptNames(p *model.Plugin) []string {
	var names []string
	for _, c := range slices.Concat(p.Commands, p.Skills) {
		names = append(append(names, c.Name), c.Aliases...)
	}
	for _, w := range p.Workflows {
		names = append(names, w.Name)
	}
	return names
}

func agentNames(p *model.Plugin) []string {
	var names []string
	for _, a := range p.Agents {
		names = append(names, a.Name, a.Short)
	}
	return names
}

// A reference is a use of a component's name.
type reference struct {
	name      string
	at        model.Pos
	inPassing bool // the text shows it, and sends the model nowhere
}

// checkName reports a name that leads nowhere. With the prefix of a plugin at
// hand that is certain. A bare name may be the user's own or another plugin's.
func (p *pass) checkName(kind string, ref reference, namesOf func(*model.Plugin) []string) {
	if p.spent() {
		return
	}
	name := ref.name
	owner, rest, prefixed := p.owner(p.Plugin, name)
	names := namesOf(owner)
	switch first, _, hasColon := strings.Cut(name, ":"); {
	case slices.Contains(names, rest), slices.Contains(namesOf(p.Plugin), name):
	case kind != "agent" && slices.Contains(agentNames(owner), rest):
		p.report(ref.at, "%q is an agent, not a %s", name, kind)
	case kind == "agent" && slices.Contains(promptNames(owner), rest):
		p.report(ref.at, "%q is a command or skill, not an agent", name)
	case prefixed:
		f := p.report(ref.at, "the plugin %q has no %s %q%s", owner.Name, kind, rest, p.hint(rest, names))
		if !ref.inPassing {
			f.Severity = model.Error
		}
	case !hasColon || slices.ContainsFunc(names, func(n string) bool { return strings.HasPrefix(n, first+":") }):
		hint := p.hint(name, names)
		f := p.report(ref.at, "the plugin has no %s %q%s", kind, name, hint)
		_, depends := p.Manifest.Get("dependencies")
		if sibling := p.siblingWith(kind, name, namesOf); sibling != "" {
			f.What = fmt.Sprintf("the %s %q is in the plugin %q", kind, name, sibling)
		} else if !depends || hint != "" {
			return
		}
		f.Severity, f.Why = model.Note, "It works only for users who have the other plugin too."
		f.Fix = `Write the name with that plugin's prefix, and list that plugin under "dependencies".`
	}
}

// siblingWith returns another plugin of the marketplace that has a component of that name, or "".
func (p *pass) siblingWith(kind, name string, namesOf func(*model.Plugin) []string) string {
	for _, other := range p.source.Plugins {
		if slices.Contains(namesOf(other), name) {
			return other.Name
		}
	}
	if p.source.Marketplace == nil {
		return ""
	}
	files := []string{"skills/" + name + "/SKILL.md", "commands/" + name + ".md"}
	if kind == "agent" {
		files = []string{"agents/" + name + ".md"}
	}
	for _, e := range p.source.Marketplace.Entries { // those that are not being checked
		if e.Name != p.Name && e.Dir != p.Dir && p.byName[e.Name] == nil && (e.Name == name || e.Dir != "" && slices.ContainsFunc(files, func(file string) bool {
			return p.exists(path.Join(e.Dir, file))
		})) {
			return e.Name
		}
	}
	return ""
}

// unresolved yields each name of these kinds that sends the model to something
// that the plugin lacks.
func (p *pass) unresolved(use func(reference), kinds ...model.SpanKind) {
	for _, t := range p.texts() {
		meant := func(name string, offset int) bool { return !isStandIn(name) && !isOptional(t, offset) }
		for s := range spans(t, kinds...) {
			if s.Target != (model.Ref{}) || isNegated(sentence(t, s.Start)) || !meant(s.Name, s.Start) || isPattern(t.Content[s.End:]) {
				continue
			}
			// A name with the plugin's prefix is wrong even in passing. A bare one in
			// the code of a skill's further reading is a stand-in.
			inPassing := s.Aside || p.isLesson(t) || p.isSample(t, s.Start)
			if _, _, prefixed := p.owner(p.Plugin, s.Name); prefixed || !inPassing {
				use(reference{s.Name, spanPos(t, s), inPassing})
			}
		}
		for _, m := range p.unshipped(t, kinds[0]) {
			if meant(m.name, m.offset) {
				use(reference{name: m.name, at: m.at})
			}
		}
	}
}

// isPattern reports whether a name goes on with a part to fill in, as in review-{kind} or review:*.
func isPattern(after string) bool {
	after = strings.TrimLeft(after[:min(len(after), 4)], "-:")
	return after != "" && strings.ContainsAny(after[:1], "{<[$*") && !strings.HasPrefix(after, "**") && !strings.HasPrefix(after, "</")
}

// isSample reports whether offset is in a code block of a file beside a skill.
func (p *pass) isSample(t *model.Text, offset int) bool {
	_, fenced := p.fenceAt(t, offset)
	return fenced && p.isBeside(t)
}

// isBeside reports whether t is a file beside a skill, and not a body.
func (p *pass) isBeside(t *model.Text) bool {
	file := pluginFile(p.Plugin, p.pathOf(t))
	return file != nil && file.Text == t
}

func isClaudeAgent(name string) bool {
	_, ok := toolset.Agent(name)
	return ok || slices.Contains([]string{"claude", "claude-code-guide", "statusline-setup", "fork"}, name)
}

var agentMissing = Rule{
	Name: "agent-missing", Severity: model.Warning,
	Doc: "A body or an agent key calls an agent that the plugin does not ship. It is an error if the name has the prefix of a plugin in the source, and a note if another plugin of the marketplace has it.",
	Why: "The call fails, unless the user happens to have an agent of that name.",
	Fix: "Ship the agent, correct its name, or remove the call.",
	check: func(p *pass) {
		check := func(ref reference) {
			if ref.name != "" && !isClaudeAgent(ref.name) {
				p.checkName("agent", ref, agentNames)
			}
		}
		p.unresolved(check, model.SpanCall, model.SpanAgent)
		for _, c := range p.prompts() {
			check(reference{name: c.Agent, at: keyPos(c.Header, "agent", c.At)})
		}
	},
}

// claudeCommands are Claude Code's own commands and skills, and the document skills that come with Claude.
var claudeCommands = []string{
	"add-dir", "agents", "batch", "bug", "claude-api", "clear", "code-review", "compact", "config", "context", "cost", "debug",
	"deep-research", "doctor", "effort", "exit", "export", "fast", "goal", "help", "hooks", "ide", "init", "insights", "login",
	"logout", "loop", "mcp", "memory", "model", "output-style", "permissions", "plan", "plugin", "plugins", "pr-comments",
	"reload-plugins", "reload-skills", "rename", "resume", "review", "rewind", "run", "sandbox", "schedule", "security-review",
	"simplify", "skills", "status", "statusline", "tasks", "update-config", "usage", "verify",
	"autocompact", "chrome", "color", "dataviz", "fewer-permission-prompts", "focus", "install-github-app", "recap", "remote-control",
	"terminal-setup", "theme", "ultrareview", "workflows",
	"auto-mode-setup", "autofix-pr", "branch", "btw", "checkpoint", "continue", "copy", "desktop", "diff", "extra-usage", "feedback",
	"fork", "heapdump", "install-slack-app", "keybindings", "list-agents", "mobile", "new", "passes", "plugin-authoring", "powerup",
	"privacy-settings", "quit", "release-notes", "remote-env", "reset", "run-skill-generator", "settings", "stats", "stop",
	"team-onboarding", "teleport", "todos", "ultraplan", "upgrade", "vim", "voice", "workflow-authoring",
	"docx", "pdf", "pptx", "xlsx",
}

var commandMissing = Rule{
	Name: "command-missing", Severity: model.Warning,
	Doc: "A body runs a /command that the plugin does not ship. It is an error if the name has the prefix of a plugin in the source, and a note if another plugin of the marketplace has it.",
	Why: "The command does not resolve, unless the user happens to have one of that name.",
	Fix: "Ship the command, correct its name, or remove the reference.",
	check: func(p *pass) {
		p.unresolved(func(ref reference) {
			if !slices.Contains(claudeCommands, ref.name) {
				p.checkName("command or skill", ref, promptNames)
			}
		}, model.SpanSlash)
	},
}

var skillMissing = Rule{
	Name: "skill-missing", Severity: model.Warning,
	Doc: "A body loads, or an agent preloads, a skill that the plugin does not ship. It is an error if the name has the prefix of a plugin in the source, and a note if another plugin of the marketplace has it.",
	Why: "The skill is skipped, unless the user happens to have one of that name.",
	Fix: "Ship the skill, correct its name, or remove the reference.",
	check: func(p *pass) {
		check := func(ref reference) {
			if !slices.Contains(claudeCommands, ref.name) {
				p.checkName("skill", ref, promptNames)
			}
		}
		p.unresolved(check, model.SpanSkill)
		for _, a := range p.Agents {
			for _, name := range a.Skills {
				if p.prompt(p.Plugin, name) == nil {
					check(reference{name: name, at: p.below(keyPos(a.Header, "skills", a.At), name)})
				}
			}
		}
	},
}

// chains calls use for each place where a component may send the model to
// another command or skill.
func (p *pass) chains(use func(to *model.Prompt, t *model.Text, s model.Span)) {
	for _, t := range p.texts() {
		for s := range spans(t, model.SpanSlash, model.SpanSkill) {
			if to := p.prompt(p.Plugin, s.Name); to != nil && !s.Aside && !belongsTo(t, to) {
				use(to, t, s)
			}
		}
	}
}

// belongsTo reports whether a text is c's body, or lies in its folder.
func belongsTo(t *model.Text, c *model.Prompt) bool {
	return t == &c.Body || c.Kind == model.KindSkill && strings.HasPrefix(t.At.File, strings.TrimSuffix(c.At.File, "SKILL.md"))
}

func (r *run) findChains() map[*model.Prompt]bool {
	chained := map[*model.Prompt]bool{}
	for _, plugin := range r.source.Plugins {
		r.newPass(plugin).chains(func(to *model.Prompt, _ *model.Text, _ model.Span) { chained[to] = true })
	}
	return chained
}

func (p *pass) isChained(c *model.Component) bool {
	return slices.ContainsFunc(p.prompts(), func(to *model.Prompt) bool { return &to.Component == c && p.chained()[to] })
}

var chainUserOnly = Rule{
	Name: "chain-user-only", Severity: model.Warning,
	Doc: "A body tells the model to run a command or skill that has disable-model-invocation.",
	Why: "The Skill tool refuses it, so the step does not happen.",
	Fix: "Remove disable-model-invocation from the target, or tell the user to run it.",
	check: func(p *pass) {
		p.chains(func(to *model.Prompt, t *model.Text, s model.Span) {
			if to.UserOnly && commands(t, s.Start) {
				p.report(spanPos(t, s), "the model is sent to the %s %q, which only the user can run", to.Kind, to.Name)
			}
		})
	},
}
