package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/ceconv/ceconv/internal/claude/hook"
)

// A Verdict is the combined answer to a host's event. Its UpdatedInput is in
// the host's terms.
type Verdict struct {
	hook.Result
	Output    *string   // replaces the text of what a tool returned
	rewriters []*Plugin // whose handlers changed the input
}

// Handle runs the jobs for one of the host's events.
func (r *Runner) Handle(ctx context.Context, jobs []Job, in hook.Input) Verdict {
	if !hook.IsToolEvent(in.Event) {
		return Verdict{Result: hook.Combine(r.fire(ctx, jobs, &in)...)}
	}
	var v Verdict
	c := r.translate(in)
	results, updated := make([]hook.Result, len(c.parts)), make([]json.RawMessage, len(c.parts))
	for i := range c.parts { // one by one, as Claude Code edits files
		each := r.fire(ctx, jobs, &c.parts[i])
		for k := range each {
			v.Output = cmp.Or(newOutput(&c.parts[i], each[k]), v.Output)
			if each[k].UpdatedInput != nil && differs(c.parts[i].ToolInput, each[k].UpdatedInput) {
				v.rewriters = append(v.rewriters, jobs[k].Plugin)
			} else {
				each[k].UpdatedInput = nil
			}
		}
		results[i] = hook.Combine(each...)
		updated[i] = results[i].UpdatedInput
	}
	v.Result = hook.Combine(results...)
	// Leave for one file is not leave for the whole patch.
	if v.Decision == hook.Allow && slices.ContainsFunc(results, func(r hook.Result) bool { return r.Decision == hook.Pass }) {
		v.Decision = hook.Pass
	}
	switch {
	case v.UpdatedInput == nil:
	case in.Event == hook.PermissionRequest:
		// No host can change a call that it is asking about, and the hook did not allow this one.
		v.Decision, v.UpdatedInput = hook.Pass, nil
	default:
		var err error
		if v.UpdatedInput, err = r.rebuild(c, updated); err != nil {
			v.Decision, v.UpdatedInput = hook.Deny, nil
			v.Reason = "A hook changed this call, and the change cannot be applied: " + err.Error() + "."
		}
	}
	return v
}

// Recheck shows a rewritten call to the handlers of other plugins, so that one
// plugin cannot take a call past another's guard. Only their objections count.
func (r *Runner) Recheck(ctx context.Context, v Verdict, jobs []Job, in hook.Input) hook.Result {
	if v.UpdatedInput == nil {
		return v.Result
	}
	others := slices.DeleteFunc(slices.Clone(jobs), func(j Job) bool {
		return j.Async || !slices.ContainsFunc(v.rewriters, func(p *Plugin) bool { return p.Dir != j.Plugin.Dir })
	})
	in.ToolInput = v.UpdatedInput
	c := r.translate(in)
	for i := range c.parts {
		if again := hook.Combine(r.fire(ctx, others, &c.parts[i])...); again.Decision > hook.Allow {
			v.Result = hook.Combine(v.Result, hook.Result{Decision: again.Decision, Reason: again.Reason})
		}
	}
	return v.Result
}
