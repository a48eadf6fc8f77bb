package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/loose"
)

// A Driver is all that differs between the clients.
type Driver struct {
	Client Client
	Host   string   // the program, and its name for --to
	Pin    string   // the npm package, as NAME@VERSION
	Needs  []string // other programs that the client calls
	Hint   string   // what else it needs, for the message when it cannot run

	Reference bool // it loads a plugin's source, and the others are compared with it
	TopOnly   bool // it loads a project's files only from the folder where it starts
	Variant   bool // it is another driver's client, with another kind of model

	Dialect Dialect

	// Prepare, if it is not nil, readies a new project's home.
	Prepare func(*Project) error
	// Start starts the client in a mode that takes any number of prompts.
	Start func(*Rig) Conn
	// Once plays a prompt in the client's non-interactive mode.
	Once func(r *Rig, prompt string) *Process
	// Terminal describes the client's terminal interface.
	Terminal func(*Rig) Terminal
	// Environ leads the client to the model when another program starts it.
	Environ func(*Rig) []string

	// Native holds project files in the client's own formats, for the conformance
	// suite: an agent "helper" that is described as "Helps." and told AGENT-BODY,
	// [NativeSkill] as "notes", and hooks that do what [NativeHooks] do.
	Native map[string]string
}

// Parts of [Driver.Native], for the clients that read Claude Code's formats.
const (
	NativeSkill = "---\nname: notes\ndescription: Takes notes.\n---\nSKILL-BODY\n"
	NativeHooks = `{"hooks": {
		"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo HOOK-CONTEXT"}]}],
		"SessionEnd": [{"hooks": [{"type": "command", "command": "touch ended"}]}]}}`
)

// A Conn works one running client. A method returns when the client is idle.
type Conn interface {
	Open() // a new conversation
	Prompt(text string)
	Command(name, args string)
	Compact()
	Settle() // waits for a turn that the client began by itself
	Inventory(v *Inventory, first Request)
	Stop()
}

// A Dialect is a provider's API, with the tools of the client that speaks it.
type Dialect interface {
	// Read fills in a request from its body, and reports whether it is one
	// for the model at all.
	Read(from *http.Request, r *Request) bool
	// Calls returns the tool calls that carry out a step. The last one gives
	// the step's result.
	Calls(step Step, r Request) []Reply
	// AwaitChild returns a subagent's answer, or a call that waits for it,
	// where delegating does not wait by itself.
	AwaitChild(output string, r Request) (answer string, wait *Reply)
	// Events returns an answer as the API streams it.
	Events(id string, answer Reply) []loose.Object
}

// Reply is a tool call or, with no tool, text.
type Reply struct {
	Tool  string
	Input any
	Text  string
}

// A Rig is what a driver works with: the project, the model, and the user's screen.
type Rig struct {
	T        testing.TB
	Project  *Project
	ModelURL string
	Printed  Feed[string] // what the user is shown
	Asked    Feed[string] // permission prompts
}

// Expect ends the test, with all that the client printed, unless ok.
func (s *Rig) Expect(ok bool, action string) {
	s.T.Helper()
	if !ok {
		s.T.Fatalf("%s did not %s. It printed:\n%s", s.Project.Client, action, strings.Join(s.Printed.Since(0), "\n"))
	}
}

// Must ends the test on an error.
func (s *Rig) Must(err error) {
	s.T.Helper()
	must(s.T, err)
}

// Print notes the texts that are not empty as shown to the user.
func (s *Rig) Print(texts ...string) {
	for _, text := range texts {
		if text != "" {
			s.Printed.Add(text)
		}
	}
}
