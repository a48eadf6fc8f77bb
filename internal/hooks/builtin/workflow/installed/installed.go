// Package installed tells a built-in hook about the plugin that it runs for.
package installed

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

// A Plugin is a plugin's model, and what a host made of it.
type Plugin struct {
	*model.Plugin

	// Items are its components as the host knows them. They are nil
	// in Claude Code, whose names are the model's.
	Items []emit.Item
}

// Converted reports whether the hook runs for a host other than Claude Code.
func Converted(c hook.Call) bool { return c.Getenv(hook.EnvHost) != "" }

// Load returns the plugin whose hook this is or, for a hook in Claude Code's
// settings, the project's .claude folder. It reports false if there is neither.
func Load(c hook.Call) (Plugin, bool) {
	root := c.Getenv(hook.EnvPluginRoot)
	if root == "" {
		return read(c.ProjectDir(), parser.Options{Scope: parser.ProjectScope})
	}
	opts := parser.Options{Name: filepath.Base(root), Dir: "."}
	var record struct{ Items []emit.Item }
	if content, err := os.ReadFile(c.Getenv(hook.EnvRecord)); err == nil && json.Unmarshal(content, &record) == nil && len(record.Items) > 0 {
		opts.Name = record.Items[0].Plugin
	}
	p, ok := read(root, opts)
	p.Items = record.Items
	return p, ok
}

func read(dir string, opts parser.Options) (Plugin, bool) {
	opts.Root = dir
	source, err := parser.Load(os.DirFS(dir), opts)
	if err != nil || len(source.Plugins) == 0 {
		return Plugin{}, false
	}
	return Plugin{Plugin: source.Plugins[0]}, true
}

// Agent returns the agent that a hook's input calls by that name, be it the
// hook's plugin's, the project's or the user's. It is nil for any other.
func Agent(c hook.Call, name string) *model.Agent {
	if p, ok := Load(c); ok {
		if a := p.agent(name); a != nil {
			return a
		}
	}
	if strings.Contains(name, ":") || Converted(c) {
		return nil
	}
	home, _ := os.UserHomeDir()
	for _, dir := range []string{c.ProjectDir(), home} {
		if p, ok := read(dir, parser.Options{Scope: parser.ProjectScope}); ok && p.agent(name) != nil {
			return p.agent(name)
		}
	}
	return nil
}

func (p Plugin) agent(name string) *model.Agent {
	name = strings.TrimPrefix(name, p.Name+":")
	for _, a := range p.Agents {
		if name == a.Name || name == a.Short {
			return a
		}
	}
	return nil
}
