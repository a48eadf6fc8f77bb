package parser

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// A plugin's folder is often a project too. Its .claude folder is then the
// author's own set-up, and the hosts' folders hold converted output. They are
// hidden: no part of the plugin, unless the plugin says that it keeps parts there.

const dotClaude = ".claude"

// hides reports whether a folder is a hidden one.
func (r *reader) hides(name, base string) bool {
	return name == dotClaude || base != dotClaude && slices.Contains(r.skip, base)
}

// shows reports whether a name that is, or lies in, a hidden folder belongs to the plugin.
func (r *reader) shows(name string) bool {
	rest, inClaude := within(dotClaude, name)
	child, _, _ := strings.Cut(rest, "/")
	return slices.ContainsFunc(r.named, func(named string) bool {
		_, above := within(name, named)
		_, below := within(named, name)
		if _, keepsParts := within(dotClaude, named); inClaude && (keepsParts || named == dotClaude) {
			// Its scripts need the files around them.
			return !isAuthorsOwn(child) || named != dotClaude && (name == named || above || below)
		}
		return name == named || above || below
	})
}

// isAuthorsOwn reports whether a name in a .claude folder holds settings or the state of sessions.
func isAuthorsOwn(name string) bool {
	return strings.HasPrefix(name, ".") || strings.Contains(name, ".local.") || strings.HasPrefix(name, "agent-memory") ||
		slices.Contains([]string{".log", ".jsonl", ".lock"}, path.Ext(name)) || slices.Contains([]string{
		"settings.json", "CLAUDE.md", "worktrees", "projects", "sessions", "plans", "todos", "tasks", "memory", "logs", "state",
		"cache", "plugins", "backups", "debug", "file-history", "shell-snapshots", "session-env", "statsig", "ide",
	}, name)
}

// namedHidden returns the paths in hidden folders that the manifest or the entry
// gives, and .claude itself if a hook, a server or a text leads there.
func (r *reader) namedHidden() []string {
	var named []string
	var add func(n node)
	add = func(n node) {
		name := cleanPath(n.text())
		if slices.ContainsFunc(r.hidden, func(dir string) bool { _, inside := within(dir, name); return inside || dir == name }) {
			named = append(named, name)
		}
		for _, part := range n.parts {
			add(part)
		}
	}
	for _, key := range []string{"commands", "agents", "skills", "hooks", "mcpServers", "lspServers", "outputStyles", "workflows", "monitors"} {
		add(r.manifest.get(key))
		add(r.listed(key))
	}
	if slices.Contains(r.hidden, dotClaude) && slices.ContainsFunc(textsOf(r.plugin), leadsToDotClaude) {
		named = append(named, dotClaude)
	}
	return named
}

// textsOf returns everything in which a plugin may name one of its files.
func textsOf(p *model.Plugin) []string {
	var texts []string
	hooks := slices.Clone(p.Hooks)
	for _, a := range p.Agents {
		texts = append(texts, a.Body.Content)
	}
	for _, c := range slices.Concat(p.Commands, p.Skills) {
		texts, hooks = append(texts, c.Body.Content), append(hooks, c.Hooks...)
	}
	for _, h := range hooks {
		texts = append(append(texts, h.Command), h.Args...)
	}
	for _, s := range p.MCPServers {
		texts = append(append(texts, s.Command), s.Args...)
		for _, value := range s.Env {
			texts = append(texts, value)
		}
	}
	return texts
}

func leadsToDotClaude(text string) bool {
	for before, after, found := strings.Cut(text, "/.claude/"); found; before, after, found = strings.Cut(after, "/.claude/") {
		if word := before[strings.LastIndexAny(before, " \t\n/")+1:]; strings.Contains(word, "CLAUDE_PLUGIN_ROOT") {
			return true
		}
	}
	return false
}
