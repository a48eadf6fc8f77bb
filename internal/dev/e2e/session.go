package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/model"
)

// Session is a running client that takes any number of prompts. It ends with
// the test.
type Session struct {
	t       testing.TB
	project *Project
	model   *scriptedModel
	rig     *Rig
	conn    Conn
	// Where the current turn starts in each feed.
	fromRequest, fromPrinted, fromAsked int
	nextPrinted                         int
}

func (p *Project) newSession() *Session {
	model := newScriptedModel(p)
	return &Session{t: p.t, project: p, model: model, rig: &Rig{T: p.t, Project: p, ModelURL: model.url}}
}

// Start starts the client.
func (p *Project) Start() *Session {
	p.t.Helper()
	s := p.newSession()
	s.conn = p.Client.Driver().Start(s.rig)
	return s
}

// Run plays one prompt through the client's non-interactive mode, and waits
// for it to exit. [Project.Start] is cheaper for several prompts.
func (p *Project) Run(prompt string, steps ...Step) Result {
	p.t.Helper()
	s := p.newSession()
	s.model.load(steps)
	proc := p.Client.Driver().Once(s.rig, prompt)
	s.rig.Expect(proc.Finish(), "exit")
	result := s.result()
	result.Exit = proc.cmd.ProcessState.ExitCode()
	return result
}

// Aside has a function answer the requests that it knows, such as a hook's question to
// the model. They are part of no turn, and may come from a second run of the client.
func (s *Session) Aside(answer func(Request) (Reply, bool)) {
	s.project.Client.Driver().Environ(s.rig)
	s.model.mu.Lock()
	defer s.model.mu.Unlock()
	s.model.aside = answer
}

// Prompt begins a new conversation.
func (s *Session) Prompt(text string, steps ...Step) Result {
	s.t.Helper()
	return s.turn(steps, func() { s.conn.Open(); s.conn.Prompt(text) })
}

// Command begins a new conversation with a command or skill, as the user would
// invoke it. Claude Code's prefix may be left out.
func (s *Session) Command(name, args string, steps ...Step) Result {
	s.t.Helper()
	name, _ = s.project.packedName(name, model.KindCommand, model.KindSkill)
	return s.turn(steps, func() { s.conn.Open(); s.conn.Command(name, args) })
}

// Continue sends another prompt in the last conversation.
func (s *Session) Continue(text string, steps ...Step) Result {
	s.t.Helper()
	return s.turn(steps, func() { s.conn.Prompt(text) })
}

// Compact compacts the last conversation, as the user's /compact does.
func (s *Session) Compact() Result {
	s.t.Helper()
	return s.turn(nil, s.conn.Compact)
}

// Await waits until text has reached the model and returns the last turn again,
// with what followed. It is for a plugin that prompts an idle session.
func (s *Session) Await(text string) Result {
	s.t.Helper()
	_, ok := s.model.requests.Await(s.fromRequest, func(r Request) bool { return strings.Contains(r.Text, text) })
	s.rig.Expect(ok, "send "+text)
	return s.Latest()
}

// Latest returns the last turn again, with all that has followed it so far.
func (s *Session) Latest() Result {
	s.t.Helper()
	s.conn.Settle()
	s.nextPrinted = s.rig.Printed.Len()
	return s.result()
}

// Stop ends the client in good order, so that its last hooks run.
func (s *Session) Stop() Result {
	s.t.Helper()
	return s.turn(nil, s.conn.Stop)
}

// Inventory asks the client what it has loaded. It begins a new conversation,
// to see what the model is offered.
func (s *Session) Inventory() Inventory {
	s.t.Helper()
	requests := s.Prompt("hello").Requests
	first := slices.IndexFunc(requests, func(r Request) bool { return len(r.Tools) > 0 })
	s.rig.Expect(first >= 0, "call the model")
	v := Inventory{Status: map[string]string{}, Descriptions: map[string]string{}}
	s.conn.Inventory(&v, requests[first])
	for name := range v.Status {
		v.Servers = append(v.Servers, name)
	}
	v.sort()
	return v
}

func (s *Session) turn(steps []Step, act func()) Result {
	s.t.Helper()
	s.fromRequest = s.model.requests.Len()
	s.fromAsked, s.fromPrinted = s.rig.Asked.Len(), s.nextPrinted
	s.model.load(steps)
	act()
	result := s.result()
	// What the client prints between turns, or as it starts, goes with the next.
	s.nextPrinted = s.rig.Printed.Len()
	return result
}

func (s *Session) result() Result {
	return Result{
		Requests: s.model.requests.Since(s.fromRequest),
		Steps:    s.model.results(),
		Printed:  strings.Join(s.rig.Printed.Since(s.fromPrinted), "\n"),
		Asked:    s.rig.Asked.Since(s.fromAsked),
	}
}
