package opencode

import (
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

var hookLost = convert.Loss{Rule: "hook-not-carried", Severity: model.Warning,
	Why: "It does not run in OpenCode, so whatever it guards is not guarded.",
	Fix: "Keep using the plugin in Claude Code where the hook matters."}

func (j *job) hooks() {
	hooks := j.Plugin.Hooks
	for _, p := range j.Prompts() {
		hooks = append(hooks[:len(hooks):len(hooks)], p.Hooks...)
	}
	for _, h := range hooks {
		j.Report(hookLost, h.At, h.Event, "the %s hook on line %d is not carried", h.Event, h.At.Line)
	}
}
