package convert

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// What Claude Code does itself, and the host does not, is asked of the model.

// openingNotes covers the keys of a command's or skill's header.
func (r *rendering) openingNotes() {
	p := r.Prompt
	if p == nil || r.side {
		return
	}
	if len(p.DisallowedTools) > 0 {
		r.note("Do not use these tools, or their like, for this: " + strings.Join(strings.Fields(strings.Join(p.DisallowedTools, ", ")), " ") + ".")
	}
	if r.Dir != "" && (r.Live != nil || r.preloaded) { // a host says this itself only of a skill
		r.note("Relative paths below start in this skill's folder, " + Code(r.static(r.Dir)) + ".")
	}
	if p.Fork && r.Live == nil && !r.preloaded {
		r.note(r.Dialect.Call + Code(r.ForkAgent(p)) + " agent with all that follows, and report what it returns.")
		if r.Dialect.AgentNote != "" {
			r.note(r.Dialect.AgentNote)
		}
	}
}

// ForkAgent returns the host's agent for a command with "context: fork".
func (j *Job) ForkAgent(p *model.Prompt) string {
	name, ok := j.AgentName(cmp.Or(p.Agent, "general-purpose"))
	if !ok {
		j.Report(unknownTarget, At(&p.Component, "agent"), p.Agent, "%q refers to the agent %s", p.Name, p.Agent)
		name, _ = j.AgentName("general-purpose")
	}
	return name
}

func (r *rendering) argument(s model.Span) {
	if s.Aside {
		return
	}
	source := "what you were asked to use this skill for"
	if item, ok := r.promptItem(r.Prompt.Ref(), model.KindCommand); ok && item.Invoke != "" {
		source = "the text after " + Code(item.Invoke) + " in the message that sent you here"
	}
	if hint := strings.Join(strings.Fields(r.Prompt.ArgumentHint), " "); hint != "" {
		source += ", of the form " + Code(hint)
	}
	if s.Index < 0 {
		r.note("`$ARGUMENTS` stands for the arguments: " + source + ". It may be empty.")
		return
	}
	r.note("The arguments are " + source + ". Quotes group words into one argument.")
	r.note(fmt.Sprintf("%s stands for argument number %d, counted from 1, if there is one.", Code(r.written(s)), s.Index+1))
}

// commandIn returns the range of an inline command without its marks.
func commandIn(t *model.Text, s model.Span) (from, to int) {
	marks := len("!`")
	if t.Content[s.Start] == '`' {
		marks = len("```!")
	}
	from = s.Start + marks + strings.Index(t.Content[s.Start+marks:s.End], s.Name)
	return from, from + len(s.Name)
}

// runFirst is needed because authors count on the output being there, and go on
// to say "use no other tools". Glue that supplies every output removes the line.
const runFirst = "First run each command whose output this text asks for, unless you have been given that output. Do so even if the text rules out other tools."

func (r *rendering) inline(s model.Span) {
	before, after := "(run `", "` and use its output here)"
	if r.Text.Content[s.Start] == '`' {
		before, after = "Run this and use its output here:\n\n```sh\n", "\n```"
	}
	from, to := commandIn(r.Text, s)
	r.note(runFirst)
	r.put(before)
	r.done = append(r.done, r.flush()...)
	first := len(r.done)
	r.splice(from, to, s.Inner)
	r.done = append(r.done, r.flush()...)
	command := Valid(strings.ReplaceAll(strings.Join(r.done[first:], ""), "\r\n", "\n"))
	r.put(after)
	if r.Inline == nil || !r.Inline(s, before+command+after, command) {
		r.report(inlineDeferred, s, r.owner(), "%q has an inline command, which the model now runs", r.owner())
	}
}

// AgentBody returns an agent's instructions, followed by the skills that
// Claude Code would load into it.
func (j *Job) AgentBody(a *model.Agent, v View) string {
	v.Text, v.Agent = &a.Body, a
	body := j.Render(v)
	for _, written := range a.Skills {
		skill := j.findPrompt(written)
		home, ok := "", false
		if skill != nil {
			home, ok = j.Home(skill)
		}
		if !ok {
			j.Report(unknownTarget, At(&a.Component, "skills"), written, "%q refers to the skill %s", Label(&a.Component), written)
			continue
		}
		v.Text, v.Agent, v.Prompt, v.Dir, v.preloaded = &skill.Body, nil, skill, "", true
		if len(j.SideFiles(skill)) > 0 {
			v.Dir = home
		}
		body = strings.TrimRight(body, "\n") + "\n\n# Skill: " + Valid(skill.Name) + "\n\n" + j.Render(v)
	}
	if strings.TrimSpace(body) == "" { // hosts refuse an empty prompt, or fall back on their own
		return Description(&a.Component) + "\n"
	}
	return body
}
