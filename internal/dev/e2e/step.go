package e2e

import (
	"fmt"
	"os"
	"strings"
)

// Step is one thing that the scripted model does, in any client. After its last
// step the model says "done". A relative path starts at the project's root.
type Step struct {
	kind      stepKind
	target    string // a path, an agent, a skill or a tool
	text, old string
	input     any
	steps     []Step
}

type stepKind int

const (
	sayStep stepKind = iota
	shellStep
	writeStep
	editStep
	readStep
	skillStep
	delegateStep
	callStep
)

// Say answers with text, which ends the turn. Later steps are played if
// something, such as a Stop hook, makes the model go on.
func Say(text string) Step { return Step{kind: sayStep, text: text} }

// Shell runs a command in the client's shell.
func Shell(command string) Step { return Step{kind: shellStep, text: command} }

// Write creates or replaces a file. A patch always ends it with a line break.
func Write(path, content string) Step { return Step{kind: writeStep, target: path, text: content} }

// Edit replaces the first occurrence of old in a file.
func Edit(path, old, replacement string) Step {
	return Step{kind: editStep, target: path, old: old, text: replacement}
}

// Read reads a file; in Codex, with cat.
func Read(path string) Step { return Step{kind: readStep, target: path} }

// Skill loads a skill as the model would; in Codex, by reading the file that
// its list of skills gives.
func Skill(name string) Step { return Step{kind: skillStep, target: name} }

// Delegate hands a task to an agent, which plays steps, and waits for its
// answer. In Claude Code the agent's prefix may be left out.
func Delegate(agent, task string, steps ...Step) Step {
	return Step{kind: delegateStep, target: agent, text: task, steps: steps}
}

// Call calls a tool by the client's own name for it; in Codex that may be
// "namespace.name". The input is encoded as JSON, except that Codex takes a
// string as the text for a free-form tool.
func Call(tool string, input any) Step { return Step{kind: callStep, target: tool, input: input} }

// patch returns a write or an edit in the language of apply_patch.
func (s Step) patch() string {
	body := "*** Add File: " + s.target + "\n" + prefixLines("+", s.text)
	if s.kind == editStep {
		before, after := s.wholeLines()
		body = fmt.Sprintf("*** Update File: %s\n@@\n%s%s", s.target, prefixLines("-", before), prefixLines("+", after))
	}
	return "*** Begin Patch\n" + body + "*** End Patch\n"
}

// wholeLines widens an edit to the lines that it touches, as a patch needs.
func (s Step) wholeLines() (before, after string) {
	data, _ := os.ReadFile(s.target)
	head, tail, found := strings.Cut(string(data), s.old)
	if !found {
		return s.old, s.text
	}
	head = head[strings.LastIndex(head, "\n")+1:]
	tail, _, _ = strings.Cut(tail, "\n")
	if strings.HasSuffix(s.old, "\n") {
		tail = ""
	}
	return head + s.old + tail, head + s.text + tail
}

func prefixLines(prefix, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}
