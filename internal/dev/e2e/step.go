package e2e

import (
	"fmt"
	"os"
	"strings"
)

// Step is one thing that the scripted model does, in any client. After its last
// step the model says "done". A relative path starts at the project's root.
type Step struct {
	Kind           StepKind
	Target         string // a path, an agent, a skill or a tool
	Text, Old      string
	Plugin, Server string // of an MCP tool
	Privileged     bool   // the command must leave any sandbox
	Packed         bool   // its target is in a native package
	Input          any

	steps  []Step
	decide func(Request) (Step, bool)
}

// StepKind tells a [Dialect] what to do.
type StepKind int

// The kinds of step. The harness plays the first and the last by itself.
const (
	SayStep StepKind = iota
	ShellStep
	WriteStep
	EditStep
	ReadStep
	SkillStep
	DelegateStep
	MCPStep
	CallStep
)

// Say answers with text, which ends the turn. Later steps are played if
// something, such as a Stop hook, makes the model go on.
func Say(text string) Step { return Step{Kind: SayStep, Text: text} }

// Shell runs a command in the client's shell.
func Shell(command string) Step { return Step{Kind: ShellStep, Text: command} }

// Privileged runs a command that a sandbox would stop, such as a commit. A
// client that has one asks the user first.
func Privileged(command string) Step { return Step{Kind: ShellStep, Text: command, Privileged: true} }

// Write creates or replaces a file. A patch always ends it with a line break.
func Write(path, content string) Step { return Step{Kind: WriteStep, Target: path, Text: content} }

// Edit replaces the first occurrence of old in a file.
func Edit(path, old, replacement string) Step {
	return Step{Kind: EditStep, Target: path, Old: old, Text: replacement}
}

// Read reads a file; in Codex, with cat.
func Read(path string) Step { return Step{Kind: ReadStep, Target: path} }

// Skill loads a skill as the model would; in Codex, by reading the file that
// its list of skills gives.
func Skill(name string) Step { return Step{Kind: SkillStep, Target: name} }

// Delegate hands a task to an agent, which plays steps, and waits for its
// answer. In Claude Code the agent's prefix may be left out.
func Delegate(agent, task string, steps ...Step) Step {
	return Step{Kind: DelegateStep, Target: agent, Text: task, steps: steps}
}

// MCP calls a tool of a plugin's server, by the names that the plugin and the
// server give. With no plugin, the server is the user's own.
func MCP(plugin, server, tool string, input any) Step {
	return Step{Kind: MCPStep, Plugin: plugin, Server: server, Target: tool, Input: input}
}

// Decide chooses a step from what the model has just been sent, as a model that
// follows instructions would. If choose returns false, the next step is played.
func Decide(choose func(Request) (Step, bool)) Step { return Step{decide: choose} }

// Call calls a tool by the client's own name for it; in Codex that may be
// "namespace.name". The input is encoded as JSON, except that Codex takes a
// string as the text for a free-form tool.
func Call(tool string, input any) Step { return Step{Kind: CallStep, Target: tool, Input: input} }

// Patch returns a write or an edit in the language of apply_patch.
func (s Step) Patch() string {
	body := "*** Add File: " + s.Target + "\n" + prefixLines("+", s.Text)
	if s.Kind == EditStep {
		before, after := s.wholeLines()
		body = fmt.Sprintf("*** Update File: %s\n@@\n%s%s", s.Target, prefixLines("-", before), prefixLines("+", after))
	}
	return "*** Begin Patch\n" + body + "*** End Patch\n"
}

// wholeLines widens an edit to the lines that it touches, as a patch needs.
func (s Step) wholeLines() (before, after string) {
	data, _ := os.ReadFile(s.Target)
	head, tail, found := strings.Cut(string(data), s.Old)
	if !found {
		return s.Old, s.Text
	}
	head = head[strings.LastIndex(head, "\n")+1:]
	tail, _, _ = strings.Cut(tail, "\n")
	if strings.HasSuffix(s.Old, "\n") {
		tail = ""
	}
	return head + s.Old + tail, head + s.Text + tail
}

func prefixLines(prefix, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}
