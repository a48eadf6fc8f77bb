package bridge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// Names translates between a host's names and Claude Code's.
type Names struct {
	plugins []*Plugin
	dialect *hookdata.Dialect
	found   map[[2]string]string // by kind and the host's name: a transcript asks for the same ones many times
}

func newNames(d *hookdata.Dialect) *Names { return &Names{dialect: d, found: map[[2]string]string{}} }

// find returns the first name that fits: of the plugins at hand, or else of one
// installed beside them whose record holds the text hint.
func (n *Names) find(kind model.Kind, hint string, fits func(hookdata.Name) bool) (hookdata.Name, bool) {
	var roots []string
	for _, p := range n.plugins {
		for _, name := range p.Names {
			if name.Kind == kind && fits(name) {
				return name, true
			}
		}
		if !slices.Contains(roots, p.root()) {
			roots = append(roots, p.root())
		}
	}
	for _, root := range roots {
		folders, _ := os.ReadDir(filepath.Join(root, layout.Own))
		for _, folder := range folders {
			var record struct{ Items []hookdata.Item }
			text, _ := os.ReadFile(filepath.Join(root, layout.Record(folder.Name())))
			if !bytes.Contains(text, []byte(hint)) || json.Unmarshal(text, &record) != nil {
				continue
			}
			for _, item := range record.Items {
				if name := hookdata.NameOf(item, false); name.Kind == kind && fits(name) {
					return name, true
				}
			}
		}
	}
	return hookdata.Name{}, false
}

// Claude returns Claude Code's name for an agent or skill of the host's.
func (n *Names) Claude(kind model.Kind, name string) string {
	if name == "" {
		return ""
	}
	for _, pair := range n.dialect.Agents {
		if kind == model.KindAgent && pair[1] == name {
			return strings.Replace(pair[0], "Bash", "general-purpose", 1) // Claude Code has retired its Bash agent
		}
	}
	return n.remember(kind, name, name, func(c hookdata.Name) bool { return c.Host == name })
}

// remember returns Claude Code's name for what fits, or else the host's name.
func (n *Names) remember(kind model.Kind, name, hint string, fits func(hookdata.Name) bool) string {
	key := [2]string{string(kind), name}
	if n.found[key] == "" {
		found, _ := n.find(kind, hint, fits)
		n.found[key] = cmp.Or(found.Claude, name)
	}
	return n.found[key]
}

// local undoes Claude.
func (n *Names) local(kind model.Kind, name string) string {
	if own := n.dialect.Agent(name); own != "" && kind == model.KindAgent {
		return own
	}
	_, short, _ := strings.Cut(name, ":")
	if found, ok := n.find(kind, short, func(c hookdata.Name) bool { return c.Claude == name }); ok {
		return found.Host
	}
	return name
}

// MCP returns Claude Code's name for a server's tool.
func (n *Names) MCP(server, tool string) string {
	server = n.remember(model.KindServer, server, `"server"`, func(c hookdata.Name) bool { return fold(c.Host) == fold(server) })
	return "mcp__" + server + "__" + tool
}

// Prompt returns what the user would have typed in Claude Code, where a prompt
// starts with a command's name after the host's sigil.
func (n *Names) Prompt(prompt string) string {
	text, ok := strings.CutPrefix(prompt, n.dialect.Sigil)
	words := strings.Fields(text)
	if !ok || len(words) == 0 || !strings.HasPrefix(text, words[0]) {
		return prompt
	}
	if found, ok := n.find(model.KindSkill, words[0], func(c hookdata.Name) bool { return c.Host == words[0] }); ok {
		return "/" + found.Claude + text[len(words[0]):]
	}
	return prompt
}
