package hook

import (
	"encoding/json"
	"slices"
	"strings"
)

// A Decision is a handler's verdict. Of two, the greater wins.
type Decision int

// The decisions.
const (
	Pass  Decision = iota // no opinion
	Allow                 // skip the permission prompt, or grant a PermissionRequest
	Ask                   // prompt the user, whatever their rules allow
	Defer                 // end the run, leaving the call undone
	Deny                  // refuse a call or a prompt; after a tool, object; on Stop, go on
)

var decisionNames = [...]string{"pass", "allow", "ask", "defer", "deny"}

// String returns the decision's name in the protocol.
func (d Decision) String() string { return decisionNames[d] }

// A Result is what one handler, or all of an event's, had to say. The zero
// value says nothing.
type Result struct {
	Decision Decision
	Reason   string

	UpdatedInput json.RawMessage // replaces the tool's whole input
	Context      string          // for the model
	Message      string          // for the user

	// These replace what a tool returned, and the second only for an MCP tool.
	UpdatedOutput, UpdatedMCPOutput json.RawMessage

	Halt       bool // "continue": false, which ends the turn
	HaltReason string
}

// Combine merges results as Claude Code does: the strictest decision wins, with
// the reasons of all who gave it, and texts add up. The last new input or
// output counts.
func Combine(results ...Result) Result {
	var all Result
	for _, r := range results {
		all.Decision = max(all.Decision, r.Decision)
	}
	var reasons, contexts, messages, halts []string
	for _, r := range results {
		if r.Decision == all.Decision {
			reasons = add(reasons, r.Reason)
		}
		if r.UpdatedInput != nil && all.Decision < Defer {
			all.UpdatedInput = r.UpdatedInput
		}
		if r.UpdatedOutput != nil || r.UpdatedMCPOutput != nil {
			all.UpdatedOutput, all.UpdatedMCPOutput = r.UpdatedOutput, r.UpdatedMCPOutput
		}
		all.Halt = all.Halt || r.Halt
		contexts, messages, halts = add(contexts, r.Context), add(messages, r.Message), add(halts, r.HaltReason)
	}
	all.Reason, all.Context = strings.Join(reasons, "\n"), strings.Join(contexts, "\n")
	all.Message, all.HaltReason = strings.Join(messages, "\n"), strings.Join(halts, "\n")
	return all
}

func add(texts []string, text string) []string {
	if text == "" || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}
