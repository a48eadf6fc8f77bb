package codex

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/model"
)

const settingsPath = "agents/openai.yaml"

var (
	skillModelLost = convert.Loss{Rule: "model", Severity: model.Warning,
		Why: "A skill cannot choose a model in Codex, so the session's model is used.",
		Fix: "Switch models before you start it, or move the work into an agent."}
	modelOnlyLost = convert.Loss{Rule: "user-invocable", Severity: model.Note,
		Why: "Codex lets you start any skill, even one meant for the model alone.",
		Fix: "You don't need to do anything."}
	policyReplaced = convert.Loss{Rule: "skill-policy", Severity: model.Warning,
		Why: "The skill needs a setting in this file, for Codex's menu or to be user-only, and the plugin's own copy is not a YAML mapping.",
		Fix: "Correct the file in the plugin."}
)

// skill converts a skill or a command, which Codex does not tell apart.
func (j *job) skill(p *model.Prompt) {
	item, ok := j.Item(p.Ref(), model.KindSkill)
	if !ok {
		return
	}
	j.ReportPrompt(p)
	if p.Model != "" && p.Model != "inherit" {
		j.Report(skillModelLost, convert.At(&p.Component, "model"), p.Name+" ("+p.Model+")", "%s %q will use the session's model, not %s", p.Kind, p.Name, p.Model)
	}
	if p.ModelOnly {
		j.Report(modelOnlyLost, convert.At(&p.Component, "user-invocable"), p.Name, "%s %q is meant for the model alone, but you can start it too", p.Kind, p.Name)
	}

	v := convert.View{Text: &p.Body, Prompt: p, Header: j.SkillHeader(p, item.Name), Inline: j.inlines(p, item.Name)}
	if p.Kind == model.KindSkill {
		v.Dir = path.Dir(item.Path)
	}
	j.Write(item.Path, j.Render(v))

	files := j.SideFiles(p)
	if settings := j.skillSettings(p, item.Name); len(settings) > 0 {
		var own *model.File
		if i := slices.IndexFunc(files, func(f model.File) bool { return strings.EqualFold(f.Path, path.Join(p.Dir, settingsPath)) }); i >= 0 {
			own = new(files[i])
			files = slices.Delete(files, i, i+1)
		}
		j.Write(path.Join(path.Dir(item.Path), settingsPath), j.settingsFile(settings, own))
	}
	j.CopySideFiles(p, files)
}

// A setting is one value in a skill's agents/openai.yaml.
type setting struct {
	table, key string
	value      any
	forced     bool // it replaces the plugin's own value
}

// skillSettings keeps a user-only skill off the model's list, and puts the
// plugin's name where the menu looks. It searches no description.
func (j *job) skillSettings(p *model.Prompt, name string) (settings []setting) {
	if owner := j.Owner(name); owner != "" && !p.ModelOnly {
		// Codex ignores a longer name. It shows a qualified one in this same form.
		if shown := name + " (" + owner + ")"; utf8.RuneCountInString(shown) <= 64 {
			settings = append(settings, setting{"interface", "display_name", shown, false})
		}
	}
	if p.UserOnly {
		settings = append(settings, setting{"policy", "allow_implicit_invocation", false, true})
	}
	return settings
}

// settingsFile returns agents/openai.yaml, with the other settings of the
// plugin's own, if it ships one.
func (j *job) settingsFile(settings []setting, own *model.File) string {
	if own == nil { // YAML takes JSON's values, and its own encoder is slow to start
		var text strings.Builder
		for _, s := range settings {
			fmt.Fprintf(&text, "%s:\n  %s: %s\n", s.table, s.key, bytes.TrimSpace(jsontext.Line(s.value)))
		}
		return text.String()
	}
	var tables map[string]any
	content, err := fs.ReadFile(j.Plugin.FS, own.Source)
	if err != nil || yaml.Unmarshal(content, &tables) != nil || tables == nil {
		j.Report(policyReplaced, model.Pos{File: own.Source}, own.Path, "the plugin's own %s is replaced", own.Path)
		return j.settingsFile(settings, nil)
	}
	for _, s := range settings {
		table, ok := tables[s.table].(map[string]any)
		if !ok {
			table = map[string]any{}
		}
		if tables[s.table] = table; s.forced || table[s.key] == nil {
			table[s.key] = s.value
		}
	}
	content, err = yaml.Marshal(tables)
	convert.Must(err)
	return string(content)
}
