package workflow

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/ship"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
	"github.com/ceconv/ceconv/internal/shell"
)

// GateHook returns the hook that holds back unreviewed work.
func GateHook() hook.Builtin {
	return hook.Builtin{
		Name: "workflow-gate", Events: []string{hook.PreToolUse, hook.UserPromptSubmit}, Matcher: "Bash|Skill",
		Doc: "Blocks push, merge and pull requests while the active workflow's code review remains.",
		Run: gate,
	}
}

func gate(c hook.Call) hook.Result {
	isPrompt := c.Event == hook.UserPromptSubmit
	if isPrompt && !IsUsersPrompt(c) {
		return hook.Result{}
	}
	features, actions := active(c), shippingActions(c)
	var results []hook.Result
	for _, a := range actions {
		for _, r := range load(concerned(c, a, features)) {
			results = append(results, r.judgeShipping(a))
		}
	}
	// Most tool calls end here, without asking git anything.
	if isPrompt || slices.ContainsFunc(features, func(f Feature) bool { return f.owner() == "" }) {
		allowed := len(actions) > 0 && hook.Combine(results...).Decision == hook.Pass
		for _, r := range load(features) {
			if r.err == nil {
				r.claim(c)
			}
			if isPrompt {
				results = append(results, r.onPrompt(c, allowed)...)
			}
		}
	}
	return hook.Combine(results...)
}

func shippingActions(c hook.Call) []ship.Action {
	var name string
	switch args, _ := c.Args(); {
	case c.Event == hook.UserPromptSubmit:
		name = ship.InPrompt(c.Prompt)
	case c.ToolName == "Skill":
		name = ship.InName(args.Skill)
	case c.ToolName == "Bash":
		home, _ := os.UserHomeDir()
		return ship.InCommand(args.Command, shell.Env{Dir: filepath.ToSlash(c.Cwd), Vars: map[string]string{"HOME": filepath.ToSlash(home)}})
	}
	if name == "" {
		return nil
	}
	// Should the model then ship something else, that command is judged in its turn.
	return []ship.Action{{Name: name, Revisions: []string{ship.Head}, Vague: true}}
}

// concerned returns the features of the repository that an action ships from,
// in any of its work trees. Own are those of the session.
func concerned(c hook.Call, a ship.Action, own []Feature) []Feature {
	here := project.Find(cmp.Or(filepath.FromSlash(a.Dir), c.Cwd))
	features := featuresIn(here)
	for _, f := range featuresAround(here) {
		if !slices.ContainsFunc(features, func(near Feature) bool { return near.Slug == f.Slug }) {
			f.visited = !slices.ContainsFunc(own, func(o Feature) bool { return o.Slug == f.Slug && o.Project.Is(f.Project) })
			features = append(features, f)
		}
	}
	if len(features) == 0 && a.Dir == "" {
		return own
	}
	return features
}

func (r run) judgeShipping(a ship.Action) hook.Result {
	if r.err != nil {
		return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
			"workflow-gate blocked `%s`, because it cannot tell whether the review is done. %s", a.Name, Explain(r.err))}
	}
	e := r.examine(r.State)
	holds, ships := e.against(a)
	switch {
	case !ships:
		return hook.Result{}
	case len(holds) == 0:
		return hook.Result{Message: e.planNotice("workflow-gate")}
	case r.Override != "":
		return tell(fmt.Sprintf("workflow-gate lets `%s` through for %s although %s. Override reason: %s",
			a.Name, r.Slug, holds.faults(), state.OneLine(r.Override)))
	}
	return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
		"workflow-gate blocked `%s`: for feature %s, %s.\nWhy: Work ships only once it is verified and reviewed. Commits are allowed.\nFix: %s",
		a.Name, r.Slug, holds.faults(), e.remedies(holds))}
}

// onPrompt warns of state that looks left over, and ends a pause: the user has
// answered. It also notes whether the user is on an errand. Orders says that the
// prompt is an accepted order to ship.
func (r run) onPrompt(c hook.Call, orders bool) []hook.Result {
	if r.err != nil {
		return []hook.Result{tell("workflow-gate: " + Explain(r.err))}
	}
	var results []hook.Result
	if r.isAnothers(c) {
		results = append(results, tell("workflow-gate: "+r.ownership(c)))
	} else if (r.Paused != "" || r.StopTries > 0 || r.AwaitsUser) && !strings.HasPrefix(c.Prompt, "/compact") {
		if _, err := r.Note(func(s *state.State) { s.Continue(state.Skipped); s.AwaitsUser = false }); err != nil {
			results = append(results, hook.Result{Message: "workflow-gate: " + Explain(err)})
		}
	}
	if errand := r.isErrand(c.Prompt, orders); errand != r.Ordered {
		_, _ = r.Note(func(s *state.State) { s.Ordered = errand }) // without it, the push is only judged more strictly
	}
	if len(r.RemainingGates) == 0 {
		results = append(results, tell(fmt.Sprintf(
			"workflow-gate: Feature %s is active but has no remaining gates. If it is done, run %s; if not, run %s.",
			r.Slug, r.command("finish"), r.command("list-set", append([]string{"remaining_gates"}, state.FirstGates()...)...))))
	}
	return results
}

// isErrand reports whether what follows a prompt is something other than the feature.
func (r run) isErrand(prompt string, orders bool) bool {
	if r.HasBegun() || r.Mode.Autonomous() || r.Override != "" {
		return false
	}
	switch ship.SubjectOf(prompt, r.Slug) {
	case ship.Feature:
		return false
	case ship.GoAhead:
		return orders && r.Ordered
	case ship.FollowUp:
		return orders || r.Ordered
	case ship.Errand: // it must not take along code that is there already
		if !orders && !r.Ordered {
			_, ships := r.examine(r.State).against(ship.Action{Revisions: []string{ship.Head}, Vague: true})
			return !ships
		}
		return true
	}
	return orders
}

func (r run) ownership(c hook.Call) string {
	abandon := r.command("finish")
	if r.Unattended() && r.Override == "" {
		abandon = r.command("set", "override_reason", "abandoned") + " and " + abandon
	}
	return fmt.Sprintf("Feature %s belongs to another session (%s). To continue it here, run %s; if it was abandoned, run %s.",
		r.Slug, state.OneLine(r.Session), r.command("set", "session_id", c.SessionID), abandon)
}
