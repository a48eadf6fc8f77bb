package bridge

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/toolset"
)

// Some hosts turn the hyphens in an MCP tool's name into underscores, and tell
// the true name only once the tool has run. Until then it is taken from where
// the plugin spells it: a script that tests for a name has to contain it.

// fold returns a name as such a host spells it.
func fold(name string) string { return strings.ReplaceAll(toolset.Word(name), "-", "_") }

// LearnTool notes the true names of a server and its tool for the session.
func (r *Runner) LearnTool(server, tool string) {
	path := r.State.Path("tool", fold(server), fold(tool))
	if _, err := os.Stat(path); err != nil {
		r.State.Write(path, []byte(toolset.Word(server)+" "+toolset.Word(tool)))
	}
}

// Unfold returns Claude Code's name for an MCP tool, and any other as it is.
func (r *Runner) Unfold(name string) string {
	server, tool, ok := toolset.SplitMCP(name)
	if !ok {
		return name
	}
	note, err := os.ReadFile(r.State.Path("tool", server, tool))
	if err == nil {
		server, tool, _ = strings.Cut(string(note), " ")
	}
	name = r.Names.MCP(server, tool)
	r.inDoubt[name] = err != nil
	return name
}

// respell gives an MCP tool's name back its hyphens, wherever the rules that it
// is to be tried on spell it with them.
func (r *Runner) respell(tool, rules string) string {
	if !r.inDoubt[tool] {
		return tool
	}
	for word := range strings.FieldsFuncSeq(rules, func(r rune) bool { return toolset.Word(string(r)) != string(r) }) {
		if i := strings.Index(fold(tool), fold(word)); i >= 0 && strings.Contains(word, "-") && tool == toolset.Word(tool) {
			tool = tool[:i] + word + tool[i+len(word):]
		}
	}
	return tool
}

// spellFor returns an MCP tool's name as a job's own files spell it.
func (r *Runner) spellFor(j Job, name string) string {
	path := r.State.Path("spelling", j.Plugin.Dir, j.String(), name)
	if note, err := os.ReadFile(path); err == nil {
		return string(note)
	}
	dir := j.Plugin.files()
	if j.Plugin.Loose {
		dir = filepath.Join(r.project(j.Plugin), ".claude", "hooks")
	}
	files := listFiles(dir)
	files = append(slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.Contains(j.String(), file) }), files...)
	server, tool, _ := toolset.SplitMCP(name)
	parts := []string{server, tool}
	for i, part := range parts {
		found, ok := spelling(part, j.Matcher+" "+j.If+" "+j.String())
		for k := 0; !ok && k < len(files); k++ {
			text, _ := os.ReadFile(filepath.Join(dir, files[k])) // what cannot be read spells nothing
			found, ok = spelling(part, string(text))
		}
		parts[i] = found
	}
	name = "mcp__" + parts[0] + "__" + parts[1]
	r.State.Write(path, []byte(name))
	return name
}

// spelling looks for a name in a text, with hyphens or underscores, and prefers
// hyphens. It reports whether that settles the matter.
func spelling(name, text string) (string, bool) {
	if !strings.Contains(name, "_") || strings.Contains(name, "-") {
		return name, true
	}
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && text[i] != '_' && toolset.Word(text[i:i+1]) == text[i:i+1]
	}
	folded, seen := strings.ReplaceAll(text, "-", "_"), false
	for at := 0; ; at += len(name) {
		i := strings.Index(folded[at:], name)
		if i < 0 {
			return name, seen
		}
		if at += i; inWord(at-1) || inWord(at+len(name)) {
			continue
		}
		if found := text[at : at+len(name)]; found != name {
			return found, true
		}
		seen = true
	}
}
