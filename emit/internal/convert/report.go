package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

func (j *Job) reportNames(n *namer) {
	for _, c := range n.claims {
		want := n.firstChoice(c)
		if !n.wanted(c) || c.Name == want || c.main != nil && c.Name == n.legal(c, want) {
			continue
		}
		loss := nameChanged
		holder, held := n.holder(c.Kind, n.legal(c, want))
		switch {
		case j.Dialect.Reserves(c.Kind, want):
			loss = nameReserved
		case held && holder.Plugin != "":
			loss = nameOfPlugin
		case held && c.Kind == model.KindServer:
			loss = serverOfUser
		case held:
			loss = nameOfUser
		case c.Kind == model.KindServer && n.overlaps(want):
			loss = serversOverlap
		}
		now := cmp.Or(c.Invoke, c.Name)
		j.Report(loss, c.at, c.short+" → "+now, "%s %q is the %s %s in %s", c.Source.Kind, c.short, c.Kind, now, j.Dialect.Title)
	}
}

var serversOverlap = Loss{nameChanged.Rule, model.Note,
	"One server's name starts with another's, so {host} would not tell hooks and limits whose tool is called.", nameChanged.Fix}

func (j *Job) reportExtras() {
	if len(j.Options.Only) > 0 {
		return
	}
	for _, s := range j.Plugin.Settings {
		j.Setting(s.Key, s.At)
	}
	for _, s := range j.Plugin.MCPServers {
		if !carries(s) {
			j.Report(transportLost, s.At, s.Name, "server %q is left out, because its type is %q", s.Name, s.Type)
		}
	}
}

// reportLeft reports the extras that the target has not taken on with [Job.Carry].
func (j *Job) reportLeft() {
	for _, e := range j.Plugin.Extras {
		if len(j.Options.Only) == 0 && !slices.Contains(j.carried, e.Kind) {
			j.Report(lossOfExtra(e.Kind), e.At, e.Kind+" "+e.Name, "%s %q is left out", e.Kind, e.Name)
		}
	}
}

// ReportAgent reports each key of an agent's header that is not carried.
// The target names those that it carries beyond the common ones.
func (j *Job) ReportAgent(a *model.Agent, carried ...string) {
	for _, f := range a.Header {
		loss := fieldUnknown
		switch f.Key {
		case "name", "description", "tools", "disallowedTools", "model", "skills":
			continue
		case "color":
			loss = cosmetic
		case "effort", "maxTurns", "memory", "background", "isolation", "initialPrompt":
			loss = fieldLost
		case "hooks":
			if j.Plugin.Loose { // they are left to the target's code for hooks
				continue
			}
		case "mcpServers", "permissionMode":
			if j.Plugin.Loose && f.Value == "plan" { // the parser has made it a list of disallowed tools
				label := Label(&a.Component)
				j.Report(planMode, f.At, label+" (plan mode)", "agent %q cannot edit files, use MCP tools or start agents", label)
				continue
			} else if j.Plugin.Loose { // Claude Code ignores these only in a plugin
				loss = fieldLost
			}
		}
		if !slices.Contains(carried, f.Key) {
			j.reportField(loss, &a.Component, f)
		}
	}
}

var planMode = Loss{"tool-limit-narrowed", model.Warning,
	"{host} has no plan mode for an agent, so it gets no tool that plan mode might refuse.",
	"If it needs one of them, remove permissionMode and list its tools."}

var cosmetic = Loss{"color", model.Note, "{host} cannot show the agent's colour.", "You don't need to do anything, since only the look changes."}

// ReportPrompt reports each key of a command's or skill's header that is not
// carried. Its hooks and disallowed-tools are left to the target's code for hooks.
func (j *Job) ReportPrompt(p *model.Prompt, carried ...string) {
	for _, f := range p.Header {
		loss := fieldUnknown
		switch f.Key {
		case "name", "description", "when_to_use", "arguments", "disable-model-invocation", "user-invocable",
			"model", "context", "agent", "hooks", "disallowed-tools":
			continue
		case "argument-hint":
			loss = hintLost
		case "allowed-tools":
			loss = grantLost
		case "effort", "paths", "shell":
			loss = fieldLost
		}
		if !slices.Contains(carried, f.Key) {
			j.reportField(loss, &p.Component, f)
		}
	}
	for _, alias := range p.Aliases {
		if f, _ := p.Header.Get("name"); alias == f.Value && alias != p.Name {
			j.Report(aliasLost, At(&p.Component, "name"), alias+" → "+p.Name, "%s %q no longer answers to %q", p.Kind, p.Name, alias)
		}
	}
}

var keyLeft = Loss{fieldLost.Rule, model.Warning, "ceconv does not convert this key for {host}, so the default applies.",
	"Set it up in {host} yourself if it matters."}

// ReportKeys reports those of the keys that a header has and the target does not carry.
func (j *Job) ReportKeys(c *model.Component, carried []string, keys ...string) {
	for _, key := range keys {
		if f, ok := c.Header.Get(key); ok && !slices.Contains(carried, key) {
			j.reportField(keyLeft, c, f)
		}
	}
}

// ReportParts reports the plugin's "hooks" and "mcpServers", unless the target carries them.
func (j *Job) ReportParts(carried []string) {
	if !slices.Contains(carried, "hooks") {
		for _, h := range j.Plugin.Hooks {
			j.Report(notConverted, h.At, "hook "+h.Event, "the %s hook on line %d is left out", h.Event, h.At.Line)
		}
	}
	if !slices.Contains(carried, "mcpServers") {
		for _, s := range j.Plugin.MCPServers {
			j.Report(notConverted, s.At, "server "+s.Name, "server %q is left out", s.Name)
		}
	}
}

func (j *Job) reportField(loss Loss, c *model.Component, f model.Field) {
	if f.Value == nil || f.Value == "" {
		return
	}
	subject := Label(c)
	if loss.Rule == fieldUnknown.Rule || loss.Rule == fieldLost.Rule {
		subject += " (" + f.Key + ")"
	}
	j.Report(loss, f.At, subject, "%s %q will not use its setting %s", c.Kind, Label(c), f.Key)
}

// Label returns the name by which users know a component.
func Label(c *model.Component) string {
	if c.Kind == model.KindAgent {
		return c.Name[strings.LastIndexByte(c.Name, ':')+1:]
	}
	return c.Name
}
