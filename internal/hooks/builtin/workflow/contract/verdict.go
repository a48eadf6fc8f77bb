package contract

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// Verdict returns what the contract says about the code as a whole, if it comes
// from a reviewer or a verifier. A failure counts even if the contract is
// malformed; a pass then does not. What cannot be read as a pass is a failure.
func (c Contract) Verdict(agent string) (state.Verdict, bool) {
	v := state.Verdict{Agent: agent, Role: c.role(agent), Detail: "STATUS: " + c.Status}
	if critical, readable := c.critical(); critical > 0 || !readable {
		v.Detail += ", CRITICAL_ISSUES: " + c.Critical
	} else if slice.Among(c.Status, passes) {
		v.Passed, v.Detail = true, ""
		return v, v.Role != "" && len(c.Faults(agent)) == 0
	}
	return v, v.Role != "" && c.Status != ""
}

// Withdraws reports whether a contract that is no verdict still takes back the
// agent's earlier pass: it is about no task, and does not repeat the pass.
func (c Contract) Withdraws() bool { return !c.isAboutATask() && !slice.Among(c.Status, passes) }

func (c Contract) isAboutATask() bool { return c.Task != "" || c.GateResult != "" }

const (
	// The statuses that only a reviewer gives.
	approvals  = "APPROVE APPROVED LGTM"
	objections = "CHANGES CHANGES_REQUESTED REQUEST_CHANGES REJECT REJECTED"

	passes   = approvals + " PASS PASSED CLEAN"
	verdicts = passes + " " + objections + " FAIL FAILED"
)

// role goes by the name first, because some plugins give all their agents the same fields.
func (c Contract) role(agent string) state.Role {
	named := func(stems string) bool {
		return slices.ContainsFunc(strings.Fields(stems), func(stem string) bool { return strings.Contains(strings.ToLower(agent), stem) })
	}
	switch {
	case named("review hunter auditor"):
		return state.Reviewer
	case named("verif validator tester"):
		return state.Verifier
	case !c.isAboutATask() && slice.Among(c.Status, approvals+" "+objections):
		return state.Reviewer
	}
	return ""
}

// critical returns the number of findings that block, and whether the field gives one.
func (c Contract) critical() (int, bool) {
	n, err := strconv.Atoi(c.Critical)
	return n, err == nil && n >= 0 || c.Critical == "" || slice.Among(c.Critical, "NONE N/A")
}
