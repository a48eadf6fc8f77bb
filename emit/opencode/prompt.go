package opencode

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

// OpenCode has no escapes in a command, so these invisible characters break up
// what it would act on. The shim removes them before the model sees the text.
const (
	keep     = "\u2060" // the text stays as written
	position = "\u2063" // "$N" is argument N, from 0, if there is one; else it stays
)

var modelOnlyLost = convert.Loss{Rule: "user-invocable", Severity: model.Note,
	Why: "A skill for the model alone is not in OpenCode's menu, but still runs if you type its full name.",
	Fix: "You don't need to do anything."}

func (j *job) prompt(p *model.Prompt) {
	home, ok := j.Home(p)
	if !ok {
		return
	}
	j.ReportPrompt(p)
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
		j.Report(modelOnlyLost, convert.At(&p.Component, "user-invocable"), p.Name, "%s %q is meant for the model alone, but you can start it too", p.Kind, p.Name)
	}
	if skill, ok := j.Item(p.Ref(), model.KindSkill); ok {
		v := j.view(&j.values.Skills, skill.Name)
		v.Header, v.Text, v.Prompt = j.SkillHeader(p, skill.Name), &p.Body, p
		if p.Kind == model.KindSkill {
			v.Dir = path.Dir(skill.Path)
		}
		if command.Name != skill.Name { // "/name" would run the skill's text as a command
			v.Guard = guard(v.Filled)
		}
		j.inlines(&v, skill.Name)
		j.Write(skill.Path, j.Render(v))
	}
}

func (j *job) command(p *model.Prompt, item emit.Item, dir string) {
	header := new(convert.Map).Text("name", item.Name).Text("description", j.MenuDescription(p, item.Name))
	header.Text("model", j.ProviderModel(&p.Component, modelMalformed))
	if p.Fork {
		header.Text("agent", j.ForkAgent(p)).Word("subtask", "true")
	}

	v := j.view(&j.values.Commands, item.Name)
	t := template{prompt: p, filled: v.Filled, counted: countsFromZero(p)}
	v.Header, v.Text, v.Prompt, v.Dir, v.Live, v.Guard = header, &p.Body, p, dir, t.live, guard(v.Filled)
	j.inlines(&v, item.Name)
	content := j.Render(v)
	if t.numbered {
		// The highest number takes all the remaining words; this one expands to nothing.
		content = strings.TrimRight(content, "\n") + "\n$9999\n"
	}
	if slices.ContainsFunc(t.unfilled, func(text string) bool { return text != "" }) {
		j.values.Unfilled = map[string][]string{item.Name: t.unfilled}
	}
	j.Write(item.Path, content)
}

// A template is a command's text in OpenCode's syntax.
type template struct {
	prompt   *model.Prompt
	filled   func()
	counted  bool
	numbered bool
	unfilled []string // what Claude Code leaves of each placeholder if its argument is missing
}

// countsFromZero reports whether a prompt plainly takes its arguments by position.
func countsFromZero(p *model.Prompt) bool {
	var isFirst func(model.Span) bool
	isFirst = func(s model.Span) bool {
		return s.Kind == model.SpanArgument && s.Index == 0 && (!s.Aside || p.ArgumentHint != "") || slices.ContainsFunc(s.Inner, isFirst)
	}
	return slices.ContainsFunc(p.Body.Spans, isFirst)
}

func (t *template) live(s model.Span, text string) (string, bool) {
	switch {
	case s.Kind == model.SpanAttachment:
		// A path that the shim fills in comes too late to be attached.
		rest := t.prompt.Body.Content[s.End:]
		return text, t.counted || len(rest) < len("$0") || rest[0] != '$' || !isDigit(rest[1])
	case s.Index < 0:
		return "$ARGUMENTS", true
	case s.Name == "" && len(text) == len("$0") && (!t.counted || s.Aside && t.prompt.ArgumentHint == ""):
		// It may be a price or shell code. Claude Code keeps it when there is no
		// such argument, where OpenCode would blank it.
		t.filled()
		return "$" + position + text[1:], true
	}
	t.numbered = true
	if s.Name == "" {
		t.unfilled = append(t.unfilled, make([]string, max(0, s.Index+1-len(t.unfilled)))...)
		t.unfilled[s.Index] = text
	}
	text = "$" + strconv.Itoa(s.Index+1)
	if rest := t.prompt.Body.Content[s.End:]; rest != "" && isDigit(rest[0]) {
		t.filled()
		text += keep
	}
	return text, true
}

// guard returns a function that breaks up OpenCode's placeholders in a piece of
// text, and calls used if it did. A "!" at the end counts too, since an
// empty argument may be all that parts it from a backtick.
func guard(used func()) func(string) string {
	return func(text string) string {
		before := len(text)
		text = breakAfter(text, '!', func(rest string) bool { return rest == "" || rest[0] == '`' })
		text = breakAfter(text, '$', func(rest string) bool {
			return rest != "" && (isDigit(rest[0]) || strings.HasPrefix(rest, "ARGUMENTS"))
		})
		if len(text) > before {
			used()
		}
		return text
	}
}

// breakAfter puts keep after each mark whose rest of the text acts.
func breakAfter(text string, mark byte, acts func(rest string) bool) string {
	var out strings.Builder
	from := 0
	for i := 0; ; {
		next := strings.IndexByte(text[i:], mark)
		if next < 0 {
			break
		}
		if i += next + 1; acts(text[i:]) {
			out.WriteString(text[from:i])
			out.WriteString(keep)
			from = i
		}
	}
	return out.String() + text[from:]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
