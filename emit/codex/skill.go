package codex

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

const policyFile = "agents/openai.yaml"

var (
	skillModelLost = convert.Loss{Rule: "model", Severity: model.Warning,
		Why: "A skill cannot choose a model in Codex, so the session's model is used.",
		Fix: "Switch models before you start it, or move the work into an agent."}
	modelOnlyLost = convert.Loss{Rule: "user-invocable", Severity: model.Note,
		Why: "Codex lets you start any skill, even one meant for the model alone.",
		Fix: "Nothing."}
	policyReplaced = convert.Loss{Rule: "skill-policy", Severity: model.Warning,
		Why: "A user-only skill needs a setting in this file, and the plugin's own copy is not a YAML mapping.",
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
		j.Report(skillModelLost, convert.At(&p.Component, "model"), p.Name+" ("+p.Model+")", "%s %q asks for the model %q, which is not pinned", p.Kind, p.Name, p.Model)
	}
	if p.ModelOnly {
		j.Report(modelOnlyLost, convert.At(&p.Component, "user-invocable"), p.Name, "%s %q is not hidden from the user", p.Kind, p.Name)
	}

	v := convert.View{Text: &p.Body, Prompt: p, Header: j.SkillHeader(p, item.Name)}
	if p.Kind == model.KindSkill {
		v.Dir = path.Dir(item.Path)
	}
	j.Write(item.Path, j.Render(v))

	files := j.SideFiles(p)
	if p.UserOnly {
		var own *model.File
		if i := slices.IndexFunc(files, func(f model.File) bool { return strings.EqualFold(f.Path, path.Join(p.Dir, policyFile)) }); i >= 0 {
			own = new(files[i])
			files = slices.Delete(files, i, i+1)
		}
		j.Write(path.Join(path.Dir(item.Path), policyFile), j.userOnlyPolicy(own))
	}
	j.CopySideFiles(p, files)
}

// userOnlyPolicy returns the file that takes a skill off the model's list, with
// the other settings of the plugin's own, if it ships one.
func (j *job) userOnlyPolicy(own *model.File) string {
	if own == nil {
		return "policy:\n  allow_implicit_invocation: false\n"
	}
	var settings map[string]any
	content, err := fs.ReadFile(j.Plugin.FS, own.Source)
	if err != nil || yaml.Unmarshal(content, &settings) != nil || settings == nil {
		j.Report(policyReplaced, model.Pos{File: own.Source}, own.Path, "%s is replaced", own.Path)
		return j.userOnlyPolicy(nil)
	}
	policy, ok := settings["policy"].(map[string]any)
	if !ok {
		policy = map[string]any{}
	}
	policy["allow_implicit_invocation"], settings["policy"] = false, policy
	content, err = yaml.Marshal(settings)
	convert.Must(err)
	return string(content)
}
