package claude

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

// isLoaded reports whether a key of a manifest makes Claude Code load something.
func isLoaded(key string) bool {
	switch key {
	case "commands", "agents", "skills", "hooks", "mcpServers",
		"lspServers", "outputStyles", "workflows", "channels", "settings", "monitors", "experimental":
		return true
	}
	return false
}

func (s selection) entryFields() model.Fields {
	if s.Entry == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Entry.Fields), func(f model.Field) bool {
		return slices.Contains([]string{"source", "strict", "category", "tags"}, f.Key) // a marketplace's own
	})
}

// needsManifest reports whether the plugin's own manifest would not describe the
// copy, which has no marketplace entry and may lack components.
func (s selection) needsManifest() bool {
	_, named := s.Manifest.Get("name")
	return !named || s.partial || s.Limited || slices.ContainsFunc(s.entryFields(), func(f model.Field) bool {
		return isLoaded(f.Key) || f.Key == "userConfig"
	})
}

// manifest declares what is copied, wherever Claude Code would not find it alone.
func (s selection) manifest() string {
	m := map[string]any{}
	for _, f := range slices.Concat(s.entryFields(), s.Manifest) {
		if !s.partial || !isLoaded(f.Key) {
			m[f.Key] = f.Value
		}
	}
	m["name"] = s.Name
	m["commands"], m["agents"], m["skills"] = s.declareCommands(), s.declareAgents(), s.declareSkills()
	m["hooks"], m["mcpServers"] = s.declareHooks(), s.declareServers()
	maps.DeleteFunc(m, func(_ string, value any) bool { return value == nil })

	return string(jsontext.File(m))
}

func (s selection) declareCommands() any {
	_, replaced := s.Manifest.Get("commands")
	if !replaced && !slices.ContainsFunc(s.Commands, func(c *model.Prompt) bool { return !strings.HasPrefix(c.Path, "commands/") }) {
		return nil
	}
	if len(s.Commands) == 0 {
		return []any{}
	}
	written := map[string]any{}
	for _, f := range slices.Concat(s.entryFields(), s.Manifest) {
		if commands, ok := f.Value.(map[string]any); ok && f.Key == "commands" {
			maps.Copy(written, commands)
		}
	}
	commands := map[string]any{}
	for _, c := range s.Commands {
		if commands[c.Name] = written[c.Name]; written[c.Name] == nil {
			commands[c.Name] = map[string]any{"source": "./" + c.Path}
		}
	}
	return commands
}

func (s selection) declareAgents() any {
	_, declared := s.Manifest.Get("agents")
	files := []string{}
	for _, a := range s.Agents {
		declared = declared || !strings.HasPrefix(a.Path, "agents/")
		files = append(files, "./"+a.Path)
	}
	if !declared {
		return nil
	}
	return files
}

func (s selection) declareSkills() any {
	var dirs []string
	scansCommands := s.declareCommands() == nil
	for _, skill := range s.Skills {
		dir := skill.Dir
		if path.Dir(dir) == "skills" || scansCommands && strings.HasPrefix(dir, "commands/") {
			continue
		}
		// A folder that is listed directly takes its header's name instead of its own.
		if name, ok := skill.Header.Get("name"); ok && name.Value != skill.Name && dir != "." {
			dir = path.Dir(dir)
		}
		if dir = "./" + strings.TrimPrefix(dir+"/", "./"); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	if dirs == nil {
		return nil
	}
	return dirs
}

// copied reports whether something was read from a standard file that is in the copy.
func (s selection) copied(at model.Pos, standard string) bool {
	return !s.partial && !s.Limited && at.File == path.Join(s.Dir, standard)
}

func (s selection) declareHooks() any {
	return hookEvents(slices.DeleteFunc(slices.Clone(s.Hooks), func(h *model.Hook) bool { return s.copied(h.At, hooksFile) }))
}

// hookEvents returns hooks as Claude Code's files have them, or nil.
func hookEvents(hooks []*model.Hook) any {
	events := map[string][]any{}
	for _, h := range hooks {
		group := header.Values(h.Group)
		group["hooks"] = []any{header.Values(h.Fields)}
		events[h.Event] = append(events[h.Event], group)
	}
	if len(events) == 0 {
		return nil
	}
	return events
}

func (s selection) declareServers() any {
	servers := map[string]any{}
	for _, server := range s.MCPServers {
		if !s.copied(server.At, serversFile) {
			servers[server.Name] = header.Values(server.Fields)
		}
	}
	if len(servers) == 0 {
		return nil
	}
	return servers
}
