package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/contract"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/installed"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/plan"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// remediation is the field that marks a delegation as the remedy for a failure.
const remediation = "REMEDIATION"

// SpawnHook returns the hook that checks a delegation before it starts.
func SpawnHook() hook.Builtin {
	return hook.Builtin{
		Name: "spawn-check", Events: []string{hook.PreToolUse}, Matcher: "Task|Agent",
		Doc: "Refuses a delegation that lacks the agent's required context, or that skips past a failed gate.",
		Run: spawnCheck,
	}
}

func spawnCheck(c hook.Call) hook.Result {
	if c.ToolName != "Agent" && c.ToolName != "Task" {
		return hook.Result{}
	}
	runs := driven(c, active(c))
	if len(runs) == 0 {
		return hook.Result{}
	}
	args, _ := c.Args()
	agent := shortName(args.SubagentType)
	var results []hook.Result
	for _, r := range runs {
		reported := slices.ContainsFunc(r.Blockers, func(b state.Blocker) bool { return b.Agent != "" && b.Agent == agent })
		if len(r.Blockers) > 0 && r.Override == "" && !reported && len(contract.Missing([]string{remediation}, args.Prompt)) > 0 {
			results = append(results, hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
				"spawn-check refused the delegation: for feature %s, %s.\nWhy: What follows waits until the failure is remedied.\n"+
					"Fix: Mend it and run the check again, or delegate that with a line \"%s: what to mend\" in the prompt.",
				r.file.Slug, strings.Join(r.Failures(), " and "), remediation)})
		}
	}
	if missing := contract.Missing(contract.Required(definition(c, args.SubagentType)), args.Prompt); len(missing) > 0 {
		results = append(results, hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
			"spawn-check refused the delegation to %s: the prompt lacks %s.\nWhy: The agent's definition requires this context.\n"+
				"Fix: Delegate again with a line such as \"%s: value\" for each. Write N/A for what does not exist.",
			agent, strings.Join(missing, ", "), missing[0])})
	}
	return hook.Combine(results...)
}

func definition(c hook.Call, agent string) string {
	if a := installed.Agent(c, agent); a != nil {
		return a.Body.Content
	}
	return ""
}

// shortName returns an agent's name without its plugin and folders.
func shortName(agent string) string { return agent[strings.LastIndex(agent, ":")+1:] }

// ContractHook returns the hook that reads an agent's result contract.
func ContractHook() hook.Builtin {
	return hook.Builtin{
		Name: "contract-check", Events: []string{hook.SubagentStop},
		Doc: "Records an agent's result contract; a failed gate or audit blocks what follows.",
		Run: contractCheck,
	}
}

func contractCheck(c hook.Call) hook.Result {
	if c.AgentID != "" && c.AgentType == "" {
		return hook.Result{} // the host's own helper: a compaction's summary may quote an old contract
	}
	runs := driven(c, active(c))
	if len(runs) == 0 {
		return hook.Result{}
	}
	agent := cmp.Or(shortName(c.AgentType), "agent")
	result, found := contract.Read(c.LastAssistantMessage)
	if !found && !contract.Promised(definition(c, c.AgentType)) {
		return hook.Result{}
	}
	// Of a session's features, the one that it touched last is being worked on.
	r := slices.MaxFunc(runs, func(a, b run) int { return a.Updated.Compare(b.Updated.Time) })
	gates, _ := plan.Gates(r.file.Project, r.PlanFile)
	result.GateCommand = plan.Canonical(gates, result.GateCommand)

	var failures []string
	if _, err := r.file.Update(func(s *state.State) error { failures = record(s, agent, result); return nil }); err != nil {
		return hook.Result{Message: "contract-check recorded nothing: " + Explain(err)}
	}
	var problem, advice string
	switch faults := result.Faults(); {
	case len(failures) > 0:
		problem = "reported that " + strings.Join(failures, " and ") + ", which blocks what follows until it is remedied"
		advice = "If the remedy is within your task, make it, run the check again and report the new result. If not, repeat your whole report."
	case !found:
		problem = "gave no result contract"
		advice = "Repeat your whole report, and end it with the contract from your instructions."
	case len(faults) > 0:
		problem = "gave a malformed result contract: " + strings.Join(faults, "; ")
		advice = "Repeat your whole report with the contract corrected."
	default:
		return hook.Result{}
	}
	text := "contract-check: " + agent + " " + problem + "."
	if c.StopHookActive { // it has had its second chance
		return hook.Result{Message: text}
	}
	return hook.Result{Decision: hook.Deny, Reason: text + " " + advice}
}

// record saves a contract, and returns the failures that it reports. They
// count even if the contract is malformed; its passes then do not.
func record(s *state.State, agent string, c contract.Contract) (failures []string) {
	block := func(kind state.BlockerKind, detail string) {
		b := state.Blocker{Kind: kind, Detail: detail, Agent: agent}
		s.Block(b)
		failures = append(failures, b.String())
	}
	valid := len(c.Faults()) == 0
	if c.GateResult == contract.Fail {
		block(state.PhaseGate, c.GateCommand)
	} else if c.GateResult == contract.Pass && valid {
		s.Unblock(func(b state.Blocker) bool {
			sameGate := b.Detail == c.GateCommand || b.Detail == "" || c.GateCommand == "" && b.Agent == agent
			return b.Kind == state.PhaseGate && sameGate && !hasFailed(s, b.Detail)
		})
	}
	if c.Audit == contract.Fail {
		block(state.DependencyAudit, state.OneLine(c.AuditDetail))
	} else if (c.Audit == contract.Pass || c.Audit == contract.Warn) && valid && s.Audit != contract.Fail {
		s.Unblock(func(b state.Blocker) bool { return b.Kind == state.DependencyAudit })
	}

	task := state.Task{Status: cmp.Or(c.Status, "UNKNOWN"), Commit: s.Tasks[c.Task].Commit, Note: strings.Join(failures, "; ")}
	if !valid && len(failures) == 0 {
		task.Note = "no valid result contract"
	}
	s.SetTask(cmp.Or(c.Task, agent), task)
	return failures
}

// hasFailed reports whether "state gate" itself last saw the command fail.
func hasFailed(s *state.State, command string) bool {
	return judge(plan.Gate{Command: command}, s.GateRuns, "").Result == GateFail
}
