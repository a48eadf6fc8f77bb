package convert

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// A View is a text, and how the host will treat it.
type View struct {
	Text   *model.Text
	Agent  *model.Agent  // the agent whose body it is
	Prompt *model.Prompt // or the command or skill that it belongs to

	// Dir is the folder, from the host's root, where the model starts a
	// relative link. It is empty if the model is told of none.
	Dir string

	// Header, if not nil, starts the result, which spares a copy of the text.
	Header *Map

	// Notes are lines for the model that go before the text.
	Notes []string

	// Filled is called when the text gets a value that the target must fill
	// in at run time. If it is nil, the target cannot.
	Filled func()

	// Live returns the host's own syntax for an argument or an attachment,
	// where it has one.
	Live func(s model.Span, text string) (string, bool)

	// Inline is given the text that asks the model to run an inline command, and
	// the command within it. It reports whether the target puts the output there.
	Inline func(s model.Span, text, command string) bool

	// Guard keeps the host from acting on all that Live did not return.
	Guard func(string) string

	// Placed is called when the text points into ceconv's own folder.
	Placed func()

	side      bool // a file beside a skill
	preloaded bool // a skill inside an agent
}

// The values that a target can fill in at run time.
const (
	FillRoot    = "${CECONV_ROOT}" // the host's root in the project
	FillData    = "${CECONV_DATA}" // ceconv's data folder
	FillProject = "${" + ProjectDir + "}"
	FillSession = "${CLAUDE_SESSION_ID}"
)

// A rendering is one text on its way to the host.
type rendering struct {
	*Job
	View
	fromRoot bool            // the text has a path that starts at the project's root
	noted    map[string]bool // the lines in Notes

	done    []string
	pending []string // what follows done, and is not yet guarded
}

// Render splices the host's names into a text and changes no other byte. What
// a name cannot say goes into notes: before a body, or in a comment at the end
// of a file beside a skill, which may be a template with a header of its own.
func (j *Job) Render(v View) string {
	r := &rendering{Job: j, View: v}
	r.Notes = nil
	for _, line := range v.Notes {
		r.note(line)
	}
	r.openingNotes()
	r.splice(0, len(v.Text.Content), r.spans())
	r.done = append(r.done, r.flush()...)
	if r.fromRoot {
		r.note("Paths that start with `" + j.Dialect.Dir + "/` are relative to the project's root, the folder that holds `" + j.Dialect.Dir + "`.")
	}
	switch {
	case len(r.Notes) == 0:
	case v.side:
		r.done = append(r.done, "\n<!-- For the reader of this file, not to be copied:\n"+strings.Join(r.Notes, "\n")+"\n-->\n")
	default:
		r.done = slices.Insert(r.done, 0, r.guard("> "+strings.Join(r.Notes, "\n> ")+"\n\n"))
	}
	if v.Header != nil {
		r.done = slices.Insert(r.done, 0, v.Header.Markdown(""))
	}
	body := strings.Join(r.done, "")
	if v.side {
		return body
	}
	return Valid(strings.ReplaceAll(body, "\r\n", "\n"))
}

func (r *rendering) put(text string) { r.pending = append(r.pending, text) }

// flush returns what is pending, guarded. It copies text only for the guard.
func (r *rendering) flush() []string {
	pieces := r.pending
	if r.pending = nil; r.Guard != nil {
		return []string{r.Guard(strings.Join(pieces, ""))}
	}
	return pieces
}

// splice adds a range of the text, with the spans in it rewritten.
func (r *rendering) splice(from, to int, spans []model.Span) {
	// A span that stays as written does not end a piece, so most texts are never copied.
	piece := from
	cut := func(s model.Span) {
		r.put(r.Text.Content[piece:s.Start])
		piece = from
	}
	for _, s := range spans {
		if s.Start < from {
			continue
		}
		from = s.End
		if live, ok := r.live(s); ok {
			cut(s)
			r.done = append(append(r.done, r.flush()...), live)
		} else if s.Kind == model.SpanInline {
			cut(s)
			r.inline(s)
		} else {
			var text string
			if text, from = r.rewrite(s); text != r.Text.Content[s.Start:from] {
				cut(s)
				r.put(text)
			}
		}
	}
	r.put(r.Text.Content[piece:max(from, to)])
}

func (r *rendering) live(s model.Span) (string, bool) {
	if r.Live == nil || s.Kind != model.SpanArgument && s.Kind != model.SpanAttachment {
		return "", false
	}
	return r.Live(s, r.written(s))
}

// rewrite returns what stands for a span, and where the author's text goes on.
func (r *rendering) rewrite(s model.Span) (string, int) {
	text := r.written(s)
	if s.OfClaude {
		return text, s.End
	}
	switch s.Kind {
	case model.SpanInstalled:
		text = r.installed(s)
	case model.SpanDelegation:
		if r.Dialect.AgentNote != "" {
			r.note(r.Dialect.AgentNote)
		}
	case model.SpanVariable:
		return r.variable(s)
	case model.SpanFile:
		text = r.link(s)
	case model.SpanCall, model.SpanAgent:
		text = r.agent(s)
	case model.SpanSlash, model.SpanSkill:
		text = r.prompt(s)
	case model.SpanTool:
		text = r.tool(s)
	case model.SpanArgument:
		r.argument(s)
	case model.SpanAttachment:
		r.note("A path after `@` is a file to read before you start, if it exists.")
	case model.SpanEscape:
		text = s.Name
	}
	return text, s.End
}

func (r *rendering) written(s model.Span) string { return r.Text.Content[s.Start:s.End] }

func (r *rendering) guard(text string) string {
	if r.Guard == nil {
		return text
	}
	return r.Guard(text)
}

func (r *rendering) note(line string) {
	if r.noted == nil {
		r.noted = map[string]bool{}
	}
	if !r.noted[line] {
		r.noted[line], r.Notes = true, append(r.Notes, line)
	}
}

func (r *rendering) report(loss Loss, s model.Span, subject, format string, args ...any) {
	r.Report(loss, model.Pos{File: r.Text.At.File, Line: s.Line}, subject, format, args...)
}

// owner returns the name of the component that the text belongs to.
func (r *rendering) owner() string {
	if r.Agent != nil {
		return Label(&r.Agent.Component)
	}
	return r.Prompt.Name
}

// Code returns text as a Markdown code span.
func Code(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence == "`" {
		return fence + text + fence
	}
	return fence + " " + text + " " + fence
}
