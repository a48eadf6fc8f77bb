package codex

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// Codex fills nothing into a plugin's text and registers no agent, so the model is told.

const roleNote = "Where this text hands work to an agent NAME, spawn it: call `spawn_agent` with no `agent_type`, `fork_turns` \"none\", " +
	"and NAME, an underscore and a new number as `task_name`, which sets the agent's limits. Start `message` with \"Unless you have been " +
	"given your role, read " + emit.PackageRoot + "/agents/NAME.md and follow it.\" and go on with the whole task. Then call `wait_agent`. " +
	"The agents `default`, `explorer` and `worker` have no such file. Only three run at a time, so work in batches."

// agentsToRoles turns each agent's file into a text for a subagent to read, and adds a
// skill through which the user and the model can find and start it.
func agentsToRoles(p *model.Plugin, b *emit.Bundle) {
	files, taken := map[string]int{}, map[string]bool{}
	for i, f := range b.Files {
		files[f.Path], taken[filename.Fold(f.Path)] = i, true
	}
	for i, item := range b.Items {
		if item.Kind != model.KindAgent {
			continue
		}
		var agent agentFile
		f := &b.Files[files[item.Path]]
		convert.Must(toml.Unmarshal([]byte(f.Content), &agent))
		f.Path, f.Content = "agents/"+item.Name+".md", agent.Instructions
		b.Items[i].Path = f.Path

		name := item.Source.Name[strings.LastIndexByte(item.Source.Name, ':')+1:] + "-agent"
		skill := func() string { return itemPath(model.KindSkill, filename.Stem(legal(model.KindSkill, name))) }
		for taken[filename.Fold(skill())] {
			name += "-2"
		}
		taken[filename.Fold(skill())] = true
		text := "> " + roleNote + "\n\nHand the work at hand to the " + convert.Code(item.Name) + " agent, and report what it returns.\n"
		if agent.Effort != "" {
			text += "Give it the `reasoning_effort` " + convert.Code(agent.Effort) + ".\n"
		}
		header := new(convert.Map).Text("name", packedName(p.Name)+":"+legal(model.KindSkill, name)).Text("description", agent.Description)
		b.Files = append(b.Files, emit.File{Path: skill(), Content: header.Markdown(text)})
	}
}

// notes are what the text of one packed plugin must say beyond a loose one's.
type notes struct {
	prefix    string
	companion string // the note on it, if there is one
	programs  string // the note on what no hook puts on PATH
	settings  []string
}

func newNotes(p emit.Packed, name, market string, companion *native) notes {
	n := notes{prefix: name + ":"}
	for _, s := range p.Settings {
		n.settings = append(n.settings, p.Variables[s.Key])
	}
	onPath := slices.ContainsFunc(p.Bundle.Entries, func(e emit.Entry) bool { return hasWord(e, "builtin="+hookdata.BuiltinPath) })
	if dir := convert.ProgramDir(p); dir != "" && !onPath {
		n.programs = "This plugin's own programs are not on PATH. Run them from " + emit.PackageRoot + "/" + dir + "."
	}
	if companion != nil {
		// A hook of the main plugin's own could not say it: each release would switch that off.
		n.companion = "If no earlier message says \"" + hookdata.HooksAreOn(name) + "\", first tell the user that this plugin's hooks, guards and limits " +
			"are off until they run `codex plugin add " + companion.Name + "@" + market + "` and review its hooks with /hooks."
	}
	return n
}

// add returns a skill, a role or a file beside a skill with the notes that it needs.
func (n notes) add(f emit.File) emit.File {
	if f.FS != nil || path.Ext(f.Path) != ".md" {
		return f
	}
	var lines []string
	isSkill, depth := path.Base(f.Path) == "SKILL.md", strings.Count(f.Path, "/")
	if isSkill && n.companion != "" {
		lines = append(lines, n.companion)
	}
	if n.programs != "" && (isSkill || strings.HasPrefix(f.Path, "agents/")) {
		lines = append(lines, n.programs)
	}
	if strings.Contains(f.Content, emit.PackageRoot) || slices.Contains(lines, n.programs) {
		f.Content = strings.ReplaceAll(f.Content, emit.PackageRoot+"/"+peerFolder, emit.PackageRoot+"/../..")
		lines = append(lines, "`"+emit.PackageRoot+"` stands for this plugin's folder, which is `"+path.Clean(strings.Repeat("../", depth))+
			"` from the folder of this file. Always write its absolute path in its place.")
	}
	if slices.ContainsFunc(n.settings, func(variable string) bool { return strings.Contains(f.Content, variable) }) {
		lines = append(lines, "Each `${CECONV_OPTION_...}` is a setting of the user's. To get its value, echo it in your shell.")
	}
	quoted := ""
	if len(lines) > 0 {
		quoted = "> " + strings.Join(lines, "\n> ") + "\n\n"
	}
	switch {
	case isSkill:
		header, body, _ := strings.Cut(f.Content, "\n---\n\n")
		f.Content = strings.Replace(header, `name: "`+n.prefix, `name: "`, 1) + "\n---\n\n" + quoted + body
	case strings.HasPrefix(f.Path, "agents/"):
		f.Content = quoted + f.Content
	case len(lines) > 0: // it may be a template with a header of its own
		f.Content += "\n<!-- For the reader of this file, not to be copied:\n" + strings.Join(lines, "\n") + "\n-->\n"
	}
	return f
}
