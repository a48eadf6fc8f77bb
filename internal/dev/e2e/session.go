package e2e

import (
	"slices"
	"strings"
	"testing"
)

// driver works one running client. A method returns when the client is idle.
type driver interface {
	open() // a new conversation
	prompt(text string)
	command(name, args string)
	compact()
	settle() // waits for a turn that the client began by itself
	inventory(v *Inventory, first Request)
	stop()
}

// Session is a running client that takes any number of prompts: Claude Code on
// stream-json, opencode serve, or codex app-server. It ends with the test.
type Session struct {
	t       testing.TB
	project *Project
	model   *scriptedModel
	driver  driver
	printed feed[string]
	asked   feed[string]
	// Where the current turn starts in each feed.
	fromRequest, fromPrinted, fromAsked int
}

func (p *Project) newSession() *Session {
	return &Session{t: p.t, project: p, model: newScriptedModel(p)}
}

// Start starts the client.
func (p *Project) Start() *Session {
	p.t.Helper()
	s := p.newSession()
	s.driver = p.Client.details().start(s)
	return s
}

// Run plays one prompt through claude -p, opencode run or codex exec, and waits
// for the client to exit. [Project.Start] is cheaper for several prompts.
func (p *Project) Run(prompt string, steps ...Step) Result {
	p.t.Helper()
	s := p.newSession()
	s.model.load(steps)
	proc := p.Client.details().once(s, prompt)
	s.expect(proc.finish(), "exit")
	result := s.result()
	result.Exit = proc.cmd.ProcessState.ExitCode()
	return result
}

// Prompt begins a new conversation.
func (s *Session) Prompt(text string, steps ...Step) Result {
	s.t.Helper()
	return s.turn(steps, func() { s.driver.open(); s.driver.prompt(text) })
}

// Command begins a new conversation with a command or skill, as the user would
// invoke it. Claude Code's prefix may be left out.
func (s *Session) Command(name, args string, steps ...Step) Result {
	s.t.Helper()
	return s.turn(steps, func() { s.driver.open(); s.driver.command(name, args) })
}

// Continue sends another prompt in the last conversation.
func (s *Session) Continue(text string, steps ...Step) Result {
	s.t.Helper()
	return s.turn(steps, func() { s.driver.prompt(text) })
}

// Compact compacts the last conversation, as the user's /compact does.
func (s *Session) Compact() Result {
	s.t.Helper()
	return s.turn(nil, s.driver.compact)
}

// Await waits until text has reached the model and returns the last turn again,
// with what followed. OpenCode needs it when a plugin prompts an idle session.
func (s *Session) Await(text string) Result {
	s.t.Helper()
	_, ok := s.model.requests.await(s.fromRequest, func(r Request) bool { return strings.Contains(r.Text, text) })
	s.expect(ok, "send "+text)
	s.driver.settle()
	return s.result()
}

// Stop ends the client in good order, so that its last hooks run.
func (s *Session) Stop() Result {
	s.t.Helper()
	return s.turn(nil, s.driver.stop)
}

// Inventory asks the client what it has loaded. It begins a new conversation,
// to see what the model is offered.
func (s *Session) Inventory() Inventory {
	s.t.Helper()
	requests := s.Prompt("hello").Requests
	first := slices.IndexFunc(requests, func(r Request) bool { return len(r.Tools) > 0 })
	s.expect(first >= 0, "call the model")
	v := Inventory{Status: map[string]string{}, Descriptions: map[string]string{}}
	s.driver.inventory(&v, requests[first])
	for name := range v.Status {
		v.Servers = append(v.Servers, name)
	}
	v.sort()
	return v
}

func (s *Session) turn(steps []Step, act func()) Result {
	s.t.Helper()
	s.fromRequest = s.model.requests.len()
	s.fromAsked = s.asked.len()
	s.model.load(steps)
	act()
	result := s.result()
	// What the client prints between turns, or as it starts, goes with the next.
	s.fromPrinted = s.printed.len()
	return result
}

func (s *Session) result() Result {
	return Result{
		Requests: s.model.requests.since(s.fromRequest),
		Steps:    s.model.results(),
		Printed:  strings.Join(s.printed.since(s.fromPrinted), "\n"),
		Asked:    s.asked.since(s.fromAsked),
	}
}

// expect ends the test, with all that the client printed, unless ok.
func (s *Session) expect(ok bool, action string) {
	s.t.Helper()
	if !ok {
		s.t.Fatalf("%s did not %s. It printed:\n%s", s.project.Client, action, strings.Join(s.printed.since(0), "\n"))
	}
}

// print notes the texts that are not empty as shown to the user.
func (s *Session) print(texts ...string) {
	for _, text := range texts {
		if text != "" {
			s.printed.add(text)
		}
	}
}
