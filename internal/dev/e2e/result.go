package e2e

import (
	"slices"
	"strings"
	"testing"
)

// Request is one request that reached the model.
type Request struct {
	Model string
	Child bool     // it comes from a subagent
	Text  string   // instructions, messages and tool results; not the model's own words or tools
	Tools []string // names of the tools on offer
	Body  map[string]any

	Prompt  string            // the part of Text that is no tool result
	Outputs map[string]string // tool results by call id

	answer Reply
}

// Result is what came of a prompt, or of one agent's part in it.
type Result struct {
	Requests []Request    // in order, those of subagents included
	Steps    []StepResult // one for each step, in order
	Printed  string       // what the client showed: answers, warnings, errors and hooks' messages
	Asked    []string     // permission prompts
	Exit     int          // the client's exit status, from [Project.Run]
}

// StepResult is what came of a step.
type StepResult struct {
	Played bool   // the model got as far as this step
	Output string // the tool's result, as the model then saw it
	Child  Result // for Delegate: the agent's requests and steps
}

// Text returns all the text that reached the model, in any request.
func (r Result) Text() string {
	texts := make([]string, len(r.Requests))
	for i, request := range r.Requests {
		texts[i] = request.Text
	}
	return strings.Join(texts, "\n")
}

// Last returns the last request, or an empty one if the model got none.
func (r Result) Last() Request {
	if len(r.Requests) == 0 {
		return Request{}
	}
	return r.Requests[len(r.Requests)-1]
}

// Inventory is what a client has loaded, sorted by name. Built-in items are
// left out, except in Claude Code.
type Inventory struct {
	Agents   []string
	Commands []string          // what the user can invoke, skills included
	Skills   []string          // offered to the model or not
	Offered  []string          // the skills that the model is told of
	Servers  []string          // configured, whether or not they connect
	Status   map[string]string // of each server: "connected", or the client's word for what went wrong
	Hooks    []string          // "event command", or the files that hold them, where the client tells
	Rejected []string          // the client's warnings and errors about what it loaded
	// Descriptions is keyed by "agent/NAME", "command/NAME" or "skill/NAME".
	Descriptions map[string]string
	// Config is the settings as the client has merged them, where it tells.
	Config map[string]any
}

func (v *Inventory) sort() {
	for _, list := range []*[]string{&v.Agents, &v.Commands, &v.Skills, &v.Offered, &v.Servers} {
		slices.Sort(*list)
	}
}

// Contains fails the test unless text has every part.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	missing := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return strings.Contains(text, part) })
	if len(missing) > 0 {
		t.Errorf("want %q in text that ends:\n%s", missing, ending(text))
	}
}

// Lacks fails the test for each part that text has.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := strings.Index(text, part); i >= 0 {
			t.Errorf("do not want %q in:\n%s", part, text[max(0, i-300):min(len(text), i+len(part)+300)])
		}
	}
}

// ending returns enough of a text for a failure's message.
func ending(text string) string { return text[max(0, len(text)-1500):] }
