package pi

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/pi/adapter"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/model"
)

// A prompt is a command that the extension offers, or a skill whose text it fills in.
type prompt struct {
	Name        string   `json:"name"`
	Claude      string   `json:"claude,omitempty"`
	Path        string   `json:"path"`
	Description string   `json:"description,omitempty"`
	Command     string   `json:"command,omitempty"` // of a skill: what /skill:NAME runs
	Fork        string   `json:"fork,omitempty"`    // the agent that it runs in
	Model       string   `json:"model,omitempty"`
	Inline      []inline `json:"inline,omitempty"`
	UserOnly    bool     `json:"userOnly,omitempty"` // of a skill: the model cannot use it
	Tools       []string `json:"tools,omitempty"`    // those that the text names, and Pi has off by default
}

// An inline is a command whose output the extension puts in the place of Text.
type inline struct {
	Text     string `json:"text"`
	Command  string `json:"command"`
	AnyWords bool   `json:"anyWords,omitempty"` // see [convert.Verdict]
}

func (j *job) prompt(p *model.Prompt) {
	home, ok := j.Home(p)
	if !ok {
		return
	}
	j.ReportPrompt(p, "argument-hint", "allowed-tools") // Pi asks about no tool
	files := j.SideFiles(p)
	j.CopySideFiles(p, files)
	command, isCommand := j.Item(p.Ref(), model.KindCommand)
	if isCommand {
		if len(files) == 0 {
			home = ""
		}
		j.command(p, command, home)
	} else {
		j.ProviderModel(&p.Component, modelMalformed)
		j.Differs(skillMenu, convert.At(&p.Component, "user-invocable"), p.Name, "%s %q is meant for the model alone, but you can start it too", p.Kind, p.Name)
	}
	if skill, ok := j.Item(p.Ref(), model.KindSkill); ok {
		out := prompt{Name: skill.Name, Path: skill.Path, Command: command.Name, UserOnly: p.UserOnly}
		v := j.view(p, &out, false)
		if v.Header = j.SkillHeader(p, skill.Name); p.UserOnly {
			v.Header.Word("disable-model-invocation", "true")
		}
		if p.Kind == model.KindSkill {
			v.Dir = path.Dir(skill.Path)
		}
		j.Write(skill.Path, j.Render(v))
		j.data.Skills = append(j.data.Skills, out)
	}
}

func (j *job) command(p *model.Prompt, item emit.Item, dir string) {
	out := prompt{Name: item.Name, Claude: convert.Valid(j.ClaudeName(item)), Path: item.Path, Description: j.MenuDescription(p, item.Name), Model: j.ProviderModel(&p.Component, modelMalformed)}
	if hint := strings.Join(strings.Fields(p.ArgumentHint), " "); hint != "" { // the menu has no place of its own for it
		out.Description = convert.Valid(hint) + " — " + out.Description
	}
	if p.Fork {
		out.Fork = j.ForkAgent(p)
	}
	v := j.view(p, &out, true)
	v.Dir, v.Live = dir, placeholder
	j.Write(item.Path, j.Render(v))
	j.data.Commands = append(j.data.Commands, out)
}

// placeholder marks an argument for the extension: its position, or -1 for them
// all, and the text that stands there if it is not given. The extension finds an
// attachment by itself.
func placeholder(s model.Span, text string) (string, bool) {
	if s.Kind == model.SpanAttachment {
		return text, true
	} else if s.Name != "" {
		text = ""
	}
	return fmt.Sprintf("${CECONV_ARGUMENT %d %s}", s.Index, text), true
}

// view returns a view of a prompt that lists its inline commands in out. Pi has no
// rules to hold those to, so only one that Claude Code would run unasked is listed.
func (j *job) view(p *model.Prompt, out *prompt, hasArguments bool) convert.View {
	for _, s := range p.Body.Spans {
		if tool := adapter.ToolFor(s.Name); s.Kind == model.SpanTool && !s.Aside && !s.OfClaude && slices.Contains([]string{"grep", "find", "ls"}, tool) {
			out.Tools = slice.AppendNew(out.Tools, tool)
		}
	}
	return convert.View{Text: &p.Body, Prompt: p, Filled: func() {}, Inline: func(s model.Span, text, command string) bool {
		verdict, ok := convert.JudgeInline(p, s, hasArguments)
		if !ok || !verdict.Unasked {
			return false
		}
		out.Inline = slice.AppendNew(out.Inline, inline{text, command, verdict.AnyWords})
		j.Bundle.Effects = slice.AppendNew(j.Bundle.Effects, emit.Effect{Kind: "command", Name: "/" + cmp.Or(out.Command, out.Name), Detail: s.Name})
		return true
	}}
}
