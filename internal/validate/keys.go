package validate

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

const userOnlyKey = "disable-model-invocation"

var (
	agentKeys = []string{
		"name", "description", "tools", "disallowedTools", "model", "effort", "skills", "maxTurns", "memory",
		"background", "isolation", "color", "initialPrompt", "hooks", "mcpServers", "permissionMode",
	}
	promptKeys = []string{
		"name", "description", "when_to_use", "argument-hint", "arguments", userOnlyKey, "user-invocable",
		"allowed-tools", "disallowed-tools", "model", "effort", "context", "agent", "hooks", "paths", "shell",
	}
	// dataKeys are for people and catalogues: nobody expects them to act.
	dataKeys = []string{"metadata", "version", "license", "compatibility", "author", "tags", "keywords", "category"}
)

func keysOf(kind model.Kind) (own, others []string) {
	if kind == model.KindAgent {
		return agentKeys, promptKeys
	}
	return promptKeys, agentKeys
}

// meantKey returns the key that an unknown one was meant to be, or "".
func meantKey(kind model.Kind, key string) string {
	own, others := keysOf(kind)
	switch {
	case slices.Contains(own, key), slices.Contains(dataKeys, key):
		return ""
	case kind == model.KindAgent && nearest.Name(key, []string{"allowed-tools", "disallowed-tools"}) == "allowed-tools":
		return "tools"
	case kind != model.KindAgent && slices.Contains(others, key) && key != "disallowedTools":
		return ""
	case strings.HasPrefix(key, "description") && len(key) > len("descriptions"): // a translation
		return ""
	}
	return nearest.Name(key, own)
}

var keyMisspelt = Rule{
	Name: "key-misspelt", Severity: model.Warning, Repairs: true,
	Doc: "A key in frontmatter is close to a real one, or is allowed-tools on an agent. It is an error if a limit on the model is lost.",
	Why: "Keys are exact, and Claude Code ignores one that it does not know.",
	Fix: "Use the key's real name.",
	check: func(p *pass) {
		for _, c := range p.components() {
			for _, field := range c.Header {
				if meant := meantKey(c.Kind, field.Key); meant != "" {
					p.reportMisspelt(c, field, meant)
				}
			}
		}
	},
}

func (p *pass) reportMisspelt(c *model.Component, field model.Field, meant string) {
	f := p.report(field.At, "the key %q is ignored; did you mean %q?", field.Key, meant)
	if _, taken := c.Header.Get(meant); taken {
		return
	}
	locks := meant == userOnlyKey && header.Bool(field.Value)
	if locks || meant == "tools" || strings.HasPrefix(meant, "disallowed") {
		f.Severity = model.Error
	}
	// The right spelling must not break a chain, or rename a component. A short
	// key may be a word of its own: "mode" is not always "model".
	if locks && p.isChained(c) || meant == "name" || len(meant) < 8 && meant != "tools" && !strings.EqualFold(meant, field.Key) {
		return
	}
	p.offer(f, func(text string) string { return renameKey(text, field.Key, meant) })
}

var keyIgnored = Rule{
	Name: "key-ignored", Severity: model.Warning,
	Doc: "A key belongs to another kind of component, or is hooks, mcpServers or permissionMode on a plugin's agent.",
	Why: "Claude Code reads the key elsewhere, but here it has no effect.",
	Fix: "Remove the key, or move it to where it works.",
	check: func(p *pass) {
		for _, c := range p.components() {
			own, others := keysOf(c.Kind)
			for _, f := range c.Header {
				switch {
				case c.Kind == model.KindAgent && !p.Loose && slices.Contains([]string{"hooks", "mcpServers", "permissionMode"}, f.Key):
					p.report(f.At, "%q is ignored on a plugin's agent", f.Key)
				case slices.Contains(own, f.Key) || !slices.Contains(others, f.Key) || meantKey(c.Kind, f.Key) != "":
				case f.Key == "tools":
					p.report(f.At, `"tools" is ignored on a %s`, c.Kind).Fix = "Use allowed-tools to grant tools, or disallowed-tools to deny them."
				default:
					p.report(f.At, "%q is ignored on %ss", f.Key, c.Kind)
				}
			}
		}
	},
}

var keyUnknown = Rule{
	Name: "key-unknown", Severity: model.Note,
	Doc: "Frontmatter has a key that Claude Code does not read. Plain data, such as version or license, passes.",
	Why: "The key has no effect.",
	Fix: "Remove it, or put it under metadata.",
	check: func(p *pass) {
		known := slices.Concat(agentKeys, promptKeys, dataKeys)
		for _, c := range p.components() {
			for _, f := range c.Header {
				if !slices.Contains(known, f.Key) && meantKey(c.Kind, f.Key) == "" {
					p.report(f.At, "Claude Code does not read the key %q", f.Key)
				}
			}
		}
	},
}

var keyDuplicate = Rule{
	Name: "key-duplicate", Severity: model.Warning,
	Doc: "Frontmatter or a manifest has a key twice.",
	Why: "The last value silently replaces the first.",
	Fix: "Keep one of them, or merge their values.",
	check: func(p *pass) {
		objects := []model.Fields{p.Manifest}
		for _, c := range p.components() {
			objects = append(objects, c.Header)
		}
		for _, fields := range objects {
			first := make(map[string]model.Pos, len(fields))
			for _, f := range fields {
				if at, ok := first[f.Key]; ok && at.File == f.At.File {
					p.report(f.At, "the key %q replaces the one on line %d", f.Key, at.Line)
				}
				first[f.Key] = f.At
			}
		}
	},
}
