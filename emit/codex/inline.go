package codex

import (
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex/adapter"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// inlines lists, for the hook, those inline commands of the named skill that only read.
func (j *job) inlines(p *model.Prompt, name string) func(model.Span, string, string) bool {
	return func(s model.Span, _, shown string) bool {
		in, ok := j.ReadingInline(p, s, name, shown)
		if ok && !slices.Contains(j.inline, in) {
			j.inline = append(j.inline, in)
			j.Differs(textInline, model.Pos{File: p.Body.At.File, Line: s.Line}, p.Name, "%q gets the output of its inline commands from a hook", p.Name)
		}
		return ok
	}
}

// inlineHook adds the hook that supplies their output. The skills work without it,
// so it neither refuses nor complains where the runtime is missing.
func (j *job) inlineHook() {
	if len(j.inline) == 0 {
		return
	}
	e := j.entry(j.Plugin.Name+": run inline commands that only read", line{glue: j.glue(), words: []string{hookdata.InlineWord}})
	e.Timeout, e.ContextLimit = int(adapter.InlineTimeout.Seconds()), new(0)
	j.addHook(hook.UserPromptSubmit, "", e)
	j.Bundle.Effects = append(j.Bundle.Effects, emit.Effect{Kind: "hook", Name: hook.UserPromptSubmit, Detail: hookdata.InlinePurpose})
}
